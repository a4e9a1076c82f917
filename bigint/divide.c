/* Division with remainder of the entries of stores: by the back end where it can, and else by
 * Newton's iteration, which needs only products, sums and shifts. */
#include "bigint/arithmetic.h"

static exm_status divisor_is_zero(size_t index)
{
    return xm_fail(EXM_UNDEFINED, "division by zero: the divisor at index %zu is 0", index);
}

static void deliver(xm_store *to, xm_store *result)
{
    result->loose = true;
    if (to)
        xm_store_move(to, result);
}

exm_status xm_store_divide(xm_store *q, xm_store *r, xm_store *a, xm_store *b, xm_rounding rounding)
{
    XM_TEMPORARY(quotient, a->ctx);
    XM_TEMPORARY(remainder, a->ctx);
    quotient = remainder = xm_store_result(a, b);
    xm_division job = {quotient.layout, remainder.layout, .rounding = rounding};
    if (job.r.rows > 0 && job.r.cols > 0) {
        if (xm_store_is_zero(b))
            return divisor_is_zero(0);
        xm_place place = xm_store_common_place(a, b);
        if (place == XM_GPU && !xm_gpu_divides(xm_limbs_for(a->bits), xm_limbs_for(b->bits)))
            return xm_store_divide_by_newton(q, r, a, b, rounding);

        XM_TRY(xm_store_read(&job.a, a, place));
        XM_TRY(xm_store_read(&job.b, b, place));
        if (q) /* the most negative number over -1 takes one more bit */
            XM_TRY(xm_store_allocate(&job.q, &quotient, place, a->bits + 1));
        if (r)
            XM_TRY(xm_store_allocate(&job.r, &remainder, place, b->bits));
        size_t zero;
        XM_TRY(XM_RUN(xm_store_device(a, place), divide, &zero, &job));
        if (zero != SIZE_MAX)
            return divisor_is_zero(zero);
    }
    deliver(q, &quotient);
    deliver(r, &remainder);
    return EXM_OK;
}

/* ---- Newton's iteration ---- */

/* Each divisor B > 0 is d 2^length, with d in [1/2, 1). */
typedef struct {
    xm_store *magnitudes, *lengths;
} divisors;

static exm_status power_of_two(xm_store *c, size_t exponent, const xm_store *beside)
{
    mpz_t power;
    mpz_init(power);
    mpz_setbit(power, exponent);
    exm_status status = xm_store_constant(c, power, beside);
    mpz_clear(power);
    return status;
}

/* x = floor(x y / 2^drop), which has `bits` bits. */
static exm_status multiply_high(xm_store *x, size_t bits, xm_store *y, size_t drop)
{
    XM_TRY(xm_store_mul(x, x->bits + y->bits, x, y));
    return xm_store_shift(x, bits, x, -(int64_t)drop, NULL);
}

/* Sets x within 8 of 2^p / d ("reciprocal"). */
static exm_status reciprocal(xm_store *x, divisors b, size_t p)
{
    enum { BY_DIVISION = 1020 }; /* bits */
    size_t h = p / 2 + 5;
    if (p > BY_DIVISION)
        XM_TRY(reciprocal(x, b, h));
    XM_TEMPORARY(t, x->ctx);
    XM_TRY(xm_store_shift(&t, p + 1, b.magnitudes, (int64_t)p, b.lengths));
    if (p <= BY_DIVISION) {
        XM_TRY(power_of_two(x, 2 * p, &t));
        XM_TRY(xm_store_divide(x, NULL, x, &t, XM_TRUNCATE));
        x->bits = p + 3;
        return EXM_OK;
    }

    /* The low limbs of t x are its excess over 2^(p + h). */
    XM_TRY(xm_store_mul(&t, p + 5, &t, x));
    XM_TRY(xm_store_shift(&t, p - h + 7, &t, 2 - (int64_t)h, NULL));
    XM_TRY(multiply_high(&t, p - h + 7, x, h + 2));
    XM_TRY(xm_store_shift(x, p + 3, x, (int64_t)(p - h), NULL));
    return xm_store_apply(x, p + 3, XM_SUB, x, &t);
}

/* Sets *shortest to the least of the lengths, which is not 0. */
static exm_status find_shortest(size_t *shortest, xm_store *lengths)
{
    xm_planes host;
    XM_TRY(xm_store_read(&host, lengths, XM_HOST));
    *shortest = SIZE_MAX;
    for (size_t row = 0; row < host.rows; row++) {
        for (size_t col = 0; col < host.cols; col++) {
            *shortest = xm_min(*shortest, xm_stored_limb(&host, xm_at(&host, row, col), 0));
            if (*shortest == 0)
                return divisor_is_zero(row * host.cols + col);
        }
    }
    return EXM_OK;
}

/* Sets q to floor(a / B) or one more ("rounded quotient"). */
static exm_status estimate(xm_store *q, xm_store *a, divisors b)
{
    size_t shortest;
    XM_TRY(find_shortest(&shortest, b.lengths));
    size_t k = a->bits - 1 - xm_min(a->bits - 1, shortest), p = k + 6;
    XM_TEMPORARY(t, a->ctx);
    XM_TRY(reciprocal(&t, b, p));
    XM_TRY(xm_store_shift(q, k + 5, a, 4, b.lengths));
    XM_TRY(multiply_high(q, k + 4, &t, p + 3));
    XM_TRY(power_of_two(&t, 0, q));
    XM_TRY(xm_store_apply(q, k + 4, XM_ADD, q, &t));
    return xm_store_shift(q, k + 3, q, -1, NULL);
}

/* q = floor(r / B), and r becomes the remainder. */
static exm_status divide_by_magnitudes(xm_store *q, xm_store *r, divisors b)
{
    size_t bits =
        b.magnitudes->bits; /* of a remainder in -B..B-1, so higher limbs are not needed */
    XM_TEMPORARY(t, r->ctx);
    XM_TRY(estimate(q, r, b));
    XM_TRY(xm_store_mul(&t, bits, q, b.magnitudes));
    XM_TRY(xm_store_apply(r, bits, XM_SUB, r, &t));

    XM_TRY(xm_store_shift(&t, 1, r, -(int64_t)bits, NULL)); /* -1 where q is too large */
    XM_TRY(xm_store_apply(q, q->bits, XM_ADD, q, &t));
    XM_TRY(xm_store_mul(&t, bits, &t, b.magnitudes));
    return xm_store_apply(r, bits, XM_SUB, r, &t);
}

exm_status xm_store_divide_by_newton(xm_store *q, xm_store *r, xm_store *a, xm_store *b,
                                     xm_rounding rounding)
{
    XM_TEMPORARY(magnitudes, a->ctx);
    XM_TEMPORARY(lengths, a->ctx);
    XM_TRY(xm_store_apply(&magnitudes, b->bits + 1, XM_FLIP, b, b));
    XM_TRY(xm_store_apply(&lengths, 33, XM_BITS, &magnitudes, NULL));

    /* The remainder has the sign of `model`, which is divided out and then put back. */
    XM_TEMPORARY(positive, a->ctx);
    XM_TEMPORARY(quotient, a->ctx);
    XM_TEMPORARY(remainder, a->ctx);
    positive = xm_store_result(a, NULL);
    xm_store *model = rounding == XM_TRUNCATE ? a : rounding == XM_FLOOR ? b : &positive;
    XM_TRY(xm_store_apply(&remainder, a->bits + 1, XM_FLIP, a, model));
    XM_TRY(divide_by_magnitudes(&quotient, &remainder, (divisors){&magnitudes, &lengths}));
    if (r)
        XM_TRY(xm_store_apply(&remainder, b->bits, XM_FLIP, &remainder, model));
    if (q && model != b) {
        XM_TRY(xm_store_apply(&quotient, quotient.bits, XM_FLIP, &quotient, model));
        XM_TRY(xm_store_apply(&quotient, quotient.bits, XM_FLIP, &quotient, b));
    }
    deliver(q, &quotient);
    deliver(r, &remainder);
    return EXM_OK;
}
