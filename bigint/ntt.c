/* Carries out a product by transforms, tile by tile, on any back end. */
#include "bigint/ntt.h"

#include "bigint/ntt-tables.h"
#include "bigint/tables.h"

#define RUN(p, primitive, ...) XM_RUN((p)->device, ntt->primitive, &(p)->ntt, __VA_ARGS__)

typedef struct {
    xm_device *device;
    const xm_ntt_problem *problem;
    const xm_ntt_plan *plan;
    xm_ntt ntt;
    xm_ntt_entries c, a, b; /* whole */
    xm_pointwise job;       /* its sequences are the workspace */
    xm_seam *seams;
    bool same_operands; /* A and B are one tile of one view, which is transformed once */
    bool fused;         /* the back end's `convolve` serves */
} product;

/* Where a tile starts. */
typedef struct {
    size_t member, row, inner, col;
} corner;

/* ---- Laying out ---- */

static xm_ntt_entries entries_of(const xm_planes *planes, size_t length, size_t chunks,
                                 size_t limbs)
{
    size_t rows = planes->rows / length;
    return (xm_ntt_entries){.planes = xm_window(planes, 0, 0, rows, planes->cols),
                            .length = length,
                            .coefficient_stride = rows * planes->row_stride,
                            .chunks = chunks,
                            .limbs = limbs};
}

static size_t limbs_in_chunk(const xm_ntt_plan *plan, size_t bits)
{
    return xm_min(plan->chunk, xm_max(1, xm_limbs_for(bits - 1)));
}

/* The tile at (row, col), `cols` wide, of members that each have `height` rows of `width`. */
static xm_ntt_entries tile_of(const xm_ntt_entries *whole, size_t member, size_t height,
                              size_t width, size_t row, size_t col, size_t cols)
{
    xm_ntt_entries tile = *whole;
    tile.first = (member * height + row) * cols;
    if (cols < width)
        tile.planes = xm_window(&whole->planes, 0, col, whole->planes.rows, cols);
    return tile;
}

/* Lays out the transformed sequences of so many entries, and returns the 32-bit words that they
 * take. */
static size_t lay_out(xm_sequences *s, const xm_ntt *ntt, const xm_ntt_entries *x, size_t entries,
                      size_t pieces)
{
    *s = (xm_sequences){
        .pieces = pieces,
        .prime_stride = xm_round_up(entries * pieces << ntt->levels, 1 << XM_NTT_TILE_LEVELS),
        .filled = xm_min(ntt->step, xm_round_up(xm_ntt_points(ntt, x), XM_NTT_RUN))};
    return ntt->primes * s->prime_stride;
}

static exm_status take_workspace(product *p)
{
    const xm_ntt_plan *t = p->plan;
    xm_pointwise *job = &p->job;
    size_t b_members = p->problem->shared_b ? 1 : t->members, results = t->members * t->m * t->n;
    size_t a = lay_out(&job->a, &p->ntt, &p->a, t->members * t->m * t->k, t->a_pieces);
    size_t b = lay_out(&job->b, &p->ntt, &p->b, b_members * t->k * t->n, t->b_pieces);
    size_t c = lay_out(&job->c, &p->ntt, &p->c, results, t->a_pieces + t->b_pieces - 1);
    size_t seams = results * xm_div_up(xm_ntt_points(&p->ntt, &p->c), XM_NTT_RUN);
    size_t b_start = p->same_operands ? 0 : a, c_start = p->fused ? 0 : b_start + b;
    size_t words = xm_max(b_start + b, c_start + c);

    void *memory;
    XM_TRY(xm_device_workspace(&memory, p->device,
                               words * sizeof(uint32_t) + seams * sizeof(xm_seam)));
    job->a.data = memory;
    job->b.data = job->a.data + b_start;
    job->c.data = job->a.data + c_start;
    p->seams = (xm_seam *)(job->a.data + words);
    return EXM_OK;
}

/* ---- Multiplying ---- */

/* A product of two sequences takes about this share of the time of a transform, or of a conversion.
 */
#define PRODUCT_SHARE 0.05

static exm_status step(const product *p, xm_task *task, double units)
{
    return xm_device_step(p->device, task, units, p->plan->seconds);
}

static exm_status transform(product *p, xm_task *task, const xm_sequences *to,
                            const xm_ntt_entries *from)
{
    XM_TRY(step(p, task, (double)to->entries));
    XM_TRY(RUN(p, split, to, from));
    XM_TRY(step(p, task, (double)to->entries));
    return p->fused ? EXM_OK : RUN(p, transform, to, false);
}

/* Adds one tile's product to the sequences of C. */
static exm_status accumulate_tile(product *p, xm_task *task, corner at)
{
    const xm_ntt_problem *whole = p->problem;
    xm_pointwise *job = &p->job;
    job->k = xm_min(p->plan->k, whole->k - at.inner);
    job->a.entries = job->members * job->m * job->k;
    job->b.entries = (whole->shared_b ? 1 : job->members) * job->k * job->n;
    job->a_row_stride = whole->gram ? 1 : job->k;
    job->a_col_stride = whole->gram ? job->m : 1;
    job->b_member_stride = whole->shared_b ? 0 : job->k * job->n;
    job->accumulate = at.inner > 0;

    xm_ntt_entries a =
        whole->gram ? tile_of(&p->a, at.member, whole->k, whole->m, at.inner, at.row, job->m)
                    : tile_of(&p->a, at.member, whole->m, whole->k, at.row, at.inner, job->k);
    xm_ntt_entries b = tile_of(&p->b, whole->shared_b ? 0 : at.member, whole->k, whole->n, at.inner,
                               at.col, job->n);
    bool same_b = at.row > 0 || (at.member > 0 && whole->shared_b && job->n == whole->n);
    XM_TRY(transform(p, task, &job->a, &a));
    if (!p->same_operands && !(same_b && job->k == whole->k))
        XM_TRY(transform(p, task, &job->b, &b));
    XM_TRY(step(p, task, PRODUCT_SHARE * (double)job->a.entries * (double)job->n));
    return p->fused ? RUN(p, convolve, &job->a, &job->b) : RUN(p, multiply, job);
}

static exm_status make_tile(product *p, corner at)
{
    const xm_ntt_problem *whole = p->problem;
    xm_pointwise *job = &p->job;
    job->members = xm_min(p->plan->members, whole->members - at.member);
    job->m = xm_min(p->plan->m, whole->m - at.row);
    job->n = xm_min(p->plan->n, whole->n - at.col);
    job->c.entries = job->members * job->m * job->n;
    double results = (double)job->c.entries, k = (double)whole->k;
    XM_TASK(task, xm_pool_progress(p->device->pool),
            2 * k * (double)(job->members * (job->m + job->n)) + (PRODUCT_SHARE * k + 3) * results);
    for (; at.inner < whole->k; at.inner += p->plan->k)
        XM_TRY(accumulate_tile(p, &task, at));
    XM_TRY(step(p, &task, results));
    if (!p->fused)
        XM_TRY(RUN(p, transform, &job->c, true));
    xm_join join = {tile_of(&p->c, at.member, whole->m, whole->n, at.row, at.col, job->n), job->c,
                    p->seams};
    XM_TRY(step(p, &task, 2 * results));
    return RUN(p, join, &join);
}

static bool are_same_operands(const xm_ntt_plan *plan, const xm_ntt_problem *p, const xm_planes *a,
                              const xm_planes *b)
{
    return a->data == b->data && a->rows == b->rows && a->cols == b->cols && a->width == b->width &&
           a->row_stride == b->row_stride && p->a_bits == p->b_bits && p->a_length == p->b_length &&
           plan->m == p->m && plan->n == p->n && (p->gram || plan->k == p->k);
}

exm_status xm_ntt_run(exm_ctx *ctx, xm_place place, const xm_ntt_plan *plan,
                      const xm_ntt_problem *problem, const xm_planes *c, const xm_planes *a,
                      const xm_planes *b)
{
    size_t slots = plan->a_chunks + plan->b_chunks - 1;
    product p = {
        .device = &ctx->devices[place],
        .problem = problem,
        .plan = plan,
        .ntt = {NULL, (unsigned)plan->primes, plan->levels, plan->chunk, slots, plan->step, NULL},
        .c = entries_of(c, xm_ntt_result_length(problem), slots, plan->chunk),
        .a =
            entries_of(a, problem->a_length, plan->a_chunks, limbs_in_chunk(plan, problem->a_bits)),
        .b =
            entries_of(b, problem->b_length, plan->b_chunks, limbs_in_chunk(plan, problem->b_bits)),
        .same_operands = are_same_operands(plan, problem, a, b)};
    p.fused = xm_ntt_is_convolution(plan, problem, p.device->backend->target);
    XM_TRY(take_workspace(&p));
    XM_TRY(xm_get_ntt_tables(&p.ntt, ctx, place,
                             plan->joined_bits < plan->exact_bits ? problem->ring : NULL));

    XM_TASK(task, &ctx->progress,
            xm_div_up(problem->members, plan->members) * xm_div_up(problem->n, plan->n) *
                xm_div_up(problem->m, plan->m));
    for (size_t member = 0; member < problem->members; member += plan->members) {
        for (size_t col = 0; col < problem->n; col += plan->n) {
            for (size_t row = 0; row < problem->m; row += plan->m) {
                XM_TRY(xm_task_step(&task, 1));
                XM_TRY(make_tile(&p, (corner){member, row, 0, col}));
            }
        }
    }
    return EXM_OK;
}

/* ---- On batches ---- */

xm_ntt_problem xm_ntt_entrywise_problem(const exm_ctx *ctx, size_t count, size_t a_bits,
                                        size_t b_bits, bool shared_b)
{
    return (xm_ntt_problem){.members = count,
                            .m = 1,
                            .k = 1,
                            .n = 1,
                            .a_length = 1,
                            .b_length = 1,
                            .a_bits = a_bits,
                            .b_bits = b_bits,
                            .ring = xm_ring_integers(),
                            .shared_b = shared_b,
                            .threads = xm_pool_threads(ctx->pool),
                            .workspace = ctx->overrides.workspace};
}

exm_status xm_ntt_entrywise(exm_ctx *ctx, xm_place place, const xm_planes *c, const xm_planes *a,
                            size_t a_bits, const xm_planes *b, size_t b_bits)
{
    size_t count = c->rows * c->cols;
    xm_ntt_problem problem =
        xm_ntt_entrywise_problem(ctx, count, a_bits, b_bits, b->rows * b->cols < count);
    xm_ntt_plan plan;
    xm_ntt_plan_product(&plan, &problem, ctx->devices[place].backend->target);
    return xm_ntt_run(ctx, place, &plan, &problem, c, a, b);
}
