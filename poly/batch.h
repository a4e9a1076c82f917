/* Arithmetic on many polynomials at once, member by member.
 *
 * A batch is a store over Z or Z/n with a column for each member and a row for each power of x. It
 * is not empty. Each output is replaced whatever its shape, may be an input, and is left alone on
 * failure. Names in quotation marks are proved in doc/algorithms.md.
 */
#ifndef XM_POLY_BATCH_H
#define XM_POLY_BATCH_H

#include "bigint/store.h"

/* ---- batch.c ---- */

/* C = A B, with one row fewer than the two have together. */
exm_status xm_batch_mul(xm_store *c, xm_store *a, xm_store *b, const exm_ring *ring);

/* The same, or C = A B mod x^N - 1 for some N >= period, where C then has N rows. Neither A nor B
 * has more rows than the period. */
exm_status xm_batch_mul_wrapped(xm_store *c, xm_store *a, xm_store *b, size_t period,
                                const exm_ring *ring);

/* The time that the host would take for `count` products of residues mod n. */
double xm_batch_mul_seconds(exm_ctx *ctx, size_t count, size_t a_length, size_t b_length,
                            const exm_ring *ring);

/* Member i of C is A's times x^(up - down[i]), with only the powers 0..length-1. `down` is NULL for
 * zeros. */
exm_status xm_batch_shift(xm_store *c, size_t length, xm_store *a, ptrdiff_t up,
                          const size_t *down);

/* The true length of each member. */
exm_status xm_batch_lengths(size_t *lengths, xm_store *a);

/* ---- quotient.c ---- */

/* A = Q B + R, where Q and R have at least one row. R may be NULL. It is
 * EXM_UNDEFINED unless each member of B has a unit for its leading coefficient. Not for Z/1. */
exm_status xm_batch_divide(xm_store *q, xm_store *r, xm_store *a, xm_store *b,
                           const exm_ring *ring);

#endif
