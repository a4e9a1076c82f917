/* Echelon forms over Z by elimination without fractions, in which every entry is a minor and every
 * division is exact. It needs no bound, no prime and no certificate. */
#ifndef XM_LINALG_INTEGER_ECHELON_H
#define XM_LINALG_INTEGER_ECHELON_H

#include "linalg/integer/mpz-matrix.h"

/* The reduced echelon form of [A | B], with pivots only in A. A is not empty, and B may be NULL. */
typedef struct {
    const exm_mat *a, *b;
    size_t first_wanted; /* column: 0, the first of B, or SIZE_MAX for none */

    /* Each order has room for all rows or columns. The pivots (rows[i], cols[i]) come first, so
     * that none of their leading minors is zero, and then the other indices in order. */
    size_t *rows, *cols;
    bool any_rows; /* the pivots need not lie in the first independent rows, nor in their order */
    size_t rank;
    mpz_ptr minor; /* of all the pivots */

    /* Whether B is in the span of A, and A nonsingular if it must be. If not, nothing else is
     * known. */
    bool consistent, must_be_nonsingular;

    /* Becomes the minor times the wanted columns that have no pivot, with a row for each pivot. It
     * may be NULL if none is wanted. Its numbers may be packed in one limb each. */
    xm_mpz_matrix *entries;

    /* Unless 0, a rank at which fraction-free.c stops. It then gives nothing but that rank. */
    size_t stop_at;

    /* Unless 0, fraction-free.c takes only so many of the first columns for A. */
    size_t only_cols;

    /* Unless 0, word-echelon.c gives up early if its minors grow too fast to reach this rank in a
     * word, and then sets `may_be_lower`. */
    size_t likely_rank;
    bool may_be_lower;
} xm_echelon;

static inline size_t xm_echelon_pivot_cols(const xm_echelon *e)
{
    return e->only_cols ? e->only_cols : exm_mat_cols(e->a);
}

static inline size_t xm_echelon_cols(const xm_echelon *e)
{
    return xm_echelon_pivot_cols(e) + (e->b ? exm_mat_cols(e->b) : 0);
}

/* The position in `cols` of the first wanted column that has no pivot. */
static inline size_t xm_echelon_first_wanted(const xm_echelon *e)
{
    return xm_max(e->rank, xm_min(e->first_wanted, xm_echelon_cols(e)));
}

/* fraction-free.c: by Bareiss's elimination on GMP's integers. */
exm_status xm_fraction_free_echelon(xm_echelon *e);

/* word-echelon.c: in machine words. It gives up, and clears *done, if a minor outgrows a word or if
 * it has taken about so many nanoseconds. */
exm_status xm_word_echelon(bool *done, xm_echelon *e, double nanoseconds);

#endif
