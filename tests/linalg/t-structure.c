/* Linear algebra by blocks and by sparse elimination, against the peer's dense results. Each case
 * goes through each way to plan, from both storages. */
#include <stdlib.h>
#include <string.h>

#include "harness/backends.h"
#include "harness/sparse.h"

#define Z ring_named("Z")
#define Q ring_named("Q")

/* ---- Matrices ---- */

static xm_peer *shuffled(const xm_peer *a, bool similar)
{
    size_t m = xm_peer_rows(a), n = xm_peer_cols(a), *rows = random_permutation(m);
    return kept(xm_peer_select(a, rows, m, similar ? rows : random_permutation(n), n));
}

static xm_peer *scattered(const exm_ring *ring, size_t m, size_t n, entry_kind kind)
{
    return sparse_peer(ring, m, n, random_between(0, 2 * (m + n)), kind);
}

static xm_peer *of_low_rank(const exm_ring *ring, size_t m, size_t n, entry_kind kind)
{
    size_t inner = random_scale(m);
    return kept(xm_peer_mul(sparse_peer(ring, m, inner, m + m / 2, UNITS),
                            sparse_peer(ring, inner, n, 2 * n, kind)));
}

/* Full blocks along the diagonal, and perhaps entries to their right. */
static xm_peer *in_blocks(const exm_ring *ring, size_t m, size_t n, entry_kind kind,
                          bool triangular)
{
    xm_peer *a = kept(xm_peer_new(m, n, ring));
    size_t most = random_scale(6);
    for (size_t row = 0, col = 0, rows, cols; row < m && col < n; row += rows, col += cols) {
        rows = random_between(1, most);
        cols = m == n ? rows : random_between(1, most);
        for (size_t i = row; i < row + rows && i < m; i++)
            for (size_t j = col; j < n; j++)
                if (j < col + cols || (triangular && random_between(0, 2) == 0))
                    set_random_entry(a, i, j, kind);
    }
    return a;
}

static xm_peer *laplacian(const exm_ring *ring, size_t n)
{
    xm_peer *edges = kept(xm_peer_new(random_between(0, 2 * n), n, ring));
    for (size_t i = 0; i < xm_peer_rows(edges) && n > 1; i++) {
        size_t from = random_between(0, n - 1);
        set_integer_entry(edges, i, from, 1);
        set_integer_entry(edges, i, (from + random_between(1, n - 1)) % n, -1);
    }
    return kept(xm_peer_mul(kept(xm_peer_transpose(edges)), edges));
}

/* Gallager's parity checks: three entries in each column. */
static xm_peer *parity_checks(const exm_ring *ring, size_t m, size_t n)
{
    xm_peer *a = kept(xm_peer_new(m, n, ring));
    for (size_t t = 0; t < 3 * n; t++)
        set_integer_entry(a, random_between(0, m - 1), t / 3, 1);
    return a;
}

/* Exponents of small primes: the first columns are full, and the last nearly empty. */
static xm_peer *relations(const exm_ring *ring, size_t m, size_t n)
{
    xm_peer *a = kept(xm_peer_new(m, n, ring));
    for (size_t t = 0; t < 5 * m; t++) {
        size_t col = random_scale(n) - 1;
        set_integer_entry(a, t / 5, col, (long)random_scale(col < 3 ? 5 : 1));
    }
    return a;
}

enum { FAMILIES = 7 };

static xm_peer *any_matrix(size_t family, const exm_ring *ring, size_t m, size_t n)
{
    entry_kind kind = random_between(0, ENTRY_KINDS - 1);
    switch (family % FAMILIES) {
    case 0:
        return scattered(ring, m, n, kind);
    case 1:
        return of_low_rank(ring, m, n, kind);
    case 2:
    case 3:
        return shuffled(in_blocks(ring, m, n, kind, family % FAMILIES == 3),
                        m == n && random_between(0, 1));
    case 4:
        return laplacian(ring, n);
    case 5:
        return parity_checks(ring, m, n);
    default:
        return relations(ring, m, n);
    }
}

/* ---- What to expect ---- */

static bool is_integral(const exm_ring *ring)
{
    return exm_ring_equal(ring, Z);
}

/* Between Z and Q. */
static const xm_peer *over(const exm_ring *ring, const xm_peer *a)
{
    if (exm_ring_equal(ring, xm_peer_ring(a)))
        return a;
    size_t m = xm_peer_rows(a), n = xm_peer_cols(a);
    xm_peer *c = kept(xm_peer_new(m, n, ring));
    mpq_ptr x = fraction("0");
    for (size_t i = 0; i < m * n; i++) {
        xm_peer_get_fraction(x, a, i / n, i % n);
        xm_peer_set_fraction(c, i / n, i % n, x);
    }
    return c;
}

static const xm_peer *in_field(const xm_peer *a)
{
    return is_integral(xm_peer_ring(a)) ? over(Q, a) : a;
}

/* Over Q, a vector with an entry of 1 is made primitive by its least common denominator. */
static const xm_peer *kernel_of(const xm_peer *echelon)
{
    const exm_ring *ring = xm_peer_ring(echelon);
    size_t n = xm_peer_cols(echelon), rank = xm_peer_count_pivots(echelon);
    xm_peer *kernel = kept(xm_peer_new(n, n - rank, ring));
    mpq_ptr x = fraction("0"), scale = fraction("0");
    for (size_t free_col = 0, passed = 0; free_col < n; free_col++) {
        if (xm_peer_pivot(echelon, passed, free_col) == free_col) {
            passed++;
            continue;
        }
        mpq_set_ui(scale, 1, 1);
        for (size_t i = 0; i < rank && xm_is_rational(ring); i++) {
            xm_peer_get_fraction(x, echelon, i, free_col);
            mpz_lcm(mpq_numref(scale), mpq_numref(scale), mpq_denref(x));
        }
        if (xm_is_rational(ring))
            xm_peer_set_fraction(kernel, free_col, free_col - passed, scale);
        else
            set_integer_entry(kernel, free_col, free_col - passed, 1);
        mpq_neg(scale, scale);
        XM_EACH_PIVOT(row, col, echelon)
        xm_peer_set_multiple(kernel, col, free_col - passed, scale, echelon, row, free_col);
    }
    return kernel;
}

typedef struct {
    const xm_peer *a, *b;
    const xm_peer *echelon, *kernel;
    const xm_peer *solution, *det, *inverse, *charpoly, *smith; /* NULL where there is none */
} problem;

static const xm_peer *kept_if_any(xm_peer *peer)
{
    return peer ? kept(peer) : NULL;
}

/* Most right-hand sides are solvable by construction. */
static problem problem_of(const xm_peer *a)
{
    const exm_ring *ring = xm_peer_ring(a);
    size_t m = xm_peer_rows(a), n = xm_peer_cols(a), k = random_between(1, 3);
    problem p = {a, .echelon = kept(xm_peer_rref(in_field(a)))};
    p.b = random_between(0, 3) ? kept(xm_peer_mul(a, sparse_peer(ring, n, k, n, ANY_ENTRIES)))
                               : sparse_peer(ring, m, k, random_scale(m), SMALL);
    p.kernel = over(ring, kernel_of(p.echelon));
    p.solution = kept_if_any(xm_peer_solve_by_rref(in_field(a), in_field(p.b)));
    if (m == n && n <= 40) {
        p.inverse = kept_if_any(xm_peer_solve_by_rref(in_field(a), NULL));
        p.charpoly = kept(xm_peer_charpoly(a));
    }
    p.det = m == n ? kept(xm_peer_det(a)) : NULL;
    p.smith = is_integral(ring) && n <= 40 ? kept(xm_peer_smith(a)) : NULL;
    return p;
}

/* ---- Checking ---- */

static exm_ctx *next_context(void)
{
    static size_t turn;
    return use_backend(turn++ % backend_count())->ctx;
}

#define EXPECT_CALL(call, c, want)                                  \
    do {                                                            \
        note(NOTE_STEP, "%s, %s", how, #call);                      \
        if (FAILS((want) ? EXM_OK : EXM_UNDEFINED, call) && (want)) \
            expect_result_at(__FILE__, __LINE__, c, want);          \
    } while (0)

static void check_verbs(exm_ctx *ctx, const problem *p, const char *how)
{
    exm_mat *(*const storages[])(exm_mat *) = {made_sparse, made_sparse, made_dense};
    exm_mat *a = RANDOM_ITEM(storages)(import_peer(ctx, p->a)), *c = junk(ctx);
    exm_mat *b = RANDOM_ITEM(storages)(import_peer(ctx, p->b));
    size_t rank = SIZE_MAX, want = xm_peer_count_pivots(p->echelon);
    note(NOTE_STEP, "%s, rank", how);
    OK(exm_mat_rank(&rank, a));
    EXPECT_SIZE(rank, want);
    EXPECT_CALL(exm_mat_rref(c, &rank, a), c, p->echelon);
    EXPECT_SIZE(rank, want);
    EXPECT(exm_mat_is_sparse(a) || !exm_mat_is_sparse(c));
    EXPECT_CALL(exm_mat_nullspace(c, a), c, p->kernel);
    EXPECT(exm_mat_is_sparse(a) || !exm_mat_is_sparse(c));
    EXPECT_CALL(exm_mat_solve(b, a, b), b, p->solution);
    if (p->det)
        EXPECT_CALL(exm_mat_det(c, a), c, p->det);
    if (p->charpoly) {
        EXPECT_CALL(exm_mat_inv(c, a), c, p->inverse);
        EXPECT_CALL(exm_mat_charpoly(c, a), c, p->charpoly);
    }
    if (p->smith)
        EXPECT_CALL(exm_mat_smith(c, NULL, NULL, a), c, p->smith);
}

/* Cores in pieces of a few rows start from too few combinations, so pieces must correct them. */
static void check_each_way(const problem *p)
{
    exm_ctx *ctx = next_context();
    xm_overrides *forced = xm_ctx_overrides(ctx);
    forced->structure = XM_STRUCTURE_AUTO;
    check_verbs(ctx, p, "as planned");
    forced->structure = XM_STRUCTURE_ROUNDS;
    check_verbs(ctx, p, "in rounds");
    forced->structure = XM_STRUCTURE_CORES;
    check_verbs(ctx, p, "with a whole core");
    forced->piece_rows = random_scale(12);
    check_verbs(ctx, p, "with a core in pieces");
}

static void check_random_case(size_t round, size_t least, size_t most, size_t ring_count)
{
    const exm_ring *ring = ring_named(
        sparse_rings[round % 3 ? random_between(0, 1) : random_between(2, ring_count - 1)]);
    size_t m = random_between(least, most);
    size_t n = random_between(0, 1) ? m : random_between(least, most);
    note(NOTE_CASE, "round %zu, family %zu, %zu x %zu over %s", round, round % FAMILIES, m, n,
         exm_ring_name(ring));
    const problem p = problem_of(any_matrix(round, ring, m, n));
    check_each_way(&p);
}

static void small_matrices(void)
{
    EACH_ROUND (round, 210)
        check_random_case(round, 1, 14, sparse_ring_count);
}

static void larger_matrices(void)
{
    EACH_ROUND (round, 14)
        check_random_case(round, 30, 70, 6);
}

/* Blocks serve determinants and characteristic polynomials even where nothing can be divided. */
static void rings_that_are_no_fields(void)
{
    static const char *const rings[] = {"Z/12", "Z/(2^64)", "i32", "Z[x]", "Z/7[x]/(x^4-1)"};
    EACH_ROUND (round, 20) {
        const exm_ring *ring = ring_named(rings[round % COUNT(rings)]);
        size_t n = random_between(1, 8);
        note(NOTE_CASE, "round %zu, side %zu over %s", round, n, exm_ring_name(ring));
        xm_peer *a = kept(xm_peer_new(n, n, ring));
        for (size_t t = 0; t < 2 * n; t++)
            xm_peer_set(a, t / 2, t % 2 ? t / 2 : random_between(0, n - 1),
                        exm_ring_base(ring) ? random_between(0, 2) : 0, random_integer(5));
        exm_ctx *ctx = next_context();
        xm_ctx_overrides(ctx)->structure = XM_STRUCTURE_CORES;
        exm_mat *m = matrix(ctx, ring, n, n), *c = junk(ctx);
        mpz_ptr x = integer(0);
        for (size_t power = 0; power < xm_peer_length(a); power++) {
            for (size_t i = 0; i < n; i++) {
                for (size_t j = 0; j < n; j++) {
                    xm_peer_get(x, a, i, j, power);
                    MUST(exm_mat_set_coeff_mpz(m, i, j, power, x));
                }
            }
        }
        OK(exm_mat_det(c, m));
        EXPECT_RESULT(c, (exm_ring_base(ring) ? xm_peer_polynomial_det : xm_peer_det)(a));
        OK(exm_mat_charpoly(c, m));
        EXPECT_RESULT(c, xm_peer_berkowitz(a));
    }
}

/* ---- What the planner does by itself ---- */

static bool plan_says(exm_ctx *ctx, const char *text)
{
    const char *plan = exm_ctx_last_plan(ctx);
    return EXPECT_THAT(strstr(plan, text) != NULL, "the plan `%s` says `%s`", plan, text);
}

static void structure_in_dense_matrices(void)
{
    exm_ctx *ctx = context("cpu");
    MUST(exm_ctx_set_threads(ctx, 1)); /* with many, so small a matrix is not worth a search */
    exm_mat *c = junk(ctx);
    size_t n = 60;
    xm_peer *a = kept(xm_peer_new(n, n, Z));
    for (size_t t = 0; t < n * n; t++)
        if (t % n / 3 >= t / n / 3)
            xm_peer_set(a, t / n, t % n, 0, power_of_two(random_between(50, 90), 1));
    const xm_peer *hidden = shuffled(a, true);
    exm_mat *m = made_dense(import_peer(ctx, hidden));
    OK(exm_mat_det(c, m));
    plan_says(ctx, "20 blocks");
    EXPECT_RESULT(c, xm_peer_det(hidden));
    OK(exm_mat_charpoly(c, m));
    plan_says(ctx, "20 blocks");
    EXPECT_RESULT(c, xm_peer_charpoly(hidden));

    MUST(exm_mat_random(m, 60, 0, 1));
    OK(exm_mat_det(c, m));
    EXPECT(!strstr(exm_ctx_last_plan(ctx), "block"));
}

/* Entry (i, j) is `value` wherever j - i is one of the steps, mod n. */
static exm_mat *circulant(exm_ctx *ctx, const exm_ring *ring, size_t n, const size_t *steps,
                          const long *values, size_t count)
{
    size_t *rows = scratch(n * count, sizeof *rows), *cols = scratch(n * count, sizeof *cols);
    int64_t *entries = scratch(n * count, sizeof *entries);
    for (size_t t = 0; t < n * count; t++) {
        rows[t] = t / count;
        cols[t] = (t / count + steps[t % count]) % n;
        entries[t] = values[t % count];
    }
    exm_mat *row = matrix(ctx, ring, 1, n * count), *m = matrix(ctx, ring, n, n);
    MUST(exm_mat_import(row, entries, &(exm_layout){8, 1, 0, 1, 0, 1}));
    MUST(exm_mat_import_coordinates(m, rows, cols, row));
    return m;
}

/* A cycle's Laplacian has the cokernel Z/n + Z, and 2 I - P has the determinant 2^n - 1. */
static void too_large_to_be_dense(void)
{
    size_t n = 20000, rank;
    exm_ctx *ctx = context("cpu");
    MUST(exm_ctx_set_memory(ctx, 64 << 20));
    exm_mat *c = junk(ctx);
    exm_mat *a = circulant(ctx, Z, n, (size_t[]){0, 1, n - 1}, (long[]){2, -1, -1}, 3);
    mpz_ptr x = integer(0);
    EXPECT(OK(exm_mat_cokernel(c, a)) && exm_mat_cols(c) == 2 && OK(exm_mat_get_mpz(x, c, 0, 0)) &&
           mpz_cmp_ui(x, n) == 0);
    plan_says(ctx, "sparse pivots");
    EXPECT(OK(exm_mat_rank(&rank, a)) && rank == n - 1);
    EXPECT(OK(exm_mat_nullspace(c, a)) && OK(exm_mat_gram(c, c)) && exm_mat_cols(c) == 1 &&
           OK(exm_mat_get_mpz(x, c, 0, 0)) && mpz_cmp_ui(x, n) == 0);
    a = circulant(ctx, Z, n, (size_t[]){0, 1}, (long[]){2, -1}, 2);
    EXPECT(OK(exm_mat_det_mpz(x, a)) && mpz_cmp(x, power_of_two(n, -1)) == 0);
}

/* Each round over Z finds one more unit here, which must not go on for a thousand rounds. */
static void rounds_of_one_pivot(void)
{
    size_t n = 150;
    exm_ctx *ctx = context("cpu");
    xm_ctx_overrides(ctx)->structure = XM_STRUCTURE_ROUNDS;
    xm_peer *a = kept(xm_peer_new(n, n, Z));
    for (size_t i = 0; i < n; i++) {
        set_integer_entry(a, i, i, i ? 7 : 1);
        if (i > 0) {
            set_integer_entry(a, i, i - 1, 2);
            set_integer_entry(a, i - 1, i, 3);
        }
    }
    exm_mat *c = junk(ctx);
    OK(exm_mat_cokernel(c, import_peer(ctx, a)));
    EXPECT_SIZE(exm_mat_cols(c), 0);
    EXPECT(strtoul(exm_ctx_last_plan(ctx), NULL, 10) < 30);
}

/* The rows e_0 + e_i + e_(n+i) all begin in one column, and have a sparse kernel. */
static void rows_that_begin_alike(void)
{
    size_t n = 5000, *rows = scratch(3 * n, sizeof *rows), *cols = scratch(3 * n, sizeof *cols);
    int8_t *ones = memset(scratch(3 * n, 1), 1, 3 * n);
    for (size_t t = 0; t < 3 * n; t++) {
        rows[t] = t / 3;
        cols[t] = t % 3 ? 1 + t / 3 + (t % 3 - 1) * n : 0;
    }
    exm_ctx *ctx = context("cpu");
    MUST(exm_ctx_set_memory(ctx, 32 << 20));
    exm_mat *c = matrix(ctx, Z, 1, 3 * n), *a = matrix(ctx, Z, n, 2 * n + 1);
    MUST(exm_mat_import(c, ones, &(exm_layout){1, 1, 0, 1, 0, 1}));
    MUST(exm_mat_import_coordinates(a, rows, cols, c));
    int is_zero = 0;
    EXPECT(OK(exm_mat_nullspace(c, a)) && exm_mat_cols(c) == n + 1);
    EXPECT(OK(exm_mat_mul(c, a, c)) && OK(exm_mat_is_zero(&is_zero, c)) && is_zero);
}

/* Many large primes are in no relation. Their columns must not make the kernel count as large,
 * since leading pivots would leave nearly all of the matrix to the core. */
static void relations_that_miss_primes(void)
{
    size_t m = 12000, n = 16000, count = 0, rank = 0;
    size_t *rows = scratch(6 * m, sizeof *rows), *cols = scratch(6 * m, sizeof *cols);
    for (size_t t = 0; t < 6 * m; t++) {
        size_t least = t % 6 ? (size_t)3 << 2 * (t % 6) : 0, most = (size_t)3 << 2 * (t % 6 + 1);
        rows[count] = t / 6;
        cols[count++] = random_between(least, most - 1);
    }
    exm_ctx *ctx = context("cpu");
    MUST(exm_ctx_set_memory(ctx, 200 << 20));
    const exm_ring *ring = ring_named("Z/65521");
    exm_mat *x = matrix(ctx, ring, 1, count), *a = matrix(ctx, ring, m, n);
    exm_mat *b = matrix(ctx, ring, n, 1);
    MUST(exm_mat_random(x, 1, 0, 1));
    MUST(exm_mat_import_coordinates(a, rows, cols, x));
    MUST(exm_mat_random(b, 1, 0, 2));
    MUST(exm_mat_mul(b, a, b));
    int solves = 0;
    EXPECT(OK(exm_mat_solve(x, a, b)) && OK(exm_mat_verify(&solves, a, x, b)) && solves);
    EXPECT(OK(exm_mat_rank(&rank, a)) && OK(exm_mat_nullspace(x, a)) &&
           exm_mat_cols(x) == n - rank);
}

static void few_entries_in_a_vast_matrix(void)
{
    size_t side = (size_t)1 << 24, rank;
    exm_ctx *ctx = context("cpu");
    MUST(exm_ctx_set_memory(ctx, 32 << 20));
    exm_mat *values = matrix(ctx, Z, 1, 3), *a = matrix(ctx, Z, side, side), *c = junk(ctx);
    MUST(exm_mat_import(values, (int64_t[]){2, 4, 3}, &(exm_layout){8, 1, 0, 1, 0, 1}));
    MUST(exm_mat_import_coordinates(a, (size_t[]){5, 5, side - 1}, (size_t[]){7, side - 1, 0},
                                    values));
    mpz_ptr x = integer(1);
    EXPECT(OK(exm_mat_rank(&rank, a)) && rank == 2);
    EXPECT(OK(exm_mat_det_mpz(x, a)) && mpz_sgn(x) == 0);
    EXPECT(OK(exm_mat_rref(c, &rank, a)) && OK(exm_mat_get_mpz(x, c, 1, side - 1)) &&
           mpz_cmp_ui(x, 2) == 0);
    FAILS(EXM_UNDEFINED, exm_mat_inv(c, a));
}

static void a_core_that_cannot_fit(void)
{
    exm_ctx *ctx = context("cpu");
    size_t n = 12000, steps[12];
    long values[COUNT(steps)];
    for (size_t i = 0; i < COUNT(steps); i++) {
        steps[i] = i * (n / COUNT(steps)) + i * i * i % 997;
        values[i] = (long)i + 1;
    }
    exm_mat *a = circulant(ctx, ring_named("Z/(2^61-1)"), n, steps, values, COUNT(steps));
    MUST(exm_ctx_set_memory(ctx, 32 << 20));
    FAILS(EXM_NO_MEMORY, exm_mat_det(junk(ctx), a));
    EXPECT_THAT(strstr(exm_last_error(), "a dense core of ") != NULL, "%s", exm_last_error());
}

int main(int argc, char **argv)
{
    static const test tests[] = {TEST(small_matrices),
                                 TEST(larger_matrices),
                                 TEST(rings_that_are_no_fields),
                                 TEST(structure_in_dense_matrices),
                                 TEST(too_large_to_be_dense),
                                 TEST(rounds_of_one_pivot),
                                 TEST(rows_that_begin_alike),
                                 TEST(relations_that_miss_primes),
                                 TEST(few_entries_in_a_vast_matrix),
                                 TEST(a_core_that_cannot_fit)};
    return run_on_backends(argc, argv, tests, COUNT(tests));
}
