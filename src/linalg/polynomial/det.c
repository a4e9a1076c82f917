/* The determinant, from its values or by halving the matrix with a kernel. Names in quotation marks
 * are proved in doc/algorithms.md. */
#include "linalg/polynomial/det.h"

#include "linalg/polynomial/kernel.h"
#include "linalg/polynomial/points.h"
#include "linalg/polynomial/series.h"

static exm_status det_of_constants(exm_mat *d, const exm_ring *ring, const exm_mat *constants)
{
    XM_MATRIX(value, xm_mat_blank_like(constants));
    XM_TRY(exm_mat_det(&value, constants));
    return xm_from_coefficients(d, ring, 1, &value);
}

static exm_status det_of_two(exm_mat *d, const exm_mat *a)
{
    XM_MATRIX(row, xm_mat_blank_like(a));
    XM_MATRIX(cofactors, xm_mat_blank_like(a));
    XM_MATRIX(negated, xm_mat_blank_like(a));
    XM_TRY(exm_mat_get_block(&row, a, 0, 0, 1, 2));
    XM_TRY(exm_mat_get_block(&cofactors, a, 1, 1, 1, 1));
    XM_TRY(exm_mat_get_block(&negated, a, 1, 0, 1, 1));
    XM_TRY(exm_mat_neg(&negated, &negated));
    XM_TRY(exm_mat_stack(&cofactors, &cofactors, &negated));
    return exm_mat_mul(d, &row, &cofactors);
}

/* ---- By halves ("determinant by a kernel") ---- */

/* With N the kernel of the upper half U, this is the minor of U without the columns where N has
 * pivots, over the minor of N that has those pivots, with the sign of that division of the columns.
 * If the degrees allow only a constant, the leading coefficients give it. */
static exm_status find_ratio(exm_mat *ratio, const exm_mat *upper, const exm_mat *kernel,
                             const int64_t *shift)
{
    size_t half = upper->rows, count = kernel->cols;
    XM_ORDER(order, upper->cols);
    XM_DEGREES(degrees, upper->cols);
    size_t *pivots = order + half;
    XM_TRY(xm_find_pivots(pivots, degrees, kernel, shift));
    for (size_t j = 0, next = 0; j < upper->cols; j++) {
        if (next < count && pivots[next] == j)
            next++;
        else
            order[j - next] = j;
    }
    int64_t excess = 0;
    for (size_t j = 0; j < count; j++)
        excess -= degrees[j];

    XM_MATRIX(minor, xm_mat_blank_like(upper));
    XM_TRY(xm_mat_gather(&minor, upper, NULL, half, order, half));
    XM_TRY(xm_column_degrees(degrees, NULL, &minor, NULL));
    for (size_t j = 0; j < half; j++)
        excess += degrees[j];
    if (excess == 0) {
        XM_TRY(xm_leading_coefficients(&minor, &minor, degrees));
        XM_TRY(det_of_constants(ratio, upper->ring, &minor));
    } else {
        XM_TRY(xm_det_over_field(ratio, &minor));
        XM_TRY(xm_mat_gather(&minor, kernel, pivots, count, NULL, count));
        XM_TRY(xm_det_over_field(&minor, &minor));
        XM_TRY(xm_divide_exactly(ratio, ratio, &minor));
    }
    bool odd;
    XM_TRY(xm_order_is_odd(&odd, order, upper->cols));
    return odd ? exm_mat_neg(ratio, ratio) : EXM_OK;
}

static exm_status by_halves(exm_mat *d, const exm_mat *a)
{
    XM_HALVES(upper, lower, a);
    XM_MATRIX(kernel, xm_mat_blank_like(a));
    XM_MATRIX(ratio, xm_mat_blank(a->ctx, a->ring, 1, 1));
    XM_DEGREES(shift, a->cols);
    XM_TASK(task, &a->ctx->progress, 10);
    XM_TRY(xm_column_degrees(shift, NULL, &upper, NULL));
    XM_TRY(xm_task_step(&task, 6));
    XM_TRY(xm_weak_kernel(&kernel, &upper, shift));
    if (kernel.cols > lower.rows) /* the upper rows are dependent */
        return xm_mat_finish(d, &ratio, EXM_OK);
    XM_TRY(xm_task_step(&task, 0));
    XM_TRY(find_ratio(&ratio, &upper, &kernel, shift));
    XM_TRY(xm_task_step(&task, 1));
    XM_TRY(exm_mat_mul(&lower, &lower, &kernel));
    XM_TRY(xm_task_step(&task, 3));
    XM_TRY(xm_det_over_field(&lower, &lower));
    return exm_mat_mul(d, &ratio, &lower);
}

/* Long rows cost least in the lower half, where they are only multiplied by a short kernel. */
static exm_status long_rows_last(exm_mat *d, const exm_mat *a)
{
    bool odd;
    XM_ORDER(order, a->rows);
    XM_DEGREES(degrees, a->rows);
    XM_MATRIX(sorted, xm_mat_blank_like(a));
    XM_TRY(exm_mat_row_degrees(degrees, a, NULL));
    XM_TRY(xm_order_by_degree(order, degrees, a->rows));
    XM_TRY(xm_order_is_odd(&odd, order, a->rows));
    XM_TRY(xm_mat_gather(&sorted, a, order, a->rows, NULL, a->cols));
    XM_TRY(by_halves(&sorted, &sorted));
    return odd ? exm_mat_neg(d, &sorted) : xm_mat_finish(d, &sorted, EXM_OK);
}

/* ---- Choosing ---- */

exm_status xm_det_over_field(exm_mat *d, const exm_mat *a)
{
    if (a->rows <= 2)
        return a->rows == 1 ? exm_mat_copy(d, a) : det_of_two(d, a);
    size_t length;
    XM_MATRIX(other, xm_mat_blank_like(a));
    XM_TRY(xm_length(&length, a));
    if (length <= 1) {
        XM_TRY(xm_coefficients(&other, a, 0, 1));
        return det_of_constants(d, a->ring, &other);
    }

    xm_degree_sums sums;
    XM_TRY(xm_sum_degrees(&sums, a));
    size_t points = xm_min(sums.rows, sums.cols) + 1;
    if (xm_prefers_points(a, length, points, xm_word_prime_of(a->ring)))
        return xm_cramer_by_points(d, NULL, a, points);

    /* A kernel costs what the sum of the columns' degrees does, unless long rows are set apart. */
    bool has_long_lines = 2 * points < a->rows * (length - 1);
    if (has_long_lines ? sums.cols < sums.rows : sums.cols > sums.rows) {
        XM_TRY(exm_mat_transpose(&other, a));
        a = &other;
    }
    return (has_long_lines ? long_rows_last : by_halves)(d, a);
}
