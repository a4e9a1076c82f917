/* Sums, shifts and products of the entries of stores. */
#include "bigint/arithmetic.h"

#include <math.h>

#include "bigint/ntt.h"
#include "kernel/convert.h"

xm_store xm_store_result(const xm_store *a, const xm_store *b)
{
    const xm_planes *shape = b && xm_is_single(&a->layout) ? &b->layout : &a->layout;
    return xm_store_zero(a->ctx, shape->rows, shape->cols, 4);
}

static exm_status finish(xm_store *c, xm_store *result, exm_status status)
{
    result->loose = true;
    if (status == EXM_OK)
        xm_store_move(c, result);
    xm_store_clear(result);
    return status;
}

static void pack_constant(const void *value, const xm_planes *piece, size_t row, size_t col)
{
    (void)row, (void)col;
    xm_entry_set_mpz(piece, 0, value);
}

exm_status xm_store_constant(xm_store *c, const mpz_t value, const xm_store *beside)
{
    xm_store result = xm_store_zero(beside->ctx, 1, 1, 4);
    XM_TRY(xm_store_pack(&result, xm_store_place(beside), xm_mpz_bits(value),
                         (xm_visitor){pack_constant, value}));
    xm_store_move(c, &result);
    return EXM_OK;
}

exm_status xm_store_apply(xm_store *c, size_t bits, xm_operation operation, xm_store *a,
                          xm_store *b)
{
    xm_store result = xm_store_result(a, b);
    xm_map map = {.operation = operation};
    return finish(c, &result, xm_store_map(&result, bits, map, a, b, NULL));
}

exm_status xm_store_sum_bits(size_t *bits, xm_store *a, xm_store *b)
{
    b = b ? b : a;
    if (a->bits % 32 == 0)
        XM_TRY(xm_store_tighten(a));
    if (b->bits % 32 == 0)
        XM_TRY(xm_store_tighten(b));
    *bits = xm_max(a->bits, b->bits) + 1;
    return EXM_OK;
}

exm_status xm_store_shift(xm_store *c, size_t bits, xm_store *a, int64_t shift, xm_store *less)
{
    xm_store result = xm_store_result(a, less);
    xm_map map = {.operation = XM_SHIFT, .shift = shift};
    return finish(c, &result, xm_store_map(&result, bits, map, a, less, NULL));
}

/* ---- Products ---- */

/* Transforms take the products that are too wide for a warp, unless a thread can do each and there
 * are enough of them to keep the GPU busy. */
static bool gpu_needs_transforms(size_t entries, const xm_planes *a, const xm_planes *b)
{
    enum { BUSY_THREADS = 2048 };
    return a->width + b->width > XM_GPU_WARP_PRODUCT &&
           (xm_min(a->width, b->width) > XM_GPU_THREAD_FACTOR || entries < BUSY_THREADS);
}

/* GMP pays for each entry's own length, where transforms take all at the greatest. Its time for a
 * bit of the longer factor grows as the root of the shorter, until it turns to transforms too. */
static double gmp_seconds(const xm_store *c, const xm_planes *a, const xm_planes *b)
{
    double total = 0, longest = 0;
    for (size_t row = 0; row < c->layout.rows; row++) {
        for (size_t col = 0; col < c->layout.cols; col++) {
            double x = xm_entry_length(a, xm_operand_at(a, row, col), 0, a->width);
            double y = xm_entry_length(b, xm_operand_at(b, row, col), 0, b->width);
            double each = fmax(x, y) * sqrt(fmin(fmin(x, y), 1 << 18)) / 150;
            total += each;
            longest = fmax(longest, each);
        }
    }
    return 1e-9 * fmax(longest, xm_pool_shared_time(c->ctx->pool, total));
}

/* The planner's costs are those of matrices, and single products were measured to take less. */
static bool transforms_beat_gmp(const xm_store *c, const xm_planes *a, const xm_planes *b)
{
    enum { LEAST_LIMBS = 256 };
    const double share = 0.6;
    if (xm_min(a->width, b->width) < LEAST_LIMBS)
        return false;
    xm_ntt_problem problem = xm_ntt_entrywise_problem(
        c->ctx, c->layout.rows * c->layout.cols, 32 * a->width, 32 * b->width, xm_is_single(b));
    xm_ntt_plan plan;
    xm_ntt_plan_product(&plan, &problem, xm_target_at(c->ctx, XM_HOST));
    size_t product = sizeof(uint32_t) * problem.members * (a->width + b->width);
    return share * plan.seconds < gmp_seconds(c, a, b) &&
           xm_device_has_room(xm_store_device(c, XM_HOST), 2 * (plan.workspace + product));
}

static exm_status multiply_entries(xm_store *c, size_t bits, xm_store *a, xm_store *b)
{
    size_t entries = c->layout.rows * c->layout.cols;
    if (xm_store_is_zero(a) || xm_store_is_zero(b) || entries == 0)
        return EXM_OK;
    if (entries > 1 && xm_is_single(&a->layout))
        return multiply_entries(c, bits, b, a);
    xm_place place = xm_store_common_place(a, b);
    xm_planes product, x, y;
    XM_TRY(xm_store_read(&x, a, place));
    XM_TRY(xm_store_read(&y, b, place));
    if (place == XM_GPU ? !gpu_needs_transforms(entries, &x, &y) : !transforms_beat_gmp(c, &x, &y))
        return xm_store_map(c, bits, (xm_map){.operation = XM_MUL}, a, b, NULL);
    XM_TRY(xm_store_allocate(&product, c, place, bits));
    return xm_ntt_entrywise(c->ctx, place, &product, &x, a->bits, &y, b->bits);
}

exm_status xm_store_mul(xm_store *c, size_t bits, xm_store *a, xm_store *b)
{
    xm_store result = xm_store_result(a, b);
    return finish(c, &result, multiply_entries(&result, bits, a, b));
}
