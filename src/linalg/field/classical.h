/* Classical elimination mod n on the host: a row at a time, skipping zeros.
 *
 * PLUQ inverts its panels and plans its products, which a small matrix does not repay, and it
 * multiplies zeros. So this is tried first. It finds the same pivots. It gives up if it would be
 * the slower, or at a pivot that is no unit, and the caller then factors A as usual. */
#ifndef XM_LINALG_FIELD_CLASSICAL_H
#define XM_LINALG_FIELD_CLASSICAL_H

#include "mat/mat.h"

/* For a determinant or an inverse, elimination ends at the first sign that A is singular, and shows
 * that by a rank below its rows. */
typedef enum {
    XM_FOR_RANK,
    XM_FOR_RREF,
    XM_FOR_NULLSPACE,
    XM_FOR_SOLUTION,
    XM_FOR_DET,
    XM_FOR_INVERSE
} xm_classical_goal;

typedef struct {
    xm_classical_goal goal;
    const exm_mat *a, *b; /* A is not empty, and B is only for a solution */
    uint32_t prime;       /* for the rank of an A over Z, which is then reduced by it; else 0 */
    exm_mat *result;      /* as the outputs of xm_linalg, for any goal but the rank */
    size_t *rows, *cols;  /* if not NULL, these become the orders of xm_pluq */

    bool done; /* if not, nothing else is known, and the result is as it was */
    size_t rank;
    bool consistent; /* the solution exists */
} xm_classical;

/* A may be over any field. Only Z/n in limb planes is ever done. */
exm_status xm_eliminate_classically(xm_classical *job);

#endif
