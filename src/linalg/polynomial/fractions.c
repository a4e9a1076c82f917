/* A kernel basis writes a solution as N D^-1, where D is smaller than A. That is repeated until D
 * is one polynomial. Kernel bases have no common factors, so no gcd is ever taken out ("fractions
 * from kernels" in doc/algorithms.md). */
#include "linalg/polynomial/fractions.h"

#include "linalg/linalg.h"
#include "linalg/polynomial/bases.h"
#include "linalg/polynomial/kernel.h"
#include "linalg/polynomial/points.h"
#include "linalg/polynomial/series.h"

/* Right-hand sides are few if A has this many times as many columns. */
enum { FEW_SIDES = 4 };

/* Multiplies the numerators and the denominator by one polynomial. */
static exm_status expand(xm_matrix_fraction *x, const exm_mat *factor)
{
    XM_TRY(exm_mat_kron(&x->numerators, &x->numerators, factor));
    return exm_mat_mul(&x->denominator, &x->denominator, factor);
}

static exm_status make_monic(xm_matrix_fraction *x)
{
    size_t length;
    XM_MATRIX(factor, xm_mat_blank_like(&x->denominator));
    XM_TRY(xm_length(&length, &x->denominator));
    if (length == 0)
        return xm_fail_singular();
    XM_TRY(xm_slice(&factor, &x->denominator, (ptrdiff_t)length - 1, 1));
    XM_TRY(xm_inv_series(&factor, &factor, 1));
    return expand(x, &factor);
}

/* X = [X | Y]. The kernel of the two denominators has the cofactors of their least common multiple.
 */
static exm_status append(xm_matrix_fraction *x, xm_matrix_fraction *y)
{
    int equal;
    XM_TRY(exm_mat_equal(&equal, &x->denominator, &y->denominator));
    if (!equal) {
        XM_MATRIX(cofactors, xm_mat_blank_like(&x->denominator));
        XM_TRY(exm_mat_neg(&cofactors, &y->denominator));
        XM_TRY(exm_mat_augment(&cofactors, &x->denominator, &cofactors));
        XM_TRY(xm_weak_kernel(&cofactors, &cofactors, NULL));
        XM_HALVES(of_x, of_y, &cofactors);
        XM_TRY(expand(x, &of_x));
        XM_TRY(expand(y, &of_y));
    }
    XM_TRY(exm_mat_augment(&x->numerators, &x->numerators, &y->numerators));
    return equal ? EXM_OK : make_monic(x);
}

static exm_status invert(xm_matrix_fraction *x, const exm_mat *a);

/* X = N D^-1. A D with too many columns comes from a singular matrix. */
static exm_status divide(xm_matrix_fraction *x, const exm_mat *n, const exm_mat *d)
{
    if (d->rows != d->cols)
        return xm_fail_singular();
    XM_TRY(invert(x, d));
    return exm_mat_mul(&x->numerators, n, &x->numerators);
}

/* X = the columns of the inverse that belong to some rows, given all the other rows. */
static exm_status invert_rows(xm_matrix_fraction *x, const exm_mat *rows, const exm_mat *others)
{
    XM_MATRIX(kernel, xm_mat_blank_like(rows));
    XM_MATRIX(block, xm_mat_blank_like(rows));
    XM_TASK(task, &rows->ctx->progress, 4);
    XM_TRY(xm_task_step(&task, 1));
    XM_TRY(xm_weak_kernel(&kernel, others, NULL));
    XM_TRY(xm_task_step(&task, 0));
    XM_TRY(exm_mat_mul(&block, rows, &kernel));
    XM_TRY(xm_task_step(&task, 3));
    return divide(x, &kernel, &block);
}

static exm_status invert(xm_matrix_fraction *x, const exm_mat *a)
{
    if (a->rows == 1) {
        XM_TRY(exm_mat_copy(&x->denominator, a));
        XM_TRY(exm_mat_copy(&x->numerators, a));
        XM_TRY(exm_mat_identity(&x->numerators));
        return make_monic(x);
    }
    XM_HALVES(upper, lower, a);
    XM_MATRIX_FRACTION(right, a);
    XM_TASK(task, &a->ctx->progress, 2);
    XM_TRY(xm_task_step(&task, 1));
    XM_TRY(invert_rows(x, &upper, &lower));
    XM_TRY(xm_task_step(&task, 1));
    XM_TRY(invert_rows(&right, &lower, &upper));
    return append(x, &right);
}

/* Replaces F by any basis of its kernel. */
static exm_status take_kernel(exm_mat *f)
{
    bool done;
    XM_TRY(xm_kernel_by_division(&done, f, f, xm_kernel));
    return done ? EXM_OK : xm_weak_kernel(f, f, NULL);
}

/* The fraction is in lowest terms if d is prime to some combination of the numerators. Then the
 * kernel of the two has a multiple of d by a constant. */
static exm_status prove_lowest_terms(bool *proved, const xm_matrix_fraction *x)
{
    const exm_mat *n = &x->numerators;
    size_t length, cofactor;
    XM_MATRIX(pair, xm_mat_blank(n->ctx, n->ring, 1, n->rows));
    XM_MATRIX(column, xm_mat_blank(n->ctx, n->ring, n->cols, 1));
    XM_TRY(exm_mat_random(&pair, 1, 1, 1));
    XM_TRY(exm_mat_random(&column, 1, 1, 2));
    XM_TRY(exm_mat_mul(&pair, &pair, n));
    XM_TRY(exm_mat_mul(&pair, &pair, &column));
    XM_TRY(exm_mat_augment(&pair, &pair, &x->denominator));
    XM_TRY(xm_weak_kernel(&pair, &pair, NULL));
    XM_TRY(exm_mat_get_block(&pair, &pair, 0, 0, 1, 1));
    XM_TRY(xm_length(&cofactor, &pair));
    XM_TRY(xm_length(&length, &x->denominator));
    *proved = cofactor == length;
    return EXM_OK;
}

/* For most systems, Cramer's rule gives lowest terms ("fractions from values"). It takes one
 * kernel, not one for each halving, which repays it only on a GPU. */
static exm_status solve_by_points(bool *done, xm_matrix_fraction *x, const exm_mat *a,
                                  const exm_mat *b)
{
    size_t length, degree;
    XM_MATRIX(system, xm_mat_blank_like(a));
    XM_MATRIX_FRACTION(y, a);
    XM_TRY(exm_mat_augment(&system, a, b));
    XM_TRY(xm_length(&length, &system));
    XM_TRY(xm_minor_degree(&degree, &system));
    if (!xm_prefers_points(a, length, degree + 1, xm_word_prime_of(a->ring)) ||
        a->ctx->home != XM_GPU)
        return EXM_OK;
    XM_TASK(task, &a->ctx->progress, 2);
    XM_TRY(xm_task_step(&task, 1));
    XM_TRY(xm_cramer_by_points(&y.denominator, &y.numerators, &system, degree + 1));
    XM_TRY(xm_task_step(&task, 1));
    XM_TRY(y.numerators.cols == b->cols ? prove_lowest_terms(done, &y) : EXM_OK);
    if (!*done)
        return EXM_OK;
    XM_TRY(xm_mat_finish(&x->numerators, &y.numerators, EXM_OK));
    XM_TRY(xm_mat_finish(&x->denominator, &y.denominator, EXM_OK));
    return make_monic(x);
}

/* The kernel of [A | -B] is N above D. */
static exm_status solve_at_once(xm_matrix_fraction *x, const exm_mat *a, const exm_mat *b)
{
    XM_MATRIX(n, xm_mat_blank_like(a));
    XM_MATRIX(d, xm_mat_blank_like(a));
    XM_TASK(task, &a->ctx->progress, b->cols);
    XM_TRY(exm_mat_neg(&n, b));
    XM_TRY(exm_mat_augment(&n, a, &n));
    XM_TRY(xm_task_step(&task, 1));
    XM_TRY(take_kernel(&n));
    XM_TRY(exm_mat_get_block(&d, &n, a->cols, 0, b->cols, n.cols));
    XM_TRY(exm_mat_get_block(&n, &n, 0, 0, a->cols, n.cols));
    XM_TRY(xm_task_step(&task, (double)(b->cols - 1)));
    return divide(x, &n, &d);
}

static exm_status solve_for_columns(xm_matrix_fraction *x, const exm_mat *a, const exm_mat *b,
                                    size_t first, size_t count)
{
    if (count <= a->cols) {
        XM_MATRIX(columns, xm_mat_blank_like(b));
        XM_TRY(exm_mat_get_block(&columns, b, 0, first, b->rows, count));
        return solve_at_once(x, a, &columns);
    }
    XM_MATRIX_FRACTION(right, a);
    XM_TASK(task, &a->ctx->progress, 2);
    XM_TRY(xm_task_step(&task, 1));
    XM_TRY(solve_for_columns(x, a, b, first, count / 2));
    XM_TRY(xm_task_step(&task, 1));
    XM_TRY(solve_for_columns(&right, a, b, first + count / 2, count - count / 2));
    return append(x, &right);
}

exm_status xm_solve_nonsingular(xm_matrix_fraction *x, const exm_mat *a, const exm_mat *b)
{
    if (!b)
        return invert(x, a);
    bool done = false;
    if (b->cols <= a->cols / FEW_SIDES)
        XM_TRY(solve_by_points(&done, x, a, b));
    return done ? EXM_OK : solve_for_columns(x, a, b, 0, b->cols);
}
