/* Three kinds of residue for row-by-row.h: in a limb, in a word, and in GMP's integers.
 *
 * Each has a `modulus`, a `residue`, and a `sum` of products that is reduced only when it is taken.
 * Zeroed memory is a zero of the first two kinds, and `init` makes those of the third. */
#ifndef XM_LINALG_FIELD_RESIDUES_H
#define XM_LINALG_FIELD_RESIDUES_H

#include "gemm/costs.h"
#include "kernel/convert.h"
#include "kernel/word-mod.h"
#include "mat/integer/entries.h"

/* ---- n <= 2^31. Residues are in 0..n-1, and sums stay below 2^63. ---- */

typedef uint32_t limb_residue;
typedef uint64_t limb_sum;

typedef struct {
    xm_limb_modulus limb;
    uint64_t lift; /* a multiple of n that makes any limb positive */
    uint64_t drop; /* another, taken from a sum that reaches 2^63; or 0, if none can */
} limb_modulus;

static inline limb_modulus limb_modulus_of(uint64_t n, size_t terms)
{
    xm_limb_modulus limb = xm_limb_modulus_of(n);
    bool has_room = 2 * xm_bit_length(n) + xm_bit_length(terms) <= 62;
    return (limb_modulus){limb, ((limb.reciprocal >> 33) + 2) * n,
                          has_room ? 0 : (limb.reciprocal >> 1) * n};
}

XM_INLINE void limb_add_product(limb_sum *sum, const limb_modulus *mod, const limb_residue *x,
                                const limb_residue *y)
{
    uint64_t total = *sum + (uint64_t)*x * *y;
    *sum = mod->drop ? total - (mod->drop & (0 - (total >> 63))) : total;
}

/* A may also be any matrix over Z. */
XM_INLINE void limb_load_row(limb_sum *restrict sums, const limb_modulus *mod, const xm_reader *a,
                             size_t row, size_t cols)
{
    const xm_planes p = a->planes;
    const uint64_t lift = mod->lift;
    size_t at = xm_at(&p, row, 0);
    for (size_t j = 0; p.width == 1 && j < cols; j++) {
        int64_t x = (int32_t)xm_stored_limb(&p, at + j, 0);
        sums[j] = (uint64_t)x + (lift & (uint64_t)(x >> 63));
    }
    for (size_t j = 0; p.width > 1 && j < cols; j++)
        sums[j] = xm_entry_mod_limb(&p, at + j, &mod->limb);
    for (size_t j = 0; a->outliers->count > 0 && j < cols; j++) {
        mpz_srcptr outlier = xm_outliers_find(a->outliers, row, j);
        sums[j] = outlier ? mpz_fdiv_ui(outlier, mod->limb.n) : sums[j];
    }
}

XM_INLINE bool limb_take(limb_residue *x, const limb_modulus *mod, limb_sum *sum)
{
    *x = xm_limb_mod(*sum, &mod->limb);
    *sum = 0;
    return *x != 0;
}

XM_INLINE bool limb_invert(limb_residue *inverse, const limb_modulus *mod, const limb_residue *x)
{
    uint64_t word;
    bool is_unit = xm_word_inverse(&word, *x, mod->limb.n);
    *inverse = (uint32_t)word;
    return is_unit;
}

#define limb_is_empty(sum) (*(sum) == 0)
#define limb_set_one(x) (*(x) = 1)
#define limb_negate(x, mod) (*(x) = *(x) ? (uint32_t)(mod)->limb.n - *(x) : 0)
#define limb_multiply(x, mod, y) (*(x) = xm_limb_mod((uint64_t) * (x) * *(y), &(mod)->limb))
#define limb_store(p, at, mod, x) xm_set_limb(p, at, 0, xm_limb_centre(*(x), &(mod)->limb))
#define limb_weight(mod, x) 1
#define limb_init(x) (*(x) = 0)
#define limb_init_sum(sum) (*(sum) = 0)
#define limb_clear(x) (void)(x)

/* ---- n < 2^64. Residues are in 0..n-1. ---- */

typedef uint64_t word_residue;
typedef xm_word_sum word_sum;
typedef xm_word_modulus word_modulus;

XM_INLINE void word_load_row(word_sum *restrict sums, const word_modulus *mod, const xm_reader *a,
                             size_t row, size_t cols)
{
    xm_planes p = a->planes;
    p.limb_size = 4;
    for (size_t j = 0, at = xm_at(&p, row, 0); j < cols; j++)
        sums[j].low = xm_word_lift(xm_entry_word(&p, at + j, 0), mod);
}

XM_INLINE bool word_take(word_residue *x, const word_modulus *mod, word_sum *sum)
{
    *x = sum->carries == 0 && sum->low < mod->n ? (uint64_t)sum->low : xm_word_sum_mod(sum, mod);
    *sum = (word_sum){0, 0};
    return *x != 0;
}

#define word_add_product(sum, mod, x, y) xm_word_sum_add(sum, *(x), *(y))
#define word_invert(inverse, mod, x) xm_word_inverse(inverse, *(x), (mod)->n)
#define word_is_empty(sum) (((sum)->low | (sum)->carries) == 0)
#define word_set_one(x) (*(x) = 1)
#define word_negate(x, mod) (*(x) = xm_word_sub(0, *(x), mod))
#define word_multiply(x, mod, y) (*(x) = xm_word_mul(*(x), *(y), mod))
#define word_store(p, at, mod, x) xm_set_signed_word(p, at, xm_word_centre(*(x), mod))
#define word_weight(mod, x) 1
#define word_init(x) (*(x) = 0)
#define word_init_sum(sum) (*(sum) = (word_sum){0, 0})
#define word_clear(x) (void)(x)

/* ---- Any n. Residues are signed and below n in magnitude, so that small ones stay small. ---- */

typedef __mpz_struct wide_residue, wide_sum;

typedef struct {
    const exm_ring *ring;
    mpz_ptr spare;
    double short_weight; /* of a product by one word, beside one of two whole residues */
} wide_modulus;

static inline void wide_load_row(wide_sum *sums, const wide_modulus *mod, const xm_reader *a,
                                 size_t row, size_t cols)
{
    (void)mod;
    const xm_planes p = a->planes;
    for (size_t j = 0, at = xm_at(&p, row, 0); j < cols; j++) {
        uint32_t any = a->outliers->count > 0;
        for (size_t l = 0; l < p.width; l++)
            any |= ((const uint32_t *)p.data)[l * p.plane_stride + at + j];
        mpz_srcptr x = any ? xm_read(sums + j, a, row, j) : sums + j;
        if (x != sums + j)
            mpz_set(sums + j, x);
    }
}

static inline bool wide_take(mpz_ptr x, const wide_modulus *mod, mpz_ptr sum)
{
    if (mpz_cmpabs(sum, mod->ring->n) < 0)
        mpz_set(x, sum);
    else
        mpz_tdiv_r(x, sum, mod->ring->n);
    mpz_set_ui(sum, 0);
    return mpz_sgn(x) != 0;
}

static inline void wide_multiply(mpz_ptr x, const wide_modulus *mod, mpz_srcptr y)
{
    mpz_mul(mod->spare, x, y);
    wide_take(x, mod, mod->spare);
}

static inline bool wide_invert(mpz_ptr inverse, const wide_modulus *mod, mpz_srcptr x)
{
    if (mpz_cmpabs_ui(x, 1) != 0)
        return mpz_invert(inverse, x, mod->ring->n);
    mpz_set(inverse, x);
    return true;
}

#define wide_add_product(sum, mod, x, y) mpz_addmul(sum, x, y)
#define wide_is_empty(sum) (mpz_sgn(sum) == 0)
#define wide_set_one(x) mpz_set_ui(x, 1)
#define wide_negate(x, mod) mpz_neg(x, x)
#define wide_store(p, at, mod, x) \
    xm_entry_set_mpz(p, at, xm_ring_centre((mod)->spare, (mod)->ring, x))
#define wide_weight(mod, x) (mpz_size(x) > 1 ? 1 : (mod)->short_weight)
#define wide_init(x) mpz_init(x)
#define wide_init_sum(sum) mpz_init(sum)
#define wide_clear(x) mpz_clear(x)

#endif
