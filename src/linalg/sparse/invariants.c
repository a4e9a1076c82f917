/* What the blocks and rounds of a matrix add up to: ranks, determinants, characteristic polynomials
 * and Smith forms. */
#include "linalg/lattice/lattice.h"
#include "linalg/orders.h"
#include "linalg/sparse/core.h"
#include "linalg/sparse/scaling.h"
#include "linalg/sparse/structure.h"
#include "linalg/sparse/triangular.h"
#include "mat/sparse/sparse.h"
#include "ring/finite-field.h"

exm_status xm_ring_eliminates(bool *eliminates, const exm_ring *ring, xm_progress *progress)
{
    *eliminates = !ring->base && !ring->lanes && !xm_ring_is_modular(ring);
    bool may_be_finite_field = xm_ring_is_modular(ring) && !ring->lanes &&
                               (!ring->base || ring->degree - 1 < XM_MAX_FIELD_DEGREE);
    return may_be_finite_field ? xm_ring_is_finite_field(eliminates, ring, progress) : EXM_OK;
}

/* A low rank is easiest to find and to prove in the rows of a tall core. */
#define MAKE_TALL(a)                                    \
    XM_MATRIX(transposed, xm_mat_blank_like(a));        \
    if (xm_mat_is_sparse(a) && (a)->rows < (a)->cols) { \
        XM_TRY(exm_mat_transpose(&transposed, a));      \
        (a) = &transposed;                              \
    }

/* Sets S to a sparse complement, and frees the rest of the plan before work goes on in that. */
static exm_status finish_round(exm_mat *s, xm_sparse_plan *p)
{
    XM_TRY(xm_implicit_whole(s, &p->schur.complement));
    xm_schur_clear(&p->schur);
    return EXM_OK;
}

/* Begins the part of the progress that is for blocks, or for making the complement. */
static exm_status begin_step(xm_task *task, const xm_sparse_plan *p)
{
    bool by_blocks = p->step == XM_SPLIT || p->step == XM_TRIANGLE;
    return xm_task_step(task, by_blocks ? task->total - task->taken : p->step == XM_CORE ? 4 : 0);
}

static size_t count_singles(const xm_blocks *b)
{
    size_t count = 0;
    for (size_t i = 0; i < b->count; i++)
        count += xm_is_one_by_one(xm_blocks_region(b, i, i + 1));
    return count;
}

/* ---- Ranks ---- */

typedef struct {
    xm_tally *tally;
    size_t rank;
} rank_sum;

static exm_status add_rank(void *argument, const exm_mat *a);

static exm_status add_ranks_of_blocks(rank_sum *sum, const xm_blocks *b, const exm_mat *a)
{
    sum->rank += count_singles(b);
    return xm_visit_larger_blocks(b, a, add_rank, sum);
}

exm_status xm_try_triangle(xm_sparse_plan *p, const exm_mat *a, unsigned goal)
{
    if (p->step != XM_TRIANGLE)
        return EXM_OK;
    const xm_tally before = *p->tally;
    rank_sum sum = {p->tally, 0};
    XM_TRY(add_ranks_of_blocks(&sum, &p->blocks, a));
    if (sum.rank == a->rows)
        return EXM_OK;
    *p->tally = before;
    return xm_choose_step(p, a, NULL, goal & ~XM_TRIANGULAR);
}

static exm_status add_rank(void *argument, const exm_mat *a)
{
    rank_sum *sum = argument;
    if (xm_mat_is_empty(a))
        return EXM_OK;
    MAKE_TALL(a);
    XM_STEPS(task, a);
    XM_SPARSE_PLAN(p, sum->tally, a, NULL, XM_TRIANGULAR);
    XM_TRY(xm_task_step(&task, p.step == XM_TRIANGLE ? 5 : 0));
    XM_TRY(xm_try_triangle(&p, a, 0));
    xm_tally_step(&p, a);
    if (p.step == XM_TRIANGLE) {
        sum->rank += a->rows;
        return EXM_OK;
    }
    XM_TRY(begin_step(&task, &p));
    if (p.step == XM_SPLIT)
        return add_ranks_of_blocks(sum, &p.blocks, a);
    sum->rank += p.schur.pivots.count;
    XM_MATRIX(rest, xm_mat_blank_like(a));
    if (p.step == XM_ROUND)
        XM_TRY(finish_round(&rest, &p));
    else
        XM_TRY(xm_core_span(&a, &rest, &p, a, false));
    XM_TRY(xm_task_step(&task, task.total - task.taken));
    if (p.step == XM_ROUND)
        return add_rank(sum, &rest);
    size_t rank = a->rows;
    if (!p.is_reduced)
        XM_TRY(a == &rest ? exm_mat_rank_destructive(&rank, &rest) : exm_mat_rank(&rank, a));
    sum->rank += rank;
    return EXM_OK;
}

exm_status xm_sparse_rank(size_t *rank, xm_tally *tally, const exm_mat *a)
{
    rank_sum sum = {tally, 0};
    XM_TRY(add_rank(&sum, a));
    *rank = sum.rank;
    return EXM_OK;
}

/* ---- Products of many factors ---- */

enum { SLOTS = 32 };

/* Slot i holds the product of 2^i factors, or has no ring. So factors of like size meet. */
typedef struct {
    xm_tally *tally;
    const exm_ring *ring;
    exm_mat slots[SLOTS];
} product;

static void product_clear(product *p)
{
    for (size_t i = 0; i < SLOTS; i++)
        xm_mat_clear(&p->slots[i]);
}

#define PRODUCT(name, tally, over) \
    product name __attribute__((cleanup(product_clear))) = {tally, .ring = (over)}

/* This uses the factor up. */
static exm_status include(product *p, exm_mat *factor)
{
    exm_mat *slot = p->slots;
    for (; slot->ring; slot++) {
        XM_TRY(exm_mat_mul(factor, factor, slot));
        xm_mat_clear(slot);
    }
    *slot = *factor;
    *factor = xm_mat_blank_like(slot);
    return EXM_OK;
}

/* C = the product of a list of further factors, and of all that were included. */
static exm_status multiply_out(exm_mat *c, const product *p, const exm_mat *list)
{
    XM_TRY(xm_product_of(c, list));
    for (size_t i = 0; i < SLOTS; i++)
        if (p->slots[i].ring)
            XM_TRY(exm_mat_mul(c, c, &p->slots[i]));
    return EXM_OK;
}

/* ---- Determinants ---- */

static exm_status apply_signs(exm_mat *d, const size_t *rows, const size_t *cols, size_t n)
{
    bool odd_rows, odd_cols;
    XM_TRY(xm_order_is_odd(&odd_rows, rows, n));
    XM_TRY(xm_order_is_odd(&odd_cols, cols, n));
    return odd_rows != odd_cols ? exm_mat_neg(d, d) : EXM_OK;
}

static exm_status include_det(void *argument, const exm_mat *block)
{
    product *p = argument;
    XM_MATRIX(d, xm_mat_blank_like(block));
    XM_TRY(xm_sparse_det(&d, p->tally, block));
    return include(p, &d);
}

/* Its products would else be in the frame of every round. */
__attribute__((noinline)) static exm_status det_by_blocks(exm_mat *d, xm_tally *tally,
                                                          const xm_blocks *b, const exm_mat *a)
{
    if (xm_blocks_show_singular(b, a)) {
        exm_mat zero = xm_mat_blank(a->ctx, a->ring, 1, 1);
        return xm_mat_finish(d, &zero, EXM_OK);
    }
    PRODUCT(p, tally, a->ring);
    XM_MATRIX(singles, xm_mat_blank_like(a));
    XM_TRY(xm_visit_larger_blocks(b, a, include_det, &p));
    XM_TRY(xm_single_blocks(&singles, b, a));
    XM_TRY(multiply_out(d, &p, &singles));
    return apply_signs(d, b->rows, b->cols, a->rows);
}

exm_status xm_sparse_det(exm_mat *d, xm_tally *tally, const exm_mat *a)
{
    bool eliminates = false;
    if (xm_mat_is_empty(a))
        return exm_mat_det(d, a);
    if (a->ring->bits <= XM_MOST_TESTED_BITS)
        XM_TRY(xm_ring_eliminates(&eliminates, a->ring, &a->ctx->progress));
    XM_STEPS(task, a);
    XM_SPARSE_PLAN(p, tally, a, NULL, XM_TRIANGULAR | (eliminates ? 0 : XM_BLOCKS_ONLY));
    XM_TRY(begin_step(&task, &p));
    xm_tally_step(&p, a);
    if (p.step == XM_SPLIT || p.step == XM_TRIANGLE)
        return det_by_blocks(d, tally, &p.blocks, a);
    if (p.step == XM_DENSE) {
        XM_TRY(xm_task_step(&task, task.total - task.taken));
        return exm_mat_det(d, a);
    }

    XM_MATRIX(pivots, xm_mat_blank_like(a));
    XM_MATRIX(rest, xm_mat_blank_like(a));
    XM_TRY(xm_product_of(&pivots, &p.schur.diagonal));
    XM_TRY(apply_signs(&pivots, p.schur.pivots.rows, p.schur.pivots.cols, a->rows));
    XM_TRY(finish_round(&rest, &p));
    XM_TRY(xm_task_step(&task, task.total - task.taken));
    XM_TRY(p.step == XM_ROUND ? xm_sparse_det(d, tally, &rest) : exm_mat_det_destructive(d, &rest));
    XM_TRY(exm_mat_mul(d, d, &pivots));
    return exm_mat_change_ring(d, d, a->ring);
}

/* ---- Characteristic polynomials ---- */

static exm_status include_charpoly(void *argument, const exm_mat *block)
{
    product *p = argument;
    XM_MATRIX(f, xm_mat_blank_like(block));
    xm_tally_core(p->tally, block->rows, block->cols);
    XM_TRY(exm_mat_charpoly(&f, block));
    XM_TRY(exm_mat_transpose(&f, &f));
    XM_TRY(exm_mat_from_coefficients(&f, &f, p->ring, f.rows));
    return include(p, &f);
}

/* Replaces each a in a list by x - a. */
static exm_status make_linear_factors(exm_mat *list, const exm_ring *ring)
{
    XM_MATRIX(ones, xm_mat_blank(list->ctx, list->ring, 1, 1));
    XM_ZEROS(size_t, firsts, list->ctx, list->rows);
    XM_TRY(exm_mat_identity(&ones));
    XM_TRY(xm_mat_gather(&ones, &ones, firsts, list->rows, NULL, 1));
    XM_TRY(exm_mat_neg(list, list));
    XM_TRY(exm_mat_stack(list, list, &ones));
    return exm_mat_from_coefficients(list, list, ring, 2);
}

exm_status xm_sparse_charpoly(exm_mat *f, xm_tally *tally, const exm_mat *a)
{
    bool has_polynomials = !a->ring->base;
    if (!has_polynomials)
        XM_TRY(xm_ring_eliminates(&has_polynomials, a->ring, &a->ctx->progress));
    if (!has_polynomials)
        return exm_mat_charpoly(f, a);
    exm_ring *ring;
    XM_BLOCKS(b);
    XM_TRY(xm_ring_new_poly(&ring, a->ring, *a->ring->variable == 'x' ? 'y' : 'x', NULL));
    XM_MATRIX(whole, xm_mat_blank(a->ctx, ring, 1, 1));
    exm_ring_free(ring);
    {
        XM_PATTERN(pattern);
        XM_TRY(xm_pattern_init(&pattern, a));
        XM_TRY(xm_similar_triangular_form(&b, &pattern, a->ctx));
    }
    if (b.count == 1)
        return exm_mat_charpoly(f, a);
    xm_tally_blocks(tally, &b);
    PRODUCT(p, tally, whole.ring);
    XM_MATRIX(singles, xm_mat_blank_like(a));
    XM_STEPS(task, a);
    XM_TRY(xm_single_blocks(&singles, &b, a));
    XM_TRY(make_linear_factors(&singles, p.ring));
    XM_TRY(xm_task_step(&task, 8));
    XM_TRY(xm_visit_larger_blocks(&b, a, include_charpoly, &p));
    XM_TRY(xm_task_step(&task, 1));
    XM_TRY(multiply_out(&singles, &p, &singles));
    XM_TRY(exm_mat_coefficients(&singles, &singles, 0, a->rows + 1));
    return exm_mat_transpose(f, &singles);
}

/* ---- Smith forms ---- */

/* The nonzero entries of a diagonal form. Only those above 1 are kept. */
typedef struct {
    xm_tally *tally;
    size_t rank, count;
    xm_mpz_matrix entries; /* one row, of which `count` are in use */
} diagonal;

static void diagonal_clear(diagonal *g)
{
    xm_mpz_matrix_clear(&g->entries);
}

static exm_status add_entries(diagonal *g, const exm_mat *list)
{
    XM_MPZ_MATRIX(added);
    XM_TRY(xm_mpz_export(&added, list));
    size_t count = list->rows * list->cols;
    if (g->count + count > g->entries.cols) {
        XM_MPZ_MATRIX(larger);
        XM_TRY(xm_mpz_matrix_reset(&larger, 1, 2 * g->count + count));
        for (size_t i = 0; i < g->count; i++)
            mpz_swap(larger.values + i, g->entries.values + i);
        xm_mpz_move(&g->entries, &larger);
    }
    for (mpz_srcptr x = added.values; count-- > 0; x++) {
        g->rank += mpz_sgn(x) != 0;
        if (mpz_cmpabs_ui(x, 1) > 0)
            mpz_abs(g->entries.values + g->count++, x);
    }
    return EXM_OK;
}

static exm_status diagonalise(void *argument, const exm_mat *a)
{
    diagonal *g = argument;
    if (xm_mat_is_empty(a))
        return EXM_OK;
    MAKE_TALL(a);
    XM_STEPS(task, a);
    XM_SPARSE_PLAN(p, g->tally, a, NULL, XM_UNIMODULAR);
    xm_tally_step(&p, a);
    g->rank += p.schur.pivots.count;
    XM_MATRIX(rest, xm_mat_blank_like(a));
    XM_TRY(xm_task_step(&task, p.step == XM_CORE ? 4 : 0));
    XM_TRY(p.step == XM_SPLIT   ? xm_single_blocks(&rest, &p.blocks, a)
           : p.step == XM_ROUND ? finish_round(&rest, &p)
                                : xm_core_span(&a, &rest, &p, a, true));
    XM_TRY(xm_task_step(&task, task.total - task.taken));
    if (p.step == XM_ROUND)
        return diagonalise(g, &rest);
    XM_TRY(p.step == XM_SPLIT ? xm_visit_larger_blocks(&p.blocks, a, diagonalise, g)
                              : exm_mat_smith(&rest, NULL, NULL, a));
    return add_entries(g, &rest);
}

exm_status xm_sparse_smith(size_t *rank, exm_mat *torsion, xm_tally *tally, const exm_mat *a)
{
    diagonal g __attribute__((cleanup(diagonal_clear))) = {.tally = tally};
    XM_TASK(task, &a->ctx->progress, 20);
    XM_TRY(xm_task_step(&task, 19));
    XM_TRY(diagonalise(&g, a));
    XM_TRY(xm_task_step(&task, 1));
    XM_TRY(xm_make_divisibility_chain(g.entries.values, g.count, &a->ctx->progress));
    size_t ones = 0;
    while (ones < g.count && mpz_cmp_ui(g.entries.values + ones, 1) == 0)
        ones++;
    *rank = g.rank;
    return xm_mpz_import(
        torsion, &(xm_mpz_matrix){1, g.count - ones, g.count ? g.entries.values + ones : NULL});
}
