/* Linear algebra on an fmpz_mat, or on an fmpq_mat whose denominators were cleared. Results are
 * found as integers over one denominator, and go from that form straight into FLINT's.
 *
 * FLINT does not promise to reduce the denominator of an fmpz_mat. In releases 2.9 to 3.6 it is the
 * least positive one wherever FLINT lifts or combines residues, and a minor where it eliminates
 * without fractions. Only the first can be matched. */
#include "flint/job.h"
#include "flint/numbers.h"
#include "linalg/call.h"
#include "linalg/integer/rank-profile.h"
#include "linalg/orders.h"
#include "mat/rational/rational.h"

typedef struct {
    const xm_flint_job *job;
    const exm_mat *scales; /* of the rows, or NULL */
    xm_profile *profile;
    xm_quotients *x; /* with a row for each pivot */
} work;

exm_status xm_flint_check_denominator(const xm_flint_job *job)
{
    const xm_view *a = &job->a;
    xm_flint_operation operation = job->call->operation;
    bool least =
        operation == XM_FLINT_INV || operation == XM_FLINT_SOLVE
            ? a->rows > XM_FLINT_FRACTION_FREE_SOLVE
            : a->rows > XM_FLINT_FRACTION_FREE_ROWS && a->cols > XM_FLINT_FRACTION_FREE_COLS;
    return least ? EXM_OK : xm_flint_leave(job, XM_CALL_DENOMINATOR);
}

/* ---- Finding the result ---- */

static exm_status solve(const work *w, const exm_mat *b)
{
    const exm_mat *a = w->profile->a;
    XM_MATRIX(identity, xm_mat_blank_like(a));
    if (w->job->call->operation == XM_FLINT_SOLVE)
        return (w->job->as_flint ? xm_profile_solve_nonsingular : xm_profile_solve)(w->x,
                                                                                    w->profile, b);
    XM_MPZ(scale);
    XM_TRY(exm_mat_identity(&identity));
    for (size_t i = 0; w->scales && i < exm_mat_rows(a); i++) {
        XM_TRY(exm_mat_get_mpz(scale, w->scales, 0, i));
        XM_TRY(xm_mat_put(&identity, i, i, scale));
    }
    return xm_profile_solve_nonsingular(w->x, w->profile, &identity);
}

/* FLINT solves for the columns without a pivot, so it is the rank that decides its method. */
static exm_status find_echelon_form(const work *w)
{
    const xm_flint_job *job = w->job;
    if (job->as_flint && job->c.type == XM_FMPZ) {
        XM_TRY(xm_profile_propose(w->profile));
        if (w->profile->rank <= XM_FLINT_FRACTION_FREE_SOLVE)
            return xm_flint_leave(job, XM_CALL_DENOMINATOR);
    }
    XM_TRY(xm_profile_echelon(w->x, w->profile));
    size_t nullity = w->x->numerators.cols;
    if (job->call->operation == XM_FLINT_NULLSPACE && nullity > job->c.cols)
        return xm_flint_refuse_basis(job, nullity);
    return EXM_OK;
}

/* ---- Writing it, which cannot fail once it has begun ---- */

/* An entry of an fmpq_mat must be an integer already. */
static void write_entry(const xm_view *view, size_t row, size_t col, const mpz_t value)
{
    xm_fmpz_write(view->flint, xm_view_entry(view, row, col), value);
}

/* Writes x into these rows and columns, and zeros elsewhere. */
static exm_status write_quotients(const work *w, const size_t *rows, const size_t *cols)
{
    const xm_flint_job *job = w->job;
    const xm_mpz_matrix *x = &w->x->numerators;
    xm_scatter from = {x->values, .rows = rows, .cols = cols, .m = x->rows, .n = x->cols};
    XM_MATRIX(fractions, xm_mat_blank(job->ctx, xm_ring_rationals(), x->rows, x->cols));
    if (job->c.type == XM_FMPZ) {
        XM_TRY(xm_quotients_reduce(w->x, job->ctx));
        write_entry(&job->number, 0, 0, w->x->denominator);
    } else if (mpz_fits_ulong_p(w->x->denominator)) {
        from.denominator = mpz_get_ui(w->x->denominator);
    } else {
        XM_TRY(xm_rational_over(&fractions, xm_mpz_matrix_source(x), w->x->denominator));
        from.fractions = xm_fractions_of(&fractions)->values;
    }
    if (x->rows < job->c.rows || x->cols < job->c.cols)
        xm_view_zero(&job->c, 0);
    xm_view_scatter(&job->c, job->ctx, &from);
    return EXM_OK;
}

static void write_count(const xm_flint_job *job, size_t count)
{
    if (job->call->count)
        *job->call->count = (long)count;
}

static exm_status write_echelon_form(const work *w)
{
    const xm_flint_job *job = w->job;
    const xm_profile *s = w->profile;
    XM_ORDER(rows, s->rank + 1);
    XM_TRY(xm_profile_echelon_rows(rows, s));
    XM_TRY(write_quotients(w, rows, s->cols + s->rank));
    for (size_t i = 0; i < s->rank; i++)
        write_entry(&job->c, rows[i], s->cols[i],
                    job->c.type == XM_FMPZ ? w->x->denominator : xm_one());
    write_count(job, s->rank);
    return EXM_OK;
}

/* Our basis is primitive. FLINT's is -d times the one that has a 1 in each free position, where d
 * is the denominator of the echelon form. */
static exm_status write_nullspace(const work *w)
{
    const xm_flint_job *job = w->job;
    const xm_profile *s = w->profile;
    const xm_mpz_matrix *x = &w->x->numerators;
    if (job->as_flint) {
        XM_TRY(xm_quotients_reduce(w->x, job->ctx));
        mpz_neg(w->x->denominator, w->x->denominator);
    }
    XM_MPZ_MATRIX(units);
    XM_TRY(xm_mpz_matrix_reset(&units, 1, x->cols));
    for (size_t j = 0; j < x->cols; j++)
        mpz_set(units.values + j, w->x->denominator);
    if (!job->as_flint)
        XM_TRY(xm_make_kernel_primitive(x, &units, job->ctx));
    xm_view_zero(&job->c, 0);
    xm_view_scatter(
        &job->c, job->ctx,
        &(xm_scatter){x->values, .denominator = 1, .rows = s->cols, .m = x->rows, .n = x->cols});
    for (size_t j = 0; j < x->cols; j++)
        write_entry(&job->c, s->cols[s->rank + j], j, units.values + j);
    write_count(job, x->cols);
    return EXM_OK;
}

/* ---- The whole ---- */

static exm_status det_over_q(const work *w)
{
    const xm_flint_job *job = w->job;
    XM_MATRIX(det, xm_mat_blank(job->ctx, xm_ring_rationals(), 1, 1));
    XM_MPZ(scale);
    XM_TRY(xm_rational_edit(&det));
    mpq_ptr value = xm_fractions_of(&det)->values;
    XM_TRY(xm_profile_det(mpq_numref(value), w->profile));
    for (size_t i = 0; mpq_sgn(value) != 0 && i < job->a.rows; i++) {
        XM_TRY(exm_mat_get_mpz(scale, w->scales, 0, i));
        mpz_mul(mpq_denref(value), mpq_denref(value), scale);
    }
    mpq_canonicalize(value);
    write_count(job, 0);
    return xm_view_save(&job->number, &det);
}

static exm_status find_and_write(const work *w, const exm_mat *b)
{
    const xm_flint_job *job = w->job;
    xm_flint_operation operation = job->call->operation;
    if (operation == XM_FLINT_DET)
        return det_over_q(w);
    if (operation == XM_FLINT_RANK) {
        XM_TRY(xm_profile_rank(w->profile));
        write_count(job, w->profile->rank);
        return EXM_OK;
    }
    bool solves = operation == XM_FLINT_INV || operation == XM_FLINT_SOLVE;
    XM_TASK(task, &job->ctx->progress, 10);
    XM_TRY(xm_task_step(&task, 9));
    XM_TRY(solves ? solve(w, b) : find_echelon_form(w));
    XM_TRY(xm_task_step(&task, 1));
    if (!solves)
        return operation == XM_FLINT_RREF ? write_echelon_form(w) : write_nullspace(w);
    XM_TRY(write_quotients(w, w->profile->cols, NULL));
    write_count(job, 1);
    return EXM_OK;
}

exm_status xm_flint_over_z(const xm_flint_job *job, const exm_mat *a, const exm_mat *b,
                           const exm_mat *scales)
{
    XM_PROFILE(profile, a);
    XM_QUOTIENTS(x);
    xm_call call;
    XM_TRY(xm_call_begin(&call, job->call->name, job->ctx, job->ring, job->a.rows, job->a.cols));
    exm_status status = find_and_write(&(work){job, scales, &profile, &x}, b);
    xm_profile_report(&profile);
    return xm_call_end(&call, status);
}
