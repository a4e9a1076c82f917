/* Approximant bases by halving the order, after Giorgi, Jeannerod and Villard (2003). A low order
 * is one elimination over K. Names in quotation marks are proved in doc/algorithms.md. */
#include "linalg/polynomial/approximant.h"

#include <math.h>
#include <string.h>

#include "linalg/field/pluq.h"
#include "linalg/polynomial/popov.h"
#include "linalg/polynomial/series.h"

/* An elimination of up to so many multiplications is quicker than two of half the order. A GPU's
 * takes about as long for each pivot whatever its size, so there it should be large. That limit is
 * on multiplications of words. */
#define HOST_ELIMINATION_WORK 1e5
#define GPU_ELIMINATION_WORK 3e9

/* ---- Low orders ("approximants by elimination") ---- */

/* The Toeplitz matrix has a column for each term x^k e_j with k < order, in the order of terms.
 * That column holds the coefficients of F x^k e_j mod x^order. `columns[k m + j]` is its index. */
static exm_status make_toeplitz(exm_mat *t, size_t *columns, const exm_mat *f, size_t order,
                                const int64_t *shift)
{
    size_t n = f->rows, m = f->cols, count = m * order;
    XM_ORDER(starts, count);
    xm_shifted_term *terms = xm_malloc(count, sizeof *terms);
    XM_TRY(xm_allocated(terms));
    for (size_t i = 0; i < count; i++)
        terms[i] = (xm_shifted_term){shift[i % m] + (int64_t)(i / m), i % m};
    xm_sort_terms(terms, count);
    for (size_t i = 0; i < count; i++) {
        size_t j = terms[i].row, power = (size_t)(terms[i].degree - shift[j]);
        columns[power * m + j] = i;
        starts[i] = (order - 1 - power) * m + j;
    }
    free(terms);

    XM_MATRIX(padded, xm_mat_blank_like(f));
    XM_TRY(xm_coefficients(&padded, f, 1 - (ptrdiff_t)order, 2 * order - 1));
    xm_selection shifted = {.rows = {.step = {1, 0}},
                            .cols = {starts, {0, 1}, .period = m, .leap = {n, 0}}};
    exm_mat result = xm_mat_blank(f->ctx, padded.ring, n * order, count);
    return xm_mat_finish(t, &result, padded.storage->select(&result, &padded, &shifted));
}

/* Replaces T by its reduced echelon form. Writes for each column the row whose pivot it has, or
 * XM_NO_INDEX. */
static exm_status reduce(exm_mat *t, size_t *pivot_rows)
{
    XM_PLUQ(factors);
    t->expendable = true;
    XM_TRY(xm_pluq_factor_for(&factors, t, (xm_pluq_purpose){.without_lower = true}));
    for (size_t i = 0; i < t->cols; i++)
        pivot_rows[factors.cols[i]] = i < factors.rank ? 0 : XM_NO_INDEX;
    for (size_t col = 0, row = 0; col < t->cols; col++)
        if (pivot_rows[col] != XM_NO_INDEX)
            pivot_rows[col] = row++;
    return xm_pluq_rref(t, &factors);
}

/* The first term x^k e_j that depends on earlier terms is the pivot of column j, and its column of
 * the echelon form has the rest. */
static exm_status eliminate(exm_mat *p, int64_t *shift, const exm_mat *f, size_t order)
{
    size_t m = f->cols, length = 1;
    XM_MATRIX(t, xm_mat_blank_like(f));
    XM_ORDER(columns, m * order);
    XM_ORDER(pivot_rows, m * order);
    XM_TRY(make_toeplitz(&t, columns, f, order, shift));
    XM_TRY(reduce(&t, pivot_rows));

    XM_ORDER(dependent, m);
    XM_ORDER(sources, m * (order + 1));
    for (size_t i = 0; i < m * (order + 1); i++)
        sources[i] = i < m * order ? pivot_rows[columns[i]] : XM_NO_INDEX;
    for (size_t j = 0; j < m; j++) {
        size_t degree = 0;
        while (sources[degree * m + j] != XM_NO_INDEX)
            degree++;
        dependent[j] = degree < order ? columns[degree * m + j] : XM_NO_INDEX;
        sources[degree * m + j] = t.rows + j;
        shift[j] += (int64_t)degree;
        length = xm_max(length, degree + 1);
    }
    XM_MATRIX(identity, xm_mat_blank(f->ctx, t.ring, m, m));
    XM_TRY(exm_mat_identity(&identity));
    XM_TRY(xm_mat_gather(&t, &t, NULL, t.rows, dependent, m));
    XM_TRY(exm_mat_neg(&t, &t));
    XM_TRY(exm_mat_stack(&t, &t, &identity));
    XM_TRY(xm_mat_gather(&t, &t, sources, length * m, NULL, m));
    return xm_from_coefficients(p, f->ring, m, &t);
}

/* ---- Any order ---- */

static size_t coefficient_bits(const exm_mat *f)
{
    return f->ring->base->bits * xm_max(f->ring->base->degree, 1);
}

static bool is_low(const exm_mat *f, size_t order)
{
    double words = (double)xm_div_up(coefficient_bits(f), 64);
    double equations = (double)f->rows * (double)order, unknowns = (double)f->cols * (double)order;
    double most =
        f->ctx->home == XM_GPU ? GPU_ELIMINATION_WORK / (words * words) : HOST_ELIMINATION_WORK;
    return order == 1 || equations * equations * unknowns <= most;
}

static exm_status by_halves(exm_mat *p, int64_t *shift, const exm_mat *f, size_t order)
{
    int zero;
    XM_MATRIX(first, xm_mat_blank(f->ctx, f->ring, f->cols, f->cols));
    XM_TRY(exm_mat_is_zero(&zero, f));
    if (zero || order == 0)
        return xm_mat_finish(p, &first, exm_mat_identity(&first));
    if (is_low(f, order))
        return eliminate(p, shift, f, order);

    size_t half = order / 2;
    XM_MATRIX(second, xm_mat_blank_like(f));
    XM_TASK(task, &f->ctx->progress, 10);
    XM_TRY(xm_task_step(&task, 4));
    XM_TRY(by_halves(&first, shift, f, half));
    XM_TRY(xm_task_step(&task, 1));
    XM_TRY(xm_mul_middle(&second, f, &first, half, order - half));
    XM_TRY(xm_task_step(&task, 4));
    XM_TRY(by_halves(&second, shift, &second, order - half));
    XM_TRY(xm_task_step(&task, 1));
    return exm_mat_mul(p, &first, &second);
}

/* Each equation takes a pivot. Most products are small, so threads help the host little. */
exm_status xm_weak_approximant(exm_mat *p, int64_t *shift, const exm_mat *f, size_t order)
{
    double pivots = (double)xm_min(f->rows, f->cols) * (double)order;
    double row_bits = (double)(f->cols * coefficient_bits(f));
    double on_host = 3e-6 + 18e-9 * row_bits / sqrt(xm_pool_threads(f->ctx->pool));
    xm_estimate whole = xm_estimate_of(pivots * on_host, 1e-3 + pivots * 7e-6);
    xm_choose_place_of_steps(f->ctx, &whole.job);
    return by_halves(p, shift, f, order);
}

/* ---- The Popov form ---- */

exm_status xm_approximant(exm_mat *p, const exm_mat *f, size_t order, const int64_t *shift)
{
    size_t m = f->cols;
    bool done;
    XM_MATRIX(basis, xm_mat_blank_like(f));
    XM_ORDER(pivots, m);
    XM_DEGREES(degrees, m);
    XM_TASK(task, &f->ctx->progress, 2);
    XM_TRY(xm_task_step(&task, 1));
    memcpy(degrees, shift, m * sizeof *shift);
    XM_TRY(xm_weak_approximant(&basis, degrees, f, order));
    XM_DEGREES(opposite, m);
    for (size_t j = 0; j < m; j++) {
        pivots[j] = j;
        degrees[j] -= shift[j];
        opposite[j] = -degrees[j];
    }
    XM_TRY(xm_task_step(&task, 0));
    XM_TRY(xm_normalise_weak_basis(&done, &basis, pivots, degrees, shift));
    if (!done) {
        XM_TRY(xm_task_step(&task, 1));
        XM_TRY(xm_weak_approximant(&basis, opposite, f, order));
        XM_TRY(xm_normalise_basis(&done, &basis, pivots, degrees));
        XM_ASSERT(done);
    }
    return xm_mat_finish(p, &basis, EXM_OK);
}
