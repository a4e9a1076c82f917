/* Products and divisions in a batch of polynomials whose coefficients fit a word, member by member
 * on the host. The stores are laid out as in poly/batch.h, and are not zero stores. */
#ifndef XM_POLY_WORD_BATCH_H
#define XM_POLY_WORD_BATCH_H

#include "bigint/store.h"

/* Whether results are reduced into the ring as they are made. */
static inline bool xm_word_batch_reduces(const exm_ring *ring)
{
    return mpz_size(ring->n) == 1;
}

/* Of a product, and of a division whose quotients have so many terms. They are infinite if the
 * coefficients are too wide or the members too long, and then the next two must not be called. */
double xm_word_batch_mul_seconds(const xm_store *a, const xm_store *b, const exm_ring *ring);
double xm_word_batch_divide_seconds(const xm_store *a, const xm_store *b, size_t terms,
                                    const exm_ring *ring);

/* C = A B, in the ring if that reduces, and else over Z in at most six limbs. */
exm_status xm_word_batch_mul(const xm_planes *c, xm_store *a, xm_store *b, const exm_ring *ring);

/* A = Q B + R, in a ring that reduces. Q and R are zero at first, and long enough; R may have width
 * 0. `lengths` has those of B's members. If one of these has no unit for its leading coefficient,
 * *defined is false and the results mean nothing. */
exm_status xm_word_batch_divide(bool *defined, const xm_planes *q, const xm_planes *r, xm_store *a,
                                xm_store *b, const size_t *lengths, const exm_ring *ring);

#endif
