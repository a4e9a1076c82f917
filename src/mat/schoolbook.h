/* The schoolbook product of polynomial matrices, on the classical limb kernels. */
#ifndef XM_MAT_SCHOOLBOOK_H
#define XM_MAT_SCHOOLBOOK_H

#include "bigint/store.h"

/* Replaces C by A B in R[x], where R is `base`: a stack of a_length + b_length - 1 coefficients.
 * Neither operand is a zero store, and C may be one of them. */
exm_status xm_schoolbook_product(xm_store *c, xm_store *a, size_t a_length, xm_store *b,
                                 size_t b_length, const exm_ring *base);

#endif
