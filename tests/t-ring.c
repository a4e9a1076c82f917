/* Rings: the specs that name them, and those that name none. */
#include <string.h>

#include "harness/dense.h"

static void specs_and_names(void)
{
    static const char *const cases[][2] = {
        {"Z", "Z"},
        {"Z/1", "Z/1"},
        {"Z/97", "Z/97"},
        {"GF(97)", "Z/97"},
        {"GF(2)", "Z/2"},
        {"Z/2^64", "Z/18446744073709551616"},
        {"Z/(2^127-1)", "Z/170141183460469231731687303715884105727"},
        {"GF(2^61-1)", "Z/2305843009213693951"},
        {"Z/(2+3*4)", "Z/14"},
        {"Z/((2+3)*4)", "Z/20"},
        {"Z/(10-3-2)", "Z/5"},
        {"Z/(2*3^2)", "Z/18"},
        {"Z/2^3^2", "Z/512"},
        {"Z/(1-5+7)", "Z/3"},
        {"Z/7^0", "Z/1"},
        {"Z/(2**3)", "Z/8"},
    };
    EACH (i, COUNT(cases)) {
        note(NOTE_CASE, "%s", cases[i][0]);
        const exm_ring *ring = ring_named(cases[i][0]);
        const char *name = exm_ring_name(ring);
        EXPECT_THAT(strcmp(name, cases[i][1]) == 0, "its name is %s", name);
        EXPECT(exm_ring_equal(ring, ring_named(name)));
    }
}

static void moduli(void)
{
    EXPECT(mpz_sgn(modulus_of(ring_named("Z"))) == 0);
    EXPECT(mpz_cmp(modulus_of(ring_named("Z/(2^521-1)")), power_of_two(521, -1)) == 0);
    EACH (bits, 200) {
        mpz_ptr n = power_of_two(bits, 0);
        const exm_ring *ring = ring_mod(n);
        EXPECT(mpz_cmp(modulus_of(ring), n) == 0);
        EXPECT(exm_ring_equal(ring, ring_named(exm_ring_name(ring))));
        EXPECT(!exm_ring_equal(ring, ring_named("Z")));

        /* The ring has its own copy. */
        mpz_add_ui(n, n, 1);
        EXPECT(!exm_ring_equal(ring, ring_mod(n)));
    }
}

static void expect_refusal(const char *spec)
{
    note(NOTE_CASE, "\"%.60s\"", spec);
    exm_ring *ring = NULL;
    exm_status status = exm_ring_new(&ring, spec);
    EXPECT_THAT(status == EXM_BAD_ARGUMENT || status == EXM_PARSE_ERROR, "status %d", (int)status);
    EXPECT(ring == NULL && exm_last_error()[0] != '\0');
    exm_ring_free(ring);
}

static void bad_specs(void)
{
    static const char *const specs[] = {
        "",       "z",       "ZZ",      "Z7",         "Z/",        "Z/0",
        "Z/-5",   "Z/(3-3)", "Z/(3-4)", "Z/7x",       "Z/7/3",     "Z/(7",
        "Z/7)",   "Z/()",    "Z/2^",    "Z/(2^-1)",   "Z/(2+*3)",  "Z/1.5",
        "Z/0x10", "GF",      "GF()",    "GF(7",       "GF(7)7",    "GF(0)",
        "GF(1)",  "GF(-7)",  "GF(561)", "GF(2^67-1)", "Z/9^9^9^9", "Z/2^(2^64+1)",
    };
    EACH (i, COUNT(specs))
        expect_refusal(specs[i]);
}

static void deep_nesting_is_refused_not_followed(void)
{
    enum { DEPTH = 1000000 };
    char *spec = memset(scratch(DEPTH + 1, 1), '(', DEPTH);
    spec[0] = 'Z';
    spec[1] = '/';
    expect_refusal(spec);
}

static void bad_arguments(void)
{
    exm_ring *ring = NULL;
    FAILS(EXM_BAD_ARGUMENT, exm_ring_new_mod(&ring, integer(0)));
    FAILS(EXM_BAD_ARGUMENT, exm_ring_new_mod(&ring, integer(-7)));
    FAILS(EXM_BAD_ARGUMENT, exm_ring_new_mod(&ring, NULL));
    FAILS(EXM_BAD_ARGUMENT, exm_ring_new_mod(NULL, integer(7)));
    FAILS(EXM_BAD_ARGUMENT, exm_ring_new(&ring, NULL));
    FAILS(EXM_BAD_ARGUMENT, exm_ring_new(NULL, "Z"));
    FAILS(EXM_BAD_ARGUMENT, exm_ring_modulus(NULL, ring_named("Z")));
    FAILS(EXM_BAD_ARGUMENT, exm_ring_modulus(integer(0), NULL));
    EXPECT(ring == NULL);
}

int main(int argc, char **argv)
{
    static const test tests[] = {
        TEST(specs_and_names), TEST(moduli),
        TEST(bad_specs),       TEST(deep_nesting_is_refused_not_followed),
        TEST(bad_arguments),
    };
    return run_tests(argc, argv, tests, COUNT(tests));
}
