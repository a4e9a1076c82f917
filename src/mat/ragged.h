/* Products of matrices that have outliers. */
#ifndef XM_MAT_RAGGED_H
#define XM_MAT_RAGGED_H

#include "mat/mat.h"

/* Fills a blank matrix with A B. */
exm_status xm_mul_ragged(exm_mat *c, const exm_mat *a, const exm_mat *b);

#endif
