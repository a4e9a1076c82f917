/* The schoolbook product of polynomial matrices whose coefficients fit a word, on the host. */
#ifndef XM_POLY_WORDS_H
#define XM_POLY_WORDS_H

#include "base/pool.h"
#include "kernel/word-mod.h"

enum { XM_WORD_BITS = 64 };

/* ---- Dot products of signed words ---- */

/* Copies a row of entries to every step-th word. */
XM_INLINE void xm_gather_words(int64_t *to, size_t step, const xm_planes *from, size_t row)
{
    size_t at = xm_at(from, row, 0);
    if (from->width == 2)
        for (size_t j = 0; j < from->cols; j++)
            to[j * step] = (int64_t)xm_word_at(from, at + j, 0);
    else
        for (size_t j = 0; j < from->cols; j++)
            to[j * step] = (int32_t)xm_stored_limb(from, at + j, 0);
}

/* A product is at most 2^(a_bits + b_bits - 2) in magnitude, so a run of so many is below 2^127. */
XM_INLINE size_t xm_word_run(size_t a_bits, size_t b_bits)
{
    return ((size_t)1 << xm_min(129 - a_bits - b_bits, 62)) - 1;
}

/* A run that `overflows` has its third word found from the sum of its products' top limbs. That
 * falls short of the run's top limbs by less than its length, which rounding makes up. */
XM_INLINE xm_word_sum xm_add_runs(xm_word_sum sum, const int64_t *x, const int64_t *y, size_t count,
                                  size_t run, const bool overflows)
{
    for (size_t first = 0; first < count; first += run) {
        xm_double_word part = 0;
        int64_t tops = 0;
#pragma GCC unroll 4
        for (size_t i = first; i < xm_min(first + run, count); i++) {
            __int128 product = (__int128)x[i] * y[i];
            part += (xm_double_word)product;
            tops += (int64_t)(product >> 96);
        }
        int64_t third =
            overflows ? (tops - (int64_t)(part >> 96) + UINT32_MAX) >> 32 : -(int64_t)(part >> 127);
        sum.carries += (uint64_t)third + __builtin_add_overflow(sum.low, part, &sum.low);
    }
    return sum;
}

/* sum + x . y, in 192 bits of two's complement. */
XM_INLINE xm_word_sum xm_signed_dot(xm_word_sum sum, const int64_t *x, const int64_t *y,
                                    size_t count, size_t run)
{
    enum { SHORTEST_RUN = 16 };
    return run < xm_min(count, SHORTEST_RUN) ? xm_add_runs(sum, x, y, count, UINT32_MAX, true)
                                             : xm_add_runs(sum, x, y, count, run, false);
}

/* Sets an entry of at most six limbs, each of four bytes. */
XM_INLINE void xm_set_sum(const xm_planes *c, size_t at, xm_word_sum sum)
{
    uint32_t *to = (uint32_t *)c->data + at;
    const uint64_t words[] = {(uint64_t)sum.low, (uint64_t)(sum.low >> 64), sum.carries};
#pragma GCC unroll 6
    for (size_t l = 0; l < 6; l++)
        if (l < c->width)
            to[l * c->plane_stride] = (uint32_t)(words[l / 2] >> l % 2 * 32);
}

/* ---- Matrices ---- */

typedef struct {
    xm_planes c, a, b; /* coefficients one below the other; C has limbs of four bytes */
    size_t a_length, b_length;
    size_t a_bits, b_bits; /* that hold the coefficients: at most XM_WORD_BITS */
    int64_t *words;        /* room for a word for each coefficient of A and of B */
} xm_word_product;

/* C = A B over Z[x]. C is wide enough, and at most six limbs wide. */
exm_status xm_multiply_words(xm_pool *pool, const xm_word_product *product);

#endif
