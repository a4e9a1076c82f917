/* Determinants over K[x] for a finite field K. A is square and not empty, and outputs follow the
 * rules of public calls. */
#ifndef XM_LINALG_POLYNOMIAL_DET_H
#define XM_LINALG_POLYNOMIAL_DET_H

#include "mat/mat.h"

exm_status xm_det_over_field(exm_mat *d, const exm_mat *a);

#endif
