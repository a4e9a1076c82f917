/* The verbs over Z and Q. Each clears the denominators, asks the rank profile of the integers that
 * result, and puts the answer into its canonical form. */
#include <stdlib.h>

#include "kernel/convert.h"
#include "linalg/integer/verbs.h"
#include "linalg/orders.h"
#include "linalg/symmetric.h"

/* ---- Clearing denominators ---- */

exm_status xm_scaled_init(xm_scaled *o, const exm_mat *a)
{
    *o = (xm_scaled){.integers = xm_mat_blank_over(xm_ring_integers(), a)};
    xm_profile_init(&o->profile, a->ring->fractions ? &o->integers : a);
    if (!a->ring->fractions)
        return EXM_OK;
    XM_TRY(xm_denominators_choose(&o->scales, a));
    return xm_rational_clear(&o->integers, a, &o->scales);
}

void xm_scaled_clear(xm_scaled *o)
{
    xm_profile_clear(&o->profile);
    xm_denominators_clear(&o->scales);
    xm_mat_clear(&o->integers);
}

static void report_and_clear(xm_scaled *o)
{
    xm_profile_report(&o->profile);
    xm_scaled_clear(o);
}

#define SCALED(name, a)                                        \
    xm_scaled name __attribute__((cleanup(report_and_clear))); \
    XM_TRY(xm_scaled_init(&(name), a))

static bool scales_columns(const xm_scaled *o)
{
    return o->scales.scope == XM_OF_COLUMNS;
}

/* If (A C) Y = B for a diagonal C, then X = C Y solves A X = B. Y has a row for each pivot. */
static void scale_unknowns(const xm_mpz_matrix *y, const xm_scaled *o)
{
    if (!scales_columns(o))
        return;
    xm_mpz_matrix_unpack(y);
    for (size_t i = 0; i < y->rows; i++)
        for (size_t j = 0; j < y->cols; j++)
            mpz_mul(xm_mpz_at(y, i, j), xm_mpz_at(y, i, j), o->scales.values + o->profile.cols[i]);
}

/* A solution that has a row for each pivot, read as one that has a row for each column of A. */
typedef struct {
    const xm_profile *s;
    const xm_mpz_matrix *x;
    size_t *positions; /* of each column in s->cols */
    mpz_ptr units;     /* for a kernel: the entry of each vector in its own free column */
} unknowns;

static void unknowns_clear(unknowns *p)
{
    free(p->positions);
}

#define UNKNOWNS(name, s, x)                                                     \
    unknowns name __attribute__((cleanup(unknowns_clear))) = {s, x, NULL, NULL}; \
    XM_TRY(find_positions(&(name)))

static exm_status find_positions(unknowns *p)
{
    size_t n = exm_mat_cols(p->s->a);
    XM_TRY(xm_allocated(p->positions = xm_malloc(n, sizeof *p->positions)));
    xm_order_invert(p->positions, p->s->cols, n);
    return EXM_OK;
}

/* Divides a call's progress: nine tenths for solving, and one for reducing to lowest terms. */
#define SOLVING(task, m)                    \
    XM_TASK(task, &(m)->ctx->progress, 10); \
    XM_TRY(xm_task_step(&(task), 9))

/* ---- Determinants and solutions ---- */

exm_status xm_scaled_det(exm_mat *d, xm_scaled *o)
{
    XM_MPZ(det);
    XM_TRY(xm_profile_det(det, &o->profile));
    if (!d->ring->fractions)
        return xm_mat_put(d, 0, 0, det);
    XM_TRY(xm_rational_edit(d));
    mpq_ptr value = xm_fractions_of(d)->values;
    mpz_swap(mpq_numref(value), det);
    for (size_t i = 0; mpq_sgn(value) != 0 && i < o->scales.count; i++)
        mpz_mul(mpq_denref(value), mpq_denref(value), o->scales.values + i);
    mpq_canonicalize(value);
    return EXM_OK;
}

static exm_status det(exm_mat *d, const exm_mat *a)
{
    SCALED(o, a);
    return xm_scaled_det(d, &o);
}

static mpz_srcptr solution_entry(mpz_t spare, const void *argument, size_t row, size_t col)
{
    const unknowns *p = argument;
    if (p->positions[row] < p->s->rank)
        return xm_mpz_at(p->x, p->positions[row], col);
    mpz_set_ui(spare, 0);
    return spare;
}

static exm_status solve_integers(exm_mat *x, xm_scaled *o, const exm_mat *b, bool nonsingular)
{
    XM_QUOTIENTS(y);
    SOLVING(task, b);
    XM_TRY((nonsingular ? xm_profile_solve_nonsingular : xm_profile_solve)(&y, &o->profile, b));
    XM_TRY(xm_task_step(&task, 1));
    xm_begin_phase(b->ctx, "lowest terms");
    scale_unknowns(&y.numerators, o);
    UNKNOWNS(p, &o->profile, &y.numerators);
    return xm_rational_over(x, (xm_source){solution_entry, &p}, y.denominator);
}

/* B's denominators are cleared by columns, so that they widen neither A nor the other columns. */
exm_status xm_scaled_solve(exm_mat *x, xm_scaled *o, const exm_mat *b, bool nonsingular)
{
    if (!b->ring->fractions)
        return solve_integers(x, o, b, nonsingular);
    atomic_bool is_fraction = false;
    XM_DENOMINATORS(columns);
    XM_MATRIX(cleared, xm_mat_blank_over(xm_ring_integers(), b));
    XM_TRY(xm_denominators_find(&columns, b, XM_OF_COLUMNS));
    XM_TRY(scales_columns(o) ? xm_rational_clear(&cleared, b, &columns)
                             : xm_rational_scale(&cleared, &is_fraction, &o->scales, b, &columns));
    SOLVING(task, b);
    XM_TRY(solve_integers(x, o, &cleared, nonsingular));
    XM_TRY(xm_task_step(&task, 1));
    return xm_rational_divide(x, &columns);
}

static exm_status solve(exm_mat *x, const exm_mat *a, const exm_mat *b)
{
    SCALED(o, a);
    return xm_scaled_solve(x, &o, b, false);
}

exm_status xm_rational_solve_nonsingular(exm_mat *x, const exm_mat *a, const exm_mat *b)
{
    SCALED(o, a);
    return xm_scaled_solve(x, &o, b, true);
}

static exm_status inv(exm_mat *c, const exm_mat *a)
{
    SCALED(o, a);
    XM_MATRIX(scales, xm_mat_blank_like(&o.integers));
    XM_TRY(exm_mat_identity(&scales));
    for (size_t i = 0; o.scales.scope == XM_OF_ROWS && i < o.scales.count; i++)
        XM_TRY(xm_mat_put(&scales, i, i, o.scales.values + i));
    XM_TRY(xm_integer_compact(&scales));
    return solve_integers(c, &o, &scales, true);
}

/* ---- Echelon forms ---- */

static exm_status rank(size_t *found, const exm_mat *a)
{
    SCALED(o, a);
    XM_TRY(xm_profile_rank(&o.profile));
    *found = o.profile.rank;
    return EXM_OK;
}

static exm_status rref(exm_mat *r, size_t *found, const exm_mat *a)
{
    SCALED(o, a);
    const xm_profile *s = &o.profile;
    XM_QUOTIENTS(x);
    SOLVING(task, a);
    XM_TRY(xm_profile_echelon(&x, &o.profile));
    XM_TRY(xm_task_step(&task, 1));
    size_t n = exm_mat_cols(a), count = n - s->rank;
    scale_unknowns(&x.numerators, &o);
    XM_MATRIX(reduced, xm_mat_blank(a->ctx, r->ring, s->rank, count));
    XM_TRY(xm_rational_over(&reduced, xm_mpz_matrix_source(&x.numerators), x.denominator));
    XM_TRY(xm_rational_edit_nonzeros(r));
    XM_ORDER(rows, s->rank + 1);
    XM_TRY(xm_profile_echelon_rows(rows, s));
    for (size_t i = 0; i < s->rank; i++) {
        mpq_ptr row = xm_fractions_of(r)->values + rows[i] * n;
        /* A scale is for the division below. */
        mpq_set_z(xm_own_fraction(row + s->cols[i]),
                  scales_columns(&o) ? o.scales.values + s->cols[i] : xm_one());
        for (size_t j = 0; j < count; j++)
            mpq_swap(row + s->cols[s->rank + j], xm_fractions_of(&reduced)->values + i * count + j);
    }
    *found = s->rank;
    return scales_columns(&o) ? xm_rational_divide(r, &o.scales) : EXM_OK;
}

static mpz_srcptr kernel_entry(mpz_t spare, const void *argument, size_t row, size_t col)
{
    const unknowns *p = argument;
    return p->positions[row] == p->s->rank + col ? p->units + col
                                                 : solution_entry(spare, p, row, col);
}

static void kernel_fraction(mpq_t value, const void *argument, size_t row, size_t col)
{
    mpz_set(mpq_numref(value), kernel_entry(mpq_numref(value), argument, row, col));
}

/* Most of a large kernel is zeros, which are made in bulk, or not at all among outliers. */
static exm_status fill_kernel(exm_mat *kernel, const unknowns *p)
{
    size_t n = exm_mat_rows(kernel), count = p->x->cols, rank = p->x->rows, bits = 1;
    for (size_t i = 0; i < (rank + 1) * count; i++)
        bits = xm_max(bits, xm_mpz_bits(i < count ? p->units + i : p->x->values + i - count));
    bool is_wide = bits > XM_NO_OUTLIER_BITS;
    if (count == 0 || (is_wide && !xm_outliers_pay((rank + 1) * count, n * count, bits, 1)))
        return xm_mat_fill(kernel, (xm_source){kernel_entry, p});
    xm_planes planes;
    XM_TRY(is_wide ? xm_outliers_reserve(xm_mat_outliers(kernel), (rank + 1) * count)
                   : xm_store_edit(&planes, xm_mat_store(kernel), XM_HOST, bits));
    for (size_t i = 0; i <= rank; i++) {
        for (size_t j = 0; j < count; j++) {
            mpz_srcptr x = i < rank ? xm_mpz_at(p->x, i, j) : p->units + j;
            size_t row = p->s->cols[i < rank ? i : rank + j];
            if (mpz_sgn(x) != 0 && is_wide)
                XM_TRY(xm_mat_put(kernel, row, j, x));
            else if (mpz_sgn(x) != 0)
                xm_entry_set_mpz(&planes, xm_at(&planes, row, j), x);
        }
    }
    return xm_integer_compact(kernel);
}

static exm_status nullspace(exm_mat *n, const exm_mat *a)
{
    exm_ctx *ctx = a->ctx;
    SCALED(o, a);
    XM_QUOTIENTS(x);
    SOLVING(task, a);
    XM_TRY(xm_profile_echelon(&x, &o.profile));
    XM_TRY(xm_task_step(&task, 1));
    size_t count = x.numerators.cols;
    XM_TRY(xm_check_shape(exm_mat_cols(a), count));
    XM_MPZ_MATRIX(units);
    XM_TRY(xm_mpz_matrix_reset(&units, 1, count));
    scale_unknowns(&x.numerators, &o);
    for (size_t j = 0; j < count; j++) {
        mpz_set(units.values + j, x.denominator);
        if (scales_columns(&o))
            mpz_mul(units.values + j, units.values + j,
                    o.scales.values + o.profile.cols[o.profile.rank + j]);
    }
    UNKNOWNS(p, &o.profile, &x.numerators);
    p.units = units.values;
    XM_TRY(xm_make_kernel_primitive(&x.numerators, &units, ctx));

    exm_mat kernel = xm_mat_blank(ctx, a->ring, exm_mat_cols(a), count);
    return xm_mat_finish(n, &kernel,
                         a->ring->fractions
                             ? xm_rational_fill(&kernel, (xm_fraction_source){kernel_fraction, &p})
                             : fill_kernel(&kernel, &p));
}

const xm_linalg xm_rational_linalg = {
    .det = det,
    .inv = inv,
    .solve = solve,
    .rank = rank,
    .rref = rref,
    .nullspace = nullspace,
    .lu = xm_rational_lu,
    .cholesky = xm_exact_cholesky,
};
