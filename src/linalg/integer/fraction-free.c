/* Bareiss's elimination on GMP's integers, which is the quickest method for few rows. */
#include <string.h>

#include "linalg/integer/methods.h"
#include "linalg/orders.h"

/* ---- Elimination ---- */

typedef struct {
    xm_mpz_matrix m;
    size_t *rows, *cols; /* the pivots' first; NULL where the leading minors are known to serve */
    size_t rank;
    size_t stop_at;      /* as in xm_echelon */
    size_t pivot_cols;   /* only the first so many can have a pivot */
    size_t col;          /* of the pivot in hand */
    mpz_srcptr previous; /* pivot; NULL at first */
    bool any_rows;       /* as in xm_echelon */
} elimination;

static exm_status load(xm_mpz_matrix *m, size_t first_col, const exm_mat *a)
{
    xm_reader reader;
    XM_TRY(xm_mat_reader(&reader, a));
    for (size_t row = 0; row < m->rows; row++) {
        for (size_t col = 0; col < exm_mat_cols(a); col++) {
            mpz_ptr to = xm_mpz_at(m, row, first_col + col);
            mpz_set(to, xm_read(to, &reader, row, col));
        }
    }
    return EXM_OK;
}

static mpz_ptr entry(const elimination *e, size_t row, size_t col)
{
    return xm_mpz_at(&e->m, e->rows ? e->rows[row] : row, col);
}

/* Its items are the entries below and to the right of the pivot. */
static void update(const void *argument, size_t begin, size_t end, void *scratch)
{
    (void)scratch;
    const elimination *e = argument;
    size_t width = e->m.cols - e->col - 1, row = e->rank + 1 + begin / width,
           col = begin % width + 1;
    mpz_srcptr pivot = entry(e, e->rank, e->col);
    XM_MPZ(cross);
    for (size_t i = begin; i < end; i++) {
        mpz_ptr below = entry(e, row, e->col);
        mpz_mul(cross, below + col, pivot);
        mpz_submul(cross, below, pivot + col);
        if (e->previous)
            mpz_divexact(below + col, cross, e->previous);
        else
            mpz_swap(below + col, cross);
        if (col++ == width)
            row++, col = 1;
    }
}

/* Brings element i forward to position `to`, and keeps the order of the others. */
static void bring_forward(size_t *order, size_t i, size_t to)
{
    size_t moved = order[i];
    memmove(order + to + 1, order + to, (i - to) * sizeof *order);
    order[to] = moved;
}

/* Every later entry is as wide as the pivot, so the narrowest is best where any row may serve. */
static bool find_pivot(elimination *e)
{
    size_t best = 0, fewest = SIZE_MAX;
    for (size_t row = e->rank; row < e->m.rows && (e->any_rows || fewest == SIZE_MAX); row++) {
        size_t limbs = mpz_size(entry(e, row, e->col));
        if (limbs > 0 && limbs < fewest)
            best = row, fewest = limbs;
    }
    if (fewest == SIZE_MAX)
        return false;
    bring_forward(e->rows, best, e->rank);
    bring_forward(e->cols, e->col, e->rank);
    return true;
}

static exm_status eliminate(elimination *e, exm_ctx *ctx)
{
    XM_TASK(task, &ctx->progress, xm_min(e->m.rows, e->pivot_cols));
    for (; e->col < e->pivot_cols && e->rank < e->m.rows; e->col++) {
        if (e->rows && !find_pivot(e))
            continue;
        mpz_srcptr pivot = entry(e, e->rank, e->col);
        if (mpz_sgn(pivot) == 0) /* the leading minors served up to the rank */
            break;
        if (e->rank + 1 == e->stop_at) {
            e->rank++;
            break;
        }
        size_t entries = (e->m.rows - e->rank - 1) * (e->m.cols - e->col - 1);
        double bits = (double)xm_magnitude(pivot);
        XM_TRY(xm_task_step(&task, 1));
        if (entries > 0)
            XM_TRY(
                xm_pool_run_long(ctx->pool, entries, 3 * xm_product_time(bits, bits), update, e));
        e->previous = pivot;
        e->rank++;
    }
    return EXM_OK;
}

exm_status xm_fraction_free_minors(const xm_mpz_matrix *m, exm_ctx *ctx)
{
    return eliminate(&(elimination){.m = *m, .pivot_cols = m->cols}, ctx);
}

/* ---- Back substitution ---- */

typedef struct {
    const elimination *e;
    const xm_mpz_matrix *x;
    const size_t *cols; /* that are wanted */
} substitution;

/* The unknowns are the last minor times a column of the echelon form, which are integers by
 * Cramer's rule. The last row holds its own already. */
static void substitute(const void *argument, size_t begin, size_t end, void *scratch)
{
    (void)scratch;
    const substitution *s = argument;
    const elimination *e = s->e;
    XM_MPZ(sum);
    for (size_t j = begin; j < end; j++) {
        mpz_swap(xm_mpz_at(s->x, e->rank - 1, j), entry(e, e->rank - 1, s->cols[j]));
        for (size_t i = e->rank - 1; i-- > 0;) {
            mpz_srcptr row = entry(e, i, 0);
            mpz_mul(sum, e->previous, row + s->cols[j]);
            for (size_t k = i + 1; k < e->rank; k++)
                mpz_submul(sum, row + e->cols[k], xm_mpz_at(s->x, k, j));
            mpz_divexact(xm_mpz_at(s->x, i, j), sum, row + e->cols[i]);
        }
    }
}

/* ---- Results ---- */

static bool rest_is_zero(const elimination *e)
{
    for (size_t row = e->rank; row < e->m.rows; row++)
        for (size_t col = e->pivot_cols; col < e->m.cols; col++)
            if (mpz_sgn(entry(e, row, col)) != 0)
                return false;
    return true;
}

exm_status xm_fraction_free_echelon(xm_echelon *echelon)
{
    exm_ctx *ctx = echelon->a->ctx;
    size_t n = exm_mat_cols(echelon->a);
    XM_MPZ_MATRIX(m);
    XM_TRY(xm_mpz_matrix_reset(&m, exm_mat_rows(echelon->a), xm_echelon_cols(echelon)));
    XM_TRY(load(&m, 0, echelon->a));
    if (echelon->b)
        XM_TRY(load(&m, n, echelon->b));
    for (size_t i = 0; i < m.rows; i++)
        echelon->rows[i] = i;
    for (size_t i = 0; i < m.cols; i++)
        echelon->cols[i] = i;

    double substituting = echelon->entries ? 2 * (double)(m.cols - xm_min(m.rows, n)) : 0;
    XM_TASK(task, &ctx->progress, (double)m.cols + substituting);
    XM_TRY(xm_task_step(&task, (double)m.cols));
    elimination e = {m,
                     echelon->rows,
                     echelon->cols,
                     .stop_at = echelon->stop_at,
                     .pivot_cols = n,
                     .any_rows = echelon->any_rows};
    XM_TRY(eliminate(&e, ctx));
    echelon->rank = e.rank;
    if (e.stop_at && e.rank == e.stop_at)
        return EXM_OK;
    echelon->consistent = rest_is_zero(&e);
    mpz_set(echelon->minor, e.previous ? e.previous : xm_one());
    if (!echelon->entries || !echelon->consistent)
        return EXM_OK;

    size_t first = xm_echelon_first_wanted(echelon);
    double bits = (double)xm_magnitude(echelon->minor);
    XM_TRY(xm_mpz_matrix_reset(echelon->entries, e.rank, m.cols - first));
    XM_TRY(xm_task_step(&task, substituting));
    return xm_pool_run_long(ctx->pool, e.rank ? m.cols - first : 0,
                            (double)(e.rank * e.rank) / 2 * xm_product_time(bits, bits / 2),
                            substitute, &(substitution){&e, echelon->entries, e.cols + first});
}

/* No leading minor is zero, so no row moves. */
exm_status xm_fraction_free_solve(mpz_t det, xm_mpz_matrix *x, const exm_mat *a, const exm_mat *b)
{
    xm_echelon echelon = {a, b, exm_mat_cols(a), .minor = det, .entries = x};
    XM_ORDER(orders, exm_mat_rows(a) + xm_echelon_cols(&echelon));
    echelon.rows = orders, echelon.cols = orders + exm_mat_rows(a);
    return xm_fraction_free_echelon(&echelon);
}
