/* Linear algebra over Z/p, against the peer's determinants and echelon forms. */
#include <string.h>

#include "harness/backends.h"
#include "harness/mock.h"
#include "harness/peers.h"
#include "kernel/panel.h"
#include "runtime/context.h"

/* Both sides of each size of limb, and of each kind of panel. */
static const char *const primes[] = {
    "Z/2",
    "Z/3",
    "Z/251",
    "Z/257",
    "Z/65521",
    "Z/(2^31-1)",
    "Z/(2^32-5)",
    "Z/(2^32+15)",
    "Z/(2^63-25)",
    "Z/(2^64-59)",
    "Z/(2^64+13)",
    "Z/(2^127-1)",
    "Z/(2^521-1)",
    "Z/(2^24-3)",
    "Z/(2^24+43)",
    "Z/(2^128-159)",
    "Z/(2^128+51)",
    "Z/(2^256-189)",
    "Z/(2^256+297)",
    "Z/(2^607-1)",
    "Z/(2^1024-105)",
    "Z/(2^1024+643)",
};

/* ---- What the peer says ---- */

static dense *by_peer(xm_peer *(*operation)(const xm_peer *), const dense *a)
{
    xm_peer *given = kept(xm_peer_new(a->rows, a->cols, a->ring));
    for (size_t i = 0; i < a->rows * a->cols; i++)
        xm_peer_set(given, i / a->cols, i % a->cols, 0, a->entries + i);
    const xm_peer *result = kept(operation(given));
    dense *d = dense_zero(a->ring, xm_peer_rows(result), xm_peer_cols(result));
    for (size_t i = 0; i < d->rows * d->cols; i++)
        xm_peer_get(d->entries + i, result, i / d->cols, i % d->cols, 0);
    return d;
}

/* The first column with a nonzero entry in a row, or the count of columns. */
static size_t leading(const dense *d, size_t row)
{
    size_t col = 0;
    while (col < d->cols && mpz_sgn(entry(d, row, col)) == 0)
        col++;
    return col;
}

static size_t rank_of_echelon(const dense *r)
{
    size_t rank = 0;
    while (rank < r->rows && leading(r, rank) < r->cols)
        rank++;
    return rank;
}

static dense *nullspace_of_echelon(const dense *r)
{
    size_t rank = rank_of_echelon(r), *pivots = scratch(rank + 1, sizeof *pivots);
    dense *n = dense_zero(r->ring, r->cols, r->cols - rank);
    for (size_t col = 0, seen = 0; col < r->cols; col++) {
        if (seen < rank && leading(r, seen) == col) {
            pivots[seen++] = col;
            continue;
        }
        mpz_set_ui(entry(n, col, col - seen), 1);
        for (size_t i = 0; i < seen; i++)
            mpz_neg(entry(n, pivots[i], col - seen), entry(r, i, col));
    }
    return dense_reduce(n);
}

/* The solution that the echelon form of [A B] shows, or NULL. */
static dense *solution(const dense *a, const dense *b)
{
    dense *both = dense_zero(a->ring, a->rows, a->cols + b->cols);
    dense_set_block(both, 0, 0, a);
    dense_set_block(both, 0, a->cols, b);
    dense *r = by_peer(xm_peer_rref, both), *x = dense_zero(a->ring, a->cols, b->cols);
    for (size_t i = 0, rank = rank_of_echelon(r); i < rank; i++) {
        if (leading(r, i) >= a->cols)
            return NULL;
        dense_set_block(x, leading(r, i), 0, dense_block(r, i, a->cols, 1, b->cols));
    }
    return x;
}

/* A matrix, and every answer about it. */
typedef struct {
    const dense *a, *profile; /* the rank profile matrix, if it is known */
    const dense *rref, *nullspace, *left_nullspace, *det, *inverse, *b[2], *x[2];
} problem;

static problem pose(const dense *a, const dense *profile)
{
    problem p = {a, profile, .rref = by_peer(xm_peer_rref, a)};
    p.nullspace = nullspace_of_echelon(p.rref);
    p.left_nullspace =
        dense_transpose(nullspace_of_echelon(by_peer(xm_peer_rref, dense_transpose(a))));
    if (a->rows == a->cols) {
        p.det = by_peer(xm_peer_det, a);
        p.inverse = solution(a, dense_identity(a->ring, a->rows, a->rows));
    }
    p.b[0] = dense_mul(a, dense_random(a->ring, a->cols, random_between(1, 5), 1));
    p.b[1] = dense_random(a->ring, a->rows, 1, 1);
    for (size_t i = 0; i < 2; i++)
        p.x[i] = solution(a, p.b[i]);
    return p;
}

/* ---- Checking every call ---- */

/* A call gives `want`; or if that is NULL, it is undefined and leaves its output alone. */
#define EXPECT_ANSWER(call, c, want)                       \
    do {                                                   \
        const dense *before = (want) ? NULL : download(c); \
        FAILS((want) ? EXM_OK : EXM_UNDEFINED, call);      \
        EXPECT_MATRIX(c, (want) ? (want) : before);        \
    } while (0)

static void release_factors(void *f)
{
    exm_factors_free(f);
}

static exm_factors *factors_of(const exm_mat *a)
{
    exm_factors *f = NULL;
    MUST(exm_mat_lu(&f, a));
    return keep(f, release_factors);
}

static dense *part(exm_mat *c, const exm_factors *f, const char *name)
{
    MUST(exm_factors_get(c, f, name));
    return download(c);
}

static void check_parts(exm_ctx *ctx, const exm_factors *f, const problem *p)
{
    exm_mat *c = junk(ctx);
    const dense *rows = part(c, f, "P"), *l = part(c, f, "L"), *u = part(c, f, "U");
    const dense *cols = part(c, f, "Q"), *l_transposed = dense_transpose(l);
    size_t rank = exm_factors_rank(f);
    if (!EXPECT(l->rows == p->a->rows && l->cols == rank && u->rows == rank &&
                u->cols == p->a->cols))
        return;
    for (size_t i = 0; i < rank; i++)
        EXPECT(leading(u, i) == i && leading(l_transposed, i) == i &&
               mpz_cmp_ui(entry(l, i, i), 1) == 0);
    EXPECT_MATRIX(upload(ctx, p->a), dense_mul(dense_mul(rows, l), dense_mul(u, cols)));
    if (p->profile)
        EXPECT_MATRIX(upload(ctx, p->profile),
                      dense_mul(dense_block(rows, 0, 0, rows->rows, rank),
                                dense_block(cols, 0, 0, rank, cols->cols)));
}

/* Each call gets a copy of its own, which is also the output every other time. */
static void check_destructive(exm_ctx *ctx, const problem *p)
{
    const dense *zero = dense_zero(p->a->ring, p->a->rows, p->a->cols);
    enum { RREF, NULLSPACE, SOLVE, DET, INV };
    const dense *wanted[] = {p->rref, p->nullspace, p->x[0], p->det, p->inverse};
    EACH (verb, p->det ? INV + 1 : DET) {
        exm_mat *a = upload(ctx, p->a), *c = random_between(0, 1) ? a : junk(ctx);
        FAILS(wanted[verb] ? EXM_OK : EXM_UNDEFINED,
              verb == RREF        ? exm_mat_rref_destructive(c, NULL, a)
              : verb == NULLSPACE ? exm_mat_nullspace_destructive(c, a)
              : verb == SOLVE     ? exm_mat_solve_destructive(c, a, upload(ctx, p->b[0]))
              : verb == DET       ? exm_mat_det_destructive(c, a)
                                  : exm_mat_inv_destructive(c, a));
        if (wanted[verb])
            EXPECT_MATRIX(c, wanted[verb]);
        if (!wanted[verb] || c != a)
            EXPECT_MATRIX(a, zero);
    }
    size_t rank = SIZE_MAX;
    EXPECT(OK(exm_mat_rank_destructive(&rank, upload(ctx, p->a))) &&
           rank == rank_of_echelon(p->rref));
    exm_factors *f = NULL;
    MUST(exm_mat_lu_destructive(&f, upload(ctx, p->a)));
    check_parts(ctx, keep(f, release_factors), p);
}

static void check(exm_ctx *ctx, const problem *p, bool with_parts)
{
    exm_mat *a = upload(ctx, p->a), *c = upload(ctx, p->b[0]);
    const exm_factors *f = factors_of(a);
    size_t rank = SIZE_MAX, want = rank_of_echelon(p->rref);
    EXPECT_SIZE(exm_factors_rank(f), want);
    EXPECT(OK(exm_mat_rank(&rank, a)) && rank == want);
    rank = SIZE_MAX;
    EXPECT_ANSWER(exm_mat_rref(c, &rank, a), c, p->rref);
    EXPECT_SIZE(rank, want);
    EXPECT_ANSWER(exm_mat_nullspace(c, a), c, p->nullspace);
    EXPECT_ANSWER(exm_mat_left_nullspace(c, a), c, p->left_nullspace);
    for (size_t i = 0; i < 2; i++) {
        exm_mat *b = upload(ctx, p->b[i]);
        EXPECT_ANSWER(exm_mat_solve(c, a, b), c, p->x[i]);
        EXPECT_ANSWER(exm_factors_solve(b, f, b), b, p->x[i]);
    }
    if (p->det) {
        EXPECT_ANSWER(exm_mat_det(c, a), c, p->det);
        EXPECT_ANSWER(exm_mat_inv(c, a), c, p->inverse);
        EXPECT_ANSWER(exm_factors_det(c, f), c, p->det);
    }
    EXPECT_MATRIX(a, p->a);
    if (with_parts) {
        check_parts(ctx, f, p);
        check_destructive(ctx, p);
    }
}

/* With panels of that many rows, in bands of a few, or with the usual ones for 0; and classically.
 */
static void check_everywhere(const dense *a, const dense *profile, size_t panel_rows)
{
    size_t band_panels = panel_rows ? random_between(0, 4) : 0;
    note(NOTE_CASE, "%zu x %zu over %.40s, bands of %zu panels of %zu", a->rows, a->cols,
         exm_ring_name(a->ring), band_panels, panel_rows);
    problem p = pose(a, profile);
    size_t chosen = random_between(0, backend_count() - 1);
    EACH_BACKEND (be) {
        xm_ctx_overrides(be->ctx)->panel_rows = panel_rows;
        xm_ctx_overrides(be->ctx)->band_panels = band_panels;
        xm_ctx_overrides(be->ctx)->elimination = XM_BY_BLOCKS;
        check(be->ctx, &p, be->is_gpu || be_index == chosen);
    }
    EACH_BACKEND (be) {
        xm_ctx_overrides(be->ctx)->elimination = XM_CLASSICALLY;
        if (!be->is_gpu && be_index == chosen)
            check(be->ctx, &p, true);
    }
}

/* ---- Rank profiles ---- */

static dense *invertible_upper(const exm_ring *ring, size_t side)
{
    dense *u = dense_random(ring, side, side, 1);
    for (size_t i = 0; i < side; i++) {
        for (size_t j = 0; j < i; j++)
            mpz_set_ui(entry(u, i, j), 0);
        if (mpz_sgn(entry(u, i, i)) == 0)
            mpz_set_ui(entry(u, i, i), 1);
    }
    return u;
}

/* L R U has the rank profile matrix R, for any invertible triangles. */
static dense *with_profile(const dense *r)
{
    return dense_mul(dense_mul(dense_transpose(invertible_upper(r->ring, r->rows)), r),
                     invertible_upper(r->ring, r->cols));
}

/* The matrix with a one in row i at digit i of `code`, in base cols + 1; NULL if columns clash. */
static dense *profile_of_code(const exm_ring *ring, size_t rows, size_t cols, size_t code)
{
    dense *r = dense_zero(ring, rows, cols);
    for (size_t i = 0, used = 0; i < rows; i++, code /= cols + 1) {
        size_t col = code % (cols + 1);
        if (col == cols)
            continue;
        if (used >> col & 1)
            return NULL;
        used |= (size_t)1 << col;
        mpz_set_ui(entry(r, i, col), 1);
    }
    return r;
}

static void every_small_rank_profile(void)
{
    enum { SIDES = 5 };
    EACH (shape, (size_t)SIDES * SIDES) {
        size_t rows = shape / SIDES, cols = shape % SIDES, codes = 1;
        for (size_t i = 0; i < rows; i++)
            codes *= cols + 1;
        EACH_CASE (code, codes) {
            const dense *r = profile_of_code(ring_named(RANDOM_ITEM(primes)), rows, cols, code);
            if (r)
                check_everywhere(with_profile(r), r, random_between(0, 3));
        }
    }
}

static dense *random_profile(const exm_ring *ring, size_t rows, size_t cols, size_t rank)
{
    dense *r = dense_zero(ring, rows, cols);
    bool *used = scratch(cols, sizeof *used);
    while (rank > 0) {
        size_t row = random_between(0, rows - 1), col = random_between(0, cols - 1);
        if (!used[col] && leading(r, row) == cols) {
            used[col] = true;
            mpz_set_ui(entry(r, row, col), 1);
            rank--;
        }
    }
    return r;
}

static void deep_recursions(void)
{
    EACH_ROUND (round, 40) {
        size_t rows = random_between(1, 30), cols = round % 3 ? random_between(1, 30) : rows;
        size_t most = xm_min(rows, cols), rank = round % 2 ? random_between(0, most) : most;
        const dense *r =
            random_profile(ring_named(primes[round % COUNT(primes)]), rows, cols, rank);
        check_everywhere(round % 5 ? with_profile(r) : r, r, random_between(1, 7));
    }
}

/* ---- Sizes and values ---- */

static void around_the_panels(void)
{
    enum { H = XM_PANEL_ROWS };
    static const struct {
        const char *ring;
        size_t rows, cols, rank;
    } cases[] = {
        {"Z/(2^31-1)", H - 1, H - 1, H - 1},
        {"Z/(2^64-59)", H, H, H},
        {"Z/(2^32-5)", H + 1, H + 1, H + 1},
        {"Z/2", 2 * H + 1, 2 * H + 1, 2 * H + 1},
        {"Z/251", 2 * H + 3, H + 1, H},
        {"Z/(2^32+15)", H + 2, 2 * H, H - 9},
        {"Z/(2^127-1)", 15, 15, 15},
        {"Z/(2^64+13)", 16, 16, 16},
        {"Z/(2^521-1)", 17, 17, 17},
        {"Z/(2^127-1)", 35, 40, 30},
        {"Z/65521", 3 * H, 3, 2},
        {"Z/(2^31-1)", 2 * H, 4, 4},
        {"Z/(2^24-3)", 40, 5, 5},
        {"Z/(2^61-1)", 4, 98, 3}, /* both sides of 32 free columns for each pivot */
        {"Z/(2^61-1)", 4, 99, 3},
        {"Z/2", 5, 140, 4},
        {"Z/3", 3, 70, 2},
        {"Z/(2^32-5)", 33, 50, 33},
        {"Z/(2^61-1)", 17, 17, 16},
        {"Z/(2^127-1)", 9, 9, 9},
    };
    EACH_CASE (i, COUNT(cases)) {
        const dense *r =
            random_profile(ring_named(cases[i].ring), cases[i].rows, cases[i].cols, cases[i].rank);
        check_everywhere(with_profile(r), r, 0);
    }
}

/* A product of two small triangles has small factors, and mod a wide prime the host multiplies
 * those at their own width. Their products fall on both sides of n. */
static void small_factors_mod_a_wide_prime(void)
{
    static const size_t widths[] = {1, 2, 29, 31, 32, 33, 60, 64, 65, 127};
    EACH_CASE (i, 2 * COUNT(widths)) {
        const exm_ring *ring = ring_named(i % 2 ? "Z/(2^127-1)" : "Z/(2^256-189)");
        size_t side = random_between(9, 40);
        dense *triangles[2];
        for (size_t t = 0; t < 2; t++) {
            triangles[t] = dense_zero(ring, side, side);
            const dense *z = dense_random(ring_named("Z"), side, side, widths[i / 2]);
            for (size_t at = 0; at < side * side; at++) {
                if (at / side == at % side)
                    mpz_set_ui(triangles[t]->entries + at, 1);
                else if ((at / side < at % side) == t && random_between(0, 3) == 0)
                    mpz_set(triangles[t]->entries + at, z->entries + at);
            }
            dense_reduce(triangles[t]);
        }
        check_everywhere(dense_mul(triangles[0], triangles[1]), dense_identity(ring, side, side),
                         0);
    }
}

/* From this side on, the panels of a wide prime are higher. */
static void large_with_a_wide_prime(void)
{
    if (!affordable("a large matrix mod a wide prime"))
        return;
    const dense *a = dense_random(ring_named("Z/(2^64+13)"), 256, 256, 1);
    exm_mat *m = upload(first_context(), a), *inverse = junk(first_context());
    int equal = 0;
    OK(exm_mat_inv(inverse, m));
    OK(exm_mat_verify(&equal, m, inverse,
                      upload(first_context(), dense_identity(a->ring, 256, 256))));
    EXPECT(equal);
}

/* A GPU gives 16 columns to a block, or 8 mod a wide prime. Blocks past the first 80 or 72 columns
 * sleep unless they are needed. Past 4096 columns, a thread watches more than one block. */
static void distant_pivots(void)
{
    static const size_t starts[] = {0, 71, 79, 80}, steps[] = {1, 16, 4096 - 79, 16384};
    static const char *const rings[] = {"Z/(2^31-1)", "Z/(2^64-59)", "Z/(2^127-1)"};
    EACH_CASE (i, COUNT(starts) * COUNT(steps) * COUNT(rings)) {
        size_t first = starts[i % COUNT(starts)];
        size_t last = first + steps[i / COUNT(starts) % COUNT(steps)];
        const exm_ring *ring = ring_named(rings[i / (COUNT(starts) * COUNT(steps))]);
        dense *a = dense_zero(ring, 3, last + 3), *tail = dense_random(ring, 3, 3, 1);
        mpz_set_ui(entry(tail, 0, 0), 1);
        dense_set_block(a, 0, last, tail);
        mpz_set_ui(entry(a, 2, first), 1);
        const dense *want = by_peer(xm_peer_rref, a);
        EACH_BACKEND (be) {
            exm_mat *c = upload(be->ctx, a);
            EXPECT_ANSWER(exm_mat_rref(c, NULL, c), c, want);
        }
    }
}

/* The first rows of a tall matrix are factored by themselves. They may have all the pivots, all but
 * one, or none. */
static void tall_matrices(void)
{
    EACH_CASE (i, 28) {
        size_t cols = i % 2 ? 8 : 7, rows = 45, late = (size_t[]){0, 1, 2, 30}[i / 7];
        dense *r = dense_zero(ring_named(primes[i % 14]), rows, cols);
        for (size_t j = 0; j < cols; j++)
            mpz_set_ui(entry(r, late + j, (j + i) % cols), 1);
        check_everywhere(with_profile(r), r, 0);
    }
}

/* On both sides of a GPU's band of 8 panels, with pivots that are in order, scattered, or in every
 * other row. */
static void around_a_band(void)
{
    if (!has_gpu_for("matrices of a whole band") || !affordable("matrices of a whole band"))
        return;
    EACH_CASE (i, 3) {
        const exm_ring *ring = ring_named(i == 1 ? "Z/3" : "Z/(2^31-1)");
        size_t rows = 8 * XM_PANEL_ROWS - 1 + i, cols = rows + 40 * i;
        dense *a = dense_random(ring, rows, cols, 1);
        for (size_t row = 0; i > 0 && row < rows; row++) {
            for (size_t col = 0, start = random_between(0, cols); i == 1 && col < start; col++)
                mpz_set_ui(entry(a, row, col), 0);
            if (i == 2 && row % 2)
                dense_set_block(a, row, 0, dense_block(a, row / 2, 0, 1, cols));
        }
        const dense *want = by_peer(i ? xm_peer_rref : xm_peer_det, a);
        EACH_BACKEND (be) {
            if (!be->is_gpu)
                continue;
            exm_mat *c = upload(be->ctx, a);
            EXPECT_ANSWER(i ? exm_mat_rref(c, NULL, c) : exm_mat_det(c, c), c, want);
        }
    }
}

/* With -1 all over U and over L's inverse, the sums of a panel are as large as they can be. */
static void largest_sums(void)
{
    static const char *const rings[] = {"Z/(2^32-5)", "Z/(2^32+15)", "Z/(2^64-59)"};
    EACH_CASE (i, COUNT(rings)) {
        size_t n = XM_PANEL_ROWS;
        dense *u = dense_identity(ring_named(rings[i]), n, n);
        for (size_t at = 0; at < n * n; at++)
            mpz_sub_ui(u->entries + at, u->entries + at, at / n < at % n);
        const dense *l = solution(dense_transpose(dense_reduce(u)), dense_identity(u->ring, n, n));
        check_everywhere(dense_mul(l, u), NULL, 0);
    }
}

/* Small entries mod a large prime take few limbs, and one large entry is then kept apart. */
static void narrow_entries_and_outliers(void)
{
    const exm_ring *ring = ring_named("Z/(2^2203-1)");
    dense *a = dense_over(ring, dense_random(ring_named("Z"), 12, 12, 3));
    check_everywhere(a, NULL, 5);
    mpz_set(entry(a, 3, 4), power_of_two(2000, 1));
    check_everywhere(a, NULL, 5);
}

/* ---- Classical elimination ---- */

/* Checks as the library chooses, and returns whether it finds the rank classically. */
static bool check_as_chosen(const dense *a)
{
    note(NOTE_CASE, "%zu x %zu over %.40s", a->rows, a->cols, exm_ring_name(a->ring));
    problem p = pose(a, NULL);
    exm_ctx *ctx = context("cpu");
    size_t rank;
    MUST(exm_ctx_set_threads(ctx, 1));
    xm_ctx_overrides(ctx)->structure = XM_STRUCTURE_NEVER;
    check(ctx, &p, false);
    OK(exm_mat_rank(&rank, upload(ctx, a)));
    return strstr(exm_ctx_last_plan(ctx), "classical") != NULL;
}

/* With ones in L and -1 in U, every product is (n - 1)^2. The moduli and sides lie on both sides of
 * where such sums are reduced on the way, and of where they leave a limb. */
static void largest_classical_sums(void)
{
    static const char *const rings[] = {"Z/(2^28-57)", "Z/(2^29-3)",  "Z/(2^30-35)",
                                        "Z/(2^31-1)",  "Z/(2^31+11)", "Z/(2^64-59)"};
    static const size_t sides[] = {2, 3, 14, 15, 62, 63};
    EACH_CASE (i, COUNT(rings) * COUNT(sides)) {
        size_t n = sides[i % COUNT(sides)];
        dense *l = dense_zero(ring_named(rings[i / COUNT(sides)]), n, n),
              *u = dense_over(l->ring, l);
        for (size_t at = 0; at < n * n; at++) {
            mpz_set_ui(l->entries + at, at / n >= at % n);
            mpz_set_si(u->entries + at, -(at / n <= at % n));
        }
        problem p = pose(dense_mul(l, dense_reduce(u)), NULL);
        exm_ctx *ctx = context("cpu");
        xm_ctx_overrides(ctx)->elimination = XM_CLASSICALLY;
        check(ctx, &p, false);
    }
}

/* The first 4, 12 and 36 columns of a square are tried alone, and m + 8 of a flat matrix. */
static void the_first_columns(void)
{
    static const size_t squares[][2] = {{31, 3},  {32, 3},   {32, 4},  {96, 11},
                                        {96, 12}, {288, 35}, {288, 36}};
    EACH_CASE (i, COUNT(squares)) {
        size_t side = squares[i][0], col = squares[i][1];
        dense *a =
            dense_random(ring_named(primes[side > 96 ? 4 : random_between(1, 11)]), side, side, 1);
        dense_set_block(a, 0, col, dense_block(a, 0, col / 2, side, 1));
        EXPECT(mpz_sgn(by_peer(xm_peer_det, a)->entries) == 0);
        check_as_chosen(a);
    }
    EACH_CASE (i, 4) { /* mod a wide prime, from a side of 16 on */
        size_t side = 15 + i % 2;
        dense *a = dense_random(ring_named("Z/(2^64+13)"), side, side, 1);
        dense_set_block(a, 0, 3 + i / 2, dense_block(a, 0, 1, side, 1));
        check_as_chosen(a);
    }
    EACH_CASE (i, 4) {
        dense *r = dense_zero(ring_named(RANDOM_ITEM(primes)), 3, 21 + i / 2);
        for (size_t row = 0; row < 3; row++)
            mpz_set_ui(entry(r, row, 10 + i % 2 - 4 * row), 1);
        check_as_chosen(with_profile(r));
    }
}

/* With up to 8 columns and over 16 rows, or up to 8 rows and many more columns, a row that adds
 * nothing is only checked. The pivots lie anywhere, so that the check also fails anywhere. */
static void slender_matrices(void)
{
    static const size_t shapes[][2] = {{16, 4}, {17, 4}, {40, 1}, {40, 8}, {40, 9},
                                       {4, 23}, {4, 24}, {4, 95}, {4, 96}, {8, 128},
                                       {1, 40}, {8, 40}, {9, 40}};
    enum { PRIMES = 12 };
    EACH_CASE (i, PRIMES * COUNT(shapes)) {
        size_t m = shapes[i / PRIMES][0], n = shapes[i / PRIMES][1];
        dense *r = dense_zero(ring_named(primes[i % PRIMES]), m, n);
        bool *is_taken = scratch(m + n, sizeof *is_taken);
        EACH (pivot, random_between(0, 2 * xm_min(m, n))) {
            size_t row = random_between(0, m - 1), col = random_between(0, n - 1);
            if (!is_taken[row] && !is_taken[m + col])
                mpz_set_ui(entry(r, row, col), is_taken[row] = is_taken[m + col] = true);
        }
        check_everywhere(i % 5 ? with_profile(r) : r, r, 0);
    }
}

/* The last row is the sum of seven others, so every product in its check is (n - 1)^2, and the
 * sum passes two words or the room of one. With a 1 added at its end, it is independent. */
static void largest_checked_sums(void)
{
    static const char *const rings[] = {"Z/(2^20-3)", "Z/(2^22-3)",  "Z/(2^31-1)",
                                        "Z/(2^61-1)", "Z/(2^62-57)", "Z/(2^64-59)"};
    EACH_CASE (i, 2 * COUNT(rings)) {
        dense *a = dense_zero(ring_named(rings[i / 2]), 20, 8);
        EACH (k, 7) {
            mpz_set_si(entry(a, k, k), 1);
            mpz_set_si(entry(a, k, 7), -1);
            mpz_set_si(entry(a, 19, k), 1);
        }
        mpz_set_si(entry(a, 19, 7), -7 + (long)(i % 2));
        EXPECT(check_as_chosen(dense_reduce(a)));
    }
}

/* A band stays sparse. An arrow fills in, so that classical elimination gives up on the way. */
static void classical_only_while_it_pays(void)
{
    enum { SIDE = 200 };
    static const char *const rings[] = {"Z/65521", "Z/(2^61-1)", "Z/(2^127-1)"};
    EACH_CASE (i, 2 * COUNT(rings)) {
        bool is_arrow = i % 2;
        size_t side = i / 2 == 2 ? SIDE / 2 : SIDE;
        dense *a = dense_random(ring_named(rings[i / 2]), side, side, 1);
        for (size_t at = 0; at < side * side; at++) {
            size_t row = at / side, col = at % side;
            if (is_arrow ? row > 0 && col > 0 && row != col : row > col + 1 || col > row + 1)
                mpz_set_ui(a->entries + at, 0);
            else
                mpz_set_ui(a->entries + at, random_between(1, 60000));
        }
        EXPECT(check_as_chosen(a) != is_arrow);
    }
}

/* ---- The rules of the calls ---- */

static void aliasing_and_powers(void)
{
    const dense *a = with_profile(dense_identity(ring_named("Z/(2^61-1)"), 9, 9));
    problem p = pose(a, NULL);
    EACH_BACKEND (be) {
        exm_mat *c = upload(be->ctx, a);
        EXPECT_ANSWER(exm_mat_inv(c, c), c, p.inverse);
        EXPECT_ANSWER(exm_mat_pow(c, c, integer(-2)), c, dense_mul(a, a));
        EXPECT_ANSWER(exm_mat_solve(c, c, c), c, p.rref);
        EXPECT_ANSWER(exm_mat_nullspace(c, c), c, p.nullspace);

        c = upload(be->ctx, a);
        mpz_ptr det = integer(0);
        EXPECT(OK(exm_mat_det_mpz(det, c)) && mpz_cmp(det, by_peer(xm_peer_det, a)->entries) == 0);
        const exm_factors *f = factors_of(c);
        EXPECT_ANSWER(exm_mat_det(c, c), c, p.det);
        check_parts(be->ctx, f, &p); /* which have outlived A */
        EXPECT(strstr(exm_ctx_last_plan(be->ctx), be->is_gpu ? "on gpu" : "on cpu") != NULL);
        FAILS(EXM_UNDEFINED, exm_mat_pow(c, matrix(be->ctx, a->ring, 2, 2), integer(-1)));
    }
}

static void bad_calls(void)
{
    exm_ctx *ctx = first_context(), *other = context("cpu");
    const dense *before = dense_random(ring_named("Z/7"), 2, 3, 1);
    exm_mat *c = upload(ctx, before), *wide = upload(ctx, before),
            *square = matrix(ctx, before->ring, 3, 3);
    exm_factors *none = NULL, *f = factors_of(wide);
    size_t rank = 9;
    FAILS(EXM_BAD_ARGUMENT, exm_mat_det(c, wide));
    FAILS(EXM_BAD_ARGUMENT, exm_mat_inv(c, wide));
    FAILS(EXM_BAD_ARGUMENT, exm_mat_solve(c, wide, square));
    FAILS(EXM_BAD_ARGUMENT, exm_mat_solve(c, square, matrix(ctx, ring_named("Z/5"), 3, 1)));
    FAILS(EXM_BAD_ARGUMENT, exm_mat_solve(c, square, matrix(other, before->ring, 3, 1)));
    FAILS(EXM_BAD_ARGUMENT, exm_mat_rref(c, &rank, matrix(other, before->ring, 3, 1)));
    FAILS(EXM_BAD_ARGUMENT, exm_mat_rank(NULL, wide));
    FAILS(EXM_BAD_ARGUMENT, exm_mat_lu(&none, NULL));
    FAILS(EXM_BAD_ARGUMENT, exm_mat_nullspace(c, matrix(ctx, before->ring, 0, (size_t)1 << 30)));
    FAILS(EXM_BAD_ARGUMENT, exm_factors_det(c, f));
    FAILS(EXM_BAD_ARGUMENT, exm_factors_solve(c, f, square));
    FAILS(EXM_BAD_ARGUMENT, exm_factors_get(c, f, "D"));
    FAILS(EXM_BAD_ARGUMENT, exm_factors_get(c, f, ""));
    FAILS(EXM_BAD_ARGUMENT, exm_factors_get(matrix(other, before->ring, 1, 1), f, "L"));
    FAILS(EXM_UNSUPPORTED, exm_mat_rref(c, NULL, matrix(ctx, ring_named("Z/7[x]"), 2, 2)));
    FAILS(EXM_UNSUPPORTED, exm_mat_rank(&rank, matrix(ctx, ring_named("f64"), 0, 2)));
    FAILS(EXM_UNSUPPORTED, exm_mat_solve_jacobi(c, NULL, square, square, 0.1, 10));
    EXPECT(rank == 9 && none == NULL);
    EXPECT_MATRIX(c, before);
}

/* Each modulus is p q. The last pivot is p, or else 1, and no entry of A shares a factor with n. */
static void no_field(void)
{
    static const char *const factors[][2] = {
        {"Z/11", "Z/13"}, {"Z/(2^31-1)", "Z/(2^32-5)"}, {"Z/(2^61-1)", "Z/(2^127-1)"}};
    EACH (i, 2 * COUNT(factors)) {
        mpz_ptr p = modulus_of(ring_named(factors[i / 2][0])), n = integer(0), found = integer(0);
        mpz_mul(n, p, modulus_of(ring_named(factors[i / 2][1])));
        dense *a = dense_identity(ring_mod(n), 5, 5);
        mpz_set_ui(entry(a, 3, 4), 1);
        mpz_set_ui(entry(a, 4, 3), 1);
        mpz_add_ui(entry(a, 4, 4), i % 2 ? p : integer(1), 1);
        EACH_BACKEND (be) {
            xm_ctx_overrides(be->ctx)->panel_rows = random_between(0, 1) ? 3 : 0;
            exm_mat *m = upload(be->ctx, a);
            exm_factors *f = NULL;
            size_t rank;
            FAILS(EXM_UNDEFINED, exm_mat_rank(&rank, m));
            OK(exm_ctx_last_divisor(found, be->ctx));
            EXPECT(i % 2 || i == 0 ? mpz_cmp(found, p) == 0 : mpz_sgn(found) == 0);
            FAILS(EXM_UNDEFINED, exm_mat_rref(m, NULL, m));
            FAILS(EXM_UNDEFINED, exm_mat_lu(&f, m));
            EXPECT_MATRIX(m, a);
            OK(exm_mat_det(m, matrix(be->ctx, a->ring, 1, 1)));
            EXPECT(OK(exm_ctx_last_divisor(found, be->ctx)) && mpz_sgn(found) == 0);
        }
    }
    size_t rank;
    FAILS(EXM_UNDEFINED, exm_mat_rank(&rank, matrix(first_context(), ring_named("Z/1"), 2, 2)));
    FAILS(EXM_UNDEFINED, exm_mat_rank(&rank, matrix(first_context(), ring_named("i32"), 2, 2)));
    FAILS(EXM_UNDEFINED, exm_mat_rank(&rank, matrix(first_context(), ring_named("Z/6"), 0, 2)));
}

/* The paths that only a device with its own memory takes, for machines without one. */
static void on_a_mock_gpu(void)
{
    exm_ctx *ctx = mock_context("gpu");
    xm_ctx_overrides(ctx)->panel_rows = 4;
    EACH (i, COUNT(primes)) {
        const dense *r = random_profile(ring_named(primes[i]), 13, 13, i % 2 ? 13 : 9);
        problem p = pose(with_profile(r), r);
        check(ctx, &p, true);
    }
}

/* The destructive calls hold less than two copies at any time. */
static void in_place(void)
{
    if (!affordable("a matrix that outweighs its scratch"))
        return;
    enum { ROWS = 32, COLS = 1 << 18 };
    EACH_BACKEND (be) {
        exm_mat *a = matrix(be->ctx, ring_named("Z/(2^61-1)"), ROWS, COLS);
        size_t rank = 0, bytes = (size_t)ROWS * COLS * sizeof(uint64_t);
        xm_ctx_overrides(be->ctx)->panel_rows = 4;
        xm_ctx_overrides(be->ctx)->band_panels = 1;
        xm_ctx_overrides(be->ctx)->workspace = bytes / 8;
        if (be->is_gpu) /* whose direct products heed only a cap, having no tiles */
            xm_ctx_overrides(be->ctx)->lowerings = 1U << XM_CRT;
        MUST(exm_mat_random(a, 1, 0, 1));
        size_t before = xm_ctx_footprint(be->ctx, be->is_gpu).held;
        EXPECT(OK(exm_mat_rref_destructive(a, &rank, a)) && rank == ROWS);
        size_t more = xm_ctx_footprint(be->ctx, be->is_gpu).peak - before;
        EXPECT_THAT(more < bytes * 3 / 4, "%zu bytes are held beside %zu", more, bytes);
    }
}

/* The cap leaves no room for the factors and their scratch. */
static void in_tiles(void)
{
    enum { SIDE = 160 };
    if (!has_gpu_for("elimination in tiles"))
        return;
    EACH_CASE (i, 4) {
        const dense *r = random_profile(ring_named(i % 2 ? "Z/(2^127-1)" : "Z/(2^31-1)"), SIDE,
                                        SIDE + i / 2 * 9, i / 2 ? SIDE - 30 : SIDE);
        problem p = pose(with_profile(r), r);
        size_t bytes = (size_t)SIDE * SIDE * (i % 2 ? 16 : 4), rank = 0;
        EACH_BACKEND (be) {
            if (!be->is_gpu)
                continue;
            exm_ctx *ctx = be->ctx;
            xm_ctx_overrides(ctx)->panel_rows = 8;
            MUST(exm_ctx_set_device_memory(ctx,
                                           ctx->devices[XM_GPU].backend->own_bytes + 2 * bytes));
            EXPECT(OK(exm_mat_rank(&rank, upload(ctx, p.a))) && rank == rank_of_echelon(p.rref));
            EXPECT(strstr(exm_ctx_last_plan(ctx), "in tiles, on gpu") != NULL);
            check(ctx, &p, true);
            MUST(exm_ctx_set_device_memory(ctx, 0));
        }
    }
}

/* As for products, the GPU is opened once the time that it would have saved repays that. */
static void auto_moves_when_it_pays(void)
{
    mock_every_gpu();
    exm_ctx *ctx = context("auto");
    MUST(exm_ctx_set_threads(ctx, 1));
    ctx->gpu_savings = 1;
    EACH (large, affordable("a matrix that repays the GPU") ? 2 : 1) {
        size_t side = large ? 600 : 8, rank;
        exm_mat *a = matrix(ctx, ring_named("Z/(2^61-1)"), side, side);
        OK(exm_mat_random(a, 1, 0, 1));
        EXPECT(OK(exm_mat_rank(&rank, a)) && rank == side);
        EXPECT(strstr(exm_ctx_last_plan(ctx),
                      large ? "recursion, on gpu" : "classical elimination, on cpu") != NULL);
    }
}

int main(int argc, char **argv)
{
    static const test tests[] = {
        TEST(every_small_rank_profile),
        TEST(deep_recursions),
        TEST(around_the_panels),
        TEST(small_factors_mod_a_wide_prime),
        TEST(large_with_a_wide_prime),
        TEST(distant_pivots),
        TEST(tall_matrices),
        TEST(around_a_band),
        TEST(largest_sums),
        TEST(narrow_entries_and_outliers),
        TEST(largest_classical_sums),
        TEST(the_first_columns),
        TEST(slender_matrices),
        TEST(largest_checked_sums),
        TEST(classical_only_while_it_pays),
        TEST(aliasing_and_powers),
        TEST(bad_calls),
        TEST(no_field),
        TEST(on_a_mock_gpu),
        TEST(in_place),
        TEST(in_tiles),
        TEST(auto_moves_when_it_pays),
    };
    return run_on_backends(argc, argv, tests, COUNT(tests));
}
