/* Arrays of GMP's integers. */
#include "linalg/integer/mpz-matrix.h"

void xm_centre(mpz_t x, const mpz_t m, mpz_t spare)
{
    mpz_mod(x, x, m);
    mpz_sub(spare, x, m);
    if (mpz_cmpabs(spare, x) < 0)
        mpz_swap(x, spare);
}

exm_status xm_mpz_matrix_reset(xm_mpz_matrix *x, size_t rows, size_t cols)
{
    xm_mpz_matrix_clear(x);
    mpz_ptr values = xm_malloc(xm_size_mul(rows, cols), sizeof *values);
    XM_TRY(xm_allocated(values));
    for (size_t i = 0; i < rows * cols; i++)
        mpz_init(values + i);
    *x = (xm_mpz_matrix){rows, cols, values};
    return EXM_OK;
}

exm_status xm_mpz_matrix_reset_packed(xm_mpz_matrix *x, size_t rows, size_t cols, size_t room)
{
    xm_mpz_matrix_clear(x);
    size_t count = xm_size_mul(rows, cols);
    mpz_ptr values = xm_malloc(count, sizeof *values + room * sizeof(mp_limb_t));
    XM_TRY(xm_allocated(values));
    mp_limb_t *limbs = (mp_limb_t *)(values + count);
    for (size_t i = 0; i < count; i++)
        values[i] = (__mpz_struct){0, 0, limbs + i * room};
    *x = (xm_mpz_matrix){rows, cols, values};
    return EXM_OK;
}

void xm_mpz_matrix_unpack(const xm_mpz_matrix *x)
{
    for (size_t i = 0; i < x->rows * x->cols; i++) {
        const mpz_t packed = {x->values[i]};
        if (xm_owns_limbs(packed))
            continue;
        mpz_init(x->values + i);
        if (mpz_sgn(packed) != 0)
            mpz_set(x->values + i, packed);
    }
}

void xm_mpz_matrix_clear(xm_mpz_matrix *x)
{
    for (size_t i = 0; i < x->rows * x->cols; i++)
        if (xm_owns_limbs(x->values + i))
            mpz_clear(x->values + i);
    free(x->values);
    *x = (xm_mpz_matrix){0};
}

static mpz_srcptr number_at(mpz_t spare, const void *x, size_t row, size_t col)
{
    (void)spare;
    return xm_mpz_at(x, row, col);
}

xm_source xm_mpz_matrix_source(const xm_mpz_matrix *x)
{
    return (xm_source){number_at, x};
}

void xm_quotients_clear(xm_quotients *x)
{
    xm_mpz_matrix_clear(&x->numerators);
    mpz_clear(x->denominator);
}

void xm_quotients_fix_sign(xm_quotients *x)
{
    if (mpz_sgn(x->denominator) > 0)
        return;
    mpz_neg(x->denominator, x->denominator);
    for (size_t i = 0; i < x->numerators.rows * x->numerators.cols; i++)
        mpz_neg(x->numerators.values + i, x->numerators.values + i);
}

/* ---- Common factors ---- */

static inline bool divides(const mpz_t d, const mpz_t x)
{
    return mpz_size(d) == 1 && mpz_size(x) == 1 ? x->_mp_d[0] % d->_mp_d[0] == 0
                                                : mpz_divisible_p(x, d);
}

/* By a positive divisor of x. */
static inline void divide(mpz_t x, const mpz_t d)
{
    if (mpz_size(x) == 1)
        x->_mp_d[0] /= d->_mp_d[0];
    else if (mpz_size(x) > 1)
        mpz_divexact(x, x, d);
}

/* The content soon divides them all, which a division shows sooner than a gcd. */
void xm_find_content(mpz_t content, mpz_srcptr values, size_t count, size_t stride)
{
    for (size_t i = 0; i < count && mpz_cmp_ui(content, 1) != 0; i++)
        if (!divides(content, values + i * stride))
            mpz_gcd(content, content, values + i * stride);
}

typedef struct {
    const xm_mpz_matrix *x;
    mpz_ptr others; /* the one divisor, or the units */
} division;

static void divide_entries(const void *argument, size_t begin, size_t end, void *scratch)
{
    (void)scratch;
    const division *job = argument;
    for (size_t i = begin; i < end; i++)
        divide(job->x->values + i, job->others);
}

exm_status xm_quotients_reduce(xm_quotients *x, exm_ctx *ctx)
{
    size_t count = x->numerators.rows * x->numerators.cols;
    XM_MPZ(content);
    mpz_set(content, x->denominator);
    xm_find_content(content, x->numerators.values, count, 1);
    if (mpz_cmp_ui(content, 1) == 0)
        return EXM_OK;
    mpz_divexact(x->denominator, x->denominator, content);
    double time =
        xm_product_time((double)xm_magnitude(x->denominator), (double)xm_magnitude(content));
    return xm_pool_run_long(ctx->pool, count, time, divide_entries,
                            &(division){&x->numerators, content});
}

/* Columns first..end-1 all have d in their free position. The content of each divides d and its top
 * entry. So unless that entry is zero, the content divides the gcd of d with the product of the
 * nonzero top entries, which is usually tiny. */
static void bound_contents(mpz_t bound, const division *job, size_t first, size_t end)
{
    enum { LONG_UNIT = 4 }; /* limbs, from which a product mod d is far quicker than a gcd */
    mpz_srcptr d = job->others + first;
    mpz_set_ui(bound, job->x->rows > 0 && end - first > 2 && mpz_size(d) >= LONG_UNIT);
    for (size_t j = first; j < end && mpz_sgn(bound) != 0; j++) {
        if (mpz_sgn(job->x->values + j) != 0) {
            mpz_mul(bound, bound, job->x->values + j);
            mpz_tdiv_r(bound, bound, d);
        }
    }
    mpz_gcd(bound, bound, d);
}

static void divide_column(const division *job, size_t j, mpz_t content)
{
    const xm_mpz_matrix *x = job->x;
    if (x->rows > 0)
        xm_find_content(content, x->values + j, x->rows, x->cols);
    bool has_content = mpz_cmp_ui(content, 1) != 0;
    if (has_content)
        divide(job->others + j, content);
    for (size_t i = 0; i < x->rows; i++) {
        mpz_ptr entry = xm_mpz_at(x, i, j);
        if (has_content)
            divide(entry, content);
        mpz_neg(entry, entry);
    }
}

static void make_primitive(const void *argument, size_t begin, size_t end, void *scratch)
{
    enum { RUN = 16 };
    (void)scratch;
    const division *job = argument;
    XM_MPZ(content);
    XM_MPZ(bound);
    for (size_t first = begin, last; first < end; first = last + 1) {
        for (last = first; last + 1 < xm_min(end, first + RUN) &&
                           mpz_cmp(job->others + last + 1, job->others + first) == 0;)
            last++;
        bound_contents(bound, job, first, last + 1);
        for (size_t j = first; j <= last; j++) {
            mpz_set(content,
                    job->x->rows > 0 && mpz_sgn(job->x->values + j) != 0 ? bound : job->others + j);
            divide_column(job, j, content);
        }
    }
}

exm_status xm_make_kernel_primitive(const xm_mpz_matrix *x, const xm_mpz_matrix *units,
                                    exm_ctx *ctx)
{
    double bits = x->cols ? (double)xm_magnitude(units->values) : 0;
    return xm_pool_run_long(ctx->pool, x->cols,
                            xm_gcd_time(bits) + (double)x->rows * xm_product_time(bits, 64),
                            make_primitive, &(division){x, units->values});
}

/* ---- Residues ---- */

exm_status xm_mat_reduce(exm_mat *c, const exm_mat *a, const mpz_t n)
{
    exm_ring *ring;
    XM_TRY(exm_ring_new_mod(&ring, n));
    exm_status status = exm_mat_change_ring(c, a, ring);
    exm_ring_free(ring);
    return status;
}
