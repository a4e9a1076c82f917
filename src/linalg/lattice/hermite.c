/* The Hermite form over Z.
 *
 * The rows of a nonsingular B span the v for which v B^-1 is integral. A few random combinations of
 * the columns of B^-1 usually give all those congruences, and the determinant shows when they do
 * ("certified Hermite form"). Any other matrix is such a B with more rows and more columns. */
#include "linalg/integer/rank-profile.h"
#include "linalg/lattice/lattice.h"
#include "linalg/lattice/subspace.h"
#include "linalg/orders.h"

enum {
    FIRST_COLUMNS = 4,  /* of the first projection */
    WEIGHT_BITS = 12,   /* of the random weights */
    MANY_FACTORS = 16,  /* that are still missing, from which elimination beats projections */
    NARROW_MODULUS = 2, /* limbs, up to which it does */
};

/* Imposes the congruences of k random columns, and sets d to the modulus that was new in them.
 * The lattice still contains `exponent` times Z^n. */
static exm_status project(xm_lattice *h, mpz_t d, mpz_t exponent, xm_profile *b, size_t k,
                          uint64_t seed)
{
    XM_MATRIX(weights, xm_integer_blank(h->ctx, h->entries.rows, k));
    XM_QUOTIENTS(x);
    XM_TASK(task, &h->ctx->progress, 4);
    XM_TRY(exm_mat_random(&weights, WEIGHT_BITS, 0, seed));
    XM_TRY(xm_task_step(&task, 3));
    XM_TRY(xm_profile_solve(&x, b, &weights));
    xm_mpz_matrix_unpack(&x.numerators);

    size_t n = b->rank;
    XM_ORDER(positions, n);
    XM_MPZ_MATRIX(solution);
    xm_order_invert(positions, b->cols, n);
    XM_TRY(xm_mpz_take(&solution, &x.numerators, positions, n, NULL, k));
    mpz_lcm(exponent, exponent, x.denominator);
    mpz_set(d, x.denominator);
    XM_TRY(xm_task_step(&task, 1));
    return xm_lattice_impose(h, &solution, d);
}

/* Takes out at once all the missing invariant factors that divide d, by the Hermite form of
 * B H^-1 mod d. */
static exm_status eliminate_modulo(xm_lattice *h, const exm_mat *b, const mpz_t d)
{
    XM_MPZ_MATRIX(x);
    XM_MATRIX(quotient, xm_mat_blank_like(b));
    XM_TRY(xm_mpz_export(&x, b));
    XM_TRY(xm_lattice_coordinates(&x, h));
    XM_TRY(xm_mpz_each(h->ctx, &x, mpz_tdiv_r, d));
    XM_TRY(xm_mpz_import(&quotient, &x));
    xm_mpz_matrix_clear(&x);
    XM_LATTICE(t, h->ctx, b->rows);
    XM_TRY(xm_lattice_scalar(&t, d));
    XM_TRY(xm_lattice_add_rows(&t, &quotient, d));
    return xm_lattice_compose(h, &t);
}

/* The bits of the index of B's lattice in that of H, or 0 if the two are equal. */
static size_t missing_bits(const xm_lattice *h, const mpz_t det)
{
    XM_MPZ(index);
    xm_lattice_det(index, h);
    mpz_divexact(index, det, index);
    return xm_magnitude(index) - 1;
}

/* Shrinks H from the identity to the basis of B's rows, whose lattice contains `exponent` Z^n. */
static exm_status find_nonsingular(xm_lattice *h, mpz_t exponent, const exm_mat *b)
{
    xm_profile profile __attribute__((cleanup(xm_profile_clear)));
    xm_profile_init(&profile, b);
    XM_MPZ(det);
    XM_MPZ(d);
    XM_TASK(task, &h->ctx->progress, 4);
    XM_TRY(xm_task_step(&task, 1));
    XM_TRY(xm_profile_det(det, &profile));
    mpz_set_ui(exponent, 1);

    /* A solution is far wider than B, so the cap on its columns is a cap on memory. */
    size_t k = FIRST_COLUMNS, most = xm_max(b->rows / 16, MANY_FACTORS);
    for (uint64_t round = 0; missing_bits(h, det) > 0; round++) {
        XM_TRY(xm_task_step(&task, (task.total - task.taken) / 2));
        XM_TRY(project(h, d, exponent, &profile, k, round));

        /* The missing factors probably divide d, which bounds their number from below. */
        size_t factors = missing_bits(h, det) / xm_max(xm_magnitude(d) - 1, 1);
        if (factors >= MANY_FACTORS && mpz_size(d) <= NARROW_MODULUS && mpz_cmp_ui(d, 1) > 0) {
            XM_TRY(xm_task_step(&task, (task.total - task.taken) / 2));
            XM_TRY(eliminate_modulo(h, b, d));
            mpz_mul(exponent, exponent, d);
            k = FIRST_COLUMNS;
        } else if (round > 0) {
            k = xm_min(2 * k, most);
        }
    }
    return EXM_OK;
}

static exm_status find_form(exm_mat *c, size_t *rank, const exm_mat *a)
{
    XM_SUBSPACE(s);
    XM_ORDER(rows, a->cols ? a->rows : 0);
    XM_TASK(task, &a->ctx->progress, 10);
    XM_TRY(xm_task_step(&task, 2));
    XM_TRY(xm_row_space(&s, rows, a));
    size_t r = *rank = s.dimension;
    XM_LATTICE(h, a->ctx, r);
    if (r > 0) {
        XM_MPZ(exponent);
        XM_TRY(xm_task_step(&task, 6));
        XM_TRY(xm_mat_gather(c, a, rows, r, s.cols, r));
        XM_TRY(find_nonsingular(&h, exponent, c));
        XM_TRY(xm_task_step(&task, 1));
        XM_TRY(exm_mat_select(c, a, rows + r, a->rows - r, s.cols, r));
        XM_TRY(xm_lattice_add_rows(&h, c, exponent));
    }
    XM_TRY(xm_task_step(&task, 1));
    return xm_write_basis(c, &s, &h, a->rows, 0);
}

/* U solves U A = H in the nonzero rows, and has a basis of the left kernel in the others. */
exm_status xm_hermite(exm_mat *h, exm_mat *u, size_t *rank, const exm_mat *a)
{
    XM_TASK(task, &a->ctx->progress, u ? 5 : 1);
    XM_TRY(xm_task_step(&task, 1));
    XM_TRY(find_form(h, rank, a));
    if (!u)
        return EXM_OK;
    XM_MATRIX(transposed, xm_mat_blank_like(a));
    XM_MATRIX(sides, xm_mat_blank_like(a));
    XM_TRY(xm_task_step(&task, 4));
    bool done;
    XM_TRY(xm_transform_by_outer_product(&done, u, h, a));
    if (done)
        return EXM_OK;
    XM_TRY(exm_mat_transpose(&transposed, a));
    XM_TRY(exm_mat_get_block(&sides, h, 0, 0, *rank, h->cols));
    XM_TRY(exm_mat_transpose(&sides, &sides));
    return xm_integer_solutions(u, &transposed, &sides, true);
}
