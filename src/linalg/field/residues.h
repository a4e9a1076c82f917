/* Three kinds of residue for row-by-row.h: in a limb, in a word, and in GMP's integers.
 *
 * Each has a `modulus`, a `residue`, and a `sum` of products that is reduced only when it is taken.
 * Zeroed memory is a zero of the first two kinds, and `init` makes those of the third. */
#ifndef XM_LINALG_FIELD_RESIDUES_H
#define XM_LINALG_FIELD_RESIDUES_H

#include "gemm/costs.h"
#include "kernel/convert.h"
#include "kernel/word-mod.h"
#include "linalg/exact-division.h"
#include "mat/integer/entries.h"

/* ---- n <= 2^31. Residues are in 0..n-1, and sums stay below 2^63. ---- */

typedef uint32_t limb_residue;
typedef uint64_t limb_sum;

typedef struct {
    xm_limb_modulus limb;
    uint64_t lift;    /* a multiple of n that makes any limb positive */
    uint64_t drop;    /* another, taken from a sum that reaches 2^63; or 0, if none can */
    uint64_t inverse; /* of n mod 2^64, if n is odd */
} limb_modulus;

static inline limb_modulus limb_modulus_of(uint64_t n, size_t terms)
{
    xm_limb_modulus limb = xm_limb_modulus_of(n);
    bool has_room = 2 * xm_bit_length(n) + xm_bit_length(terms) <= 62;
    return (limb_modulus){limb, ((limb.reciprocal >> 33) + 2) * n,
                          has_room ? 0 : (limb.reciprocal >> 1) * n, xm_odd_inverse(n | 1)};
}

XM_INLINE void limb_add_product(limb_sum *sum, const limb_modulus *mod, const limb_residue *x,
                                const limb_residue *y)
{
    uint64_t total = *sum + (uint64_t)*x * *y;
    *sum = mod->drop ? total - (mod->drop & (0 - (total >> 63))) : total;
}

/* From planes of one limb. */
XM_INLINE void limb_load(limb_sum *sum, const limb_modulus *mod, const xm_planes *p, size_t at)
{
    int64_t x = (int32_t)xm_stored_limb(p, at, 0);
    *sum = (uint64_t)x + (mod->lift & (uint64_t)(x >> 63));
}

/* As xm_entry_mod_limb, but a plane at a time, so that no product waits for the one before. */
static inline void limb_reduce_row(limb_sum *restrict sums, const xm_limb_modulus *mod,
                                   const xm_planes *p, size_t at, size_t cols)
{
    const uint32_t radix = xm_limb_mod((uint64_t)1 << 32, mod), wrap = mod->wrap;
    const uint32_t *limbs = xm_address(p, at, p->width - 1);
    for (size_t j = 0; j < cols; j++)
        sums[j] = (uint64_t)(xm_sign_of(limbs[j]) & (mod->n - 1)) << 32 | limbs[j];
    for (size_t l = p->width - 1, stride = p->plane_stride; l > 0; l--) {
        limbs -= stride;
        for (size_t j = 0; j < cols; j++)
            sums[j] = (sums[j] >> 32) * wrap + (uint64_t)(uint32_t)sums[j] * radix + limbs[j];
    }
    for (size_t j = 0; j < cols; j++)
        sums[j] = xm_limb_mod(sums[j], mod);
}

/* A may also be any matrix over Z. Where it has an outlier, its planes hold zero. */
XM_INLINE void limb_load_row(limb_sum *restrict sums, const limb_modulus *mod, const xm_reader *a,
                             size_t row, size_t cols)
{
    const xm_planes p = a->planes;
    const limb_modulus copy = *mod; /* which no store can alias */
    size_t at = xm_at(&p, row, 0);
    for (size_t j = 0; p.width == 1 && j < cols; j++)
        limb_load(sums + j, &copy, &p, at + j);
    if (p.width > 1)
        limb_reduce_row(sums, &copy.limb, &p, at, cols);
    for (size_t j = 0; a->outliers->count > 0 && j < cols; j++) {
        mpz_srcptr outlier = sums[j] ? NULL : xm_outliers_find(a->outliers, row, j);
        sums[j] = outlier ? mpz_fdiv_ui(outlier, copy.limb.n) : sums[j];
    }
}

XM_INLINE bool limb_take(limb_residue *x, const limb_modulus *mod, limb_sum *sum)
{
    *x = xm_limb_mod(*sum, &mod->limb);
    *sum = 0;
    return *x != 0;
}

/* Takes a sum times a unit. Mod a small n, one reduction serves for both. */
XM_INLINE bool limb_take_times(limb_residue *x, const limb_modulus *mod, limb_sum *sum,
                               const limb_residue *unit)
{
    if (*sum > mod->limb.reciprocal)
        *sum = xm_limb_mod(*sum, &mod->limb);
    *sum *= *unit;
    return limb_take(x, mod, sum);
}

/* The inverse takes the multiples of an odd n, and so no other word, to their small quotients. */
XM_INLINE bool limb_vanishes(const limb_sum *sum, const limb_modulus *mod)
{
    return mod->limb.n % 2 ? *sum * mod->inverse <= mod->limb.reciprocal
                           : xm_limb_mod(*sum, &mod->limb) == 0;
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

typedef struct {
    xm_word_modulus word;
    uint64_t inverse; /* of n mod 2^64, if n is odd */
} word_modulus;

static inline word_modulus word_modulus_of(uint64_t n)
{
    return (word_modulus){xm_word_modulus_of(n), xm_odd_inverse(n | 1)};
}

/* Planes of one limb are read twice, the second time for the sign, which saves a branch. */
XM_INLINE void word_load(word_sum *sum, const word_modulus *mod, const xm_planes *p, size_t at)
{
    const int32_t *limbs = (const int32_t *)p->data + at;
    int32_t high = limbs[p->width > 1 ? p->plane_stride : 0] >> (p->width > 1 ? 0 : 31);
    *sum = (word_sum){xm_word_lift((uint64_t)high << 32 | (uint32_t)*limbs, &mod->word), 0};
}

XM_INLINE void word_load_row(word_sum *restrict sums, const word_modulus *mod, const xm_reader *a,
                             size_t row, size_t cols)
{
    const xm_planes p = a->planes;
    for (size_t j = 0, at = xm_at(&p, row, 0); p.width > 0 && j < cols; j++)
        word_load(sums + j, mod, &p, at + j);
}

XM_INLINE bool word_take(word_residue *x, const word_modulus *mod, word_sum *sum)
{
    uint64_t low = (uint64_t)sum->low, above = (uint64_t)(sum->low >> 64) | sum->carries;
    *x = above == 0 && low < mod->word.n ? low : xm_word_sum_mod(sum, &mod->word);
    *sum = (word_sum){0, 0};
    return *x != 0;
}

XM_INLINE bool word_take_times(word_residue *x, const word_modulus *mod, word_sum *sum,
                               const word_residue *unit)
{
    bool is_nonzero = word_take(x, mod, sum);
    *x = xm_word_mul(*x, *unit, &mod->word);
    return is_nonzero;
}

/* An exact division finds the quotient if n is odd and that fits a word, as it mostly does. */
XM_INLINE bool word_vanishes(const word_sum *sum, const word_modulus *mod)
{
    uint64_t high = xm_high_product((uint64_t)sum->low * mod->inverse, mod->word.n);
    if (__builtin_expect(mod->word.n % 2 && high == (uint64_t)(sum->low >> 64) && !sum->carries, 1))
        return true;
    return xm_word_sum_mod(sum, &mod->word) == 0;
}

#define word_add_product(sum, mod, x, y) xm_word_sum_add(sum, *(x), *(y))
#define word_invert(inverse, mod, x) xm_word_inverse(inverse, *(x), (mod)->word.n)
#define word_is_empty(sum) (((sum)->low | (sum)->carries) == 0)
#define word_set_one(x) (*(x) = 1)
#define word_negate(x, mod) (*(x) = xm_word_sub(0, *(x), &(mod)->word))
#define word_multiply(x, mod, y) (*(x) = xm_word_mul(*(x), *(y), &(mod)->word))
#define word_store(p, at, mod, x) xm_set_signed_word(p, at, xm_word_centre(*(x), &(mod)->word))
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

static inline bool wide_take_times(mpz_ptr x, const wide_modulus *mod, mpz_ptr sum, mpz_srcptr unit)
{
    if (wide_take(x, mod, sum))
        wide_multiply(x, mod, unit);
    return mpz_sgn(x) != 0;
}

static inline bool wide_invert(mpz_ptr inverse, const wide_modulus *mod, mpz_srcptr x)
{
    if (mpz_cmpabs_ui(x, 1) != 0)
        return mpz_invert(inverse, x, mod->ring->n);
    mpz_set(inverse, x);
    return true;
}

#define wide_load(sum, mod, p, at) xm_entry_get_mpz(sum, p, at)
#define wide_vanishes(sum, mod) mpz_divisible_p(sum, (mod)->ring->n)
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
