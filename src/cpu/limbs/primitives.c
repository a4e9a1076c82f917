/* The CPU's primitives that take each entry by itself: which kernel does each, and on how many
 * threads. Narrow entries go to vector kernels, and wide factors and divisors to GMP. */
#include "cpu/limbs/kernels.h"

#include <string.h>

#include "cpu/cpu.h"
#include "kernel/convert.h"
#include "kernel/mix.h"

/* ---- Runs ---- */

/* Makes one row of views that have no gaps between rows, so that short rows fill vectors. */
static void join_rows(xm_planes *const *views, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (views[i]->width && views[i]->rows > 1 && views[i]->row_stride != views[i]->cols)
            return;
    for (size_t i = 0; i < count; i++) {
        views[i]->cols *= views[i]->rows;
        views[i]->rows = 1;
    }
}

static xm_loop_body multiply_by_gmp, divide_by_gmp;

/* Shares the entries of `shape`, each of which takes `nanoseconds`, among the threads. Only GMP's
 * work outgrows the size of the planes, so only that reports its progress and can be cancelled. */
static exm_status share(xm_backend *backend, xm_loop_body *body, xm_limb_task *task,
                        const xm_planes *shape, double nanoseconds)
{
    enum { RUNS_PER_THREAD = 4, SLOW = 1000, LONGEST_RUN = 10000000 };
    xm_pool *pool = xm_cpu_of(backend)->pool;
    size_t threads = xm_pool_threads(pool), entries = shape->rows * shape->cols;
    size_t even = threads > 1 ? xm_div_up(entries, RUNS_PER_THREAD * threads) : entries;
    bool splits_lines = nanoseconds > SLOW && !task->whole_lines;
    task->cols = shape->cols;
    task->run = xm_min(XM_RUN_LENGTH, splits_lines ? even : xm_round_up(even, XM_RUN_LENGTH / 8));
    bool by_gmp = body == multiply_by_gmp || body == divide_by_gmp;
    if (by_gmp)
        task->run = xm_min(task->run, 1 + (size_t)(LONGEST_RUN / nanoseconds));
    size_t runs = shape->rows * xm_div_up(shape->cols, task->run);
    double each = nanoseconds * (double)xm_min(task->run, shape->cols);
    if (by_gmp)
        return xm_pool_run_long(pool, runs, each, body, task);
    xm_pool_run_kernel(pool, runs, each, body, task);
    return EXM_OK;
}

/* ---- Entry by entry ---- */

static void map_runs(const void *argument, size_t begin, size_t end, void *scratch)
{
    (void)scratch;
    const xm_limb_task task = *(const xm_limb_task *)argument; /* which no store can alias */
    for (size_t i = begin; i < end; i++) {
        xm_run r = xm_nth_run(&task, i);
        for (size_t j = 0; j < r.count; j++)
            xm_map_entry(&task.map, r.row, r.col + j);
    }
}

/* Whether a copy only moves or clears bytes. Many planes are better taken as one long one. */
static bool moves_bytes(const xm_map *map)
{
    enum { MOST_PLANES = 16 };
    const xm_planes *c = &map->c, *a = &map->a;
    return c->width <= MOST_PLANES &&
           (a->width == 0 ||
            (a->width >= c->width && a->limb_size == c->limb_size && !xm_is_single(a)));
}

static void move_runs(const void *argument, size_t begin, size_t end, void *scratch)
{
    (void)scratch;
    const xm_limb_task *task = argument;
    const xm_planes c = task->map.c, a = task->map.a;
    xm_run r = xm_nth_run(task, begin);
    for (size_t i = begin; i < end; i++) {
        r.count = xm_min(task->run, c.cols - r.col);
        for (size_t l = 0; l < c.width; l++) {
            void *to = xm_address(&c, xm_at(&c, r.row, r.col), l);
            if (a.width)
                memcpy(to, xm_address(&a, xm_at(&a, r.row, r.col), l), r.count * c.limb_size);
            else
                memset(to, 0, r.count * c.limb_size);
        }
        if ((r.col += r.count) == c.cols)
            r.row++, r.col = 0;
    }
}

/* ---- Through GMP ---- */

typedef mpz_t integers[XM_CONVERT_RUN];

static void each_integer(void (*act)(mpz_ptr), integers *arrays, size_t count)
{
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < XM_CONVERT_RUN; j++)
            act(arrays[i][j]);
}

/* Loads an operand's part of a run, and returns the step from one entry's integer to the next. */
static size_t load_integers(integers values, const xm_planes *p, xm_run r, bool first)
{
    if (!xm_is_single(p))
        xm_run_get_mpz(values[0], p, xm_at(p, r.row, r.col), r.count);
    else if (first)
        xm_run_get_mpz(values[0], p, 0, 1);
    return !xm_is_single(p);
}

static void store_integers(const xm_planes *p, xm_run r, integers values)
{
    if (p->width)
        xm_run_set_mpz(p, xm_at(p, r.row, r.col), values[0], r.count);
}

/* Moves on to the next part of runs *index..end-1 that the conversions take at once. A part of no
 * entries stands before the first. */
static bool next_part(xm_run *part, size_t *index, size_t end, const xm_limb_task *task)
{
    xm_run whole = xm_nth_run(task, *index);
    size_t col = part->count ? part->col + part->count : whole.col;
    if (col == whole.col + whole.count) {
        if (++*index == end)
            return false;
        whole = xm_nth_run(task, *index);
        col = whole.col;
    }
    *part = (xm_run){whole.row, col, xm_min(XM_CONVERT_RUN, whole.col + whole.count - col)};
    return true;
}

static void multiply_by_gmp(const void *argument, size_t begin, size_t end, void *scratch)
{
    (void)scratch;
    const xm_limb_task *task = argument;
    enum { A, B, C, ARRAYS };
    integers z[ARRAYS];
    each_integer(mpz_init, z, ARRAYS);
    bool first = true;
    for (xm_run part = {0}; next_part(&part, &begin, end, task); first = false) {
        size_t a = load_integers(z[A], &task->map.a, part, first);
        size_t b = load_integers(z[B], &task->map.b, part, first);
        for (size_t j = 0; j < part.count; j++)
            mpz_mul(z[C][j], z[A][j * a], z[B][j * b]);
        store_integers(&task->map.c, part, z[C]);
    }
    each_integer(mpz_clear, z, ARRAYS);
}

/* q is scratch if it is not wanted. */
static void divide_integers(mpz_t q, mpz_t r, const mpz_t a, const mpz_t b, const xm_division *job)
{
    if (job->rounding == XM_CENTRE) { /* only ever a reduction, by b > 0 */
        mpz_mod(r, a, b);
        mpz_mul_2exp(q, r, 1);
        if (mpz_cmp(q, b) >= 0)
            mpz_sub(r, r, b);
    } else if (job->rounding == XM_TRUNCATE) {
        job->r.width ? mpz_tdiv_qr(q, r, a, b) : mpz_tdiv_q(q, a, b);
    } else {
        (job->rounding == XM_FLOOR || mpz_sgn(b) > 0 ? mpz_fdiv_qr : mpz_cdiv_qr)(q, r, a, b);
    }
}

static void divide_by_gmp(const void *argument, size_t begin, size_t end, void *scratch)
{
    (void)scratch;
    const xm_limb_task *task = argument;
    const xm_division *job = &task->division;
    enum { A, B, Q, R, ARRAYS };
    integers z[ARRAYS];
    each_integer(mpz_init, z, ARRAYS);
    bool first = true;
    for (xm_run part = {0}; next_part(&part, &begin, end, task); first = false) {
        size_t a = load_integers(z[A], &job->a, part, first);
        size_t b = load_integers(z[B], &job->b, part, first);
        for (size_t j = 0; j < part.count; j++) {
            if (mpz_sgn(z[B][j * b]) == 0)
                xm_report_zero(task, part.row, part.col + j);
            else
                divide_integers(z[Q][j], z[R][j], z[A][j * a], z[B][j * b], job);
        }
        store_integers(&job->q, part, z[Q]);
        store_integers(&job->r, part, z[R]);
    }
    each_integer(mpz_clear, z, ARRAYS);
}

/* ---- Products and divisions ---- */

/* Whether a vector kernel that takes a b of up to `most` limbs has room for a, and beats GMP. Where
 * the entries leave lanes idle, it does only if both operands are narrow. */
static bool lanes_pay(const xm_limb_kernels *kernels, size_t most, const xm_planes *a,
                      const xm_planes *b, size_t entries)
{
    if (entries >= kernels->lanes)
        return b->width <= most && a->width <= XM_WIDEST_OPERAND;
    return xm_max(a->width / 4, b->width) * kernels->lanes <= most * entries;
}

static exm_status multiply(xm_backend *backend, xm_limb_task *task)
{
    const xm_limb_kernels *kernels = xm_cpu_of(backend)->isa.limbs;
    xm_map *map = &task->map;
    if (map->a.width < map->b.width) {
        xm_planes wider = map->b;
        map->b = map->a;
        map->a = wider;
    }
    bool narrow = lanes_pay(kernels, kernels->widest_factor, &map->a, &map->b, map->c.cols);
    return share(backend, narrow ? kernels->multiply : multiply_by_gmp, task, &map->c,
                 1 + 0.3 * (double)map->a.width * (double)xm_min(map->b.width, 1000));
}

exm_status xm_cpu_divide(xm_backend *backend, size_t *zero, const xm_division *division)
{
    const xm_limb_kernels *kernels = xm_cpu_of(backend)->isa.limbs;
    atomic_size_t first = SIZE_MAX;
    xm_limb_task task = {.division = *division, .zero = &first};
    xm_division *job = &task.division;
    join_rows((xm_planes *[]){&job->q, &job->r, &job->a, &job->b}, 4);
    bool narrow = lanes_pay(kernels, kernels->widest_divisor, &job->a, &job->b, job->r.cols);
    XM_TRY(share(backend, narrow ? kernels->divide : divide_by_gmp, &task, &job->r,
                 3 + 0.3 * (double)job->a.width * (double)xm_min(job->b.width, 1000)));
    *zero = first;
    return EXM_OK;
}

/* ---- Maps ---- */

static bool fits_a_lane(const xm_map *map)
{
    return map->c.width == map->modulus.width && (map->c.width == 1 || map->c.width == 2);
}

static xm_loop_body *linear_kernel(const xm_limb_kernels *kernels, const xm_map *map)
{
    switch (map->operation) {
    case XM_ADD:
    case XM_SUB:
        return fits_a_lane(map)     ? kernels->add_mod_word
               : map->modulus.width ? kernels->add_mod
                                    : kernels->add;
    case XM_FLIP:
    case XM_LIFT:
        return kernels->add;
    case XM_COPY:
        return moves_bytes(map) ? move_runs : kernels->shift;
    case XM_REDUCE:
        return map->modulus.power_of_two ? kernels->shift : kernels->reduce_mod_word;
    case XM_SHIFT:
        return map->b.width ? map_runs : kernels->shift;
    case XM_COMPARE:
        return kernels->compare;
    default:
        return map_runs;
    }
}

/* Horner's rule needs many entries to hide the time that each of its steps takes. */
static bool reduces_by_division(const xm_map *map)
{
    enum { FEW_STEPS = 8 };
    return map->operation == XM_REDUCE && !map->modulus.power_of_two &&
           (!fits_a_lane(map) || map->a.width > xm_max(FEW_STEPS, map->c.cols));
}

exm_status xm_cpu_map(xm_backend *backend, const xm_map *map)
{
    if (map->c.limb_size > 4)
        return xm_cpu_copy_machine(backend, &map->c, &map->a);
    if (reduces_by_division(map)) {
        size_t none;
        xm_division job = xm_as_division(map);
        return xm_cpu_divide(backend, &none, &job);
    }
    xm_limb_task task = {.map = *map, .whole_lines = map->operation != XM_MUL};
    if (map->operation != XM_IDENTITY)
        join_rows((xm_planes *[]){&task.map.c, &task.map.a, &task.map.b}, 3);
    if (map->operation == XM_MUL)
        return multiply(backend, &task);
    const xm_limb_kernels *kernels = xm_cpu_of(backend)->isa.limbs;
    xm_loop_body *body = linear_kernel(kernels, map);
    double each = body == kernels->reduce_mod_word
                      ? 0.5 * (double)map->a.width
                      : (body == map_runs ? 2 : 0.25) * (double)map->c.width;
    return share(backend, body, &task, &task.map.c, each);
}

exm_status xm_cpu_measure(xm_backend *backend, xm_extent *extent, const xm_planes *a)
{
    atomic_size_t bits = 1;
    atomic_bool negative = false;
    xm_limb_task task = {.map.a = *a, .whole_lines = true, .bits = &bits, .negative = &negative};
    join_rows((xm_planes *[]){&task.map.a}, 1);
    XM_TRY(share(backend, xm_cpu_of(backend)->isa.limbs->measure, &task, &task.map.a, 0.2));
    *extent = (xm_extent){bits, negative};
    return EXM_OK;
}

/* ---- Transposition, in squares that stay in cache ---- */

enum { SQUARE = 32 };

typedef struct {
    xm_planes c, a;
} transposition;

static void transpose_squares(const void *argument, size_t begin, size_t end, void *scratch)
{
    (void)scratch;
    const transposition t = *(const transposition *)argument;
    size_t across = xm_div_up(t.c.cols, SQUARE), down = xm_div_up(t.c.rows, SQUARE);
    for (size_t item = begin; item < end; item++) {
        size_t l = item / across / down, top = item / across % down * SQUARE;
        size_t left = item % across * SQUARE, right = xm_min(left + SQUARE, t.c.cols);
        for (size_t i = top; i < xm_min(top + SQUARE, t.c.rows); i++)
            for (size_t j = t.c.data == t.a.data ? xm_max(left, i + 1) : left; j < right; j++)
                xm_set_limb(&t.c, xm_at(&t.c, i, j), l, xm_stored_limb(&t.a, xm_at(&t.a, j, i), l));
    }
}

exm_status xm_cpu_transpose(xm_backend *backend, const xm_planes *c, const xm_planes *a)
{
    if (c->limb_size > 4)
        return xm_cpu_transpose_machine(backend, c, a);
    size_t squares = c->width * xm_div_up(c->rows, SQUARE) * xm_div_up(c->cols, SQUARE);
    xm_pool_run_kernel(xm_cpu_of(backend)->pool, squares,
                       (double)(xm_min(c->rows, SQUARE) * xm_min(c->cols, SQUARE)),
                       transpose_squares, &(transposition){*c, *a});
    return EXM_OK;
}

/* ---- Sums of coefficients ---- */

exm_status xm_cpu_combine(xm_backend *backend, const xm_combine *job)
{
    size_t entries = xm_min(job->cols, XM_COMBINE_RUN) * job->across;
    xm_pool_run_kernel(
        xm_cpu_of(backend)->pool, job->rows * xm_div_up(job->cols, XM_COMBINE_RUN) * job->down,
        20 + (double)(entries * job->a.width), xm_cpu_of(backend)->isa.limbs->combine, job);
    return EXM_OK;
}

exm_status xm_cpu_mix(xm_backend *backend, const xm_mix *job)
{
    const xm_planes *c = &job->c.first;
    size_t terms = xm_min(c->cols, XM_MIX_RUN) * job->c.count * (job->a.count + 2);
    xm_pool_run_kernel(xm_cpu_of(backend)->pool, c->rows * xm_div_up(c->cols, XM_MIX_RUN),
                       20 + 0.05 * (double)(terms * c->limb_size),
                       xm_cpu_of(backend)->isa.limbs->mix, job);
    return EXM_OK;
}
