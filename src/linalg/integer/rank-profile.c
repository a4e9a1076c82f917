/* Finding pivots, exactly or mod a prime, and the certificates that prove the latter over Z. */
#include "linalg/integer/rank-profile.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/checksum.h"
#include "base/primes.h"
#include "linalg/field/classical.h"
#include "linalg/field/pluq.h"
#include "linalg/orders.h"

void xm_profile_init(xm_profile *s, const exm_mat *a)
{
    *s = (xm_profile){.a = a};
    xm_nonsingular_init(&s->block, a->ctx);
}

void xm_profile_clear(xm_profile *s)
{
    free(s->rows);
    free(s->cols);
    xm_nonsingular_clear(&s->block);
}

void xm_profile_report(const xm_profile *s)
{
    if (s->block.report.kernels)
        s->a->ctx->report = s->block.report;
}

static size_t free_rows(const xm_profile *s)
{
    return exm_mat_rows(s->a) - s->rank;
}

static size_t free_cols(const xm_profile *s)
{
    return exm_mat_cols(s->a) - s->rank;
}

/* ---- Proposals ---- */

static exm_status allocate_orders(xm_profile *s, size_t cols)
{
    XM_TRY(xm_allocated(s->rows = xm_malloc(exm_mat_rows(s->a), sizeof *s->rows)));
    return xm_allocated(s->cols = xm_malloc(cols, sizeof *s->cols));
}

static exm_status gather_block(xm_profile *s)
{
    if (exm_mat_rows(&s->block.a) == s->rank)
        return EXM_OK;
    return xm_mat_gather(&s->block.a, s->a, s->rows, s->rank, s->cols, s->rank);
}

/* New pivots are found apart and then swapped in, so that a failed call leaves s usable. */
static void adopt(xm_profile *s, xm_profile *next)
{
    xm_profile old = *s;
    *s = *next;
    *next = old;
}

/* The factors of a nonsingular matrix are kept for lifting. */
static exm_status factor_modulo(xm_place *place, xm_profile *s, uint32_t prime)
{
    XM_MATRIX(residues, xm_mat_blank_like(s->a));
    XM_TRY(xm_reduce_mod_power(&residues, s->a, prime, 1));
    residues.expendable = true;
    XM_PLUQ(f);
    XM_TRY(xm_pluq_factor(&f, &residues));
    s->rank = f.rank;
    memcpy(s->rows, f.rows, exm_mat_rows(s->a) * sizeof *f.rows);
    memcpy(s->cols, f.cols, exm_mat_cols(s->a) * sizeof *f.cols);
    *place = xm_store_place(xm_mat_store(&f.packed));
    if (free_rows(s) + free_cols(s) == 0) {
        s->block.lifter.factors = f;
        f = (xm_pluq){0};
    }
    return EXM_OK;
}

static exm_status find_modulo(xm_profile *s, uint32_t prime)
{
    xm_begin_phase(s->a->ctx, "pivots");
    XM_TRY(allocate_orders(s, exm_mat_cols(s->a)));
    xm_classical job = {XM_FOR_RANK, s->a, .prime = prime, .rows = s->rows, .cols = s->cols};
    XM_TRY(xm_eliminate_classically(&job));
    xm_place place = XM_HOST;
    s->rank = job.rank;
    if (!job.done)
        XM_TRY(factor_modulo(&place, s, prime));
    s->block.lifter.prime = prime;
    s->rank_proved = free_rows(s) == 0 || free_cols(s) == 0;
    s->cols_proved = free_cols(s) == 0;
    xm_nonsingular_report(&s->block, place, "elimination mod 1 prime");
    return EXM_OK;
}

static exm_status propose(xm_profile *s, uint32_t prime)
{
    XM_PROFILE(next, s->a);
    next.retries = s->retries;
    XM_TRY(find_modulo(&next, prime));
    adopt(s, &next);
    return EXM_OK;
}

/* Of at most so many of the low limbs of each. */
static exm_status hash_entries(uint64_t *hash, const exm_mat *a, size_t limbs)
{
    xm_reader reader;
    XM_TRY(xm_mat_reader(&reader, a));
    const xm_planes *p = &reader.planes;
    for (size_t l = 0; l < xm_min(p->width, limbs); l++)
        for (size_t row = 0; row < p->rows; row++)
            *hash = xm_checksum(xm_address(p, xm_at(p, row, 0), l), p->cols * p->limb_size, *hash);
    XM_EACH_OUTLIER (o, reader.outliers)
        *hash = xm_checksum(mpz_limbs_read(o->value),
                            xm_min(mpz_size(o->value), limbs) * sizeof(mp_limb_t), *hash);
    return EXM_OK;
}

/* Replaces pivots that are known to be wrong. A matrix can be built to make any fixed list of
 * primes unlucky, so the next prime is drawn by a hash of the matrix itself. The first draw
 * reads only the low limbs, since the whole hash costs more than a prime does. */
static exm_status propose_again(xm_profile *s)
{
    enum { MOST_RETRIES = 1000 };
    if (s->retries == MOST_RETRIES)
        return xm_fail(EXM_UNSUPPORTED,
                       "nearly every prime of 31 bits divides a minor of the matrix");
    uint64_t hash = s->retries;
    XM_TRY(hash_entries(&hash, s->a, s->retries ? SIZE_MAX : 1));
    uint32_t prime, top = 1U << (XM_LIFTING_PRIME_BITS - 1);
    do
        prime = (uint32_t)(hash = xm_random_word(hash, 0)) % top | top | 1;
    while (!xm_is_prime(prime));
    XM_TRY(propose(s, prime));
    s->retries++;
    return EXM_OK;
}

/* A prime divides an outlier by design and not by chance, so it is then likely to be unlucky. */
static exm_status propose_first(xm_profile *s)
{
    const xm_outlier *outlier = xm_outliers_next(xm_mat_outliers(s->a), NULL);
    return outlier && mpz_divisible_ui_p(outlier->value, XM_FIRST_PROFILE_PRIME)
               ? propose_again(s)
               : propose(s, XM_FIRST_PROFILE_PRIME);
}

/* ---- Exact elimination ---- */

static exm_status try_words(bool *done, xm_echelon *e, xm_profile *next,
                            const xm_solver_problem *problem, size_t likely_rank)
{
    e->likely_rank = likely_rank;
    XM_TRY(xm_word_echelon(done, e, xm_time_for_words(e->a, problem)));
    if (*done)
        xm_nonsingular_report(&next->block, XM_HOST, XM_FRACTION_FREE_NAME " in machine words");
    return EXM_OK;
}

/* The pivots go to `next`. What is too slow at full rank may be quick at a lower one, which a prime
 * then proposes. Its pivots go to s. */
static exm_status eliminate_exactly(bool *done, xm_echelon *e, xm_profile *next, xm_profile *s,
                                    xm_profile_goal goal)
{
    const exm_mat *a = s->a;
    xm_solver only = a->ctx->overrides.solver;
    xm_solver_problem problem;
    XM_TRY(xm_describe_problem(&problem, a, e->b));
    if (!only)
        XM_TRY(try_words(done, e, next, &problem, xm_min(a->rows, a->cols)));
    if (*done)
        return EXM_OK;
    xm_nonsingular_report(&next->block, XM_HOST, XM_FRACTION_FREE_NAME);
    *done = only ? only == XM_FRACTION_FREE : xm_exactly_beats_prime(a, problem, goal);
    if (*done)
        return xm_fraction_free_echelon(e);
    if (only || e->must_be_nonsingular)
        return EXM_OK;

    XM_TASK(task, &a->ctx->progress, 100);
    XM_TRY(xm_task_step(&task, 1));
    XM_TRY(propose_first(s));
    if (!s->rank_proved && e->may_be_lower)
        XM_TRY(try_words(done, e, next, &problem, s->rank));
    if (*done || s->rank_proved ||
        !xm_exactly_beats_certificate(a, &problem, goal, a->cols, s->rank))
        return EXM_OK;
    XM_TRY(xm_task_step(&task, 99));
    e->stop_at = s->rank + 1;
    XM_TRY(xm_fraction_free_echelon(e));
    *done = e->rank < e->stop_at;
    return EXM_OK;
}

typedef enum { UNDECIDED, FOUND, REFUTED } outcome;

/* If s had no pivots and exact elimination was quick, then either the goal is refuted, by a
 * singular A or an inconsistent B, or the pivots are proved and x holds what the goal asks for,
 * over their minor. B is NULL unless the goal is a solution. */
static exm_status try_exactly(outcome *result, xm_quotients *x, xm_profile *s, xm_profile_goal goal,
                              const exm_mat *b)
{
    *result = UNDECIDED;
    if (s->rows || s->tried_exactly)
        return EXM_OK;
    XM_PROFILE(next, s->a);
    xm_echelon e = {s->a,
                    b,
                    b ? exm_mat_cols(s->a) : 0,
                    .any_rows = goal != XM_PIVOTS, /* which LU takes for its own */
                    .minor = x->denominator,
                    .must_be_nonsingular = goal == XM_DETERMINANT || goal == XM_ONLY_SOLUTION,
                    .entries = goal >= XM_ONLY_SOLUTION ? &x->numerators : NULL};
    XM_TRY(allocate_orders(&next, xm_echelon_cols(&e)));
    e.rows = next.rows, e.cols = next.cols;
    bool done = false;
    XM_TRY(eliminate_exactly(&done, &e, &next, s, goal));
    s->tried_exactly = !done;
    if (!done)
        return EXM_OK;
    s->block.report = next.block.report;
    *result = e.consistent ? FOUND : REFUTED;
    if (!e.consistent)
        return EXM_OK;
    next.rank = e.rank;
    next.exact = next.rank_proved = next.cols_proved = true;
    if (!mpz_divisible_ui_p(e.minor, XM_FIRST_PROFILE_PRIME))
        next.block.lifter.prime = XM_FIRST_PROFILE_PRIME;
    adopt(s, &next);
    if (e.entries)
        xm_quotients_fix_sign(x);
    return EXM_OK;
}

/* ---- Asking ---- */

exm_status xm_profile_propose(xm_profile *s)
{
    outcome result;
    XM_QUOTIENTS(x);
    XM_TRY(try_exactly(&result, &x, s, XM_PIVOTS, NULL));
    return s->rows ? EXM_OK : propose_first(s);
}

/* Computes an answer from the present pivots, and clears *holds if it finds them to be wrong. */
typedef exm_status question(bool *holds, xm_profile *s, void *answer);

/* Wide entries make a certificate cost as much as many primes, unless the rank is low. So a rank
 * that falls a little short is tried by another prime first. */
static bool deserves_second_prime(const xm_profile *s)
{
    return !s->rank_proved && s->retries == 0 && s->rank > 2 &&
           s->rank >= xm_min(free_rows(s), free_cols(s)) &&
           (xm_mat_outliers(s->a)->count > 0 || xm_mat_store(s->a)->bits > XM_NO_OUTLIER_BITS);
}

/* Answers the question, with new pivots for as long as its certificate fails. */
static exm_status ask(xm_profile *s, question *q, void *answer)
{
    XM_TASK(task, &s->a->ctx->progress, 100);
    XM_TRY(xm_task_step(&task, 1));
    XM_TRY(xm_profile_propose(s));
    if (deserves_second_prime(s))
        XM_TRY(propose_again(s));
    for (;;) {
        bool holds = true;
        XM_TRY(xm_task_step(&task, 99));
        XM_TRY(q(&holds, s, answer));
        if (holds)
            return EXM_OK;
        XM_TRY(propose_again(s));
    }
}

/* ---- Certificates ---- */

static exm_status find_nonzero_row(size_t *row, const exm_mat *m)
{
    size_t length;
    *row = SIZE_MAX;
    XM_TRY(exm_mat_length(&length, m));
    if (length == 0)
        return EXM_OK;
    xm_reader reader;
    XM_TRY(xm_mat_reader(&reader, m));
    XM_MPZ(spare);
    size_t cols = exm_mat_cols(m), i = 0;
    while (mpz_sgn(xm_read(spare, &reader, i / cols, i % cols)) == 0)
        i++;
    *row = i / cols;
    return EXM_OK;
}

/* Solves A X = B in the pivots' rows and columns. *failing becomes a row of A in which the equation
 * then fails, or SIZE_MAX. */
static exm_status express(size_t *failing, xm_quotients *x, xm_profile *s, const exm_mat *b)
{
    exm_ctx *ctx = s->a->ctx;
    size_t r = s->rank, k = exm_mat_cols(b), rest = free_rows(s);
    XM_TASK(task, &ctx->progress, 8 * r + rest);
    XM_MATRIX(right, xm_mat_blank_like(b));
    XM_TRY(xm_mat_gather(&right, b, s->rows, r, NULL, k));
    XM_TRY(xm_task_step(&task, 8 * (double)r));
    XM_TRY(gather_block(s));
    XM_TRY(xm_nonsingular_solve(x, &s->block, &right));
    *failing = SIZE_MAX;
    if (rest == 0)
        return EXM_OK;

    XM_MATRIX(left, xm_mat_blank_like(b));
    XM_MATRIX(numerators, xm_integer_blank(ctx, r, k));
    XM_TRY(xm_task_step(&task, (double)rest));
    XM_TRY(xm_mat_fill(&numerators, xm_mpz_matrix_source(&x->numerators)));
    XM_TRY(xm_mat_gather(&left, s->a, s->rows + r, rest, s->cols, r));
    XM_TRY(xm_mat_gather(&right, b, s->rows + r, rest, NULL, k));
    XM_TRY(exm_mat_mul(&left, &left, &numerators));
    XM_TRY(exm_mat_scale(&right, x->denominator, &right));
    XM_TRY(exm_mat_sub(&left, &left, &right));
    XM_TRY(find_nonzero_row(failing, &left));
    if (*failing != SIZE_MAX)
        *failing = s->rows[r + *failing];
    return EXM_OK;
}

/* Whether each of the first `count` free columns is a combination of the pivots' to its left. */
static exm_status cols_depend(bool *holds, xm_quotients *x, xm_profile *s, size_t count)
{
    size_t failing;
    const size_t *cols = s->cols + s->rank;
    XM_MATRIX(b, xm_mat_blank_like(s->a));
    XM_TRY(xm_mat_gather(&b, s->a, NULL, exm_mat_rows(s->a), cols, count));
    XM_TRY(express(&failing, x, s, &b));
    *holds = failing == SIZE_MAX;
    for (size_t i = 0; i < s->rank; i++)
        for (size_t j = 0; j < count && cols[j] < s->cols[i]; j++)
            *holds &= mpz_sgn(xm_mpz_at(&x->numerators, i, j)) == 0;
    if (*holds && count == free_cols(s))
        s->rank_proved = s->cols_proved = true;
    return EXM_OK;
}

/* Whether each of some rows is a combination of the pivots'. */
static exm_status rows_depend(bool *holds, xm_profile *s, const size_t *rows, size_t count)
{
    XM_MATRIX(transposed, xm_mat_blank_like(s->a));
    XM_MATRIX(b, xm_mat_blank_like(s->a));
    XM_TRY(exm_mat_transpose(&transposed, s->a));
    size_t m = exm_mat_rows(&transposed), n = exm_mat_cols(&transposed), failing;
    XM_TRY(xm_mat_gather(&b, &transposed, NULL, m, rows, count));

    XM_PROFILE(mirror, &transposed);
    XM_TRY(allocate_orders(&mirror, n));
    memcpy(mirror.rows, s->cols, m * sizeof *s->cols);
    memcpy(mirror.cols, s->rows, n * sizeof *s->rows);
    mirror.rank = s->rank;
    mirror.block.lifter.prime = s->block.lifter.prime;
    mirror.block.report = s->block.report;
    XM_QUOTIENTS(x);
    XM_TRY(express(&failing, &x, &mirror, &b));
    s->block.report = mirror.block.report;
    *holds = failing == SIZE_MAX;
    return EXM_OK;
}

/* ---- Questions ---- */

/* The rank is proved by a basis of either kernel, so this finds the smaller. */
static exm_status prove_rank(bool *holds, xm_profile *s, void *answer)
{
    (void)answer;
    XM_QUOTIENTS(x);
    if (!s->rank_proved)
        XM_TRY(free_cols(s) <= free_rows(s)
                   ? cols_depend(holds, &x, s, free_cols(s))
                   : rows_depend(holds, s, s->rows + s->rank, free_rows(s)));
    s->rank_proved = *holds;
    return EXM_OK;
}

exm_status xm_profile_rank(xm_profile *s)
{
    return ask(s, prove_rank, NULL);
}

/* One vector of the kernel proves that a matrix is singular. So does the rank of the columns up to
 * the first free one, which is quicker to find if they are few. */
static exm_status prove_singular(bool *holds, xm_profile *s, void *singular)
{
    *(bool *)singular = free_cols(s) > 0;
    if (s->rank_proved)
        return EXM_OK;
    XM_QUOTIENTS(x);
    size_t m = exm_mat_rows(s->a), count = s->cols[s->rank] + 1;
    xm_solver_problem problem;
    XM_TRY(xm_describe_problem(&problem, s->a, NULL));
    if (s->a->ctx->overrides.solver ||
        !xm_exactly_beats_certificate(s->a, &problem, XM_DETERMINANT, count, count - 1))
        return cols_depend(holds, &x, s, 1);
    XM_ORDER(orders, m + count);
    xm_echelon e = {s->a,
                    .rows = orders,
                    .cols = orders + m,
                    .any_rows = true,
                    .minor = x.denominator,
                    .only_cols = count};
    XM_TRY(xm_fraction_free_echelon(&e));
    *holds = e.rank < count;
    return EXM_OK;
}

static exm_status apply_signs(mpz_t det, const xm_profile *s)
{
    bool odd_rows, odd_cols;
    XM_TRY(xm_order_is_odd(&odd_rows, s->rows, s->rank));
    XM_TRY(xm_order_is_odd(&odd_cols, s->cols, s->rank));
    if (odd_rows != odd_cols)
        mpz_neg(det, det);
    return EXM_OK;
}

static exm_status find_det(bool *holds, xm_profile *s, void *det)
{
    bool singular;
    mpz_set_ui(det, 0);
    XM_TRY(prove_singular(holds, s, &singular));
    if (singular)
        return EXM_OK;
    XM_TRY(gather_block(s));
    XM_TRY(xm_nonsingular_det(det, &s->block));
    return apply_signs(det, s);
}

exm_status xm_profile_det(mpz_t det, xm_profile *s)
{
    outcome result;
    XM_QUOTIENTS(x);
    XM_TRY(try_exactly(&result, &x, s, XM_DETERMINANT, NULL));
    if (result == UNDECIDED)
        return ask(s, find_det, det);
    mpz_mul_ui(det, x.denominator, result == FOUND);
    return result == FOUND ? apply_signs(det, s) : EXM_OK;
}

typedef struct {
    xm_quotients *x;
    const exm_mat *b;
} solving;

/* The free columns to the left of the last pivot that x uses. */
static size_t cols_passed_over(const xm_profile *s, const xm_mpz_matrix *x)
{
    size_t last = 0, count = 0;
    for (size_t i = 0; i < x->rows; i++)
        for (size_t j = 0; j < x->cols && s->cols[i] > last; j++)
            if (mpz_sgn(xm_mpz_at(x, i, j)) != 0)
                last = s->cols[i];
    while (count < free_cols(s) && s->cols[s->rank + count] < last)
        count++;
    return count;
}

static exm_status find_solution(bool *holds, xm_profile *s, void *answer)
{
    const solving *job = answer;
    size_t failing;
    XM_TASK(task, &s->a->ctx->progress, s->cols_proved ? 1 : 1.25);
    XM_TRY(xm_task_step(&task, 1));
    XM_TRY(express(&failing, job->x, s, job->b));
    XM_TRY(xm_task_step(&task, 1));
    if (failing != SIZE_MAX) {
        if (!s->rank_proved)
            XM_TRY(rows_depend(holds, s, &failing, 1));
        return *holds ? xm_fail_no_solution() : EXM_OK;
    }
    XM_QUOTIENTS(y);
    size_t count = s->cols_proved ? 0 : cols_passed_over(s, &job->x->numerators);
    return count > 0 ? cols_depend(holds, &y, s, count) : EXM_OK;
}

exm_status xm_profile_solve(xm_quotients *x, xm_profile *s, const exm_mat *b)
{
    outcome result;
    XM_TRY(try_exactly(&result, x, s, XM_ANY_SOLUTION, b));
    if (result == UNDECIDED)
        return ask(s, find_solution, &(solving){x, b});
    return result == FOUND ? EXM_OK : xm_fail_no_solution();
}

exm_status xm_profile_solve_nonsingular(xm_quotients *x, xm_profile *s, const exm_mat *b)
{
    outcome result;
    XM_TRY(try_exactly(&result, x, s, XM_ONLY_SOLUTION, b));
    if (result != UNDECIDED)
        return result == FOUND ? EXM_OK : xm_fail_singular();
    bool singular;
    XM_TASK(task, &s->a->ctx->progress, 100);
    XM_TRY(xm_task_step(&task, 1));
    XM_TRY(ask(s, prove_singular, &singular));
    if (singular)
        return xm_fail_singular();
    XM_TRY(xm_task_step(&task, 99));
    return xm_profile_solve(x, s, b);
}

static exm_status find_echelon(bool *holds, xm_profile *s, void *x)
{
    return free_cols(s) > 0 ? cols_depend(holds, x, s, free_cols(s))
                            : xm_mpz_matrix_reset(&((xm_quotients *)x)->numerators, s->rank, 0);
}

exm_status xm_profile_echelon(xm_quotients *x, xm_profile *s)
{
    outcome result;
    if (s->exact) { /* which is quicker to do again than a certificate is to check */
        XM_PROFILE(again, s->a);
        XM_TRY(try_exactly(&result, x, &again, XM_ECHELON_FORM, NULL));
        if (result == FOUND)
            adopt(s, &again);
    } else {
        XM_TRY(try_exactly(&result, x, s, XM_ECHELON_FORM, NULL));
    }
    return result == FOUND ? EXM_OK : ask(s, find_echelon, x);
}

exm_status xm_profile_echelon_rows(size_t *rows, const xm_profile *s)
{
    size_t n = exm_mat_cols(s->a);
    XM_ORDER(positions, n);
    xm_order_invert(positions, s->cols, n);
    for (size_t col = 0, row = 0; col < n; col++)
        if (positions[col] < s->rank)
            rows[positions[col]] = row++;
    return EXM_OK;
}
