/* GMP's integers as this folder holds them: in scopes, in arrays, and over a common denominator. */
#ifndef XM_LINALG_INTEGER_MPZ_MATRIX_H
#define XM_LINALG_INTEGER_MPZ_MATRIX_H

#include <stdlib.h>

#include "gemm/costs.h"
#include "mat/integer/entries.h"

/* The least b with |x| < 2^b. */
static inline size_t xm_magnitude(const mpz_t x)
{
    return mpz_sgn(x) ? mpz_sizeinbase(x, 2) : 0;
}

static inline mpz_srcptr xm_one(void)
{
    static const mp_limb_t limb = 1;
    static const mpz_t one = MPZ_ROINIT_N((mp_limb_t *)&limb, 1);
    return one;
}

/* Replaces x by its residue mod m of least magnitude. */
void xm_centre(mpz_t x, const mpz_t m, mpz_t spare);

/* Lowers a positive `content` to its gcd with `count` integers that lie `stride` apart. */
void xm_find_content(mpz_t content, mpz_srcptr values, size_t count, size_t stride);

/* A matrix of GMP's integers, by rows. Zeroed memory is a 0 x 0 one. */
typedef struct {
    size_t rows, cols;
    mpz_ptr values;
} xm_mpz_matrix;

#define XM_MPZ_MATRIX(name) xm_mpz_matrix name __attribute__((cleanup(xm_mpz_matrix_clear))) = {0}

/* Replaces x by zeros. */
exm_status xm_mpz_matrix_reset(xm_mpz_matrix *x, size_t rows, size_t cols);
void xm_mpz_matrix_clear(xm_mpz_matrix *x);

/* Replaces x by *packed* zeros, which lie in the matrix's own block with room for so many limbs
 * each. That saves an allocation for each, which costs more than the arithmetic on a short number.
 * GMP may read and negate a packed number, but not write or swap it. */
exm_status xm_mpz_matrix_reset_packed(xm_mpz_matrix *x, size_t rows, size_t cols, size_t room);

/* Makes ordinary numbers of any that are packed. */
void xm_mpz_matrix_unpack(const xm_mpz_matrix *x);

static inline bool xm_owns_limbs(const mpz_t x)
{
    return x->_mp_alloc > 0;
}

/* For an x that has room for a limb. */
static inline void xm_put_word(mpz_t x, int64_t value)
{
    x->_mp_d[0] = (mp_limb_t)llabs(value);
    x->_mp_size = (value > 0) - (value < 0);
}

static inline mpz_ptr xm_mpz_at(const xm_mpz_matrix *x, size_t row, size_t col)
{
    return x->values + row * x->cols + col;
}

xm_source xm_mpz_matrix_source(const xm_mpz_matrix *x);

/* A matrix over Q. The denominator is positive, and need not be the least. The functions below also
 * take numerators that are packed in one limb each. */
typedef struct {
    xm_mpz_matrix numerators;
    mpz_t denominator;
} xm_quotients;

#define XM_QUOTIENTS(name)                                                \
    xm_quotients name __attribute__((cleanup(xm_quotients_clear))) = {0}; \
    mpz_init_set_ui((name).denominator, 1)

void xm_quotients_clear(xm_quotients *x);

/* Negates all of x if its denominator is negative. */
void xm_quotients_fix_sign(xm_quotients *x);

/* Makes the denominator the least. */
exm_status xm_quotients_reduce(xm_quotients *x, exm_ctx *ctx);

/* For each column j, replaces the vector (x, units[j]) by (-x, units[j]) over its gcd. The units
 * are positive. */
exm_status xm_make_kernel_primitive(const xm_mpz_matrix *x, const xm_mpz_matrix *units,
                                    exm_ctx *ctx);

/* A blank matrix over Z. */
static inline exm_mat xm_integer_blank(exm_ctx *ctx, size_t rows, size_t cols)
{
    return xm_mat_blank(ctx, xm_ring_integers(), rows, cols);
}

/* C = A over Z/n, as exm_mat_change_ring makes it. */
exm_status xm_mat_reduce(exm_mat *c, const exm_mat *a, const mpz_t n);

#endif
