/* Linear algebra over R[x]: determinants against the peer's, Popov forms against the plain method
 * of --check, and bases and fractions by its certificates, which leave only one result possible. */
#include <string.h>

#include "cli/polynomial/certificates.h"
#include "harness/backends.h"
#include "harness/mock.h"
#include "harness/polynomials.h"
#include "runtime/context.h"

static const char *const fields[] = {
    "GF(2)[x]",       "GF(3)[x]", "GF(251)[t]", "GF(65537)[x]", "GF(1152921504606846883)[x]",
    "GF(2^127-1)[x]", "GF(4)[x]", "GF(9)[x]",   "GF(256)[x]",   "GF(2^61-1)[i]/(i^2+1)[x]",
};

/* Results over Z and Q are certified mod this prime, which is none of the library's. */
#define IMAGES "GF(2^61-1)[x]"

/* ---- Cases ---- */

static size_t numbers_in_a_coefficient(const exm_ring *ring)
{
    size_t k = xm_degree_of_coefficients(ring);
    return k ? k : 1;
}

static xm_peer *random_matrix(const exm_ring *ring, size_t rows, size_t cols, size_t length)
{
    return peer_random(ring, rows, cols, length * numbers_in_a_coefficient(ring), 6);
}

static xm_peer *product(const xm_peer *a, const xm_peer *b)
{
    return kept(xm_peer_mul(a, b));
}

/* The diagonal matrix of powers of x, of which about one in three is up to `highest`. */
static xm_peer *powers_of_x(const exm_ring *ring, size_t side, size_t highest)
{
    xm_peer *d = peer_zero(ring, side, side);
    for (size_t i = 0; i < side; i++) {
        size_t power = random_between(0, 2) ? 0 : random_between(0, highest);
        xm_peer_set(d, i, i, power * numbers_in_a_coefficient(ring), integer(1));
    }
    return d;
}

/* A triangle with ones on its diagonal. */
static xm_peer *unimodular(const exm_ring *ring, size_t side)
{
    xm_peer *u = random_matrix(ring, side, side, 3);
    size_t length = xm_peer_length(u) + 1;
    for (size_t i = 0; i < side; i++)
        for (size_t j = 0; j <= i; j++)
            for (size_t k = 0; k < length; k++)
                xm_peer_set(u, i, j, k, integer(i == j && k == 0));
    return u;
}

/* Random, zero, of low rank, with leading terms that cancel, singular at 0, or unbalanced. */
static xm_peer *draw(const exm_ring *ring, size_t rows, size_t cols)
{
    size_t kind = random_between(0, 9), length = random_between(1, 4);
    size_t rank = random_between(0, rows < cols ? rows : cols);
    xm_peer *a = random_matrix(ring, rows, cols, length);
    note(NOTE_CASE, "%zu x %zu over %s, of kind %zu", rows, cols, exm_ring_name(ring), kind);
    switch (kind) {
    case 0:
    case 1:
        return product(random_matrix(ring, rows, rank, length), random_matrix(ring, rank, cols, 2));
    case 2:
        return product(unimodular(ring, rows), a);
    case 3:
        return product(product(kept(xm_peer_transpose(unimodular(ring, rows))),
                               random_matrix(ring, rows, cols, 1)),
                       unimodular(ring, cols));
    case 4:
        return product(powers_of_x(ring, rows, 2), product(a, powers_of_x(ring, cols, 2)));
    case 5:
        return kept(xm_peer_add(a, product(powers_of_x(ring, rows, 20), a)));
    case 6:
        return kept(xm_peer_add(random_matrix(ring, rows, cols, 1),
                                product(a, powers_of_x(ring, cols, 20))));
    default:
        return a;
    }
}

/* None, small, steep, or at the ends of its range. */
static const int64_t *draw_shift(size_t count)
{
    static const int64_t extremes[] = {INT64_MIN, INT64_MIN + 1, -1, 0, INT64_MAX - 1, INT64_MAX};
    int64_t *shift = scratch(count + 1, sizeof *shift);
    size_t kind = random_between(0, 4);
    for (size_t i = 0; i < count; i++)
        shift[i] = kind == 1   ? (int64_t)random_between(0, 6) - 3
                   : kind == 2 ? 1000 * (int64_t)i
                   : kind == 3 ? -7 * (int64_t)i
                               : RANDOM_ITEM(extremes);
    return kind == 0 ? NULL : shift;
}

static size_t random_side(const exm_ring *ring)
{
    return random_between(0, numbers_in_a_coefficient(ring) > 2 ? 3 : 6);
}

/* Most cases are over finite fields, and the others over Z[x]. */
static const exm_ring *random_ring(void)
{
    return ring_named(random_between(0, 4) ? RANDOM_ITEM(fields) : "Z[x]");
}

/* ---- Checks ---- */

static xm_peer *image_of(exm_ctx *ctx, const exm_mat *m)
{
    const exm_ring *ring = exm_mat_ring(m);
    exm_mat *image = matrix(ctx, ring, 0, 0);
    MUST(exm_mat_change_ring(image, m, mpz_sgn(modulus_of(ring)) ? ring : ring_named(IMAGES)));
    return download_peer(image);
}

#define EXPECT_NO_FAULT(call)             \
    do {                                  \
        const char *fault = (call);       \
        EXPECT_THAT(!fault, "%s", fault); \
    } while (0)

static void check_det(exm_ctx *ctx, const xm_peer *a)
{
    exm_mat *d = junk(ctx);
    if (OK(exm_mat_det(d, upload_peer(ctx, xm_peer_ring(a), a))))
        EXPECT_POLYNOMIALS(d, kept(xm_peer_polynomial_det(a)));
}

static void check_nullspace(exm_ctx *ctx, const xm_peer *a, const int64_t *shift)
{
    exm_mat *m = upload_peer(ctx, xm_peer_ring(a), a), *n = junk(ctx);
    MUST(exm_mat_nullspace_shifted(n, m, shift));
    xm_peer *rows = kept(xm_peer_transpose(image_of(ctx, n)));
    if (mpz_sgn(modulus_of(xm_peer_ring(a))) == 0)
        rows = kept(xm_peer_monic_rows(rows, shift));
    EXPECT_NO_FAULT(xm_peer_kernel_fault(rows, kept(xm_peer_transpose(image_of(ctx, m))), shift));
}

static void check_approximant(exm_ctx *ctx, const xm_peer *f, size_t order, const int64_t *shift)
{
    exm_mat *m = upload_peer(ctx, xm_peer_ring(f), f), *p = junk(ctx);
    MUST(exm_mat_approximant(p, m, order, shift));
    EXPECT_NO_FAULT(xm_peer_approximant_fault(image_of(ctx, p), image_of(ctx, m), order, shift));
}

/* B is NULL for the inverse. */
static void check_fraction(exm_ctx *ctx, const xm_peer *a, const xm_peer *b)
{
    const exm_ring *ring = xm_peer_ring(a);
    exm_mat *left = upload_peer(ctx, ring, a), *n = junk(ctx), *d = junk(ctx);
    exm_mat *right = upload_peer(ctx, ring, b ? b : kept(xm_peer_identity_like(a)));
    exm_status status =
        b ? exm_mat_solve_fraction(n, d, left, right) : exm_mat_inv_fraction(n, d, left);
    bool found = status != EXM_UNDEFINED && OK(status);
    EXPECT_NO_FAULT(xm_peer_fraction_fault(found ? image_of(ctx, n) : NULL,
                                           found ? image_of(ctx, d) : NULL, image_of(ctx, left),
                                           image_of(ctx, right)));
    if (!found)
        return;
    xm_peer *denominator = download_peer(d);
    size_t top = true_length(denominator) - 1;
    mpz_ptr leading = integer(0);
    xm_peer_get(leading, denominator, 0, 0, top);
    EXPECT(top % numbers_in_a_coefficient(ring) == 0);
    EXPECT(mpz_sgn(modulus_of(ring)) ? mpz_cmp_ui(leading, 1) == 0 : mpz_sgn(leading) > 0);
    EXPECT_PEERS(product(a, download_peer(n)),
                 kept(xm_peer_kron(denominator, download_peer(right))));
}

/* ---- Tests ---- */

static void determinants(void)
{
    static const char *const others[] = {"Z/360[x]", "i32[x]", "Z/97[x]/(x^4-1)", "Z/6[x]/(x^4-1)",
                                         "Z[x]/(x^4-1)"};
    EACH_ROUND (round, 200) {
        const exm_ring *ring = round % 4 ? random_ring() : ring_named(RANDOM_ITEM(others));
        size_t n = random_side(ring);
        check_det(random_context(),
                  exm_ring_degree(ring) ? random_matrix(ring, n, n, 4) : draw(ring, n, n));
    }
}

static void characteristic_polynomials(void)
{
    EACH_ROUND (round, 30) {
        const exm_ring *ring = random_ring();
        size_t n = random_side(ring);
        exm_ctx *ctx = random_context();
        xm_peer *a = draw(ring, n, n);
        exm_mat *f = junk(ctx);
        if (OK(exm_mat_charpoly(f, upload_peer(ctx, ring, a))))
            EXPECT_POLYNOMIALS(f, kept(xm_peer_charpoly(a)));
    }
}

static void ranks_and_popov_forms(void)
{
    EACH_ROUND (round, 150) {
        const exm_ring *ring = random_ring();
        exm_ctx *ctx = random_context();
        size_t rows = random_side(ring), cols = random_side(ring), rank = SIZE_MAX;
        exm_mat *a = upload_peer(ctx, ring, draw(ring, rows, cols)), *p = junk(ctx);
        const int64_t *shift = draw_shift(cols);
        OK(exm_mat_rank(&rank, a));
        EXPECT_SIZE(rank, xm_peer_polynomial_rank(image_of(ctx, a)));
        if (OK(exm_mat_popov(p, a, shift)))
            EXPECT_PEERS(image_of(ctx, p), kept(xm_peer_popov(image_of(ctx, a), shift)));
    }
}

static void nullspaces(void)
{
    EACH_ROUND (round, 150) {
        const exm_ring *ring = random_ring();
        size_t rows = random_side(ring), cols = random_side(ring) + 1;
        xm_peer *a = draw(ring, rows, cols);
        check_nullspace(random_context(), a, draw_shift(cols));
    }
}

static void approximants(void)
{
    EACH_ROUND (round, 120) {
        const exm_ring *ring = random_ring();
        size_t rows = random_side(ring), cols = random_side(ring), order = random_scale(40) - 1;
        xm_peer *f =
            round % 2 ? draw(ring, rows, cols) : random_matrix(ring, rows, cols, order + 2);
        check_approximant(random_context(), f, order, draw_shift(rows));
    }
}

static void fractions(void)
{
    EACH_ROUND (round, 150) {
        const exm_ring *ring = random_ring();
        size_t rows = random_side(ring), cols = round % 3 ? rows : random_side(ring);
        size_t sides = random_between(0, round % 5 ? 2 : 9);
        xm_peer *b = draw(ring, rows, sides), *a = draw(ring, rows, cols);
        if (round % 2)
            b = product(a, random_matrix(ring, cols, sides, 2));
        check_fraction(random_context(), a, round % 3 == 1 ? NULL : b);
    }
}

/* The first primes of the library's divide a row, or a leading coefficient. */
static void unlucky_primes(void)
{
    static const unsigned long below_2_62[] = {57, 87, 117}, below_2_24[] = {3, 17, 33};
    static const unsigned long below_2_31[] = {1, 19, 61};
    const exm_ring *ring = ring_named("Z[x]");
    mpz_ptr factor = integer(1);
    for (size_t i = 0; i < COUNT(below_2_62); i++) {
        mpz_mul_ui(factor, factor, (1UL << 62) - below_2_62[i]);
        mpz_mul_ui(factor, factor, (1UL << 31) - below_2_31[i]);
        mpz_mul_ui(factor, factor, (1UL << 24) - below_2_24[i]);
    }
    EACH_ROUND (round, 8) {
        exm_ctx *ctx = random_context();
        xm_peer *d = powers_of_x(ring, 3, 0);
        xm_peer_set(d, round % 3, round % 3, round % 2, factor);
        xm_peer *a = product(random_matrix(ring, 3, 3, 2), product(d, unimodular(ring, 3)));
        xm_peer *b = random_matrix(ring, 3, 1, 2);
        xm_peer *wide = kept(xm_peer_concatenate((xm_peer *[]){a, b}, 2, false));
        check_det(ctx, a);
        check_fraction(ctx, a, b);
        check_fraction(ctx, a, NULL);
        check_nullspace(ctx, wide, NULL);
        check_approximant(ctx, a, 5, NULL);
    }
}

/* Large enough for every recursion to go some levels deep. */
static void larger_cases(void)
{
    static const char *const rings[] = {"GF(2)[x]", "GF(1152921504606846883)[x]"};
    EACH_CASE (i, 2 * COUNT(rings)) {
        const exm_ring *ring = ring_named(rings[i / 2]);
        exm_ctx *ctx = random_context();
        xm_peer *a = i % 2 ? draw(ring, 13, 13) : random_matrix(ring, 9, 9, 70);
        check_det(ctx, a);
        check_fraction(ctx, a, random_matrix(ring, xm_peer_rows(a), 1, 5));
        check_nullspace(ctx, draw(ring, 7, 12), draw_shift(12));
        check_approximant(ctx, random_matrix(ring, 10, 4, 90), 90, draw_shift(10));
    }
}

/* A GPU solves by values unless the fraction cancels, or A is singular at a point, of which 1 is
 * the first. */
static void systems_at_points(void)
{
    static const char *const rings[] = {"GF(251)[x]", "GF(65537)[x]", "GF(2^64-59)[x]"};
    EACH_CASE (i, 4 * COUNT(rings)) {
        const exm_ring *ring = ring_named(rings[i / 4]);
        size_t n = random_between(8, 11), sides = random_between(1, 2);
        xm_peer *a = random_matrix(ring, n, n, 4), *b = random_matrix(ring, n, sides, 6);
        xm_peer *factor = powers_of_x(ring, n, 0);
        xm_peer_set(factor, 2, 2, 1, integer(i % 4 == 1 ? -1 : 7));
        a = i % 4 ? product(factor, a) : a;
        b = i % 4 == 2 ? product(factor, b) : b;
        check_fraction(first_context(), a, i % 4 == 3 ? peer_zero(ring, n, sides) : b);
    }
}

/* These take several groups of points, and several of a GPU's large eliminations. An automatic
 * context keeps such a call on the GPU, and is free again after it. */
static void long_jobs_stay_on_the_gpu(void)
{
    if (!affordable("jobs of several large steps"))
        return;
    const exm_ring *ring = ring_named("GF(65537)[x]");
    mock_every_gpu();
    exm_ctx *ctx = context("auto");
    MUST(exm_ctx_set_threads(ctx, 1));
    REQUIRE(xm_ctx_try_gpu(ctx));
    xm_peer *a = random_matrix(ring, 4, 4, 800), *f = random_matrix(ring, 40, 20, 64);
    check_det(ctx, a);
    EXPECT(ctx->automatic && ctx->home == XM_HOST && ctx->report.on_gpu);
    check_approximant(ctx, f, 64, NULL);
    EXPECT(ctx->automatic && ctx->home == XM_HOST);
    check_det(first_context(), a);
    check_approximant(first_context(), f, 64, NULL);
}

/* Short entries, but for a few rows or columns, or both. */
static xm_peer *with_long_lines(const exm_ring *ring, size_t rows, size_t cols, size_t length)
{
    xm_peer *a = random_matrix(ring, rows, cols, 3);
    for (size_t lines = random_between(1, 3); lines-- > 0; length = length / 2 + 1) {
        bool is_row = random_between(0, 1);
        size_t count = is_row ? rows : cols;
        xm_peer *unit = peer_zero(ring, is_row ? count : 1, is_row ? 1 : count);
        size_t index = random_between(0, count - 1);
        xm_peer_set(unit, is_row ? index : 0, is_row ? 0 : index, 0, integer(1));
        xm_peer *line = random_matrix(ring, is_row ? 1 : rows, is_row ? cols : 1, length);
        a = kept(xm_peer_add(a, is_row ? product(unit, line) : product(line, unit)));
    }
    return a;
}

static void unbalanced_products(void)
{
    static const char *const rings[] = {"GF(2)[x]", "GF(65537)[x]", "Z/2^64[x]", "GF(4)[x]",
                                        "Z[x]"};
    EACH_ROUND (round, 40) {
        const exm_ring *ring = ring_named(RANDOM_ITEM(rings));
        exm_ctx *ctx = random_context();
        size_t m = random_scale(14), k = random_between(6, 14), n = random_scale(14);
        xm_peer *a = with_long_lines(ring, m, k, round % 3 == 0 ? 5 : 200);
        xm_peer *b = with_long_lines(ring, k, n, round % 3 == 1 ? 5 : 200);
        note(NOTE_CASE, "%zu x %zu x %zu over %s", m, k, n, exm_ring_name(ring));
        exm_mat *c = upload_peer(ctx, ring, a);
        OK(exm_mat_mul(c, c, upload_peer(ctx, ring, b)));
        EXPECT_POLYNOMIALS(c, product(a, b));
    }
}

static void unbalanced_systems(void)
{
    EACH_ROUND (round, 8) {
        const exm_ring *ring = ring_named(round % 3 ? "GF(3)[x]" : "GF(2^31-1)[x]");
        exm_ctx *ctx = random_context();
        xm_peer *a = with_long_lines(ring, 8, 8, 100);
        const int64_t *shift = round % 2 ? NULL : (int64_t[]){3, 0, 9, -2, 0, 0, 1, 1, 0, 30, 0, 0};
        exm_mat *p = upload_peer(ctx, ring, a);
        check_det(ctx, a);
        check_fraction(ctx, a, random_matrix(ring, 8, 1, 3));
        check_nullspace(ctx, with_long_lines(ring, 5, 12, 100), shift);
        OK(exm_mat_popov(p, p, shift));
        EXPECT_POLYNOMIALS(p, kept(xm_peer_popov(a, shift)));
    }
}

/* Long lines are added to any kind of matrix, so the short ones may be dependent, or not reduced.
 */
static xm_peer *draw_unbalanced(const exm_ring *ring, size_t rows, size_t cols, size_t length)
{
    xm_peer *lines = random_matrix(ring, rows, cols, length), *a = draw(ring, rows, cols);
    xm_peer *left = peer_zero(ring, rows, rows), *right = peer_zero(ring, cols, cols);
    size_t kind = random_between(0, 2); /* rows, columns or entries */
    for (size_t i = 0; i < rows; i++)
        xm_peer_set(left, i, i, 0, integer(kind == 1 || random_between(0, rows - 1) == 0));
    for (size_t j = 0; j < cols; j++)
        xm_peer_set(right, j, j, 0, integer(kind == 0 || random_between(0, cols - 1) == 0));
    return kept(xm_peer_add(a, product(left, product(lines, right))));
}

/* The longer cases are ragged along the way. */
static void divisions_of_long_lines(void)
{
    EACH_ROUND (round, 40) {
        bool is_large = round % 10 == 0;
        const exm_ring *ring = is_large ? ring_named("GF(3)[x]") : random_ring();
        exm_ctx *ctx = random_context();
        size_t length = is_large ? 700 : mpz_sgn(modulus_of(ring)) ? 40 : 15;
        size_t n = random_between(5, is_large ? 7 : 6);
        if (numbers_in_a_coefficient(ring) > 2)
            continue;
        size_t rows = random_between(1, n), cols = random_between(1, n);
        const int64_t *shift = is_large ? NULL : draw_shift(n + 1);
        check_nullspace(ctx, draw_unbalanced(ring, rows, n + 1, length), shift);
        check_det(ctx, draw_unbalanced(ring, n, n, length));
        check_fraction(ctx, draw_unbalanced(ring, n, n, length), draw(ring, n, 1));
        exm_mat *a = upload_peer(ctx, ring, draw_unbalanced(ring, n, cols, length)), *p = junk(ctx);
        if (OK(exm_mat_popov(p, a, shift)))
            EXPECT_PEERS(image_of(ctx, p), kept(xm_peer_popov(image_of(ctx, a), shift)));
    }
}

/* ---- Series, values and degrees ---- */

static xm_peer *terms_of(const xm_peer *a, size_t first, size_t length)
{
    size_t k = numbers_in_a_coefficient(xm_peer_ring(a)), cols = xm_peer_cols(a);
    xm_peer *c = peer_zero(xm_peer_ring(a), xm_peer_rows(a), cols);
    mpz_ptr x = integer(0);
    for (size_t power = length * k; power-- > 0;) {
        for (size_t i = 0; i < xm_peer_rows(a) * cols; i++) {
            xm_peer_get(x, a, i / cols, i % cols, first * k + power);
            xm_peer_set(c, i / cols, i % cols, power, x);
        }
    }
    return c;
}

static void products_and_series(void)
{
    EACH_ROUND (round, 100) {
        const exm_ring *ring = random_ring();
        exm_ctx *ctx = random_context();
        size_t n = random_side(ring), first = random_between(0, 12), length = random_between(0, 12);
        xm_peer *a = draw(ring, random_side(ring), n), *b = draw(ring, n, random_side(ring));
        exm_mat *left = upload_peer(ctx, ring, a), *right = upload_peer(ctx, ring, b),
                *c = junk(ctx);
        OK(exm_mat_mul(c, left, right));
        EXPECT_POLYNOMIALS(c, product(a, b));
        OK(exm_mat_mul_middle(c, left, right, first, length));
        EXPECT_POLYNOMIALS(c, terms_of(product(a, b), first, length));

        exm_mat *series = upload_peer(ctx, ring, draw(ring, n, n));
        exm_status status = exm_mat_inv_series(c, series, length + 1);
        xm_peer *image = image_of(ctx, series);
        if (xm_peer_polynomial_rank(terms_of(image, 0, 1)) < n)
            FAILS(EXM_UNDEFINED, status);
        else if (OK(status))
            EXPECT_PEERS(terms_of(product(image, image_of(ctx, c)), 0, length + 1),
                         kept(xm_peer_identity_like(image)));
    }
}

static exm_mat *as_sparse(exm_ctx *ctx, const exm_ring *ring, size_t rows, size_t row, long value)
{
    exm_mat *m = matrix(ctx, ring, rows, 1), *values = matrix(ctx, ring, 1, 1);
    MUST(exm_mat_set_si(values, 0, 0, value));
    MUST(exm_mat_import_coordinates(m, &row, &(size_t){0}, values));
    return m;
}

/* The points and the coefficients are sparse: zeros, but for a 1 in row 40. */
static void values_and_coefficients(void)
{
    enum { ROWS = 100, ROW = 40 };
    EACH_ROUND (round, 20) {
        const exm_ring *ring = random_ring(), *base = exm_ring_base(ring);
        exm_ctx *ctx = random_context();
        xm_peer *a = draw(ring, 2, 3), *sum = peer_zero(ring, 2, 3);
        for (size_t k = 0; k < xm_peer_length(a); k++)
            sum = kept(xm_peer_add(sum, terms_of(a, k, 1)));
        exm_mat *m = upload_peer(ctx, ring, a), *c = junk(ctx),
                *column = as_sparse(ctx, base, ROWS, ROW, 1);
        MUST(exm_mat_values(c, m, column));
        MUST(exm_mat_change_ring(c, c, ring));
        EXPECT_PEERS(peer_block(ring, download_peer(c), 2 * ROW, 0, 2, 3), sum);
        EXPECT_PEERS(peer_block(ring, download_peer(c), 2, 0, 2, 3), terms_of(a, 0, 1));

        MUST(exm_mat_coefficients(c, m, 1, 5));
        MUST(exm_mat_from_coefficients(c, c, ring, 5));
        EXPECT_POLYNOMIALS(c, terms_of(a, 1, 5));
        int64_t degree = 0;
        MUST(exm_mat_from_coefficients(c, column, ring, ROWS));
        MUST(exm_mat_row_degrees(&degree, c, NULL));
        EXPECT(degree == ROW);
    }
}

int main(int argc, char **argv)
{
    static const test tests[] = {
        TEST(determinants),
        TEST(characteristic_polynomials),
        TEST(ranks_and_popov_forms),
        TEST(nullspaces),
        TEST(approximants),
        TEST(fractions),
        TEST(unlucky_primes),
        TEST(larger_cases),
        TEST(systems_at_points),
        TEST(unbalanced_products),
        TEST(unbalanced_systems),
        TEST(divisions_of_long_lines),
        TEST(products_and_series),
        TEST(values_and_coefficients),
        TEST(long_jobs_stay_on_the_gpu),
    };
    return run_on_backends(argc, argv, tests, COUNT(tests));
}
