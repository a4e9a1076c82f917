/* Products by the classical algorithms: how deep each recurses, over any ring. */
#ifndef XM_MAT_CLASSICAL_H
#define XM_MAT_CLASSICAL_H

#include "mat/mat.h"

/* The least dimension at which the context's algorithm splits A B into quadrants; SIZE_MAX if it
 * never does. */
size_t xm_cutoff(const exm_mat *a, const exm_mat *b);

/* C = A B, or A^T A if b is NULL, by the context's algorithm. C is as for a family's `mul`. */
exm_status xm_multiply_by_algorithm(exm_mat *c, const exm_mat *a, const exm_mat *b);

#endif
