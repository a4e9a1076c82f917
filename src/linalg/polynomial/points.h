/* Determinants and solutions over Z/p[x] from their values. */
#ifndef XM_LINALG_POLYNOMIAL_POINTS_H
#define XM_LINALG_POLYNOMIAL_POINTS_H

#include "mat/mat.h"

/* p, if the ring is Z/p[x] and p has one word; else 0. */
uint64_t xm_word_prime_of(const exm_ring *ring);

/* Whether minors mod p are best found from their values at so many points, for a matrix with the
 * rows of A and that length. This may move the call to the GPU. */
bool xm_prefers_points(const exm_mat *a, size_t length, size_t count, uint64_t p);

/* For M = [A | B] with a square A that is not zero, D = det A and N = A^-1 B det A. N is NULL if
 * there is no B, and is left as it was if A is singular at one of the points. The minors of M have
 * degrees below the count, and p exceeds twice the count. */
exm_status xm_cramer_by_points(exm_mat *d, exm_mat *n, const exm_mat *m, size_t count);

#endif
