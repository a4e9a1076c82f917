/* Matrices over Q, against the peer of --check and GMP's fractions. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "harness/backends.h"
#include "harness/peers.h"
#include "mat/rational/rational.h"

typedef enum { WHOLE, SMALL, SHARED, UNRELATED, ONE_ENORMOUS, KINDS } denominators;

static xm_peer *random_peer(size_t rows, size_t cols)
{
    xm_peer *m = kept(xm_peer_new(rows, cols, ring_named("Q")));
    denominators kind = random_between(0, KINDS - 1);
    mpz_srcptr shared = random_integer(300);
    mpq_ptr x = fraction("0");
    EACH (i, rows * cols) {
        mpq_set_z(x, random_between(0, 4) ? random_integer(random_scale(130)) : integer(0));
        if (kind == SMALL)
            mpz_set_ui(mpq_denref(x), random_between(1, 30));
        else if (kind == SHARED)
            mpz_set(mpq_denref(x), shared);
        else if (kind == UNRELATED || (kind == ONE_ENORMOUS && i == 0))
            mpz_set(mpq_denref(x), random_integer(kind == UNRELATED ? 65 : 5000));
        mpq_canonicalize(x);
        xm_peer_set_fraction(m, i / cols, i % cols, x);
    }
    return m;
}

static exm_mat *from_peer(exm_ctx *ctx, const xm_peer *peer)
{
    return peer_upload(ctx, ring_named("Q"), peer);
}

static bool equals_peer(const exm_mat *m, xm_peer *peer)
{
    return is_peer(m, ring_named("Q"), peer);
}

static bool entry_is(const exm_mat *m, size_t row, size_t col, const char *text)
{
    mpq_ptr value = fraction("0");
    return OK(exm_mat_get_mpq(value, m, row, col)) && mpq_equal(value, fraction(text));
}

static bool verifies(const exm_mat *a, const exm_mat *b, const exm_mat *c)
{
    int equal = -1;
    OK(exm_mat_verify(&equal, a, b, c));
    return equal == 1;
}

static void products(void)
{
    static const char *const algorithms[] = {"auto", "residue", "naive", "winograd"};
    EACH_ROUND (round, 24) {
        size_t m = random_between(0, 9), k = random_between(0, 9), n = random_between(0, 9);
        const xm_peer *x = random_peer(m, k), *y = random_peer(k, n);
        const char *algorithm = RANDOM_ITEM(algorithms);
        note(NOTE_CASE, "%zu x %zu x %zu, %s", m, k, n, algorithm);
        EACH_BACKEND (be) {
            MUST(exm_ctx_set_algorithm(be->ctx, algorithm));
            exm_mat *a = from_peer(be->ctx, x), *b = from_peer(be->ctx, y), *c = junk(be->ctx);
            OK(exm_mat_gram(c, a));
            EXPECT(equals_peer(c, xm_peer_mul(kept(xm_peer_transpose(x)), x)));
            OK(exm_mat_mul(c, a, b));
            EXPECT(equals_peer(c, xm_peer_mul(x, y)) && verifies(a, b, c));
            for (size_t wrong = 0; m && n && wrong < 2; wrong++) {
                OK(exm_mat_set_mpq(c, m - 1, 0, fraction(wrong ? "1/1000003" : "1000003")));
                EXPECT(!verifies(a, b, c));
            }
            OK(exm_mat_mul(a, a, b));
            EXPECT(equals_peer(a, xm_peer_mul(x, y)));
            MUST(exm_ctx_set_algorithm(be->ctx, "auto"));
        }
    }
}

/* Denominators are cleared in words while numerators are below 2^64, and their multiple 2^63. */
static void clearing_at_the_edge_of_a_word(void)
{
    EACH_CASE (i, 8) {
        xm_peer *x = kept(xm_peer_new(2, 2, ring_named("Q")));
        EACH (j, 4) {
            mpq_ptr entry = fraction("1");
            if (j % 3 == 0)
                mpz_mul_si(mpq_numref(entry), power_of_two(64, i % 2 ? 0 : -1),
                           i / 4 == j / 3 ? 1 : -1);
            else
                mpz_set(mpq_denref(entry), power_of_two(63, i / 2 % 2 ? 0 : -1));
            xm_peer_set_fraction(x, j / 2, j % 2, entry);
        }
        EACH_BACKEND (be) {
            exm_mat *a = from_peer(be->ctx, x), *c = junk(be->ctx);
            EXPECT(OK(exm_mat_mul(c, a, a)) && equals_peer(c, xm_peer_mul(x, x)));
            EXPECT(OK(exm_mat_det(c, a)) && equals_peer(c, xm_peer_det(x)));
        }
    }
}

static void sums_and_moves(void)
{
    exm_ctx *ctx = first_context();
    EACH_ROUND (round, 30) {
        size_t rows = random_between(0, 7), cols = random_between(0, 7);
        const xm_peer *x = random_peer(rows, cols), *y = random_peer(rows, cols);
        exm_mat *a = from_peer(ctx, x), *b = from_peer(ctx, y), *c = junk(ctx);
        EXPECT(OK(exm_mat_add(c, a, b)) && equals_peer(c, xm_peer_add(x, y)));
        EXPECT(OK(exm_mat_sub(c, a, b)) && equals_peer(c, xm_peer_sub(x, y)));
        EXPECT(OK(exm_mat_scale(c, integer(2), a)) && equals_peer(c, xm_peer_add(x, x)));
        EXPECT(OK(exm_mat_transpose(c, a)) && equals_peer(c, xm_peer_transpose(x)));
        EXPECT(OK(exm_mat_identity(b)) && equals_peer(b, xm_peer_identity_like(x)));
        exm_mat *elsewhere = junk(context("cpu"));
        EXPECT(OK(exm_mat_copy(elsewhere, a)) && equals_peer(elsewhere, xm_peer_copy(x)));

        int equal = 0;
        exm_mat *large = matrix(ctx, ring_named("Q"), rows + 2, cols + 3);
        OK(exm_mat_set_block(large, 1, 2, a));
        OK(exm_mat_get_block(large, large, 1, 2, rows, cols));
        EXPECT(OK(exm_mat_equal(&equal, large, a)) && equal);
        if (rows && cols) {
            OK(exm_mat_set_mpq(large, rows - 1, cols - 1, fraction("1/1000003")));
            EXPECT(OK(exm_mat_equal(&equal, large, a)) && !equal);
        }
    }
}

static void a_product_over_z_replaces_fractions(void)
{
    const dense *d = dense_random(ring_named("Z"), 3, 3, 70);
    exm_mat *a = upload(first_context(), d), *c = from_peer(first_context(), random_peer(4, 5));
    OK(exm_mat_mul(c, a, a));
    EXPECT_MATRIX(c, dense_mul(d, d));
}

static mpz_srcptr dense_entry(mpz_t spare, const void *d, size_t row, size_t col)
{
    (void)spare;
    return entry(d, row, col);
}

/* Numerators share assorted factors with denominators on both sides of LONG_DENOMINATOR. */
static void one_denominator(void)
{
    EACH_ROUND (round, 30) {
        mpz_ptr factors[] = {integer(8), integer(-9), random_integer(random_between(2, 100)),
                             random_integer(random_between(60, 200))};
        mpz_ptr d = integer(1), found = integer(0), least = integer(1);
        dense *n = dense_random(ring_named("Z"), random_between(1, 9), random_between(1, 12), 90);
        for (size_t f = 0; f < COUNT(factors); f++) {
            mpz_mul(d, d, factors[f]);
            for (size_t i = 0; i < n->rows * n->cols; i++)
                if (random_between(0, 20) == 0)
                    mpz_mul(n->entries + i, n->entries + i, factors[f]);
        }
        xm_peer *want = xm_peer_new(n->rows, n->cols, ring_named("Q"));
        mpq_ptr x = fraction("0");
        for (size_t i = 0; i < n->rows * n->cols; i++) {
            mpq_set_num(x, n->entries + i);
            mpq_set_den(x, d);
            mpq_canonicalize(x);
            mpz_lcm(least, least, mpq_denref(x));
            xm_peer_set_fraction(want, i / n->cols, i % n->cols, x);
        }
        exm_mat *m = matrix(first_context(), ring_named("Q"), n->rows, n->cols);
        OK(xm_rational_over(m, (xm_source){dense_entry, n}, d));
        EXPECT(equals_peer(m, want));

        EXPECT(OK(exm_mat_clear_denominators(m, found, m)) && mpz_cmp(found, least) == 0);
        mpz_divexact(d, d, least);
        for (size_t i = 0; i < n->rows * n->cols; i++)
            mpz_divexact(n->entries + i, n->entries + i, d);
        EXPECT_MATRIX(m, n);
    }
}

static void fractions_in_other_rings(void)
{
    static const struct {
        const char *ring, *given, *read; /* NULL if it has no value */
    } cases[] = {
        {"Q", "6/-4", "-3/2"},
        {"Z", "6/-3", "-2"},
        {"Z", "1/2", NULL},
        {"Z/7", "-1/2", "3"},
        {"Z/6", "1/2", NULL},
        {"Z/6", "2/2", "1"},
        {"Z/1", "1/2", "0"},
        {"i32", "1/3", "-1431655765"},
        {"i32", "1/2", NULL},
        {"Z/7[x]", "1/2", "4"},
        {"Z[x]", "1/2", NULL},
        {"f32", "1/3", "11184811/33554432"},
        {"f64[x]/(x^4-1)", "-3/4", "-3/4"},
        {"Q", "1/0", NULL},
    };
    EACH (i, COUNT(cases) * 2) {
        const char *given = cases[i / 2].given, *read = cases[i / 2].read;
        note(NOTE_CASE, "%s in %s", given, cases[i / 2].ring);
        exm_mat *m = matrix(first_context(), ring_named(cases[i / 2].ring), 1, 1);
        mpq_ptr x = fraction(given);
        FAILS(read ? EXM_OK : EXM_UNDEFINED,
              i % 2 ? exm_mat_import_mpq(m, x, 1) : exm_mat_set_mpq(m, 0, 0, x));
        EXPECT(entry_is(m, 0, 0, read ? read : "0"));
        EXPECT(OK(exm_mat_export_mpq(x, 1, m)) && mpq_equal(x, fraction(read ? read : "0")));
    }
}

static void what_is_no_integer(void)
{
    exm_mat *m = matrix(first_context(), ring_named("Q"), 1, 2);
    int64_t words[2] = {-5, 7};
    const exm_layout layout = {8, 1, 2, 1, 0, 1};
    EXPECT(OK(exm_mat_import(m, words, &layout)) && entry_is(m, 0, 0, "-5"));
    OK(exm_mat_set_mpq(m, 0, 1, fraction("1/256")));
    size_t bits = 0;
    EXPECT(OK(exm_mat_bits(&bits, m)) && bits == 9);
    FAILS(EXM_UNDEFINED, exm_mat_get_mpz(integer(0), m, 0, 1));
    FAILS(EXM_UNDEFINED, exm_mat_export(words, &layout, m));
    FAILS(EXM_UNDEFINED, exm_mat_change_ring(m, m, ring_named("Z/10")));
    EXPECT(strstr(exm_last_error(), "(0, 1) is 1/256") && words[1] == 7);
    FAILS(EXM_BAD_ARGUMENT, exm_mat_set_mpq(m, 1, 0, fraction("1")));
    FAILS(EXM_BAD_ARGUMENT, exm_mat_import_mpq(m, fraction("1"), 1));

    OK(exm_mat_change_ring(m, m, ring_named("f64")));
    FAILS(EXM_BAD_ARGUMENT, exm_mat_clear_denominators(m, integer(0), m));
    OK(exm_mat_set_coeff_double(m, 0, 0, 0, INFINITY));
    FAILS(EXM_UNDEFINED, exm_mat_change_ring(m, m, ring_named("Q")));
    EXPECT(entry_is(m, 0, 1, "1/256"));
}

/* The C library rounds a hexadecimal literal correctly, so ties and underflows are checked with
 * those; and the machine so rounds a quotient. */
static void rounding_to_floats(void)
{
    static const long edges[] = {0,          -149 - 28,  -126 - 28, 128 - 28,
                                 -1074 - 57, -1022 - 57, 1024 - 57};
    EACH_ROUND (round, 3000) {
        mpq_ptr x = fraction("0");
        mpz_ptr n = random_integer(random_between(0, 1) ? 28 : 57);
        long exponent = RANDOM_ITEM(edges) + (long)random_between(0, 64) - 4;
        char text[64];
        gmp_snprintf(text, sizeof text, "%#Zxp%ld", n, exponent);
        mpq_set_z(x, n);
        (exponent < 0 ? mpq_div_2exp : mpq_mul_2exp)(x, x, labs(exponent));
        note(NOTE_CASE, "%s", text);
        EXPECT(xm_round_fraction(XM_F64, x) == (double)strtold(text, NULL));
        EXPECT(xm_round_fraction(XM_F32, x) == (float)strtold(text, NULL));

        size_t p = random_scale(1 << 24), q = random_scale(1 << 24);
        mpq_set_ui(x, p, q);
        mpq_canonicalize(x);
        EXPECT(xm_round_fraction(XM_F64, x) == (double)p / (double)q);
        EXPECT(xm_round_fraction(XM_F32, x) == (float)p / (float)q);
    }
}

static void hilbert_matrices(void)
{
    EACH_BACKEND (be) {
        exm_mat *q = matrix(be->ctx, ring_named("Q"), 3, 5);
        exm_mat *p = matrix(be->ctx, ring_named("Z/11"), 5, 6);
        exm_mat *f = matrix(be->ctx, ring_named("f64"), 40, 40);
        double last = 0;
        EXPECT(OK(exm_mat_hilbert(q)) && entry_is(q, 0, 0, "1") && entry_is(q, 2, 3, "1/6"));
        EXPECT(OK(exm_mat_hilbert(p)) && entry_is(p, 1, 1, "4") && entry_is(p, 4, 5, "10"));
        EXPECT(OK(exm_mat_hilbert(f)) && OK(exm_mat_get_coeff_double(&last, f, 39, 39, 0)));
        EXPECT(last == 1.0 / 79);
        FAILS(EXM_UNDEFINED, exm_mat_hilbert(matrix(be->ctx, ring_named("Z/11"), 6, 6)));
        OK(exm_mat_hilbert(matrix(be->ctx, ring_named("Z"), 0, 6)));
    }
}

static int cancel(double done, void *data)
{
    (void)done, (void)data;
    return 1;
}

/* Their gcds can take far longer than any work over Z beside them. */
static void lowest_terms_can_be_cancelled(void)
{
    exm_ctx *ctx = context("cpu");
    exm_mat *a = from_peer(ctx, random_peer(3, 3)), *c = matrix(ctx, ring_named("Q"), 3, 3);
    const dense *numerators = dense_random(ring_named("Z"), 3, 3, 9);
    MUST(exm_ctx_set_progress(ctx, cancel, NULL));
    FAILS(EXM_CANCELLED, xm_rational_over(c, (xm_source){dense_entry, numerators}, integer(6)));
    FAILS(EXM_CANCELLED, exm_mat_add(c, a, a));
    FAILS(EXM_CANCELLED, exm_mat_scale(c, integer(6), a));
}

/* GMP would abort on the denominators of the first, after hours. The last is its own square. */
static void hopeless_powers_are_refused(void)
{
    static const char *const diagonals[][2] = {
        {"1/2", "1"}, {"1/2", "-1/2"}, {"3", "1"}, {"2/3", "1/3"}, {"1", "0"}};
    exm_ctx *ctx = first_context();
    EACH (i, COUNT(diagonals)) {
        exm_mat *a = matrix(ctx, ring_named("Q"), 2, 2);
        EACH (j, 2)
            MUST(exm_mat_set_mpq(a, j, j, fraction(diagonals[i][j])));
        MUST(exm_mat_set_mpq(a, 0, 1, fraction("1/7")));
        FAILS(i + 1 < COUNT(diagonals) ? EXM_BAD_ARGUMENT : EXM_OK,
              exm_mat_pow(a, a, power_of_two(60, 0)));
        EXPECT(entry_is(a, 0, 0, diagonals[i][0]) && entry_is(a, 0, 1, "1/7"));
    }
}

int main(int argc, char **argv)
{
    static const test tests[] = {
        TEST(products),
        TEST(clearing_at_the_edge_of_a_word),
        TEST(sums_and_moves),
        TEST(a_product_over_z_replaces_fractions),
        TEST(one_denominator),
        TEST(fractions_in_other_rings),
        TEST(what_is_no_integer),
        TEST(rounding_to_floats),
        TEST(hilbert_matrices),
        TEST(lowest_terms_can_be_cancelled),
        TEST(hopeless_powers_are_refused),
    };
    return run_on_backends(argc, argv, tests, COUNT(tests));
}
