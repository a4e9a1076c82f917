/* A = P L U Q over Z and Q, as an object.
 *
 * L and U over Q are far larger than A, so they are made only when one is asked for, and no system
 * is solved by them. The object instead keeps what speeds up the next solution: the pivots, the
 * inverse mod p that lifting needs, and the denominators seen so far. */
#include <stdlib.h>
#include <string.h>

#include "linalg/integer/triangles.h"
#include "linalg/integer/verbs.h"
#include "linalg/orders.h"

typedef struct {
    exm_mat a;
    xm_scaled scaled;
    exm_mat det, l, u;  /* 0 x 0 until they are asked for */
    bool orders_proved; /* row_order and col_order are known to be the canonical ones */
} factored;

static exm_status factored_det(exm_mat *d, const exm_factors *f)
{
    factored *state = f->state;
    if (exm_mat_rows(&state->det) == 0) {
        exm_mat found = xm_mat_blank_like(d);
        XM_TRY(xm_mat_finish(&state->det, &found, xm_scaled_det(&found, &state->scaled)));
        xm_profile_report(&state->scaled.profile);
    }
    return exm_mat_copy(d, &state->det);
}

static exm_status factored_solve(exm_mat *x, const exm_factors *f, const exm_mat *b)
{
    factored *state = f->state;
    exm_status status = xm_scaled_solve(x, &state->scaled, b, false);
    xm_profile_report(&state->scaled.profile);
    return status;
}

static exm_status make_triangles(const exm_factors *f)
{
    factored *state = f->state;
    if (exm_mat_rows(&state->l) > 0)
        return EXM_OK;
    return xm_rational_triangles(&state->l, &state->u, &state->a, f->row_order, f->col_order,
                                 f->rank);
}

static exm_status factored_get(exm_mat *m, const exm_factors *f, char name)
{
    const factored *state = f->state;
    XM_TRY(make_triangles(f));
    return exm_mat_copy(m, name == 'L' ? &state->l : &state->u);
}

static void factored_free(void *argument)
{
    factored *state = argument;
    xm_scaled_clear(&state->scaled);
    xm_mat_clear(&state->a);
    xm_mat_clear(&state->det);
    xm_mat_clear(&state->l);
    xm_mat_clear(&state->u);
    free(state);
}

/* Fraction-free elimination finds the pivots of PLUQ column by column. In the order of their rows,
 * the factors do not depend on which of the two ran. */
static void sort_pivots(const exm_factors *f)
{
    for (size_t k = 1; k < f->rank; k++) {
        size_t row = f->row_order[k], col = f->col_order[k], i = k;
        for (; i > 0 && f->row_order[i - 1] > row; i--) {
            f->row_order[i] = f->row_order[i - 1];
            f->col_order[i] = f->col_order[i - 1];
        }
        f->row_order[i] = row;
        f->col_order[i] = col;
    }
}

static bool has_leading_pivots(const exm_factors *f)
{
    size_t k = 0;
    while (k < f->rank && f->row_order[k] == k && f->col_order[k] == k)
        k++;
    return k == f->rank;
}

/* Whether every entry that the elimination mod p skipped as zero is zero over Q too. If so, its
 * pivots are the canonical ones ("certified profile" in doc/algorithms.md). */
static bool has_first_pivots(const exm_factors *f)
{
    const factored *state = f->state;
    bool holds = true;
    for (size_t k = 0; k < f->rank; k++) {
        for (size_t i = f->rank; i < f->rows; i++)
            holds &= f->row_order[i] > f->row_order[k] || !mpq_sgn(xm_fraction(&state->l, i, k));
        for (size_t j = k + 1; j < f->cols; j++)
            holds &= f->col_order[j] > f->col_order[k] || !mpq_sgn(xm_fraction(&state->u, k, j));
    }
    return holds;
}

static exm_status order_exactly(const exm_factors *f)
{
    factored *state = f->state;
    XM_MPZ(minor);
    XM_ORDER(rows, f->rows);
    XM_ORDER(cols, f->cols);
    XM_TRY(xm_fraction_free_echelon(
        &(xm_echelon){state->scaled.profile.a, .rows = rows, .cols = cols, .minor = minor}));
    memcpy(f->row_order, rows, f->rows * sizeof *rows);
    memcpy(f->col_order, cols, f->cols * sizeof *cols);
    sort_pivots(f);
    exm_mat none = xm_mat_blank(f->ctx, f->ring, 0, 0);
    return xm_mat_finish(&state->l, &none, EXM_OK);
}

static exm_status prove_orders(const exm_factors *f)
{
    factored *state = f->state;
    if (state->orders_proved)
        return EXM_OK;
    XM_TRY(make_triangles(f));
    if (!has_first_pivots(f))
        XM_TRY(order_exactly(f));
    state->orders_proved = true;
    return EXM_OK;
}

exm_status xm_rational_lu(exm_factors *f, const exm_mat *a)
{
    static const xm_factors_methods methods = {factored_det, factored_solve, factored_get,
                                               factored_free, prove_orders};
    XM_MATRIX(copy, xm_mat_blank_like(a));
    XM_TRY(exm_mat_copy(&copy, a));
    factored *state = xm_malloc(1, sizeof *state);
    XM_TRY(xm_allocated(state));
    state->a = copy;
    copy = xm_mat_blank_like(a);
    state->det = xm_mat_blank(f->ctx, a->ring, 0, 0);
    state->l = xm_mat_blank_like(&state->det);
    state->u = xm_mat_blank_like(&state->det);
    f->state = state;
    f->methods = &methods;
    XM_TRY(xm_scaled_init(&state->scaled, &state->a));

    xm_profile *s = &state->scaled.profile;
    XM_TRY(xm_profile_rank(s));
    xm_profile_report(&state->scaled.profile);
    f->rank = s->rank;
    XM_TRY(xm_order_copy(&f->row_order, s->rows, f->rows));
    XM_TRY(xm_order_copy(&f->col_order, s->cols, f->cols));
    sort_pivots(f);
    state->orders_proved = s->exact || has_leading_pivots(f);
    return EXM_OK;
}
