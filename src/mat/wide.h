/* Transforms as a lowering of integer products, for wide entries. */
#ifndef XM_MAT_WIDE_H
#define XM_MAT_WIDE_H

#include "bigint/store.h"
#include "mat/plan.h"

/* Replaces the best of the other plans by one of XM_NTT, if that is quicker or is asked for. */
void xm_plan_wide(xm_plan *plan, const xm_problem *problem);

/* Carries out such a plan, up to its second stage. b is NULL for a Gram product. */
exm_status xm_run_wide(const xm_planes *c, xm_store *a, xm_store *b, const xm_plan *plan,
                       const xm_problem *problem, xm_place place);

#endif
