/* Linear algebra on FLINT's matrices. */
#include "flint/job.h"
#include "linalg/call.h"
#include "linalg/field/classical.h"
#include "linalg/integer/verbs.h"
#include "linalg/orders.h"

typedef struct {
    const xm_flint_job *job;
    exm_mat a, b;
    exm_mat c, number; /* the results */
    size_t value;
} work;

static void finish(work *w)
{
    xm_mat_clear(&w->a);
    xm_mat_clear(&w->b);
    xm_mat_clear(&w->c);
    xm_mat_clear(&w->number);
}

/* ---- What the drop-in leaves to FLINT ---- */

exm_status xm_flint_check_first_columns(const xm_flint_job *job)
{
    enum { COLUMNS = 8, LEAST_SIDE = 4 * COLUMNS };
    if (!xm_stops_without_pivot(job->call) || job->a.cols < LEAST_SIDE)
        return EXM_OK;
    xm_view view = xm_view_block(job->a, 0, job->a.rows, COLUMNS);
    XM_MATRIX(first, (exm_mat){0});
    size_t rank;
    XM_TRY(xm_flint_load(&first, job, &view, XM_HOST));
    XM_TRY(exm_mat_rank(&rank, &first));
    return rank == COLUMNS ? EXM_OK : xm_flint_leave(job, XM_CALL_FIRST_COLUMNS);
}

static exm_status check_matchable(const xm_flint_job *job)
{
    if (job->call->operation == XM_FLINT_SOLVE && job->a.rows != job->a.cols)
        return xm_flint_leave(job, XM_CALL_NOT_SQUARE);
    if (job->call->c && job->c.type == XM_FMPZ)
        return xm_flint_check_denominator(job);
    return xm_flint_check_first_columns(job);
}

/* ---- Solving ---- */

static exm_status solve_by_factors(work *w)
{
    exm_factors *f;
    XM_TRY(exm_mat_lu(&f, &w->a));
    exm_status status =
        exm_factors_rank(f) < w->job->a.rows ? EXM_UNDEFINED : exm_factors_solve(&w->c, f, &w->b);
    exm_factors_free(f);
    return status;
}

/* FLINT's functions refuse a singular A even if there is a solution. */
static exm_status solve_nonsingular(work *w)
{
    if (xm_ring_is_modular(w->a.ring))
        return solve_by_factors(w);
    xm_call call;
    XM_TRY(xm_call_begin(&call, "solve", w->a.ctx, w->a.ring, w->a.rows, w->a.cols));
    exm_mat x = xm_mat_blank_over(xm_ring_rationals(), &w->b);
    return xm_mat_finish(&w->c, &x,
                         xm_call_end(&call, xm_rational_solve_nonsingular(&x, &w->a, &w->b)));
}

/* An fmpz_mat comes this way only if A or B is empty, and then the result has no denominator. */
static exm_status make_integers(work *w)
{
    XM_TRY(exm_mat_change_ring(&w->c, &w->c, xm_ring_integers()));
    return exm_mat_identity(&w->number);
}

/* ---- The operations ---- */

exm_status xm_flint_refuse_basis(const xm_flint_job *job, size_t nullity)
{
    return xm_fail(EXM_BAD_ARGUMENT, "%s: the basis has %zu columns, but its matrix only %zu",
                   job->call->name, nullity, job->c.cols);
}

static exm_status find_nullspace(work *w)
{
    const int64_t *shift = w->job->call->shift;
    XM_TRY(shift ? exm_mat_nullspace_shifted(&w->c, &w->a, shift)
                 : exm_mat_nullspace(&w->c, &w->a));
    w->value = exm_mat_cols(&w->c);
    return w->value > w->job->c.cols ? xm_flint_refuse_basis(w->job, w->value) : EXM_OK;
}

/* The nullspace of a flat matrix mod a prime is nearly all an identity. So only its other rows are
 * made, from the echelon form, and go straight to their places. */
static exm_status save_flat_nullspace(work *w, size_t rank)
{
    const xm_flint_job *job = w->job;
    size_t n = job->a.cols;
    XM_ORDER(cols, n);
    XM_TRY(exm_mat_get_block(&w->c, &w->c, 0, 0, rank, n));
    XM_TRY(exm_mat_pivots(cols, &rank, &w->c));
    xm_order_complete(cols, rank, n);
    if (n - rank > job->c.cols)
        return xm_flint_refuse_basis(job, n - rank);
    XM_TRY(xm_mat_gather(&w->c, &w->c, NULL, rank, cols + rank, n - rank));
    XM_TRY(exm_mat_neg(&w->c, &w->c));
    XM_TRY(xm_bring_to_host(&w->c));
    char **rows = xm_malloc(rank + 1, sizeof *rows);
    XM_TRY(xm_allocated(rows));
    XM_FINALLY(list, free, rows);
    for (size_t i = 0; i < rank; i++)
        rows[i] = xm_view_entry(&job->c, cols[i], 0);

    xm_view_zero(&job->c, 0);
    for (size_t j = 0; j < n - rank; j++)
        *(long *)xm_view_entry(&job->c, cols[rank + j], j) = 1;
    *job->call->count = (long)(n - rank);
    return xm_view_save(&(xm_view){job->c.flint, job->c.type, rank, n - rank, .row_pointers = rows},
                        &w->c);
}

static bool wants_flat_nullspace(const xm_flint_job *job)
{
    enum { FLATNESS = 4 };
    size_t least_cols = job->ring->bits > 62 ? 16 : 64; /* words are quicker to convert */
    return job->call->operation == XM_FLINT_NULLSPACE &&
           (job->a.type == XM_NMOD || job->a.type == XM_FMPZ_MOD) && !job->ring->unpacked &&
           job->a.rows > 0 && job->a.cols >= xm_max(least_cols, FLATNESS * job->a.rows);
}

/* Over Z[x] the result is over Q[x], and is written as integers over one denominator. */
static exm_status find_basis(work *w)
{
    const xm_flint_call *call = w->job->call;
    XM_TRY(call->operation == XM_FLINT_POPOV
               ? exm_mat_popov(&w->c, &w->a, call->shift)
               : exm_mat_approximant(&w->c, &w->a, (size_t)call->precision, call->shift));
    if (call->type != XM_FMPZ_POLY)
        return EXM_OK;
    XM_MPZ(denominator);
    XM_TRY(exm_mat_clear_denominators(&w->c, denominator, &w->c));
    XM_TRY(exm_mat_change_ring(&w->number, &w->number, xm_ring_integers()));
    return exm_mat_set_mpz(&w->number, 0, 0, denominator);
}

static exm_status compute(work *w)
{
    bool as_fraction = xm_flint_is_over_polynomials(w->job->a.type);
    switch (w->job->call->operation) {
    case XM_FLINT_DET:
        return exm_mat_det(&w->number, &w->a);
    case XM_FLINT_RANK:
        return exm_mat_rank(&w->value, &w->a);
    case XM_FLINT_INV:
        w->value = 1;
        return as_fraction ? exm_mat_inv_fraction(&w->c, &w->number, &w->a)
                           : exm_mat_inv(&w->c, &w->a);
    case XM_FLINT_SOLVE:
        w->value = 1;
        if (as_fraction)
            return exm_mat_solve_fraction(&w->c, &w->number, &w->a, &w->b);
        return w->job->as_flint ? solve_nonsingular(w) : exm_mat_solve(&w->c, &w->a, &w->b);
    case XM_FLINT_RREF:
        return exm_mat_rref(&w->c, &w->value, &w->a);
    case XM_FLINT_NULLSPACE:
        return find_nullspace(w);
    default:
        return find_basis(w);
    }
}

/* Nothing is written until nothing more can fail. */
static exm_status save(work *w)
{
    const xm_flint_job *job = w->job;
    if (job->c.type == XM_FMPZ && job->call->c && job->number.first)
        XM_TRY(make_integers(w));
    XM_TRY(xm_bring_to_host(&w->c));
    XM_TRY(xm_bring_to_host(&w->number));
    if (job->call->count)
        *job->call->count = (long)w->value;
    xm_view filled = xm_view_block(job->c, 0, job->c.rows, exm_mat_cols(&w->c));
    XM_TRY(xm_view_save(&filled, &w->c));
    xm_view_zero(&job->c, filled.cols);
    return xm_view_save(&job->number, &w->number);
}

static exm_status load(exm_mat *m, const xm_flint_job *job, const xm_view *view)
{
    xm_mat_clear(m);
    return xm_flint_load(m, job, view, job->ctx->home);
}

/* A large square mod n is singular if its first columns are dependent, which is far quicker to see
 * than the rest is to load. The zero of side 1 then stands for it, since it has the same
 * determinant and no inverse either. */
static exm_status load_a(exm_mat *a, const xm_flint_job *job)
{
    enum { LEAST_SIDE = 128, FEWEST = 4, MOST = 36, SHARE = 16 };
    xm_flint_operation operation = job->call->operation;
    size_t n = job->a.rows;
    bool may_stop = (operation == XM_FLINT_DET || operation == XM_FLINT_INV) && n >= LEAST_SIDE &&
                    (job->a.type == XM_NMOD || job->a.type == XM_FMPZ_MOD) && job->ring->bits > 1 &&
                    job->ctx->home == XM_HOST;
    for (size_t cols = FEWEST; may_stop && cols <= xm_min(MOST, n / SHARE); cols *= 3) {
        xm_view first = xm_view_block(job->a, 0, n, cols);
        xm_classical ranking = {XM_FOR_RANK, a, .result = NULL};
        XM_TRY(load(a, job, &first));
        XM_TRY(xm_eliminate_classically(&ranking));
        if (ranking.done && ranking.rank < cols) {
            exm_mat zero = xm_mat_blank(job->ctx, job->ring, 1, 1);
            return xm_mat_finish(a, &zero, EXM_OK);
        }
    }
    return load(a, job, &job->a);
}

exm_status xm_flint_algebra(const xm_flint_job *job)
{
    if (job->as_flint)
        XM_TRY(check_matchable(job));
    work w __attribute__((cleanup(finish))) = {job, .c = xm_mat_blank(job->ctx, job->ring, 0, 0),
                                               .number = xm_mat_blank(job->ctx, job->ring, 1, 1)};
    w.a = xm_mat_blank_like(&w.c), w.b = xm_mat_blank_like(&w.c);
    XM_MATRIX(scales, xm_mat_blank_like(&w.c));
    bool is_empty = xm_view_is_empty(&job->a) || (job->call->b && xm_view_is_empty(&job->b));
    bool cleared = false;
    if (job->a.type == XM_FMPQ && !is_empty)
        XM_TRY(xm_flint_load_cleared(&cleared, &w.a, &w.b, &scales, job));
    if (!cleared) {
        XM_TRY(load_a(&w.a, job));
        XM_TRY(load(&w.b, job, &job->b));
    }
    if (wants_flat_nullspace(job)) {
        /* A ring that is no field has no echelon form, and takes the general path. */
        exm_status status = exm_mat_rref(&w.c, &w.value, &w.a);
        if (status != EXM_UNDEFINED)
            return status == EXM_OK ? save_flat_nullspace(&w, w.value) : status;
    }
    bool over_z = cleared || (job->a.type == XM_FMPZ && job->call->c && !is_empty);
    exm_status status =
        over_z ? xm_flint_over_z(job, &w.a, &w.b, cleared ? &scales : NULL) : compute(&w);
    if (status == EXM_UNDEFINED && job->as_flint) {
        *job->call->count = 0; /* for a singular matrix, FLINT returns 0 and writes nothing */
        return EXM_OK;
    }
    XM_TRY(status);
    return over_z ? EXM_OK : save(&w);
}
