/* Linear algebra over a field: each call is a classical elimination if that is quick, and else a
 * factorisation and what follows from it. */
#include <stdlib.h>

#include "linalg/field/classical.h"
#include "linalg/field/pluq.h"
#include "linalg/orders.h"
#include "linalg/symmetric.h"

/* Declares the factors `f` of A, for the purpose whose fields follow. What
 * follows is the second step of the call's progress. */
#define FACTOR(a, ...)                                                                          \
    const xm_pluq_purpose purpose = {__VA_ARGS__};                                              \
    double factoring = xm_pluq_multiplications(exm_mat_rows(a), exm_mat_cols(a));               \
    double solving = (double)exm_mat_rows(a) * (double)exm_mat_cols(a) * (double)purpose.sides; \
    XM_TASK(task, &a->ctx->progress, factoring + solving);                                      \
    XM_TRY(xm_task_step(&task, factoring));                                                     \
    XM_PLUQ(f);                                                                                 \
    XM_TRY(xm_pluq_factor_for(&f, a, purpose));                                                 \
    XM_TRY(xm_task_step(&task, solving))

/* Declares `job`, which has the answer if it is done. */
#define CLASSICALLY(...)              \
    xm_classical job = {__VA_ARGS__}; \
    XM_TRY(xm_eliminate_classically(&job))

static exm_status require_field(const exm_mat *a)
{
    return xm_require_field(a->ctx, a->ring);
}

/* ---- Single calls ---- */

static exm_status det(exm_mat *d, const exm_mat *a)
{
    CLASSICALLY(XM_FOR_DET, a, .result = d);
    if (job.done)
        return EXM_OK;
    FACTOR(a, .without_lower = true, .only_full_rank = true);
    return xm_pluq_det(d, &f);
}

static exm_status inv(exm_mat *c, const exm_mat *a)
{
    CLASSICALLY(XM_FOR_INVERSE, a, .result = c);
    if (job.done)
        return job.rank < exm_mat_rows(a) ? xm_fail_singular() : EXM_OK;
    FACTOR(a, .sides = xm_div_up(3 * exm_mat_cols(a), 4), .only_full_rank = true);
    return xm_pluq_inv(c, &f);
}

/* An invertible matrix has its solution over any ring. */
static exm_status require_field_unless_invertible(const exm_mat *a, size_t rank)
{
    return rank < xm_max(exm_mat_rows(a), exm_mat_cols(a)) ? require_field(a) : EXM_OK;
}

static exm_status solve(exm_mat *x, const exm_mat *a, const exm_mat *b)
{
    CLASSICALLY(XM_FOR_SOLUTION, a, b, .result = x);
    if (job.done) {
        XM_TRY(require_field_unless_invertible(a, job.rank));
        return job.consistent ? EXM_OK : xm_fail_no_solution();
    }
    FACTOR(a, .sides = exm_mat_cols(b));
    XM_TRY(require_field_unless_invertible(a, f.rank));
    return xm_pluq_solve(x, &f, b);
}

static exm_status rank(size_t *found, const exm_mat *a)
{
    CLASSICALLY(XM_FOR_RANK, a, .result = NULL);
    *found = job.rank;
    if (job.done)
        return require_field(a);
    FACTOR(a, .without_lower = true);
    *found = f.rank;
    return require_field(a);
}

/* The free columns of a matrix of full rank, counted as right-hand sides. */
static size_t free_columns(const exm_mat *a)
{
    size_t m = exm_mat_rows(a), n = exm_mat_cols(a);
    return n > m ? (n - m) * m / (2 * n) : 0;
}

static exm_status rref(exm_mat *r, size_t *found, const exm_mat *a)
{
    CLASSICALLY(XM_FOR_RREF, a, .result = r);
    *found = job.rank;
    if (job.done)
        return require_field(a);
    FACTOR(a, .sides = free_columns(a), .without_lower = true);
    XM_TRY(require_field(a));
    *found = f.rank;
    return xm_pluq_rref(r, &f);
}

static exm_status nullspace(exm_mat *n, const exm_mat *a)
{
    CLASSICALLY(XM_FOR_NULLSPACE, a, .result = n);
    if (job.done)
        return require_field(a);
    FACTOR(a, .sides = free_columns(a), .without_lower = true);
    XM_TRY(require_field(a));
    return xm_pluq_nullspace(n, &f);
}

/* ---- The factorisation as an object ---- */

static exm_status factors_det(exm_mat *d, const exm_factors *f)
{
    return xm_pluq_det(d, f->state);
}

static exm_status factors_solve(exm_mat *x, const exm_factors *f, const exm_mat *b)
{
    const xm_pluq *pluq = f->state;
    xm_linalg_report(f->ctx, xm_pluq_worker(pluq), "substitution in L and U");
    return xm_pluq_solve(x, pluq, b);
}

static exm_status factors_get(exm_mat *m, const exm_factors *f, char name)
{
    return (name == 'L' ? xm_pluq_lower : xm_pluq_upper)(m, f->state);
}

static void factors_free(void *state)
{
    xm_pluq_clear(state);
    free(state);
}

static exm_status lu(exm_factors *f, const exm_mat *a)
{
    static const xm_factors_methods methods = {
        .det = factors_det, .solve = factors_solve, .get = factors_get, .free = factors_free};
    xm_pluq *pluq = xm_calloc(1, sizeof *pluq);
    XM_TRY(xm_allocated(pluq));
    f->methods = &methods;
    f->state = pluq;
    XM_TRY(xm_pluq_factor(pluq, a));
    XM_TRY(require_field(a));
    f->rank = pluq->rank;
    XM_TRY(xm_order_copy(&f->row_order, pluq->rows, f->rows));
    return xm_order_copy(&f->col_order, pluq->cols, f->cols);
}

const xm_linalg xm_field_linalg = {
    .det = det,
    .inv = inv,
    .solve = solve,
    .rank = rank,
    .rref = rref,
    .nullspace = nullspace,
    .lu = lu,
    .cholesky = xm_exact_cholesky,
};
