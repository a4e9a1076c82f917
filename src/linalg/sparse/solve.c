/* Solving by blocks and by rounds of elimination. */
#include "linalg/orders.h"
#include "linalg/sparse/core.h"
#include "linalg/sparse/scaling.h"
#include "linalg/sparse/structure.h"
#include "mat/sparse/sparse.h"

typedef struct {
    xm_tally *tally;
    unsigned goal;

    /* A solution is canonical unless both of these are set. */
    bool is_reordered; /* a triangular form was used, or a pivot that was not leading */
    bool may_have_others;
} job;

static exm_status find_solution(exm_mat *x, job *j, const exm_mat *a, const exm_mat *b);

static void factors_free(exm_factors **f)
{
    exm_factors_free(*f);
}

/* This uses A up. */
static exm_status solve_by_factors(exm_mat *x, job *j, exm_mat *a, const exm_mat *b)
{
    size_t unknowns = a->cols;
    if (j->may_have_others || a->rows < unknowns) {
        j->may_have_others = true;
        return exm_mat_solve_destructive(x, a, b);
    }
    exm_factors *f __attribute__((cleanup(factors_free))) = NULL;
    XM_TASK(task, &a->ctx->progress, 2);
    XM_TRY(xm_task_step(&task, 1));
    XM_TRY(exm_mat_lu_destructive(&f, a));
    j->may_have_others = exm_factors_rank(f) < unknowns;
    XM_TRY(xm_task_step(&task, 1));
    return exm_factors_solve(x, f, b);
}

/* A small block meets few columns of a sparse B, such as the identity. */
static exm_status solve_densely(exm_mat *x, job *j, const exm_mat *a, const exm_mat *b)
{
    XM_MATRIX(copy, xm_mat_blank_like(a));
    XM_TRY(exm_mat_copy(&copy, a));
    if (!xm_mat_is_sparse(b))
        return solve_by_factors(x, j, &copy, b);
    size_t count;
    xm_list cols __attribute__((cleanup(xm_list_free))) = {0};
    XM_MATRIX(y, xm_mat_blank_like(b));
    XM_TRY(xm_list_nonzero_lines(&cols, &count, b, true));
    XM_TRY(xm_mat_gather(&y, b, NULL, b->rows, cols.block.data, count));
    XM_TRY(solve_by_factors(&y, j, &copy, &y));
    exm_mat result = xm_mat_blank(a->ctx, y.ring, a->cols, b->cols);
    return xm_mat_finish(x, &result, xm_spread(&result, &y, NULL, cols.block.data));
}

/* ---- By blocks ---- */

typedef struct {
    job *j;
    const xm_blocks *blocks;
    const exm_mat *permuted;
    bool is_diagonal;
} block_system;

/* Solves for the later half of the blocks, takes that from B, and solves for the earlier half. */
static exm_status substitute_back(exm_mat *x, const block_system *s, const exm_mat *b, size_t first,
                                  size_t end)
{
    enum { SMALL_OVER_FIELDS = 64 };
    xm_region all = xm_blocks_region(s->blocks, first, end);
    XM_MATRIX(part, xm_mat_blank_like(b));
    bool is_small = xm_ring_is_modular(b->ring) && !b->ctx->overrides.structure &&
                    xm_max(all.rows, all.cols) <= SMALL_OVER_FIELDS;
    if (end - first == 1 || is_small) {
        XM_TRY(exm_mat_get_block(&part, s->permuted, all.row, all.col, all.rows, all.cols));
        return is_small ? solve_densely(x, s->j, &part, b) : find_solution(x, s->j, &part, b);
    }
    size_t middle = first + (end - first) / 2;
    xm_region top = xm_blocks_region(s->blocks, first, middle);
    XM_MATRIX(later, xm_mat_blank_like(b));
    XM_TASK(task, &b->ctx->progress, 5);
    XM_TRY(xm_task_step(&task, 2));
    XM_TRY(exm_mat_get_block(&part, b, top.rows, 0, b->rows - top.rows, b->cols));
    XM_TRY(substitute_back(&later, s, &part, middle, end));
    XM_TRY(xm_task_step(&task, 1));
    XM_TRY(exm_mat_get_block(&part, b, 0, 0, top.rows, b->cols));
    if (!s->is_diagonal) {
        XM_MATRIX(known, xm_mat_blank_like(b));
        XM_TRY(exm_mat_get_block(&known, s->permuted, top.row, top.col + top.cols, top.rows,
                                 later.rows));
        XM_TRY(exm_mat_mul(&known, &known, &later));
        XM_TRY(exm_mat_sub(&part, &part, &known));
    }
    XM_TRY(xm_task_step(&task, 2));
    XM_TRY(substitute_back(x, s, &part, first, middle));
    return exm_mat_stack(x, x, &later);
}

static exm_status solve_by_blocks(exm_mat *x, job *j, const xm_sparse_plan *p, const exm_mat *a,
                                  const exm_mat *b)
{
    const xm_blocks *blocks = &p->blocks;
    XM_MATRIX(permuted, xm_mat_blank_like(a));
    XM_MATRIX(sides, xm_mat_blank_like(b));
    XM_TRY(xm_blocks_permute(&permuted, blocks, a));
    XM_TRY(xm_mat_gather(&sides, b, blocks->rows, permuted.rows, NULL, b->cols));
    size_t in_b, in_blocks;
    XM_TRY(exm_mat_nonzeros(&in_b, b));
    XM_TRY(exm_mat_nonzeros(&in_blocks, &sides));
    if (in_blocks < in_b)
        return xm_fail_no_solution();
    const block_system s = {j, blocks, &permuted, p->step == XM_SPLIT};
    XM_TRY(blocks->count ? substitute_back(x, &s, &sides, 0, blocks->count)
                         : exm_mat_solve(x, &permuted, &sides));
    j->may_have_others |= permuted.cols < a->cols;
    exm_mat result = xm_mat_blank(a->ctx, x->ring, a->cols, b->cols);
    return xm_mat_finish(x, &result, xm_spread(&result, x, blocks->cols, NULL));
}

/* ---- By elimination ---- */

/* A X = B says that the rows of [-X^T | I] are in the kernel of [A | B]. */
static exm_status extend_solution(exm_mat *x, const xm_schur *s)
{
    size_t sides = x->cols;
    XM_MATRIX(identity, xm_mat_blank_like(x));
    XM_TRY(xm_sparse_identity(&identity, x->ring, sides, sides));
    XM_TRY(exm_mat_transpose(x, x));
    XM_TRY(exm_mat_neg(x, x));
    XM_TRY(exm_mat_augment(x, x, &identity));
    XM_TRY(xm_make_rows_primitive(x, x));
    XM_TRY(xm_schur_extend(x, s));
    if (!xm_ring_is_modular(x->ring))
        XM_TRY(xm_end_rows_in_ones(x, x));
    XM_TRY(exm_mat_get_block(x, x, 0, 0, sides, x->cols - sides));
    XM_TRY(exm_mat_neg(x, x));
    return exm_mat_transpose(x, x);
}

static exm_status solve_by_elimination(exm_mat *x, job *j, xm_sparse_plan *p, const exm_mat *a,
                                       size_t sides)
{
    XM_MATRIX(left, xm_mat_blank_like(a));
    XM_MATRIX(right, xm_mat_blank_like(a));
    XM_TASK(task, &a->ctx->progress, 10);
    XM_TRY(xm_task_step(&task, 3));
    xm_implicit *s = &p->schur.complement;
    j->is_reordered |= !(j->goal & XM_LEADING);
    bool is_tall = p->step == XM_CORE && s->rows > s->cols;
    XM_TRY(is_tall ? xm_core_span(&a, &left, p, a, false) : xm_implicit_whole(&left, s));
    XM_TRY(exm_mat_get_block(&right, &left, 0, left.cols - sides, left.rows, sides));
    XM_TRY(exm_mat_get_block(&left, &left, 0, 0, left.rows, left.cols - sides));
    XM_TRY(xm_task_step(&task, 5));
    XM_TRY(p->step == XM_ROUND ? find_solution(x, j, &left, &right)
                               : solve_by_factors(x, j, &left, &right));
    XM_TRY(xm_task_step(&task, 2));
    j->tally->is_past_core = true;
    return extend_solution(x, &p->schur);
}

/* ---- Either way ---- */

/* With a singular block, substitution may miss a solution. Then another step is taken. */
static exm_status follow_plan(exm_mat *x, job *j, xm_sparse_plan *p, const exm_mat *a,
                              const exm_mat *b)
{
    if (p->step == XM_TRIANGLE && p->blocks.count > 0) {
        const xm_tally before = *j->tally;
        xm_tally_step(p, a);
        j->is_reordered = true;
        exm_status status = solve_by_blocks(x, j, p, a, b);
        if (status != EXM_UNDEFINED || !j->may_have_others)
            return status;
        *j->tally = before;
    }
    if (p->step == XM_TRIANGLE)
        XM_TRY(xm_choose_step(p, a, b, j->goal & ~XM_TRIANGULAR));
    xm_tally_step(p, a);
    return p->step == XM_SPLIT   ? solve_by_blocks(x, j, p, a, b)
           : p->step == XM_DENSE ? solve_densely(x, j, a, b)
                                 : solve_by_elimination(x, j, p, a, b->cols);
}

static exm_status find_solution(exm_mat *x, job *j, const exm_mat *a, const exm_mat *b)
{
    int is_zero;
    XM_TRY(exm_mat_is_zero(&is_zero, b));
    if (is_zero) {
        j->may_have_others |= a->cols > 0;
        const exm_ring *ring = xm_ring_is_modular(b->ring) ? b->ring : xm_ring_rationals();
        exm_mat zero = xm_mat_blank(a->ctx, ring, a->cols, b->cols);
        return xm_mat_finish(x, &zero, xm_make_sparse_zero(&zero));
    }
    if (xm_mat_is_empty(a))
        return xm_fail_no_solution();
    XM_STEPS(task, a);
    XM_SPARSE_PLAN(p, j->tally, a, b, j->goal);
    XM_TRY(xm_task_step(&task, 9));
    return follow_plan(x, j, &p, a, b);
}

/* Subtracts the vectors of the kernel that make X zero in the rows of the free columns. */
static exm_status make_canonical(exm_mat *x, const exm_mat *a)
{
    xm_tally unreported = {0};
    XM_MATRIX(k, xm_mat_blank_like(a));
    XM_TRY(xm_sparse_kernel(&k, &unreported, a));
    if (k.rows == 0)
        return EXM_OK;
    XM_MATRIX(part, xm_mat_blank_like(a));
    XM_ORDER(free_cols, k.rows);
    XM_TRY(xm_end_columns(free_cols, &k, true));
    XM_TRY(xm_mat_gather(&part, x, free_cols, k.rows, NULL, x->cols));
    if (!xm_ring_is_modular(k.ring))
        XM_TRY(xm_end_rows_in_ones(&k, &k));
    XM_TRY(exm_mat_transpose(&k, &k));
    XM_TRY(exm_mat_mul(&part, &k, &part));
    return exm_mat_sub(x, x, &part);
}

/* A wide matrix has a large kernel, which leading pivots need not find. Over Q, each vector of that
 * costs as much as a solution. */
exm_status xm_sparse_solve(exm_mat *x, xm_tally *tally, const exm_mat *a, const exm_mat *b)
{
    enum { FEW_VECTORS = 16 };
    xm_region shape;
    XM_TRY(xm_nonzero_shape(&shape, a));
    bool is_wide = xm_is_very_wide(shape) ||
                   (!xm_ring_is_modular(a->ring) && shape.cols > shape.rows + FEW_VECTORS);
    job j = {tally, .goal = XM_VECTORS | (is_wide ? XM_LEADING : XM_TRIANGULAR)};
    XM_TASK(task, &a->ctx->progress, 4);
    XM_TRY(xm_task_step(&task, 3));
    XM_TRY(find_solution(x, &j, a, b));
    XM_TRY(xm_task_step(&task, 1));
    return j.is_reordered && j.may_have_others ? make_canonical(x, a) : EXM_OK;
}

exm_status xm_sparse_inv(exm_mat *c, xm_tally *tally, const exm_mat *a)
{
    job j = {tally, .goal = XM_VECTORS | XM_TRIANGULAR};
    XM_MATRIX(identity, xm_mat_blank_like(a));
    size_t nonzeros;
    XM_TRY(exm_mat_nonzeros(&nonzeros, a));
    if (nonzeros < a->rows)
        return xm_fail_singular();
    XM_TRY(xm_sparse_identity(&identity, a->ring, a->rows, a->cols));
    XM_STEPS(task, a);
    XM_SPARSE_PLAN(p, tally, a, &identity, j.goal);
    XM_TRY(xm_task_step(&task, 9));
    if (p.step == XM_DENSE)
        return exm_mat_inv(c, a);
    if (p.step == XM_SPLIT && xm_blocks_show_singular(&p.blocks, a))
        return xm_fail_singular();
    exm_status status = follow_plan(c, &j, &p, a, &identity);
    return status == EXM_UNDEFINED ? xm_fail_singular() : status;
}
