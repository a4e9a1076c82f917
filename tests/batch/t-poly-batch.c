/* Batches of polynomials, member by member against the peer. */
#include <string.h>

#include "base/pool.h"
#include "harness/backends.h"
#include "harness/polynomials.h"

static void free_batch(void *p)
{
    exm_poly_free(p);
}

static exm_poly *batch(exm_ctx *ctx, const exm_ring *ring, size_t count)
{
    exm_poly *p;
    MUST(exm_poly_new(&p, ctx, ring, count));
    return keep(p, free_batch);
}

/* An output to be overwritten. */
static exm_poly *spare(exm_ctx *ctx)
{
    exm_poly *p = batch(ctx, ring_named("Z/11[x]"), 2);
    MUST(exm_poly_random(p, 1, 3, 1));
    return p;
}

/* The peer holds a batch as a row. */
static exm_poly *batch_of(exm_ctx *ctx, const exm_ring *ring, const xm_peer *row)
{
    exm_poly *p = batch(ctx, ring, xm_peer_cols(row));
    MUST(exm_poly_import_mpz(p, coefficients_of(row, xm_peer_length(row)), xm_peer_length(row)));
    return p;
}

static xm_peer *row_of(const exm_poly *p)
{
    size_t count = exm_poly_count(p), length = 0;
    MUST(exm_poly_length(&length, p));
    mpz_ptr coeffs = dense_zero(ring_named("Z"), count, length)->entries;
    MUST(exm_poly_export_mpz(coeffs, length, p));
    return peer_of(exm_poly_ring(p), 1, count, length, coeffs);
}

static xm_peer *member(const exm_ring *ring, const xm_peer *row, size_t index)
{
    return peer_block(ring, row, 0, index, 1, 1);
}

static void set_member(xm_peer *row, size_t index, const xm_peer *value)
{
    mpz_srcptr coeffs = coefficients_of(value, xm_peer_length(value));
    for (size_t k = 0; k < xm_peer_length(value); k++)
        xm_peer_set(row, 0, index, k, coeffs + k);
}

static xm_peer *products(const exm_ring *ring, const xm_peer *a, const xm_peer *b)
{
    xm_peer *row = peer_zero(ring, 1, xm_peer_cols(a));
    EACH (i, xm_peer_cols(a))
        set_member(row, i, kept(xm_peer_mul(member(ring, a, i), member(ring, b, i))));
    return row;
}

/* Runs the body on every back end, and then on the last with each of the host's methods forced. */
#define EACH_METHOD(be)                               \
    EACH (be##_run, backend_count() + COUNT(methods)) \
        for (const backend *(be) = use_method(be##_run); (be); (be) = NULL)

static const xm_poly_method methods[] = {XM_POLY_WORDS, XM_POLY_TOEPLITZ, XM_POLY_KRONECKER,
                                         XM_POLY_NTT};

static const backend *use_method(size_t run)
{
    const backend *be = use_backend(xm_min(run, backend_count() - 1));
    if (run >= backend_count())
        xm_ctx_overrides(be->ctx)->poly_methods = 1U << methods[run - backend_count()];
    return be;
}

/* ---- Sums and products ----------------------------------------------------------------------- */

static void check_arithmetic(const exm_ring *ring, const xm_peer *a, const xm_peer *b)
{
    const xm_peer *product = products(ring, a, b), *square = products(ring, b, b);
    EACH_METHOD (be) {
        exm_poly *x = batch_of(be->ctx, ring, a), *y = batch_of(be->ctx, ring, b);
        exm_poly *c = spare(be->ctx);
        OK(exm_poly_add(c, x, y));
        EXPECT_PEERS(row_of(c), kept(xm_peer_add(a, b)));
        OK(exm_poly_sub(c, y, x));
        OK(exm_poly_neg(c, c));
        EXPECT_PEERS(row_of(c), kept(xm_peer_sub(a, b)));
        OK(exm_poly_mul(x, x, y));
        EXPECT_PEERS(row_of(x), product);
        OK(exm_poly_mul(y, y, y));
        EXPECT_PEERS(row_of(y), square);
        EXPECT(exm_ring_equal(exm_poly_ring(c), ring));
    }
}

static void arithmetic_in_every_ring(void)
{
    static const size_t counts[] = {0, 1, 33};
    EACH_CASE (r, polynomial_ring_count) {
        const exm_ring *ring = ring_named(polynomial_rings[r]);
        EACH (i, COUNT(counts)) {
            size_t count = counts[i], longest = count == 1 ? 300 : 12;
            note(NOTE_CASE, "%zu over %s", count, polynomial_rings[r]);
            check_arithmetic(ring,
                             peer_random(ring, 1, count, random_scale(longest), random_scale(99)),
                             peer_random(ring, 1, count, random_scale(longest), random_scale(99)));
        }
        check_arithmetic(ring, peer_zero(ring, 1, 2), peer_random(ring, 1, 2, 3, 9));
    }
}

/* The largest coefficients of each sign, on both sides of a step in the width of a slot. */
static void products_at_their_bound(void)
{
    const exm_ring *ring = ring_named("Z[x]");
    static const size_t widths[] = {13, 14, 15, 16, 17, 79, 80, 81};
    EACH (w, COUNT(widths)) {
        size_t bits = widths[w];
        EACH_FROM(length, 1, 9, 1)
        {
            note(NOTE_CASE, "%zu bits, length %zu", bits, length);
            xm_peer *a = peer_zero(ring, 1, 2), *b = peer_zero(ring, 1, 2);
            mpz_srcptr ends = dense_extremes(bits)->entries;
            EACH (i, 2 * length) {
                xm_peer_set(a, 0, i % 2, i / 2, ends + i % 2);
                xm_peer_set(b, 0, i % 2, i / 2, ends);
            }
            check_arithmetic(ring, a, b);
        }
    }
}

/* Sums of products of words are taken in runs that fit two words, or else with an estimate of the
 * third. These have the greatest products, in sums on both sides of a run. */
static void long_sums_of_words(void)
{
    const exm_ring *ring = ring_named("Z[x]");
    EACH_CASE (i, 6) {
        size_t bits = 64 - i, length = 40;
        note(NOTE_CASE, "%zu by 64 bits", bits);
        xm_peer *a = peer_zero(ring, 1, 4), *b = peer_zero(ring, 1, 4);
        mpz_srcptr x = dense_extremes(bits)->entries, y = dense_extremes(64)->entries;
        EACH (j, 4 * length) {
            xm_peer_set(a, 0, j % 4, j / 4, x + j % 2);
            xm_peer_set(b, 0, j % 4, j / 4, y + j / 2 % 2);
        }
        check_arithmetic(ring, a, b);
    }
}

/* The schoolbook takes so many wide members in several parts, of which the last is short. */
static void many_wide_members(void)
{
    const exm_ring *ring = ring_named("Z[x]");
    xm_peer *a = peer_random(ring, 1, 401, 3, 1500), *b = peer_random(ring, 1, 401, 4, 3000);
    const xm_peer *product = products(ring, a, b);
    EACH_BACKEND (be) {
        exm_poly *x = batch_of(be->ctx, ring, a);
        xm_ctx_overrides(be->ctx)->poly_methods = 1U << XM_POLY_TOEPLITZ;
        OK(exm_poly_mul(x, x, batch_of(be->ctx, ring, b)));
        EXPECT_PEERS(row_of(x), product);
    }
}

/* Transforms take them in bands of 16, of which the last is short, and under a cap one by one. */
static void many_long_members(void)
{
    const exm_ring *ring = ring_named("Z/1152921504606846883[x]");
    xm_peer *a = peer_random(ring, 1, 31, 4096, 60), *b = peer_random(ring, 1, 31, 4000, 60);
    const xm_peer *product = products(ring, a, b);
    EACH (capped, 2) {
        exm_ctx *ctx = context("cpu");
        OK(exm_ctx_set_threads(ctx, 1));
        xm_ctx_overrides(ctx)->poly_methods = 1U << XM_POLY_NTT;
        exm_poly *x = batch_of(ctx, ring, a), *y = batch_of(ctx, ring, b);
        OK(exm_ctx_set_memory(ctx, capped ? 12 << 20 : 0));
        if (OK(exm_poly_mul(x, x, y)))
            EXPECT_PEERS(row_of(x), product);
    }
}

/* ---- Division -------------------------------------------------------------------------------- */

static mpz_ptr random_unit(const exm_ring *ring)
{
    mpz_ptr unit = random_integer(600), n = modulus_of(ring), divisor = integer(0);
    mpz_gcd(divisor, unit, n);
    return mpz_cmp_ui(divisor, 1) == 0 ? unit : integer(random_between(0, 1) ? 1 : -1);
}

/* Of any degrees below `length`. */
static xm_peer *divisors(const exm_ring *ring, size_t count, size_t length)
{
    xm_peer *row = peer_zero(ring, 1, count);
    EACH (i, count) {
        size_t degree = random_between(0, length - 1);
        set_member(row, i, peer_random(ring, 1, 1, degree, 12));
        xm_peer_set(row, 0, i, degree, random_unit(ring));
    }
    return row;
}

/* Quotient and remainder are unique, so A is made from them. */
static void check_division(const exm_ring *ring, const xm_peer *q, const xm_peer *b,
                           const xm_peer *r)
{
    const xm_peer *a = kept(xm_peer_add(products(ring, q, b), r));
    EACH_METHOD (be) {
        exm_poly *x = batch_of(be->ctx, ring, a), *y = batch_of(be->ctx, ring, b);
        exm_poly *c = spare(be->ctx);
        if (OK(exm_poly_divrem(c, NULL, x, y)))
            EXPECT_PEERS(row_of(c), q);
        if (OK(exm_poly_divrem(NULL, c, x, y)))
            EXPECT_PEERS(row_of(c), r);
        if (OK(exm_poly_divrem(y, x, x, y)))
            EXPECT(EXPECT_PEERS(row_of(y), q) && EXPECT_PEERS(row_of(x), r));
    }
}

static void division_with_remainder(void)
{
    static const size_t counts[] = {0, 1, 33};
    EACH_CASE (i, COUNT(counts) * polynomial_ring_count) {
        const exm_ring *ring = ring_named(polynomial_rings[i / COUNT(counts)]);
        size_t count = counts[i % COUNT(counts)], longest = count == 1 ? 40 : 6;
        if (exm_ring_degree(ring))
            continue;
        note(NOTE_CASE, "%zu over %s", count, exm_ring_name(ring));
        const xm_peer *b = divisors(ring, count, longest);
        xm_peer *r = peer_zero(ring, 1, count);
        EACH (j, count) {
            size_t length = true_length(member(ring, b, j));
            set_member(r, j, peer_random(ring, 1, 1, length ? length - 1 : 0, 40));
        }
        check_division(ring, peer_random(ring, 1, count, random_scale(longest), 40), b, r);
        check_division(ring, peer_zero(ring, 1, count), b, r);
    }
}

/* Member i has every coefficient -1, or the least or the greatest centred residue, or random ones.
 * It is monic if that is asked. */
static xm_peer *extremes(const exm_ring *ring, size_t count, size_t length, size_t turn, bool monic)
{
    mpz_ptr values[] = {integer(-1), integer(0), integer(0)};
    mpz_cdiv_q_2exp(values[1], modulus_of(ring), 1);
    mpz_sub_ui(values[2], values[1], 1);
    xm_peer *row = peer_random(ring, 1, count, length, 64);
    EACH (i, count) {
        size_t kind = i / turn % 4;
        for (size_t k = 0; kind < 3 && k < length; k++)
            xm_peer_set(row, 0, i, k, values[kind]);
        if (monic)
            xm_peer_set(row, 0, i, length - 1, integer(1));
    }
    return row;
}

/* On both sides of the bounds at which sums leave a slot, one word and two words. */
static void word_moduli_at_their_bounds(void)
{
    static const char *const moduli[] = {"2",        "3",        "256",      "257",      "(2^29+1)",
                                         "2^30",     "(2^31-1)", "2^31",     "(2^31+1)", "2^32",
                                         "(2^32+1)", "(2^61-1)", "(2^62+1)", "2^63",     "(2^63+1)",
                                         "(2^64-1)", "2^64"};
    static const size_t lengths[] = {1, 4, 16, 17, 23, 24, 31, 32};
    EACH_CASE (i, COUNT(moduli) * COUNT(lengths)) {
        char spec[64];
        snprintf(spec, sizeof spec, "Z/%s[x]", moduli[i / COUNT(lengths)]);
        const exm_ring *ring = ring_named(spec);
        size_t length = lengths[i % COUNT(lengths)];
        note(NOTE_CASE, "length %zu over %s", length, spec);
        const xm_peer *a = extremes(ring, 17, length + random_between(0, 2), 1, false);
        check_arithmetic(ring, a, extremes(ring, 17, length, 4, false));
        check_division(ring, a, extremes(ring, 17, length + 1, 4, true),
                       extremes(ring, 17, length, 2, false));
    }
}

/* Sums of residues of 16 bits start from 12 terms, and are taken in vectors of 8 and in runs of
 * 256. Those of 8 bits are not split. The greatest sums come from -2^15 times 2^15 - 1. */
static void short_moduli_at_their_bounds(void)
{
    static const char *const rings[] = {"Z/256[x]", "Z/257[x]", "Z/65535[x]", "Z/65536[x]",
                                        "Z/65537[x]"};
    static const size_t lengths[] = {11, 12, 33, 256, 257, 521};
    EACH_CASE (i, COUNT(rings) * COUNT(lengths)) {
        const exm_ring *ring = ring_named(rings[i / COUNT(lengths)]);
        size_t length = lengths[i % COUNT(lengths)];
        note(NOTE_CASE, "length %zu over %s", length, exm_ring_name(ring));
        const xm_peer *a = extremes(ring, 17, length, 1, false);
        check_arithmetic(ring, a, extremes(ring, 17, length, 4, false));
        check_division(ring, a, extremes(ring, 17, length + 1, 4, true),
                       extremes(ring, 17, length, 2, false));
    }
}

/* The host moves runs of divisors of one degree together, if there are 16 members for each run. */
static void divisors_in_runs(void)
{
    static const char *const rings[] = {"Z/251[x]", "Z/65521[x]", "Z/(2^127-1)[x]"};
    EACH_CASE (i, 2 * COUNT(rings)) {
        const exm_ring *ring = ring_named(rings[i / 2]);
        size_t count = 79 + i % 2, length = 20;
        note(NOTE_CASE, "%zu over %s", count, exm_ring_name(ring));
        xm_peer *b = extremes(ring, count, length, 1, true);
        for (size_t k = 0; k < length; k++) {
            xm_peer_set(b, 0, 7, k, integer(k == 0));
            xm_peer_set(b, 0, 40, k, integer(k < 15));
        }
        check_division(ring, peer_random(ring, 1, count, 30, 40), b, peer_zero(ring, 1, count));
    }
}

/* Products wrap around from 256 terms on, where coefficients are not cut. The quotients and
 * divisors lie on both sides of a power of 2, and of each other; and one divisor is shorter than
 * the rest. */
static void divisions_that_wrap_around(void)
{
    static const char *const rings[] = {"Z/(2^61-1)[x]", "Z/2^32[x]", "Z/251[x]", "Z/(2^127-1)[x]",
                                        "Z/(2^400-1)[x]"};
    static const size_t lengths[][2] = {{256, 256}, {257, 256}, {256, 257}, {255, 256},
                                        {512, 300}, {513, 513}, {300, 512}, {2, 256}};
    EACH_CASE (i, COUNT(rings) * COUNT(lengths)) {
        const exm_ring *ring = ring_named(rings[i / COUNT(lengths)]);
        size_t terms = lengths[i % COUNT(lengths)][0], length = lengths[i % COUNT(lengths)][1];
        note(NOTE_CASE, "%zu terms by %zu over %s", terms, length, exm_ring_name(ring));
        xm_peer *b = extremes(ring, 4, length, 1, true);
        size_t shortest = random_between(0, 2) ? length : length - 3;
        for (size_t k = shortest - 1; k < length; k++)
            xm_peer_set(b, 0, 2, k, integer(k < shortest));
        check_division(ring,
                       extremes(ring, 4, terms - xm_min(terms - 1, length - shortest), 1, false), b,
                       extremes(ring, 4, shortest - 1, 2, false));
    }
}

/* A thread's scratch holds fewer than a full group of these members. */
static void long_members_with_short_ones(void)
{
    const exm_ring *ring = ring_named("Z/65521[x]");
    const xm_peer *q = peer_random(ring, 1, 3, XM_SCRATCH_SIZE / 8 / 4, 16);
    const xm_peer *b = divisors(ring, 3, 4), *a = products(ring, q, b);
    exm_ctx *ctx = context("cpu");
    exm_poly *x = batch_of(ctx, ring, q), *y = batch_of(ctx, ring, b);
    if (OK(exm_poly_mul(x, x, y)))
        EXPECT_PEERS(row_of(x), a);
    if (OK(exm_poly_divrem(x, y, x, y)))
        EXPECT(EXPECT_PEERS(row_of(x), q) && EXPECT_PEERS(row_of(y), peer_zero(ring, 1, 3)));
}

/* The longest members that leave room for their copies in 16 bits, and the next. */
static void shorts_that_fill_the_scratch(void)
{
    const exm_ring *ring = ring_named("Z/65521[x]");
    EACH_CASE (extra, 2) {
        const xm_peer *a = extremes(ring, 16, XM_SCRATCH_SIZE / 8 / 32 - 12 + extra, 1, true);
        const xm_peer *b = extremes(ring, 16, 12, 4, true);
        exm_ctx *ctx = context("cpu");
        xm_ctx_overrides(ctx)->poly_methods = 1U << XM_POLY_WORDS;
        exm_poly *x = batch_of(ctx, ring, a), *r = spare(ctx), *y = batch_of(ctx, ring, b);
        if (OK(exm_poly_divrem(x, r, x, y)))
            EXPECT_PEERS(kept(xm_peer_add(products(ring, row_of(x), b), row_of(r))), a);
    }
}

/* Powers of x + shift, which is a unit where f(-shift) is one. */
static void division_by_units(void)
{
    static const struct {
        const char *ring;
        long shift;
    } cases[] = {{"Z[x]/(x^2-2)", 1},
                 {"Z[x]/(x^4+x^3+x^2+x+1)", 1},
                 {"Z[x]/(x^3-10^30*x+1)", 0},
                 {"Z/1[x]/(x^2+1)", 1},
                 {"GF(2)[x]/(x^8+x^4+x^3+x+1)", 1},
                 {"GF(3329)[x]/(x^256+1)", 2},
                 {"Z/(2^300*3^40*7)[x]/(x^5+2*x+1)", 6},
                 {"i32[x]/(x^4-1)", 2}};
    EACH_CASE (i, COUNT(cases)) {
        note(NOTE_CASE, "%s", cases[i].ring);
        const exm_ring *ring = ring_named(cases[i].ring);
        const xm_peer *unit = peer_of(
            ring, 1, 1, 2, dense_row(ring_named("Z"), (long[]){cases[i].shift, 1}, 2)->entries);
        xm_peer *b = peer_zero(ring, 1, 6);
        for (size_t j = 0; j < 6; j++, unit = kept(xm_peer_mul(unit, unit)))
            set_member(b, j, unit);
        check_division(ring, peer_random(ring, 1, 6, 9, 40), b, peer_zero(ring, 1, 6));
    }
}

/* In Z/n[x]/(x^2 + s x + t), u + v x is a unit just if its norm is. */
static void every_element_of_small_rings(void)
{
    static const long moduli[] = {2, 4, 6, 9, 12, 30};
    EACH_CASE (i, COUNT(moduli)) {
        long n = moduli[i], s = (long)random_between(0, 29), t = (long)random_between(0, 29);
        char spec[64];
        snprintf(spec, sizeof spec, "Z/%ld[x]/(x^2+%ld*x+%ld)", n, s, t);
        const exm_ring *ring = ring_named(spec);
        EACH (element, (size_t)(n * n)) {
            long u = (long)element % n, v = (long)element / n;
            note(NOTE_CASE, "%ld + %ld x in %s", u, v, spec);
            exm_poly *b = batch(first_context(), ring, 1);
            OK(exm_poly_import(b, (long[]){u, v}, &(exm_layout){sizeof u, 1, 2, 1, 0, 1}, 2));
            bool unit = mpz_gcd_ui(NULL, integer(u * u - s * u * v + t * v * v), (size_t)n) == 1;
            int8_t quotient[2];
            if (FAILS(unit ? EXM_OK : EXM_UNDEFINED, exm_poly_divrem(b, NULL, b, b)) && unit) {
                OK(exm_poly_export(quotient, &(exm_layout){1, 1, 2, 1, 0, 1}, 2, b));
                EXPECT(quotient[0] == 1 && quotient[1] == 0);
            }
        }
    }
}

static void undefined_quotients(void)
{
    static const struct {
        const char *ring;
        long constant, linear;
        const char *message;
    } cases[] = {{"Z[x]", 0, 0, "index 2 is zero"},
                 {"Z[x]", 1, 2, "leading coefficient of the divisor at index 2"},
                 {"Z/6[x]", 1, 3, "leading coefficient of the divisor at index 2"},
                 {"GF(7)[x]/(x^4-1)", 1, 1, "index 2 is not a unit"},
                 {"GF(7)[x]/(x^2+1)", 0, 0, "index 2 is not a unit"},
                 {"Z[x]/(x^2+1)", 2, 1, "index 2 is not a unit"}, /* though it is mod 2 */
                 {"Z[x]/(x^2+1)", 1, 1, "index 2 is not a unit"}};
    EACH (i, COUNT(cases)) {
        note(NOTE_CASE, "%s, case %zu", cases[i].ring, i);
        const exm_ring *ring = ring_named(cases[i].ring);
        EACH_METHOD (be) {
            exm_poly *b = batch(be->ctx, ring, 4), *q = spare(be->ctx), *r = spare(be->ctx);
            EACH (j, 4) {
                OK(exm_poly_set_coeff_mpz(b, j, 0, integer(j < 2 ? 1 : cases[i].constant)));
                OK(exm_poly_set_coeff_mpz(b, j, 1, integer(j < 2 ? 0 : cases[i].linear)));
            }
            if (FAILS(EXM_UNDEFINED, exm_poly_divrem(q, r, batch(be->ctx, ring, 4), b)))
                EXPECT_THAT(strstr(exm_last_error(), cases[i].message), "%s", exm_last_error());
            EXPECT_PEERS(row_of(q), row_of(spare(be->ctx)));
            EXPECT_PEERS(row_of(r), row_of(spare(be->ctx)));
        }
    }
}

static void bad_arguments(void)
{
    exm_ctx *ctx = first_context();
    const exm_ring *ring = ring_named("Z[x]");
    exm_poly *p = NULL, *a = batch(ctx, ring, 2);
    FAILS(EXM_BAD_ARGUMENT, exm_poly_new(&p, ctx, ring_named("Z"), 1));
    FAILS(EXM_UNSUPPORTED, exm_poly_new(&p, ctx, ring_named("f32[x]/(x^4-1)"), 1));
    FAILS(EXM_BAD_ARGUMENT, exm_poly_new(&p, ctx, ring, SIZE_MAX));
    EXPECT(p == NULL);
    FAILS(EXM_BAD_ARGUMENT, exm_poly_add(a, a, batch(ctx, ring, 3)));
    FAILS(EXM_BAD_ARGUMENT, exm_poly_mul(a, a, spare(ctx)));
    FAILS(EXM_BAD_ARGUMENT, exm_poly_sub(a, a, batch(context("cpu"), ring, 2)));
    FAILS(EXM_BAD_ARGUMENT, exm_poly_neg(a, NULL));
    FAILS(EXM_BAD_ARGUMENT, exm_poly_divrem(a, a, a, a));
    FAILS(EXM_BAD_ARGUMENT, exm_poly_divrem(NULL, NULL, a, a));
    FAILS(EXM_BAD_ARGUMENT, exm_poly_get_coeff_mpz(integer(0), a, 2, 0));
}

int main(int argc, char **argv)
{
    static const test tests[] = {
        TEST(arithmetic_in_every_ring),
        TEST(products_at_their_bound),
        TEST(long_sums_of_words),
        TEST(many_wide_members),
        TEST(many_long_members),
        TEST(division_with_remainder),
        TEST(word_moduli_at_their_bounds),
        TEST(short_moduli_at_their_bounds),
        TEST(divisors_in_runs),
        TEST(divisions_that_wrap_around),
        TEST(long_members_with_short_ones),
        TEST(shorts_that_fill_the_scratch),
        TEST(division_by_units),
        TEST(every_element_of_small_rings),
        TEST(undefined_quotients),
        TEST(bad_arguments),
    };
    return run_on_backends(argc, argv, tests, COUNT(tests));
}
