/* Over Z[x] and Q[x], each result is put together from its images mod primes, and is proved by a
 * bound or by a certificate. Names in quotation marks are proved in doc/algorithms.md.
 *
 * Scaling a row changes no result but the determinant, so each row has its denominator cleared. */
#include <string.h>

#include "linalg/integer/mpz-matrix.h"
#include "linalg/linalg.h"
#include "linalg/polynomial/approximant.h"
#include "linalg/polynomial/det.h"
#include "linalg/polynomial/images.h"
#include "linalg/polynomial/kernel.h"
#include "linalg/polynomial/methods.h"
#include "linalg/polynomial/points.h"
#include "linalg/polynomial/series.h"
#include "mat/rational/polynomials.h"

/* Batches are quickest for primes of three bytes. Of those, this many bits' worth are large. A GPU
 * gains more by having fewer primes to wait for. */
enum { BATCH_PRIMES = 1 << 24, BATCH_PRIME_SUPPLY = 1 << 23 };
#define GPU_BATCH_PRIMES ((uint64_t)1 << 31)

/* Declares A with its rows scaled into Z[x]. */
#define CLEARED(name, a)                   \
    XM_MATRIX(name, xm_mat_blank_like(a)); \
    XM_TRY(xm_clear_polynomial_rows(&(name), NULL, a))

/* ---- Determinants and ranks, to a bound ---- */

/* Bits that bound the product of some Euclidean norms, given their squares. */
static size_t bits_of_norms(const mpz_t squares, size_t count)
{
    XM_MPZ(product);
    mpz_set_ui(product, 1);
    for (size_t i = 0; i < count; i++)
        if (mpz_sgn(squares + i) != 0)
            mpz_mul(product, product, squares + i);
    return xm_div_up(xm_magnitude(product), 2);
}

/* Every coefficient of a minor is below 2^bits in magnitude ("minors of polynomials"). */
static exm_status bound_minors(size_t *bits, const exm_mat *a)
{
    XM_MPZ_MATRIX(squares);
    XM_MPZ(sum);
    XM_MPZ(c);
    XM_TRY(xm_mpz_matrix_reset(&squares, 1, a->rows + a->cols));
    mpz_ptr of_rows = squares.values, of_cols = of_rows + a->rows;
    XM_ORDER(lengths, a->rows * a->cols);
    XM_TRY(xm_entry_lengths(lengths, a));
    for (size_t i = 0; i < a->rows; i++) {
        for (size_t j = 0; j < a->cols; j++) {
            mpz_set_ui(sum, 0);
            for (size_t k = 0; k < lengths[i * a->cols + j]; k++) {
                XM_TRY(a->storage->get(c, a, i, j, k));
                (mpz_sgn(c) < 0 ? mpz_sub : mpz_add)(sum, sum, c);
            }
            mpz_addmul(of_rows + i, sum, sum);
            mpz_addmul(of_cols + j, sum, sum);
        }
    }
    *bits = xm_min(bits_of_norms(of_rows, a->rows), bits_of_norms(of_cols, a->cols));
    return EXM_OK;
}

static exm_status det_mod_p(exm_mat *a, int64_t *shape, const xm_modular_problem *problem)
{
    (void)shape;
    (void)problem;
    return xm_det_over_field(a, a);
}

exm_status xm_det_over_z(exm_mat *d, const exm_mat *a)
{
    size_t length, degree, bits;
    XM_TRY(xm_length(&length, a));
    if (a->rows <= 2 || length <= 1) /* these need no field */
        return xm_det_over_field(d, a);
    XM_TRY(xm_minor_degree(&degree, a));
    XM_TRY(bound_minors(&bits, a));
    bool in_batches =
        bits < BATCH_PRIME_SUPPLY && xm_prefers_points(a, length, degree + 1, BATCH_PRIMES / 2);
    uint64_t batch_primes = a->ctx->home == XM_GPU ? GPU_BATCH_PRIMES : BATCH_PRIMES;
    xm_modular_problem problem = {a, in_batches ? batch_primes : XM_IMAGE_PRIMES,
                                  .solve = det_mod_p};
    return xm_lift_to_bound(d, &problem, bits);
}

static exm_status det(exm_mat *d, const exm_mat *a)
{
    XM_MATRIX(value, xm_mat_blank_like(a));
    XM_MATRIX(factor, xm_mat_blank(a->ctx, a->ring, 1, 1));
    mpq_t scale;
    mpq_init(scale);
    mpq_set_ui(scale, 1, 1);
    exm_status status = xm_clear_polynomial_rows(&value, mpq_denref(scale), a);
    if (status == EXM_OK)
        status = exm_mat_set_mpq(&factor, 0, 0, scale);
    mpq_clear(scale);
    XM_TRY(status);
    XM_TRY(xm_det_over_z(&value, &value));
    XM_TRY(exm_mat_change_ring(&value, &value, a->ring));
    return exm_mat_mul(d, &value, &factor);
}

/* Whether one list comes before another of that length, as words do. */
static bool is_earlier(const size_t *list, const size_t *other, size_t count)
{
    size_t i = 0;
    while (i < count && list[i] == other[i])
        i++;
    return i < count && list[i] < other[i];
}

/* A prime can only make the profile shorter or later, and one of these primes leaves it as it is.
 */
static exm_status row_profile(size_t *rows, size_t *rank, const exm_mat *a)
{
    size_t most = xm_min(a->rows, a->cols), bits, found;
    uint64_t p = XM_IMAGE_PRIMES;
    CLEARED(integers, a);
    XM_TRY(bound_minors(&bits, &integers));
    XM_MATRIX(image, xm_mat_blank_like(a));
    XM_ORDER(list, most);
    size_t primes = bits / (xm_bit_length(p - 1) - 1) + 1;
    XM_TASK(task, &a->ctx->progress, primes);
    *rank = 0;
    for (size_t i = 0; i < primes && (*rank < most || (rows && rows[most - 1] >= most)); i++) {
        XM_TRY(xm_task_step(&task, 1));
        XM_TRY(xm_next_image(&image, &p, &integers));
        XM_TRY(xm_row_profile(rows ? list : NULL, &found, &image));
        if (rows && (found > *rank || (found == *rank && is_earlier(list, rows, found))))
            memcpy(rows, list, found * sizeof *rows);
        *rank = xm_max(*rank, found);
    }
    return EXM_OK;
}

/* ---- Bases ("bases from their images") ---- */

#define EXACTLY SIZE_MAX /* as an order: the basis is that of the kernel */

typedef struct {
    xm_modular_problem problem;
    size_t order;
    const int64_t *shift;
} basis_problem;

/* The shape is the degree of the pivot in each row, or -1. */
static exm_status basis_mod_p(exm_mat *f, int64_t *shape, const xm_modular_problem *problem)
{
    const basis_problem *b = (const basis_problem *)problem;
    XM_TRY(b->order == EXACTLY ? xm_kernel(f, f, b->shift)
                               : xm_approximant(f, f, b->order, b->shift));
    XM_ORDER(pivots, f->cols);
    XM_DEGREES(degrees, f->cols);
    XM_TRY(xm_find_pivots(pivots, degrees, f, b->shift));
    for (size_t i = 0; i < f->rows; i++)
        shape[i] = -1;
    for (size_t j = 0; j < f->cols; j++)
        shape[pivots[j]] = degrees[j];
    return EXM_OK;
}

static exm_status certify_basis(int *right, const exm_mat *c, const xm_modular_problem *problem)
{
    XM_MATRIX(product, xm_mat_blank_like(c));
    XM_TRY(xm_mul_middle(&product, problem->a, c, 0, ((const basis_problem *)problem)->order));
    return exm_mat_is_zero(right, &product);
}

static exm_status approximant(exm_mat *p, const exm_mat *f, size_t order, const int64_t *shift)
{
    CLEARED(integers, f);
    basis_problem b = {
        {&integers, XM_IMAGE_PRIMES, basis_mod_p, f->cols, certify_basis}, order, shift};
    return xm_lift_to_fractions(p, &b.problem, f->ring);
}

static exm_status kernel(exm_mat *n, const exm_mat *f, const int64_t *shift)
{
    return approximant(n, f, EXACTLY, shift);
}

/* ---- Solutions ----
 * The problem is [A | B], for a nonsingular A. Its result is N, with a row below it that starts
 * with d and is otherwise zero. */

typedef struct {
    xm_modular_problem problem;
    bool inverts; /* B is diagonal */
} system_problem;

/* Declares the square on the left of a system, and the rest. */
#define SIDES(a, b, system)                                                        \
    XM_MATRIX(a, xm_mat_blank_like(system));                                       \
    XM_MATRIX(b, xm_mat_blank_like(system));                                       \
    XM_TRY(exm_mat_get_block(&(a), system, 0, 0, (system)->rows, (system)->rows)); \
    XM_TRY(exm_mat_get_block(&(b), system, 0, (a).cols, (a).rows, (system)->cols - (a).cols))

static exm_status split(xm_matrix_fraction *x, const exm_mat *result)
{
    size_t n = result->rows - 1;
    XM_TRY(exm_mat_get_block(&x->denominator, result, n, 0, 1, 1));
    return exm_mat_get_block(&x->numerators, result, 0, 0, n, result->cols);
}

/* An invertible constant B changes no denominator, and A^-1 alone is quicker. */
static exm_status solve_sides(xm_matrix_fraction *x, const exm_mat *system, bool inverts)
{
    SIDES(a, b, system);
    size_t rank = 0;
    if (inverts)
        XM_TRY(xm_rank_at_a_point(&rank, &b));
    if (rank < a.rows)
        return xm_solve_nonsingular(x, &a, &b);
    XM_TRY(xm_solve_nonsingular(x, &a, NULL));
    return exm_mat_mul(&x->numerators, &x->numerators, &b);
}

/* The shape is the length of d, or 0 if A is singular mod p. */
static exm_status solution_mod_p(exm_mat *system, int64_t *shape, const xm_modular_problem *problem)
{
    size_t n = system->rows, length = 0;
    XM_MATRIX_FRACTION(x, system);
    XM_MATRIX(result, xm_mat_blank(system->ctx, system->ring, n + 1, system->cols - n));
    exm_status status = solve_sides(&x, system, ((const system_problem *)problem)->inverts);
    if (status != EXM_UNDEFINED) {
        XM_TRY(status);
        XM_TRY(exm_mat_set_block(&result, n, 0, &x.denominator));
        XM_TRY(exm_mat_set_block(&result, 0, 0, &x.numerators));
        XM_TRY(xm_length(&length, &x.denominator));
    }
    *shape = (int64_t)length;
    return xm_mat_finish(system, &result, EXM_OK);
}

static exm_status certify_solution(int *right, const exm_mat *c, const xm_modular_problem *problem)
{
    int zero;
    SIDES(a, b, problem->a);
    XM_MATRIX_FRACTION(x, c);
    XM_TRY(split(&x, c));
    XM_TRY(exm_mat_is_zero(&zero, &x.denominator));
    XM_TRY(exm_mat_mul(&a, &a, &x.numerators));
    XM_TRY(exm_mat_kron(&b, &b, &x.denominator));
    XM_TRY(exm_mat_equal(right, &a, &b));
    *right &= !zero;
    return EXM_OK;
}

static exm_status solve_nonsingular(xm_matrix_fraction *x, const exm_mat *a, const exm_mat *b)
{
    size_t rank;
    XM_TRY(row_profile(NULL, &rank, a));
    if (rank < a->rows)
        return xm_fail_singular();
    XM_MATRIX(system, xm_mat_blank_like(a));
    XM_TRY(b ? exm_mat_copy(&system, b) : exm_mat_identity(&system));
    XM_TRY(exm_mat_augment(&system, a, &system));
    CLEARED(integers, &system);
    system_problem s = {{&integers, XM_IMAGE_PRIMES, solution_mod_p, 1, certify_solution}, !b};
    XM_TRY(xm_lift_to_fractions(&system, &s.problem, a->ring));
    return split(x, &system);
}

const xm_polynomial_methods xm_methods_over_q = {
    .det = det,
    .row_profile = row_profile,
    .approximant = approximant,
    .kernel = kernel,
    .solve_nonsingular = solve_nonsingular,
};
