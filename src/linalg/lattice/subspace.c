/* Subspaces from the echelon forms over Q, and bases of the lattices in them. */
#include "linalg/lattice/subspace.h"

#include <string.h>

#include "linalg/integer/rank-profile.h"
#include "linalg/lattice/lattice.h"
#include "linalg/orders.h"

void xm_subspace_clear(xm_subspace *s)
{
    free(s->cols);
    xm_quotients_clear(&s->x);
}

static exm_status sort_pivots(xm_subspace *s, const xm_profile *profile)
{
    size_t r = s->dimension = profile->rank;
    XM_ORDER(positions, s->n);
    XM_ORDER(sorted, r);
    for (size_t j = 0; j < s->n; j++)
        positions[s->cols[j] = profile->cols[j]] = j;
    for (size_t col = 0, i = 0; i < r; col++) {
        if (positions[col] < r) {
            sorted[i] = positions[col];
            s->cols[i++] = col;
        }
    }
    XM_MPZ_MATRIX(x);
    XM_TRY(xm_mpz_take(&x, &s->x.numerators, sorted, r, NULL, s->n - r));
    xm_mpz_move(&s->x.numerators, &x);
    return EXM_OK;
}

exm_status xm_row_space(xm_subspace *s, size_t *rows, const exm_mat *a)
{
    s->n = a->cols;
    XM_TRY(xm_allocated(s->cols = xm_malloc(s->n, sizeof *s->cols)));
    if (xm_mat_is_empty(a)) {
        for (size_t j = 0; j < s->n; j++)
            s->cols[j] = j;
        return xm_mpz_matrix_reset(&s->x.numerators, 0, s->n);
    }
    xm_profile profile __attribute__((cleanup(xm_profile_clear)));
    xm_profile_init(&profile, a);
    XM_TRY(xm_profile_echelon(&s->x, &profile));
    xm_mpz_matrix_unpack(&s->x.numerators);
    if (rows)
        memcpy(rows, profile.rows, a->rows * sizeof *rows);
    return sort_pivots(s, &profile);
}

/* The pivots of the null space are the columns that have none when A is eliminated from the right.
 */
exm_status xm_null_space(xm_subspace *s, const exm_mat *a)
{
    XM_MATRIX(reversed, xm_mat_blank_like(a));
    XM_TRY(xm_reverse_columns(&reversed, a));
    XM_TRY(xm_row_space(s, NULL, &reversed));
    s->dimension = s->n - s->dimension;
    for (size_t i = 0, j = s->n; i < j--; i++) {
        size_t col = s->cols[i];
        s->cols[i] = s->n - 1 - s->cols[j];
        s->cols[j] = s->n - 1 - col;
    }
    mpz_neg(s->x.denominator, s->x.denominator);
    xm_quotients_fix_sign(&s->x);
    return xm_mpz_reflect(&s->x.numerators);
}

/* The columns are copied a part at a time, since each part is used up. */
exm_status xm_integer_points(xm_lattice *h, const xm_subspace *s)
{
    enum { PARTS = 4, LEAST_PART = 16 };
    const xm_mpz_matrix *all = &s->x.numerators;
    size_t size = xm_max(xm_div_up(all->cols, PARTS), LEAST_PART);
    XM_ORDER(cols, size);
    XM_MPZ(d);
    XM_TASK(task, &h->ctx->progress, all->cols);
    for (size_t first = 0; first < all->cols; first += size) {
        size_t count = xm_min(size, all->cols - first);
        for (size_t j = 0; j < count; j++)
            cols[j] = first + j;
        XM_MPZ_MATRIX(x);
        mpz_set(d, s->x.denominator);
        if (mpz_cmp_ui(d, 1) == 0)
            break;
        XM_TRY(xm_task_step(&task, (double)count));
        XM_TRY(xm_mpz_copy(&x, all, NULL, all->rows, cols, count));
        XM_TRY(xm_lattice_impose(h, &x, d));
    }
    return EXM_OK;
}

typedef struct {
    const xm_lattice *h;
    const xm_mpz_matrix *rest;
    const size_t *positions; /* of each column of the result in [H | H X] */
} layout;

static mpz_srcptr basis_entry(mpz_t spare, const void *argument, size_t row, size_t col)
{
    const layout *l = argument;
    size_t position = l->positions[col], dimension = l->h->entries.rows;
    if (row >= dimension) {
        mpz_set_ui(spare, 0);
        return spare;
    }
    return position < dimension ? xm_lattice_entry(l->h, row, position)
                                : xm_mpz_at(l->rest, row, position - dimension);
}

exm_status xm_write_basis(exm_mat *c, xm_subspace *s, const xm_lattice *h, size_t rows,
                          size_t skipped)
{
    size_t n = s ? s->n : h->entries.rows;
    XM_TRY(xm_check_shape(rows, n - skipped));
    XM_ORDER(positions, n);
    for (size_t j = 0; j < n; j++)
        positions[s ? s->cols[j] : j] = j;
    if (s) {
        XM_TRY(xm_lattice_apply(&s->x.numerators, h, xm_min(rows, s->dimension)));
        if (mpz_cmp_ui(s->x.denominator, 1) != 0)
            XM_TRY(xm_mpz_each(h->ctx, &s->x.numerators, mpz_divexact, s->x.denominator));
    }
    layout l = {h, s ? &s->x.numerators : NULL, positions + skipped};
    exm_mat result = xm_integer_blank(h->ctx, rows, n - skipped);
    return xm_mat_finish(
        c, &result,
        xm_mat_is_empty(&result) ? EXM_OK : xm_mat_fill(&result, (xm_source){basis_entry, &l}));
}
