/* Linear algebra over Z and Q, through the public calls, on inputs that would fool a short cut. */
#include <string.h>

#include "harness/devices.h"
#include "harness/systems.h"
#include "linalg/integer/rank-profile.h"
#include "linalg/integer/remainders.h"

#define Z ring_named("Z")
#define Q ring_named("Q")

static dense *unit_triangle(size_t n, size_t bits, bool lower)
{
    dense *d = dense_uniform(n, n, bits);
    for (size_t i = 0; i < n; i++)
        for (size_t j = i; j < n; j++)
            mpz_set_ui(lower ? entry(d, i, j) : entry(d, j, i), i == j);
    return d;
}

/* L M U has the rank profile matrix of M, and its determinant. */
static dense *disguised(const dense *m, size_t bits)
{
    return dense_mul(dense_mul(unit_triangle(m->rows, bits, true), m),
                     unit_triangle(m->cols, bits, false));
}

static dense *consistent_with(const dense *a, size_t k)
{
    return dense_mul(a, dense_uniform(a->cols, k, 5));
}

/* Of the first prime that proposes pivots and the next below it, and of the first that a batch
 * takes. */
static mpz_ptr first_primes(size_t proposing, size_t batched)
{
    mpz_ptr product = integer(1), p = integer(XM_FIRST_PROFILE_PRIME);
    for (; proposing > 0; mpz_sub_ui(p, p, 2)) {
        if (mpz_probab_prime_p(p, 25)) {
            mpz_mul(product, product, p);
            proposing--;
        }
    }
    uint32_t *primes = scratch(batched, sizeof *primes);
    EACH (i, xm_primes_below(primes, batched, 1 << XM_PRIME_BITS))
        mpz_mul_ui(product, product, primes[i]);
    return product;
}

static bool plan_says(exm_ctx *ctx, const char *words)
{
    const char *plan = exm_ctx_last_plan(ctx);
    return EXPECT_THAT(strstr(plan, words), "\"%s\" says \"%s\"", plan, words);
}

/* ---- Shapes and ranks ---- */

static void empty_and_zero_matrices(void)
{
    EACH (i, 3 * 3 * 2) {
        size_t m = i % 3, n = i / 3 % 3, k = i / 9;
        note(NOTE_CASE, "%zu x %zu, %zu columns", m, n, k);
        check_system_somewhere(integer_system(dense_zero(Z, m, n), dense_zero(Z, m, k)));
        check_system_somewhere(system_of(Q, rational_peer(dense_zero(Z, m, n)),
                                         rational_peer(dense_uniform(m, k, 9))));
        check_system_somewhere(integer_system(dense_uniform(m, n, 9), dense_zero(Z, m, k)));
    }
}

static void random_systems(void)
{
    EACH_ROUND (round, 60) {
        size_t m = random_between(1, 9), n = round % 2 ? m : random_between(1, 9);
        size_t r = round % 3 ? 9 : random_between(1, n), bits = random_scale(200);
        size_t k = random_scale(6);
        note(NOTE_CASE, "%zu x %zu, rank up to %zu, %zu bits, %zu columns", m, n, r, bits, k);
        const dense *a = r == 9 ? dense_random(Z, m, n, bits)
                                : dense_mul(dense_random(Z, m, r, bits), dense_uniform(r, n, 8));
        const dense *b =
            round % 4 < 2 ? dense_random(Z, m, k, random_scale(400)) : consistent_with(a, k);
        check_system_somewhere(integer_system(a, b));
    }
}

static void larger_systems(void)
{
    const dense *square = dense_uniform(14, 14, 64);
    const dense *deficient = dense_mul(dense_uniform(15, 10, 12), dense_uniform(10, 19, 12));
    check_system(integer_system(square, dense_uniform(14, 3, 64)));
    check_system(integer_system(deficient, consistent_with(deficient, 2)));
}

/* Each row of the profile has its pivot in some column, or none; no column has two. */
static dense *rank_profile(size_t m, size_t n, size_t index)
{
    dense *profile = dense_zero(Z, m, n);
    for (size_t row = 0, taken = 0; row < m; row++, index /= n + 1) {
        size_t col = index % (n + 1);
        if (col < n && taken >> col & 1)
            return NULL;
        if (col < n)
            mpz_set_ui(entry(profile, row, col), random_between(1, 9));
        taken |= (size_t)1 << col;
    }
    return profile;
}

/* Over Z, and as seen by the first prime in a matrix whose true profile is another. */
static void every_rank_profile(void)
{
    static const size_t shapes[][3] = {
        {2, 4, 25}, {4, 2, 81}, {3, 3, 64}, {3, 4, 125}, {4, 4, 625}};
    mpz_srcptr unlucky = first_primes(1, 0);
    EACH (s, COUNT(shapes)) {
        size_t m = shapes[s][0], n = shapes[s][1];
        EACH_CASE (i, shapes[s][2]) {
            const dense *profile = rank_profile(m, n, i), *other = NULL;
            if (!profile)
                continue;
            note(NOTE_CASE, "profile %zu of %zu x %zu", i, m, n);
            const dense *a = disguised(profile, 3);
            check_system_somewhere(
                integer_system(a, i % 2 ? consistent_with(a, 1) : dense_uniform(m, 1, 2)));
            if (m == 4 && n == 4)
                continue;
            while (!other)
                other = rank_profile(m, n, random_between(0, shapes[s][2] - 1));
            a = disguised(dense_combine(integer(1), profile, unlucky, other), 3);
            check_system_somewhere(
                integer_system(a, i % 2 ? consistent_with(a, 2) : dense_uniform(m, 1, 2)));
        }
    }
}

static void zero_leading_minors(void)
{
    dense *reversal = dense_zero(Z, 11, 11), *shift = dense_zero(Z, 8, 8);
    EACH (i, 11)
        mpz_set(entry(reversal, i, 10 - i), random_integer(20));
    EACH (i, 8)
        mpz_set(entry(shift, i, (i + 1) % 8), random_integer(20));
    check_system_somewhere(integer_system(disguised(reversal, 4), dense_uniform(11, 2, 30)));
    check_system_somewhere(integer_system(disguised(shift, 4), dense_uniform(8, 2, 30)));
}

/* ---- Unlucky primes ---- */

static void entries_that_the_first_primes_divide(void)
{
    mpz_srcptr factor = first_primes(5, 40), zero = integer(0);
    dense *a = dense_uniform(5, 5, 10), *b = dense_uniform(5, 2, 10);
    note(NOTE_CASE, "all entries");
    check_system(integer_system(dense_combine(factor, a, zero, a), b));
    EACH (col, 5) {
        note(NOTE_CASE, "column %zu", col);
        dense *wide = dense_uniform(3, 5, 10);
        EACH (row, 3)
            mpz_mul(entry(wide, row, col), entry(wide, row, col), factor);
        check_system_somewhere(integer_system(wide, dense_uniform(3, 1, 10)));
        check_system_somewhere(integer_system(dense_transpose(wide), b));
    }
}

/* The batch's primes meet a zero pivot at each position, though the determinant may be a unit. */
static void minors_that_the_first_primes_divide(void)
{
    EACH (i, 7) {
        note(NOTE_CASE, "minor %zu", i + 1);
        dense *m = dense_identity(Z, 7, 7);
        mpz_set(entry(m, i, i), first_primes(0, 30));
        if (i < 6) {
            mpz_set_si(entry(m, i, i + 1), 1);
            mpz_set_si(entry(m, i + 1, i), 1);
        }
        check_system_somewhere(integer_system(disguised(m, 6), dense_uniform(7, 1, 20)));
    }
}

/* A determinant that looks like 1, a solution that looks small, and a system that looks
 * consistent: to the first primes, or to the first digits. */
static void values_that_only_look_right(void)
{
    mpz_ptr moduli[] = {first_primes(3, 100), integer(0)};
    mpz_ui_pow_ui(moduli[1], XM_FIRST_PROFILE_PRIME, 80);
    EACH (i, COUNT(moduli)) {
        note(NOTE_CASE, "modulus %zu", i);
        dense *m = dense_identity(Z, 6, 6), *x = dense_uniform(6, 1, 4);
        mpz_add(entry(m, 5, 5), entry(m, 5, 5), moduli[i]);
        check_system_somewhere(integer_system(disguised(m, 4), x));

        const dense *a = dense_uniform(6, 6, 30), *tall = dense_uniform(7, 6, 30);
        dense *b = dense_mul(tall, x);
        mpz_add(entry(b, 6, 0), entry(b, 6, 0), moduli[i]);
        check_system_somewhere(integer_system(tall, b));
        mpz_add(entry(x, 5, 0), entry(x, 5, 0), moduli[i]);
        check_system_somewhere(integer_system(a, dense_mul(a, x)));
    }
}

/* ---- Bounds ---- */

/* Sylvester's matrices times a scale, with a column of the inverse's signs as B. */
static void matrices_that_attain_hadamards_bound(void)
{
    EACH_CASE (i, 48) {
        size_t n = (size_t)1 << i % 4, bits = 1 + i / 4 * 17;
        note(NOTE_CASE, "side %zu, %zu bits", n, bits);
        dense *a = dense_zero(Z, n, n);
        mpz_srcptr scale = power_of_two(bits, (long)random_between(0, 2) - 1);
        for (size_t j = 0; j < n * n; j++)
            mpz_mul_si(a->entries + j, scale, __builtin_parity(j / n & j % n) ^ i / 4 % 2 ? -1 : 1);
        dense *b = dense_block(a, 0, n - 1, n, 1);
        mpz_sub_ui(b->entries, b->entries, 1);
        check_system_somewhere(integer_system(a, b));
    }
}

/* Minors of side r have about 62 bits, so that some fit a word and some just do not. */
static void minors_at_the_edge_of_a_word(void)
{
    exm_ctx *ctx = use_backend(0)->ctx;
    size_t in_words = 0, rounds = 0, rank;
    EACH (i, 300) {
        size_t r = 1 + i % 4, m = r + i / 4 % 2, n = r + i / 8 % 2, bits = 62 / r + i / 16 % 3;
        note(NOTE_CASE, "%zu x %zu, %zu bits", m, n, bits);
        const dense *a = i % 3 ? dense_uniform(m, n, bits) : dense_random(Z, m, n, bits);
        check_operations(ctx, integer_system(a, dense_random(Z, m, 1, random_scale(bits))));
        OK(exm_mat_rank(&rank, upload(ctx, a)));
        in_words += strstr(exm_ctx_last_plan(ctx), "machine words") != NULL;
        rounds++;
    }
    EXPECT(in_words > rounds / 8 && in_words < rounds - rounds / 8);
}

/* Fraction-free elimination has a short cut while its operands are below 2^63. */
static void entries_at_the_edge_of_a_signed_word(void)
{
    exm_ctx *ctx = context("cpu");
    xm_ctx_overrides(ctx)->solver = XM_FRACTION_FREE;
    EACH_ROUND (round, 100) {
        dense *a = dense_uniform(3, 3 + round % 2, 2 + round % 3 * 15);
        EACH (turn, random_between(1, 12)) {
            mpz_ptr x = a->entries + random_between(0, a->rows * a->cols - 1);
            mpz_set(x, power_of_two(round % 4 ? 63 : random_between(62, 64),
                                    round % 4 > 1 ? -1 : (long)random_between(0, 2) - 1));
            mpz_mul_si(x, x, random_between(0, 1) ? 1 : -1);
        }
        check_operations(ctx, integer_system(a, dense_uniform(3, 1, 9)));
    }
}

/* Words give up at the eighth pivot if the minors would outgrow them at full rank, and start again
 * if a prime finds a rank that they can reach. */
static void ranks_that_words_can_reach(void)
{
    exm_ctx *ctx = context("cpu");
    EACH_CASE (i, 4) {
        size_t r = (size_t[]){7, 8, 9, 24}[i], rank;
        dense *left = dense_uniform(40, r, 2), *right = dense_uniform(r, 40, 2);
        dense_set_block(left, 0, 0, unit_triangle(r, 2, true));
        dense_set_block(right, 0, 0, unit_triangle(r, 2, false));
        EACH (k, r)
            mpz_set_ui(entry(right, k, k), 11);
        const dense *a = dense_mul(left, right);
        check_operations(ctx, integer_system(a, consistent_with(a, 1)));
        EXPECT(OK(exm_mat_rank(&rank, upload(ctx, a))) && rank == r);
        EXPECT((strstr(exm_ctx_last_plan(ctx), "machine words") != NULL) == (r < 24));
    }
}

/* Each row has a 1 and a -1, so every minor is 0, 1 or -1, but for a few that a 2 enters. */
static void incidence_matrices(void)
{
    EACH_ROUND (round, 12) {
        size_t m = random_between(20, 50), n = round % 2 ? m : random_between(20, 50), rank;
        dense *a = dense_zero(Z, m, n);
        EACH (row, m) {
            mpz_set_si(entry(a, row, random_between(0, n - 1)), row % 9 ? 1 : 2);
            mpz_set_si(entry(a, row, row % n), -1);
        }
        exm_ctx *ctx = context("cpu");
        check_operations(
            ctx, integer_system(a, round % 3 ? consistent_with(a, 2) : dense_uniform(m, 1, 3)));
        OK(exm_mat_rank(&rank, upload(ctx, a)));
        plan_says(ctx, "machine words");
    }
}

/* Squares of the first overflow a double, and the second overflow one themselves. */
static void bounds_beyond_a_double(void)
{
    static const size_t widths[] = {513, 1025, 4200};
    EACH_CASE (i, COUNT(widths)) {
        note(NOTE_CASE, "%zu bits", widths[i]);
        check_system_somewhere(
            integer_system(dense_random(Z, 4, 4, widths[i]), dense_random(Z, 4, 1, widths[i])));
        check_system_somewhere(
            integer_system(dense_uniform(4, 4, 3), dense_random(Z, 4, 2, widths[i])));
    }
}

static void outliers(void)
{
    EACH_CASE (i, 6) {
        note(NOTE_CASE, "case %zu", i);
        dense *a = i % 2 ? dense_uniform(7, 7, 8) : dense_identity(Z, 7, 7),
              *b = dense_uniform(7, 5, 8);
        if (i / 2 != 0)
            mpz_set(entry(a, random_between(0, 6), random_between(0, 6)), random_integer(3000));
        if (i / 2 != 1)
            mpz_set(entry(b, random_between(0, 6), 4), random_integer(2000));
        check_system_somewhere(integer_system(a, b));
    }
    dense *alone = dense_zero(Z, 5, 5);
    mpz_set(entry(alone, 3, 1), random_integer(1000));
    check_system(integer_system(alone, consistent_with(alone, 1)));
}

/* Elimination without fractions leaves such a row to the last. That changes the sign of its minor,
 * and may change which rows have pivots. */
static void one_wide_row(void)
{
    EACH_CASE (i, 16) {
        size_t row = i % 4, cols = 2 + i / 4;
        note(NOTE_CASE, "row %zu of 4 x %zu", row, cols);
        dense *a = dense_uniform(4, cols, 2);
        mpz_srcptr scale = random_integer(700);
        EACH (j, cols)
            mpz_mul(entry(a, row, j), entry(a, row, j), scale);
        check_system(integer_system(a, consistent_with(a, 2)));
    }
}

/* Mod a high power of the prime, the inverse of a sparse matrix has an outlier of its own. */
static void outliers_in_the_inverse(void)
{
    dense *a = dense_identity(Z, 7, 7), *inverse = dense_identity(Z, 7, 7);
    mpz_set(entry(a, 2, 5), power_of_two(2998, 1));
    mpz_neg(entry(inverse, 2, 5), entry(a, 2, 5));
    EACH_BACKEND (be) {
        xm_ctx_overrides(be->ctx)->solver = XM_LIFTING;
        xm_ctx_overrides(be->ctx)->digit_power = 128;
        exm_mat *c = upload(be->ctx, a);
        if (OK(exm_mat_inv(c, c)) && OK(exm_mat_change_ring(c, c, Z)))
            EXPECT_MATRIX(c, inverse);
    }
}

/* ---- Fractions ---- */

/* Random denominators up to `most`, or Hilbert's for 0. */
static xm_peer *with_denominators(const dense *numerators, size_t most)
{
    xm_peer *peer = rational_peer(numerators);
    mpq_ptr x = fraction("0");
    for (size_t i = 0; i < numerators->rows; i++) {
        for (size_t j = 0; j < numerators->cols; j++) {
            mpq_set_ui(x, 1, most ? random_between(1, most) : i + j + 1);
            if (most)
                mpz_set(mpq_numref(x), entry(numerators, i, j));
            mpq_canonicalize(x);
            xm_peer_set_fraction(peer, i, j, x);
        }
    }
    return peer;
}

static void rational_entries(void)
{
    EACH_ROUND (round, 20) {
        size_t m = random_between(1, 6), n = round % 2 ? m : random_between(1, 6);
        note(NOTE_CASE, "%zu x %zu", m, n);
        check_system_somewhere(system_of(
            Q, with_denominators(dense_uniform(m, n, random_scale(70)), random_scale(1000000)),
            with_denominators(dense_uniform(m, 2, 9), random_scale(1000000))));
    }
    note(NOTE_CASE, "Hilbert");
    check_system_somewhere(system_of(Q, with_denominators(dense_zero(Z, 16, 16), 0),
                                     rational_peer(dense_uniform(16, 1, 3))));
}

/* Over one denominator for all of B, its 4,000 entries would take 100,000 bits each. */
static void unrelated_denominators_widen_only_their_column(void)
{
    exm_ctx *ctx = context("cpu");
    const xm_peer *a = rational_peer(dense_uniform(2, 2, 30));
    const xm_peer *b = with_denominators(dense_uniform(2, 2000, 9), (size_t)1 << 40);
    exm_mat *x = junk(ctx);
    MUST(exm_ctx_set_memory(ctx, 16 << 20));
    if (OK(exm_mat_solve(x, peer_upload(ctx, Q, a), peer_upload(ctx, Q, b))))
        EXPECT(peers_equal(kept(xm_peer_mul(a, peer_download(x))), b));
}

/* Each entry of the solution brings a new factor to the denominator. */
static void many_denominators(void)
{
    dense *a = dense_zero(Z, 20, 20);
    EACH (i, 20)
        mpz_set(entry(a, i, i), random_integer(i % 3 ? 40 : 3));
    check_system_somewhere(integer_system(a, dense_uniform(20, 2, 6)));
}

/* ---- Stopping early, and saying so ---- */

static void small_solutions_come_early(void)
{
    const dense *a = dense_uniform(60, 60, 400), *x = dense_uniform(60, 2, 20);
    const dense *times_seven = dense_combine(integer(7), a, integer(0), a), *b = dense_mul(a, x);
    xm_peer *want = rational_peer(x);
    mpq_ptr value = fraction("0");
    for (size_t i = 0; i < 120; i++) {
        mpq_set_si(value, mpz_get_si(x->entries + i), 7);
        mpq_canonicalize(value);
        xm_peer_set_fraction(want, i / 2, i % 2, value);
    }
    EACH_BACKEND (be) {
        EACH_FROM(solver, XM_MANY_PRIMES, XM_SOLVERS, 1)
        {
            exm_mat *c = junk(be->ctx);
            xm_ctx_overrides(be->ctx)->solver = solver;
            OK(exm_mat_solve(c, upload(be->ctx, times_seven), upload(be->ctx, b)));
            plan_says(be->ctx, solver == XM_LIFTING ? "p-adic lifting" : "primes");
            if (!be->is_gpu || solver == XM_LIFTING) /* one batch holds all of a GPU's primes */
                plan_says(be->ctx, "stopped by a certificate");
            EXPECT(xm_ctx_report(be->ctx)->on_gpu == be->is_gpu);
            expect_peer(c, Q, want, "solution");
        }
    }
}

static void a_known_denominator_halves_the_lifting(void)
{
    exm_ctx *ctx = use_backend(0)->ctx;
    const dense *a = dense_uniform(12, 12, 100);
    exm_mat *x = junk(ctx);
    exm_factors *f;
    xm_ctx_overrides(ctx)->solver = XM_LIFTING;
    xm_ctx_overrides(ctx)->digit_power = 1; /* a GPU would take all the bits in a step or two */
    MUST(exm_mat_lu(&f, upload(ctx, a)));
    EACH (i, 3) {
        const dense *b = dense_uniform(12, 1, 100);
        OK(exm_factors_solve(x, f, upload(ctx, b)));
        EXPECT((strstr(exm_ctx_last_plan(ctx), "certificate") != NULL) == (i > 0));
        expect_peer(x, Q, integer_system(a, b)->solution, "solution");
    }
    exm_factors_free(f);
}

/* ---- Caps and progress ---- */

static void batches_keep_to_the_caps(void)
{
    static const char *const devices[] = {"cpu", "gpu"};
    const dense *a = dense_uniform(90, 90, 20);
    const xm_peer *det = kept(xm_peer_det(rational_peer(a)));
    EACH (i, COUNT(devices)) {
        exm_ctx *ctx = context_or_mock(devices[i]);
        exm_mat *d = matrix(ctx, Z, 0, 0);
        MUST(exm_ctx_set_threads(ctx, 8));
        MUST((i ? exm_ctx_set_device_memory : exm_ctx_set_memory)(ctx, 1 << 20));
        xm_ctx_overrides(ctx)->solver = XM_MANY_PRIMES;
        if (OK(exm_mat_det(d, upload(ctx, a))))
            expect_peer(d, Z, det, "determinant");
    }
}

typedef struct {
    size_t calls, cancel_at;
    double done;
} watcher;

static int watch(double done, void *data)
{
    watcher *w = data;
    EXPECT(done >= w->done && done <= 1);
    w->done = done;
    return ++w->calls >= w->cancel_at;
}

/* A factorisation is as good as new after a solution was cancelled at any step. */
static void every_method_can_be_cancelled(void)
{
    const linear_system *s = integer_system(dense_uniform(8, 8, 60), dense_uniform(8, 2, 60));
    EACH_FROM(solver, XM_FRACTION_FREE, XM_SOLVERS, 1)
    {
        exm_ctx *ctx = context("cpu");
        exm_mat *b = peer_upload(ctx, Z, s->b), *x = matrix(ctx, Z, 1, 1);
        exm_factors *f;
        xm_ctx_overrides(ctx)->solver = solver;
        MUST(exm_mat_lu(&f, peer_upload(ctx, Z, s->a)));
        ctx->progress.interval = 0;
        watcher w = {0};
        MUST(exm_ctx_set_progress(ctx, watch, &w));
        exm_status status = EXM_CANCELLED;
        while (status == EXM_CANCELLED && EXPECT_SIZE(exm_mat_rows(x), 1)) {
            w = (watcher){.cancel_at = w.cancel_at + 1 + w.cancel_at / 8};
            status = exm_factors_solve(x, f, b);
        }
        EXPECT(w.cancel_at > 3);
        expect_peer(x, Q, s->solution, "solution");
        MUST(exm_ctx_set_progress(ctx, NULL, NULL));
        exm_factors_free(f);
    }
}

static void our_primes_above_and_below(void)
{
    EACH_ROUND (round, 300) {
        size_t m = random_between(1, 9), n = round % 2 ? m : random_between(1, 9);
        const xm_peer *a = peer_of_our_primes(m, n);
        const xm_peer *b =
            round % 3 ? kept(xm_peer_mul(a, peer_of_our_primes(n, 2))) : peer_of_our_primes(m, 1);
        note(NOTE_CASE, "round %zu: %zu x %zu", round, m, n);
        check_system_somewhere(system_of(Q, a, b));
    }
}

static void denominators_that_belong_to_columns(void)
{
    EACH_ROUND (round, 24) {
        size_t n = random_between(3, 7), m = round % 2 ? n : random_between(1, 8);
        const dense *whole =
            dense_mul(dense_uniform(m, n - round % 3, 3), dense_uniform(n - round % 3, n, 3));
        const xm_peer *a = with_column_denominators(rational_peer(whole));
        const xm_peer *b =
            round % 5 ? kept(xm_peer_mul(a, peer_of_our_primes(n, 2))) : peer_of_our_primes(m, 1);
        note(NOTE_CASE, "round %zu: %zu x %zu", round, m, n);
        check_system_somewhere(system_of(Q, a, b));
    }
}

/* A prime proposes the rank, and exact elimination then either confirms it or passes it. A second
 * prime is asked from a rank of 3 on, and past 256 bits. */
static void low_ranks_with_wide_entries(void)
{
    static const size_t widths[] = {70, 240, 300, 1000};
    EACH_CASE (i, 10 * COUNT(widths)) {
        size_t rank = i % 5, m = random_between(5, 9), n = i % 3 ? random_between(5, 12) : m;
        dense *a = dense_mul(dense_uniform(m, rank, widths[i / 10]), dense_uniform(rank, n, 3));
        if (i / 5 % 2)
            mpz_add_ui(entry(a, m - 1, n - 1), entry(a, m - 1, n - 1), XM_FIRST_PROFILE_PRIME);
        check_system_somewhere(integer_system(a, dense_mul(a, dense_uniform(n, 2, 5))));
    }
}

/* The first row loses its content from 4 limbs and 32 entries on. The matrix has rank 1, or only
 * seems so to the first prime; and a large one is still eliminated exactly. */
static void rank_one_with_wide_entries(void)
{
    static const size_t shapes[][2] = {{5, 6}, {4, 8}, {30, 4}, {3, 400}};
    EACH_CASE (i, 6 * COUNT(shapes)) {
        size_t m = shapes[i / 6][0], n = shapes[i / 6][1];
        dense *row = dense_uniform(1, n, i % 3 == 2 ? 700 : 4);
        mpz_set_ui(row->entries, i % 4 > 0);
        dense *a = dense_mul(dense_uniform(m, 1, i % 3 ? 1200 : 180), row);
        if (i % 2)
            mpz_add_ui(entry(a, m - 1, n - 1), entry(a, m - 1, n - 1), XM_FIRST_PROFILE_PRIME);
        check_operations(context("cpu"), integer_system(a, consistent_with(a, 1)));
    }
}

/* An early column is a multiple of the first, or only so mod the first prime. A late one takes the
 * other certificate. */
static void singular_in_the_first_columns(void)
{
    EACH_CASE (i, 12) {
        size_t col = (size_t[]){1, 2, 11}[i % 3];
        dense *a = dense_uniform(12, 12, i < 6 ? 100 : 400);
        EACH (row, 12)
            mpz_mul_si(entry(a, row, col), entry(a, row, 0), -3);
        if (i % 2)
            mpz_add_ui(entry(a, 11, col), entry(a, 11, col), XM_FIRST_PROFILE_PRIME);
        check_system_somewhere(integer_system(a, consistent_with(a, 1)));
    }
}

/* If the first prime divides the outliers, it is not tried. */
static void a_row_of_unlucky_outliers(void)
{
    EACH_CASE (i, 4) {
        dense *a = dense_uniform(16 + i / 2, 16, 3);
        mpz_ptr scale = power_of_two(2000, 1);
        mpz_mul_ui(scale, scale, i % 2 ? XM_FIRST_PROFILE_PRIME : 1);
        EACH (col, a->cols)
            mpz_mul(entry(a, 0, col), entry(a, 0, col), scale);
        check_operations(context("cpu"), integer_system(a, consistent_with(a, 1)));
        a = dense_transpose(a);
        check_operations(context("cpu"), integer_system(a, consistent_with(a, 1)));
    }
}

/* From 16 columns for each nonzero of a vector on, the wide entries of a kernel are outliers. Some
 * vectors are short, and lie in the planes. */
static void kernels_of_outliers(void)
{
    EACH_CASE (i, 6) {
        dense *a = dense_uniform(2, 47 + i % 2, (size_t[]){100, 130, 600}[i / 2]);
        dense_set_block(a, 0, 9, dense_block(a, 0, 1, 2, 1));
        check_operations(context("cpu"), integer_system(a, consistent_with(a, 1)));
    }
}

/* The contents of a run of kernel vectors are bounded together. Here each has its own, and some
 * have a zero on top, or none but zeros. */
static void kernel_vectors_with_unlike_contents(void)
{
    EACH_CASE (i, 6) {
        enum { COLS = 40 };
        dense *a = dense_uniform(2, COLS, (size_t[]){40, 130, 400}[i % 3]);
        mpz_set_ui(entry(a, 0, 1), 0);
        mpz_set_ui(entry(a, 1, 0), 0);
        mpz_mul_ui(entry(a, 0, 0), entry(a, 0, 0), 720720);
        for (size_t col = 2; col < COLS; col++) {
            mpz_mul_ui(entry(a, 0, col), entry(a, 0, col), random_between(0, 16));
            mpz_mul_ui(entry(a, 1, col), entry(a, 1, col), random_between(0, 2));
            if (i >= 3 && col % 7 == 0)
                mpz_set(entry(a, 0, col), entry(a, 0, 0));
        }
        check_system_somewhere(integer_system(a, dense_uniform(2, 1, 5)));
    }
}

int main(int argc, char **argv)
{
    static const test tests[] = {
        TEST(empty_and_zero_matrices),
        TEST(random_systems),
        TEST(larger_systems),
        TEST(every_rank_profile),
        TEST(zero_leading_minors),
        TEST(entries_that_the_first_primes_divide),
        TEST(minors_that_the_first_primes_divide),
        TEST(values_that_only_look_right),
        TEST(matrices_that_attain_hadamards_bound),
        TEST(minors_at_the_edge_of_a_word),
        TEST(entries_at_the_edge_of_a_signed_word),
        TEST(ranks_that_words_can_reach),
        TEST(incidence_matrices),
        TEST(bounds_beyond_a_double),
        TEST(outliers),
        TEST(one_wide_row),
        TEST(low_ranks_with_wide_entries),
        TEST(rank_one_with_wide_entries),
        TEST(singular_in_the_first_columns),
        TEST(a_row_of_unlucky_outliers),
        TEST(kernels_of_outliers),
        TEST(kernel_vectors_with_unlike_contents),
        TEST(outliers_in_the_inverse),
        TEST(rational_entries),
        TEST(unrelated_denominators_widen_only_their_column),
        TEST(many_denominators),
        TEST(our_primes_above_and_below),
        TEST(denominators_that_belong_to_columns),
        TEST(small_solutions_come_early),
        TEST(a_known_denominator_halves_the_lifting),
        TEST(batches_keep_to_the_caps),
        TEST(every_method_can_be_cancelled),
    };
    return run_on_backends(argc, argv, tests, COUNT(tests));
}
