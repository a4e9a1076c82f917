/* Arithmetic entry by entry. The planes are done on the device, and then any outliers by GMP. */
#include "bigint/arithmetic.h"
#include "bigint/reduce.h"
#include "mat/integer/entries.h"
#include "mat/integer/integer.h"

/* ---- Sums ---- */

/* Recomputes C = A + B or A - B at the positions of some outliers. */
static exm_status patch_sum(exm_mat *c, const exm_mat *a, const exm_mat *b, xm_operation operation,
                            const xm_outliers *positions)
{
    if (positions->count == 0)
        return EXM_OK;
    xm_reader left, right;
    XM_TRY(xm_mat_reader(&left, a));
    XM_TRY(xm_mat_reader(&right, b));
    exm_status status = EXM_OK;
    mpz_t x, y;
    mpz_inits(x, y, NULL);
    XM_EACH_OUTLIER (o, positions) {
        (operation == XM_ADD ? mpz_add : mpz_sub)(x, xm_read(x, &left, o->row, o->col),
                                                  xm_read(y, &right, o->row, o->col));
        if ((status = xm_mat_put(c, o->row, o->col, x)) != EXM_OK)
            break;
    }
    mpz_clears(x, y, NULL);
    return status;
}

exm_status xm_integer_sum(exm_mat *c, const exm_mat *a, const exm_mat *b, xm_operation operation)
{
    xm_store *x = xm_mat_store(a), *y = xm_mat_store(b);
    if (!xm_store_is_zero(x) || !xm_store_is_zero(y)) {
        size_t bits;
        XM_TRY(xm_store_sum_bits(&bits, x, y));
        bool wraps = !xm_ring_holds(c->ring, bits);
        XM_TRY(xm_store_map(xm_mat_store(c), wraps ? c->ring->bits : bits,
                            (xm_map){.operation = operation}, x, y, wraps ? c->ring : NULL));
        xm_mat_store(c)->loose = !wraps;
    }
    XM_TRY(patch_sum(c, a, b, operation, xm_mat_outliers(a)));
    return patch_sum(c, a, b, operation, xm_mat_outliers(b));
}

/* ---- Scalar multiples ---- */

static exm_status scale_planes(exm_mat *c, const mpz_t alpha, xm_store *a)
{
    XM_TRY(xm_store_tighten(a));
    XM_TEMPORARY(exact, a->ctx);
    XM_TASK(task, &a->ctx->progress, xm_ring_is_modular(c->ring) ? 3 : 1);
    XM_TRY(xm_store_constant(&exact, alpha, a));
    XM_TRY(xm_task_step(&task, 1));
    XM_TRY(xm_store_mul(&exact, a->bits + exact.bits, a, &exact));
    XM_TRY(xm_task_step(&task, 2));
    return xm_store_reduce(xm_mat_store(c), &exact, c->ring);
}

static exm_status scale(exm_mat *c, const mpz_t alpha, const exm_mat *a)
{
    if (mpz_sgn(alpha) == 0)
        return EXM_OK;
    size_t entries = a->rows * a->cols;
    XM_TASK(task, &a->ctx->progress, entries + xm_mat_outliers(a)->count);
    XM_TRY(xm_task_step(&task, (double)entries));
    if (!xm_store_is_zero(xm_mat_store(a)))
        XM_TRY(scale_planes(c, alpha, xm_mat_store(a)));
    XM_MPZ(product);
    XM_EACH_OUTLIER (o, xm_mat_outliers(a)) {
        XM_TRY(xm_task_step(&task, 1));
        mpz_mul(product, alpha, o->value);
        XM_TRY(xm_mat_put(c, o->row, o->col, product));
    }
    return EXM_OK;
}

exm_status xm_integer_scale(exm_mat *c, const mpz_t alpha, const exm_mat *a)
{
    XM_MPZ(spare);
    return scale(c, xm_ring_centre(spare, a->ring, alpha), a);
}

/* ---- Change of ring ---- */

static exm_status change_planes(exm_mat *c, const exm_mat *a)
{
    xm_store *from = xm_mat_store(a);
    xm_store integers = xm_store_zero(from->ctx, exm_mat_rows(a), exm_mat_cols(a), 4);

    /* Lifting adds n to some entries, which changes nothing mod a divisor of n. */
    bool lifts = a->ring->scalar == XM_INTEGER && xm_ring_is_modular(a->ring) &&
                 !mpz_divisible_p(a->ring->n, c->ring->n);
    if (lifts && from->bits < a->ring->bits) { /* spare narrow entries the width of n */
        xm_extent extent;
        XM_TRY(xm_store_measure(&extent, from));
        lifts = extent.negative;
    }
    if (lifts)
        XM_TRY(xm_store_map(&integers, a->ring->bits + 1, (xm_map){.operation = XM_LIFT}, from,
                            NULL, a->ring));
    else
        XM_TRY(
            xm_store_map(&integers, from->bits, (xm_map){.operation = XM_COPY}, from, NULL, NULL));
    exm_status status = xm_store_reduce(xm_mat_store(c), &integers, c->ring);
    xm_store_clear(&integers);
    return status;
}

exm_status xm_integer_change_ring(exm_mat *c, const exm_mat *a)
{
    if (!xm_store_is_zero(xm_mat_store(a)))
        XM_TRY(change_planes(c, a));
    exm_status status = EXM_OK;
    mpz_t lifted;
    mpz_init(lifted);
    XM_EACH_OUTLIER (o, xm_mat_outliers(a)) {
        mpz_set(lifted, o->value);
        xm_ring_lift(lifted, a->ring);
        if ((status = xm_mat_put(c, o->row, o->col, lifted)) != EXM_OK)
            break;
    }
    mpz_clear(lifted);
    return status;
}
