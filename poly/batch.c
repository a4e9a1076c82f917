/* A batch of polynomials as a batch of integers: their values at x = 2^(32 slot).
 *
 * Limb l of coefficient k is limb k * slot + l of the integer. So the integers' planes, seen with
 * other strides, are the coefficients' planes, and a map converts between the two.
 */
#include "poly/batch.h"

#include <math.h>

#include "bigint/arithmetic.h"
#include "bigint/ntt.h"
#include "bigint/reduce.h"
#include "gemm/costs.h"
#include "poly/word-batch.h"

static const xm_planes none = {0};

/* The limbs of `length` slots of `numbers`, as a batch. */
static xm_planes slots_of(const xm_planes *numbers, size_t length, size_t slot)
{
    xm_planes slots = *numbers;
    slots.rows = length;
    slots.row_stride = slot * numbers->plane_stride;
    slots.width = slot;
    return slots;
}

static xm_planes narrowed(xm_planes planes, size_t width)
{
    planes.width = width;
    return planes;
}

enum { MOST_TEMPORARIES = 8 };

/* One operation: where it runs, and the integers that it has made. */
typedef struct {
    exm_ctx *ctx;
    xm_place place;
    size_t count, slot;
    xm_store made[MOST_TEMPORARIES];
    size_t used;
} packing;

static packing start(const xm_store *a, xm_place place, size_t bits)
{
    return (packing){a->ctx, place, a->layout.cols, xm_limbs_for(bits), .used = 0};
}

static exm_status finish(packing *p, xm_store *c, xm_store *result, exm_status status)
{
    if (status == EXM_OK && c)
        xm_store_move(c, result);
    while (p->used > 0)
        xm_store_clear(&p->made[--p->used]);
    return status;
}

static xm_store *temporary(packing *p, size_t rows, size_t cols, size_t limb_size)
{
    p->made[p->used] = xm_store_zero(p->ctx, rows, cols, limb_size);
    return &p->made[p->used++];
}

static exm_status check_width(size_t limbs)
{
    if (limbs >= XM_MAX_BITS / 32)
        return xm_fail(EXM_UNSUPPORTED, "a polynomial in a batch would take 2^32 bits or more");
    return EXM_OK;
}

static exm_status new_numbers(xm_planes *numbers, xm_store *store, const packing *p, size_t limbs)
{
    XM_TRY(check_width(limbs));
    return xm_store_allocate(numbers, store, p->place, 32 * limbs);
}

static exm_status run(const packing *p, xm_operation operation, xm_planes c, xm_planes a,
                      xm_planes b)
{
    xm_map map = {.operation = operation, .c = c, .a = a, .b = b};
    return XM_RUN(&p->ctx->devices[p->place], map, &map);
}

/* ---- Products ----
 * A negative coefficient borrows from the next slot. With half of a slot's range added to each,
 * none is negative, and the slots are independent ("biased slots"). */

static void pack_bias(const void *slot, const xm_planes *piece, size_t row, size_t col)
{
    (void)row, (void)col;
    for (size_t l = 0; l < piece->width; l++)
        xm_set_limb(piece, 0, l, (uint32_t)((l + 1) % *(const size_t *)slot == 0) << 31);
}

static exm_status evaluate(xm_store *values, const packing *p, xm_store *a, xm_planes bias,
                           xm_planes spare)
{
    size_t length = a->layout.rows, limbs = length * p->slot;
    xm_planes coeffs, numbers;
    XM_TRY(xm_store_read(&coeffs, a, p->place));
    XM_TRY(new_numbers(&numbers, values, p, limbs));
    XM_TRY(run(p, XM_ADD, slots_of(&spare, length, p->slot), coeffs, narrowed(bias, p->slot)));
    return run(p, XM_SUB, numbers, narrowed(spare, limbs), narrowed(bias, limbs));
}

static exm_status multiply_by_kronecker(xm_store *c, packing *p, xm_store *a, xm_store *b,
                                        size_t bits, const exm_ring *ring)
{
    size_t length = c->layout.rows, limbs = xm_size_mul(length, p->slot);
    xm_store *biases = temporary(p, 1, 1, 4), *x = temporary(p, 1, p->count, 4);
    xm_store *y = temporary(p, 1, p->count, 4), *xy = temporary(p, 1, p->count, 4);
    xm_store *exact = temporary(p, length, p->count, 4);
    xm_planes spare, bias, products, coeffs;
    XM_TRY(new_numbers(&spare, temporary(p, 1, p->count, 4), p, limbs));
    XM_TRY(xm_store_pack(biases, p->place, 32 * limbs, (xm_visitor){pack_bias, &p->slot}));
    XM_TRY(xm_store_read(&bias, biases, p->place));

    XM_TRY(evaluate(x, p, a, bias, spare));
    XM_TRY(evaluate(y, p, b, bias, spare));
    XM_TRY(xm_store_mul(xy, 32 * limbs, x, y));
    XM_TRY(xm_store_read(&products, xy, p->place));
    XM_TRY(run(p, XM_ADD, spare, products, bias));
    XM_TRY(xm_store_allocate(&coeffs, exact, p->place, bits));
    XM_TRY(run(p, XM_SUB, coeffs, slots_of(&spare, length, p->slot), narrowed(bias, p->slot)));
    return xm_store_reduce(c, exact, ring);
}

static exm_status multiply_by_words(xm_store *c, packing *p, xm_store *a, xm_store *b, size_t bits,
                                    const exm_ring *ring)
{
    bool reduces = xm_word_batch_reduces(ring);
    xm_store *exact = reduces ? c : temporary(p, c->layout.rows, p->count, 4);
    xm_planes coeffs;
    XM_TRY(xm_store_allocate(&coeffs, exact, XM_HOST, reduces ? ring->bits : bits));
    XM_TRY(xm_word_batch_mul(&coeffs, a, b, ring));
    exact->loose = true;
    return reduces ? EXM_OK : xm_store_reduce(c, exact, ring);
}

/* The limbs of a spare that one thread's cache holds, and the members that a vector does. */
enum { CACHED_LIMBS = 1 << 15, LANES = 16 };

/* The schoolbook on wide coefficients, for the members in some columns. Each coefficient of A in
 * turn adds its multiple of B to what the earlier ones left over, which finishes one of C. The
 * three spares have a row more than B, and that of the first two is zero. */
static exm_status add_up_multiples(const packing *p, xm_planes c, xm_planes a, xm_planes b,
                                   const xm_planes *spares)
{
    xm_planes multiple = xm_window(spares + 2, 0, 0, b.rows, b.cols), left_over = none;
    multiple.width = xm_min(multiple.width, a.width + b.width); /* which has the quickest kernels */
    for (size_t i = 0; i < a.rows; i++) {
        bool last = i + 1 == a.rows;
        xm_planes sum = xm_window(last ? &c : spares + i % 2, last ? i : 0, 0, b.rows, b.cols);
        xm_planes factor = xm_window(&a, i, 0, 1, a.cols);
        factor.rows = b.rows;
        factor.row_stride = 0;
        XM_TRY(run(p, XM_MUL, multiple, factor, b));
        XM_TRY(run(p, i ? XM_ADD : XM_COPY, sum, multiple, left_over));
        if (!last)
            XM_TRY(run(p, XM_COPY, xm_window(&c, i, 0, 1, c.cols), xm_window(&sum, 0, 0, 1, c.cols),
                       none));
        left_over = xm_window(spares + i % 2, 1, 0, b.rows, b.cols);
    }
    return EXM_OK;
}

static exm_status multiply_by_coefficients(xm_store *c, packing *p, xm_store *a, xm_store *b,
                                           size_t bits, const exm_ring *ring)
{
    size_t rows = b->layout.rows + 1;
    size_t at_once = xm_round_up(xm_div_up(CACHED_LIMBS, rows * p->slot), LANES);
    at_once = xm_min(at_once * xm_pool_threads(p->ctx->pool), p->count);
    xm_store *exact = temporary(p, c->layout.rows, p->count, 4);
    xm_planes x, y, coeffs, spares[3];
    XM_TRY(xm_store_read(&x, a, p->place));
    XM_TRY(xm_store_read(&y, b, p->place));
    XM_TRY(xm_store_allocate(&coeffs, exact, p->place, bits));
    for (size_t i = 0; i < 3; i++) {
        XM_TRY(xm_store_allocate(spares + i, temporary(p, rows, at_once, 4), p->place, bits));
        XM_TRY(run(p, XM_COPY, xm_window(spares + i, rows - 1, 0, 1, at_once), none, none));
    }
    for (size_t first = 0; first < p->count; first += at_once) {
        size_t count = xm_min(at_once, p->count - first);
        XM_TRY(add_up_multiples(p, xm_window(&coeffs, 0, first, coeffs.rows, count),
                                xm_window(&x, 0, first, x.rows, count),
                                xm_window(&y, 0, first, y.rows, count), spares));
    }
    exact->loose = true;
    return xm_store_reduce(c, exact, ring);
}

static exm_status multiply_by_transforms(xm_store *c, packing *p, xm_store *a, xm_store *b,
                                         const xm_ntt_plan *plan, const xm_ntt_problem *problem)
{
    c->layout.rows = xm_ntt_result_length(problem);
    xm_store *joined = temporary(p, c->layout.rows, p->count, 4);
    xm_planes coeffs, x, y;
    XM_TRY(xm_store_read(&x, a, XM_HOST));
    XM_TRY(xm_store_read(&y, b, XM_HOST));
    XM_TRY(xm_store_allocate(&coeffs, joined, XM_HOST, plan->joined_bits));
    XM_TRY(xm_ntt_run(p->ctx, XM_HOST, plan, problem, &coeffs, &x, &y));
    return xm_store_reduce(c, joined, problem->ring);
}

/* Returns the seconds. The planner's costs are those of matrices, and a batch was measured to take
 * less, most of all if its coefficients are not cut. Where memory is short, the members go one at a
 * time. */
static double plan_transforms(xm_ntt_plan *plan, xm_ntt_problem *problem, exm_ctx *ctx)
{
    const double uncut_share = 0.4, cut_share = 0.6;
    const xm_target *target = xm_target_at(ctx, XM_HOST);
    xm_ntt_plan_product(plan, problem, target);
    if (plan->members > 1 && !xm_device_has_room(&ctx->devices[XM_HOST], 2 * plan->workspace)) {
        problem->workspace = 1;
        xm_ntt_plan_product(plan, problem, target);
    }
    return plan->seconds * (plan->a_chunks + plan->b_chunks == 2 ? uncut_share : cut_share);
}

/* GMP's products, and the passes that pack and reduce. */
static double kronecker_seconds(const packing *p, size_t a_length, size_t b_length,
                                const exm_ring *ring)
{
    double a = (double)(a_length * p->slot), b = (double)(b_length * p->slot);
    double each = xm_product_time(32 * a, 32 * b) + (xm_ring_is_modular(ring) ? 10 : 3) * (a + b);
    return 1e-9 * fmax(each, xm_pool_shared_time(p->ctx->pool, (double)p->count * each));
}

/* A product and a sum for each pair of coefficients, and three calls for each of A. */
static double schoolbook_seconds(const packing *p, const xm_store *a, const xm_store *b)
{
    if (xm_max(a->bits, b->bits) <= 64)
        return INFINITY;
    double products = (double)b->layout.rows * (double)xm_round_up(p->count, LANES);
    double work = xm_wide_product_work(xm_div_up(a->bits, 64), xm_div_up(b->bits, 64));
    double each = products * (5 + 0.7 * work);
    return 1e-9 * (double)a->layout.rows * (300 + xm_pool_shared_time(p->ctx->pool, each));
}

/* Makes the problem cyclic, with a period of at least `least`, if that is quicker. */
static double try_wrapping(xm_ntt_plan *plan, xm_ntt_problem *problem, exm_ctx *ctx, size_t least,
                           double seconds)
{
    xm_ntt_problem cyclic = *problem;
    cyclic.cyclic = true;
    cyclic.levels = (unsigned)xm_max(xm_bit_length(least - 1), XM_NTT_MIN_LEVELS);
    if (cyclic.levels > XM_NTT_MAX_LEVELS ||
        xm_ntt_result_length(&cyclic) >= xm_ntt_result_length(problem))
        return seconds;
    xm_ntt_plan wrapped;
    double less = plan_transforms(&wrapped, &cyclic, ctx);
    if (less < seconds)
        *plan = wrapped, *problem = cyclic;
    return fmin(less, seconds);
}

/* The host's quickest way to a product. */
typedef struct {
    xm_poly_method method;
    double seconds;
    xm_ntt_problem problem; /* of the transforms */
    xm_ntt_plan plan;
} choice;

static void consider(choice *best, const exm_ctx *ctx, xm_poly_method method, double seconds)
{
    if (ctx->overrides.poly_methods >> method & 1 && isfinite(seconds))
        seconds = 0; /* a test forces it */
    if (seconds <= best->seconds)
        best->method = method, best->seconds = seconds;
}

static choice choose(const packing *p, const xm_store *a, const xm_store *b, size_t period,
                     const exm_ring *ring)
{
    choice best = {.seconds = INFINITY,
                   .problem = xm_ntt_entrywise_problem(p->ctx, p->count, a->bits, b->bits, false)};
    best.problem.a_length = a->layout.rows;
    best.problem.b_length = b->layout.rows;
    best.problem.ring = ring;
    double whole = plan_transforms(&best.plan, &best.problem, p->ctx);
    consider(&best, p->ctx, XM_POLY_NTT,
             try_wrapping(&best.plan, &best.problem, p->ctx, period, whole));
    consider(&best, p->ctx, XM_POLY_KRONECKER,
             kronecker_seconds(p, a->layout.rows, b->layout.rows, ring));
    consider(&best, p->ctx, XM_POLY_TOEPLITZ, schoolbook_seconds(p, a, b));
    consider(&best, p->ctx, XM_POLY_WORDS, xm_word_batch_mul_seconds(a, b, ring));
    return best;
}

static exm_status multiply_on_host(xm_store *c, packing *p, xm_store *a, xm_store *b, size_t bits,
                                   size_t period, const exm_ring *ring)
{
    choice best = choose(p, a, b, period, ring);
    switch (best.method) {
    case XM_POLY_WORDS:
        return multiply_by_words(c, p, a, b, bits, ring);
    case XM_POLY_TOEPLITZ:
        return multiply_by_coefficients(c, p, a, b, bits, ring);
    case XM_POLY_NTT:
        return multiply_by_transforms(c, p, a, b, &best.plan, &best.problem);
    default:
        return multiply_by_kronecker(c, p, a, b, bits, ring);
    }
}

/* The bits that hold a coefficient of the product over Z. */
static size_t product_bits(const xm_store *a, const xm_store *b)
{
    return a->bits + b->bits + xm_bit_length(xm_min(a->layout.rows, b->layout.rows)) - 1;
}

double xm_batch_mul_seconds(exm_ctx *ctx, size_t count, size_t a_length, size_t b_length,
                            const exm_ring *ring)
{
    xm_store a = xm_store_zero(ctx, a_length, count, ring->limb_size);
    xm_store b = xm_store_zero(ctx, b_length, count, ring->limb_size);
    a.bits = b.bits = ring->bits;
    packing p = start(&a, XM_HOST, product_bits(&a, &b) + 1);
    return choose(&p, &a, &b, a_length + b_length - 1, ring).seconds;
}

exm_status xm_batch_mul_wrapped(xm_store *c, xm_store *a, xm_store *b, size_t period,
                                const exm_ring *ring)
{
    XM_TRY(xm_store_tighten(a));
    XM_TRY(xm_store_tighten(b));
    size_t a_length = a->layout.rows, b_length = b->layout.rows;
    size_t bits = product_bits(a, b);
    packing p = start(a, xm_store_common_place(a, b), bits + 1);
    xm_store *result = temporary(&p, a_length + b_length - 1, p.count, ring->limb_size);
    if (xm_store_is_zero(a) || xm_store_is_zero(b))
        return finish(&p, c, result, EXM_OK);
    return finish(&p, c, result,
                  p.place == XM_HOST ? multiply_on_host(result, &p, a, b, bits, period, ring)
                                     : multiply_by_kronecker(result, &p, a, b, bits, ring));
}

exm_status xm_batch_mul(xm_store *c, xm_store *a, xm_store *b, const exm_ring *ring)
{
    return xm_batch_mul_wrapped(c, a, b, a->layout.rows + b->layout.rows - 1, ring);
}

/* ---- Shifts and lengths ----
 * These only move or find whole slots, so the slots may simply hold the coefficients' limbs. */

/* A limb of zeros on top makes the integers positive. */
static exm_status concatenate(xm_planes *numbers, packing *p, xm_store *a)
{
    size_t length = a->layout.rows, limbs = xm_size_mul(length, p->slot);
    xm_planes coeffs;
    XM_TRY(check_width(limbs));
    XM_TRY(xm_store_read(&coeffs, a, p->place));
    XM_TRY(new_numbers(numbers, temporary(p, 1, p->count, 4), p, limbs + 1));
    xm_planes top = narrowed(*numbers, 1);
    top.data = xm_address(numbers, 0, limbs);
    XM_TRY(run(p, XM_COPY, top, none, none));
    return run(p, XM_COPY, slots_of(numbers, length, p->slot), coeffs, none);
}

typedef struct {
    const size_t *slots;
    size_t slot;
} distances;

static void pack_distances(const void *argument, const xm_planes *piece, size_t row, size_t col)
{
    (void)row;
    const distances *d = argument;
    for (size_t j = 0; j < piece->cols; j++)
        xm_entry_set_limb(
            piece, j, (uint32_t)xm_min(xm_size_mul(32 * d->slot, d->slots[col + j]), UINT32_MAX));
}

static exm_status shift_each(xm_store *c, packing *p, xm_store *a, ptrdiff_t up, const size_t *down)
{
    size_t length = c->layout.rows;
    xm_store *bits = temporary(p, 1, p->count, 4);
    xm_map map = {.operation = XM_SHIFT, .shift = up * (int64_t)(32 * p->slot)};
    XM_TRY(concatenate(&map.a, p, a));
    XM_TRY(new_numbers(&map.c, temporary(p, 1, p->count, 4), p, xm_size_mul(length, p->slot)));
    XM_TRY(xm_store_pack(bits, p->place, 33,
                         (xm_visitor){pack_distances, &(distances){down, p->slot}}));
    XM_TRY(xm_store_read(&map.b, bits, p->place));
    XM_TRY(XM_RUN(xm_store_device(a, p->place), map, &map));
    xm_planes coeffs;
    XM_TRY(xm_store_allocate(&coeffs, c, p->place, a->bits));
    return run(p, XM_COPY, coeffs, slots_of(&map.c, length, p->slot), none);
}

/* The end of the run of members that move as far as `first` does. */
static size_t end_of_run(const size_t *down, size_t first, size_t count)
{
    size_t end = down ? first + 1 : count;
    while (end < count && down[end] == down[first])
        end++;
    return end;
}

static exm_status shift_planes(const packing *p, xm_planes c, xm_planes a, ptrdiff_t up)
{
    size_t to_row = up > 0 ? (size_t)up : 0, from_row = up < 0 ? (size_t)-up : 0;
    if (to_row >= c.rows || from_row >= a.rows)
        return run(p, XM_COPY, c, none, none);
    size_t rows = xm_min(c.rows - to_row, a.rows - from_row);
    if (rows < c.rows)
        XM_TRY(run(p, XM_COPY, c, none, none));
    return run(p, XM_COPY, xm_window(&c, to_row, 0, rows, c.cols),
               xm_window(&a, from_row, 0, rows, c.cols), none);
}

static exm_status shift_runs(xm_store *c, const packing *p, xm_store *a, ptrdiff_t up,
                             const size_t *down)
{
    if (!down && (up >= (ptrdiff_t)c->layout.rows || -up >= (ptrdiff_t)a->layout.rows))
        return EXM_OK;
    xm_planes to, from;
    XM_TRY(xm_store_read(&from, a, p->place));
    XM_TRY(xm_store_allocate(&to, c, p->place, a->bits));
    for (size_t first = 0, end; first < p->count; first = end) {
        end = end_of_run(down, first, p->count);
        XM_TRY(shift_planes(p, xm_window(&to, 0, first, to.rows, end - first),
                            xm_window(&from, 0, first, from.rows, end - first),
                            down ? up - (ptrdiff_t)down[first] : up));
    }
    return EXM_OK;
}

exm_status xm_batch_shift(xm_store *c, size_t length, xm_store *a, ptrdiff_t up, const size_t *down)
{
    packing p = start(a, xm_store_place(a), a->bits);
    xm_store *result = temporary(&p, length, p.count, a->layout.limb_size);
    result->loose = true;
    if (xm_store_is_zero(a))
        return finish(&p, c, result, EXM_OK);
    size_t runs = 0;
    for (size_t first = 0; first < p.count; first = end_of_run(down, first, p.count))
        runs++;
    if (runs <= 1)
        return finish(&p, c, result,
                      shift_runs(result, &p, a, down ? up - (ptrdiff_t)*down : up, NULL));

    /* The host copies runs more quickly than it shifts integers, unless they are short. */
    if (p.place == XM_HOST && runs * LANES <= p.count)
        return finish(&p, c, result, shift_runs(result, &p, a, up, down));
    return finish(&p, c, result, shift_each(result, &p, a, up, down));
}

static exm_status find_lengths(size_t *lengths, packing *p, xm_store *a)
{
    xm_store *found = temporary(p, 1, p->count, 4);
    xm_planes numbers, bits;
    XM_TRY(concatenate(&numbers, p, a));
    XM_TRY(xm_store_allocate(&bits, found, p->place, 33));
    XM_TRY(run(p, XM_BITS, bits, numbers, none));
    XM_TRY(xm_store_read(&bits, found, XM_HOST));
    for (size_t i = 0; i < p->count; i++)
        lengths[i] = xm_div_up(xm_stored_limb(&bits, i, 0), 32 * p->slot);
    return EXM_OK;
}

static bool is_zero_at(const xm_planes *coeffs, size_t power, size_t member)
{
    for (size_t l = 0; l < coeffs->width; l++)
        if (xm_stored_limb(coeffs, xm_at(coeffs, power, member), l))
            return false;
    return true;
}

/* The host need look no further down than each leading coefficient. */
static exm_status scan_lengths(size_t *lengths, xm_store *a)
{
    xm_planes coeffs;
    XM_TRY(xm_store_read(&coeffs, a, XM_HOST));
    for (size_t i = 0; i < coeffs.cols; i++)
        for (lengths[i] = coeffs.rows; lengths[i] > 0 && is_zero_at(&coeffs, lengths[i] - 1, i);)
            lengths[i]--;
    return EXM_OK;
}

exm_status xm_batch_lengths(size_t *lengths, xm_store *a)
{
    if (xm_store_place(a) == XM_HOST)
        return scan_lengths(lengths, a);
    packing p = start(a, xm_store_place(a), a->bits);
    return finish(&p, NULL, NULL, find_lengths(lengths, &p, a));
}
