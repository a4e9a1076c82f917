/* Sums, multiples, powers, comparisons and rearrangements, under every aliasing of their operands.
 */
#include "harness/product.h"

static const char *const ring_specs[] = {
    "Z",          "Z",           "Z",          "Z",       "Z/1",        "Z/2",
    "Z/255",      "Z/256",       "Z/257",      "Z/65536", "Z/(2^31-1)", "Z/2^32",
    "Z/(2^32-1)", "Z/(2^50-27)", "Z/(2^63+1)", "Z/2^64",  "Z/(2^64-1)", "Z/(2^521-1)",
};

/* Half of them fill their last limb or just start a new one, so that a carry changes the width. */
static size_t random_width(void)
{
    return random_between(0, 1) ? 32 * random_scale(9) + random_between(0, 1) : random_scale(300);
}

static dense *random_operand(const exm_ring *ring, size_t rows, size_t cols)
{
    return dense_random(ring, rows, cols, random_width());
}

static mpz_srcptr random_scalar(void)
{
    if (random_between(0, 2))
        return random_integer(random_width());
    return integer((long)random_between(0, 3) - 1);
}

static size_t random_side(void)
{
    return random_scale(40) - (random_between(0, 3) == 0);
}

/* Runs the check on each ring in turn, for `rounds` passes. */
static void on_each_ring(size_t rounds, void (*check)(const exm_ring *ring))
{
    EACH_ROUND (round, rounds)
        EACH_CASE (i, COUNT(ring_specs)) {
            note(NOTE_CASE, "round %zu, over %s", round, ring_specs[i]);
            check(ring_named(ring_specs[i]));
        }
}

/* ---- Aliasing -------------------------------------------------------------------------------- */

typedef exm_status binary(exm_mat *c, const exm_mat *a, const exm_mat *b);

/* `call` sets the matrix c from the matrix a: first a c full of junk, and then a itself. */
#define CHECK_UNARY(call, operand, want)                       \
    do {                                                       \
        const dense *wanted = (want);                          \
        EACH_BACKEND (be) {                                    \
            exm_mat *a = upload(be->ctx, operand);             \
            EACH (aliased, 2) {                                \
                note(NOTE_STEP, "%s", aliased ? "c = a" : ""); \
                EXPECT_MATRIX(a, operand);                     \
                exm_mat *c = aliased ? a : junk(be->ctx);      \
                if (OK(call))                                  \
                    EXPECT_MATRIX(c, wanted);                  \
            }                                                  \
        }                                                      \
    } while (0)

static const char *const aliasings[] = {"none", "c = a", "c = b"};

static exm_mat *output_for(size_t aliasing, exm_ctx *ctx, exm_mat *a, exm_mat *b)
{
    return aliasing == 0 ? junk(ctx) : aliasing == 1 ? a : b;
}

/* Where x and y are the same object, so are the operands. */
static void check_binary(const char *name, binary *op, const dense *x, const dense *y,
                         const dense *want, unsigned lowerings)
{
    EACH_BACKEND (be)
        EACH (aliasing, COUNT(aliasings)) {
            note(NOTE_STEP, "%s, aliasing %s%s", name, aliasings[aliasing],
                 x == y ? ", a = b" : "");
            exm_mat *a = upload(be->ctx, x), *b = x == y ? a : upload(be->ctx, y);
            exm_mat *c = output_for(aliasing, be->ctx, a, b);
            xm_ctx_overrides(be->ctx)->lowerings = lowerings;
            OK(op(c, a, b));
            EXPECT_MATRIX(c, want);
            EXPECT_MATRIX(a, c == a ? want : x);
            EXPECT_MATRIX(b, c == b ? want : y);
        }
}

/* ---- Linear operations ----------------------------------------------------------------------- */

static void check_sum_and_difference(const dense *x, const dense *y)
{
    mpz_srcptr one = integer(1);
    check_binary("add", exm_mat_add, x, y, dense_combine(one, x, one, y), 0);
    check_binary("sub", exm_mat_sub, x, y, dense_combine(one, x, integer(-1), y), 0);
}

static void check_multiples(const dense *x, mpz_srcptr alpha)
{
    CHECK_UNARY(exm_mat_neg(c, a), x, dense_combine(integer(-1), x, integer(0), x));
    CHECK_UNARY(exm_mat_scale(c, alpha, a), x, dense_combine(alpha, x, integer(0), x));
}

static void check_linear(const exm_ring *ring)
{
    size_t rows = random_side(), cols = random_side();
    const dense *x = random_operand(ring, rows, cols), *y = random_operand(ring, rows, cols);
    check_sum_and_difference(x, y);
    check_sum_and_difference(x, x);
    check_multiples(x, random_scalar());
}

static void sums_and_multiples(void)
{
    on_each_ring(3, check_linear);
}

/* Results grow by a bit, and nothing wraps: -(-2^31) needs a second limb. */
static void carries_out_of_the_top_limb(void)
{
    static const size_t widths[] = {1, 8, 31, 32, 33, 64, 96, 128, 2048};
    EACH_CASE (i, COUNT(widths)) {
        note(NOTE_CASE, "extremes of %zu bits", widths[i]);
        const dense *x = dense_extremes(widths[i]);
        const dense *swapped = dense_gather(x, (size_t[]){0}, 1, (size_t[]){1, 0}, 2);
        check_sum_and_difference(x, x);
        check_sum_and_difference(x, swapped);
        check_multiples(x, entry(x, 0, 0));
    }
}

/* Every pair of the residues next to 0 and n/2, for moduli that fill one or two limbs, or nearly,
 * or more. Equality compares planes, and so sees a result that is not centred. */
static void sums_at_the_ends_of_a_ring(void)
{
    enum { ENDS = 6 };
    static const size_t widths[] = {8, 31, 32, 63, 64};
    EACH_CASE (i, 4 * COUNT(widths)) {
        char spec[32];
        snprintf(spec, sizeof spec, "Z/(2^%zu%+d)", widths[i / 4], (int)(i % 4) - 2);
        note(NOTE_CASE, "over %s", spec);
        dense *x = dense_zero(ring_named(spec), ENDS, ENDS);
        EACH (j, ENDS * ENDS) {
            if (j % ENDS >= 3)
                mpz_fdiv_q_2exp(x->entries + j, modulus_of(x->ring), 1);
            mpz_add(x->entries + j, x->entries + j, integer((long)j % 3 - 1));
        }
        const dense *y = dense_transpose(dense_reduce(x));
        EACH_BACKEND (be)
            EACH (subtracts, 2) {
                exm_mat *c = upload(be->ctx, x);
                const dense *want = dense_combine(integer(1), x, integer(subtracts ? -1 : 1), y);
                int equal = 0;
                OK((subtracts ? exm_mat_sub : exm_mat_add)(c, c, upload(be->ctx, y)));
                EXPECT_MATRIX(c, want);
                EXPECT(OK(exm_mat_equal(&equal, c, upload(be->ctx, want))) && equal);
            }
    }
}

/* Large enough to be shared among threads, and among a GPU's blocks. */
static void large_operands(void)
{
    static const char *const specs[] = {"Z", "Z/251", "Z/(2^64-59)"};
    EACH_CASE (i, COUNT(specs)) {
        note(NOTE_CASE, "over %s", specs[i]);
        const dense *x = dense_random(ring_named(specs[i]), 261, 301, 64);
        const dense *y = dense_random(x->ring, x->cols, x->rows, 30);
        const dense *want = dense_combine(integer(-3), x, integer(1), dense_transpose(y));
        EACH_BACKEND (be) {
            exm_mat *a = upload(be->ctx, x), *b = upload(be->ctx, y);
            OK(exm_mat_scale(a, integer(3), a));
            OK(exm_mat_transpose(b, b));
            OK(exm_mat_sub(a, b, a));
            EXPECT_MATRIX(a, want);
        }
    }
}

/* ---- Products -------------------------------------------------------------------------------- */

static void check_aliased_products(const exm_ring *ring)
{
    static const unsigned ways[] = {DIRECT, DIGITS, MODULUS | CRT};
    size_t m = random_scale(20), k = random_scale(20), n = random_scale(20);
    const dense *x = random_operand(ring, m, k), *y = random_operand(ring, k, n);
    const dense *square = random_operand(ring, k, k);
    unsigned way = dense_bits(x) + dense_bits(square) < 200 ? RANDOM_ITEM(ways) : CRT;
    check_binary("mul", exm_mat_mul, x, y, dense_mul(x, y), way);
    check_binary("mul", exm_mat_mul, square, square, dense_mul(square, square), way);
    CHECK_UNARY(exm_mat_gram(c, a), x, dense_mul(dense_transpose(x), x));
}

static void aliased_products(void)
{
    on_each_ring(2, check_aliased_products);
}

static void check_gemm(const exm_ring *ring)
{
    size_t m = random_side(), k = random_side(), n = random_side();
    const dense *x = random_operand(ring, m, k), *y = random_operand(ring, k, n);
    const dense *z = random_operand(ring, m, n), *xy = dense_mul(x, y);
    const dense *s = random_operand(ring, 6, 6), *t = random_operand(ring, 6, 6);
    mpz_srcptr alpha = random_scalar(), beta = random_scalar(), zero = integer(0);
    const dense *sum = dense_combine(alpha, xy, beta, z), *term = dense_combine(alpha, xy, zero, z);
    const dense *onto_a = dense_combine(alpha, dense_mul(s, t), beta, s);
    const dense *onto_b = dense_combine(alpha, dense_mul(s, t), beta, t);
    const dense *onto_both = dense_combine(alpha, dense_mul(s, s), beta, s);

    EACH_BACKEND (be) {
        exm_mat *a = upload(be->ctx, x), *b = upload(be->ctx, y), *c = upload(be->ctx, z);
        OK(exm_mat_gemm(c, alpha, a, b, beta));
        EXPECT_MATRIX(c, sum);
        c = junk(be->ctx);
        OK(exm_mat_gemm(c, alpha, a, b, zero));
        EXPECT_MATRIX(c, term);

        c = upload(be->ctx, s);
        OK(exm_mat_gemm(c, alpha, c, upload(be->ctx, t), beta));
        EXPECT_MATRIX(c, onto_a);
        c = upload(be->ctx, t);
        OK(exm_mat_gemm(c, alpha, upload(be->ctx, s), c, beta));
        EXPECT_MATRIX(c, onto_b);
        c = upload(be->ctx, s);
        OK(exm_mat_gemm(c, alpha, c, c, beta));
        EXPECT_MATRIX(c, onto_both);
    }
}

static void products_with_a_sum(void)
{
    on_each_ring(2, check_gemm);
}

static void check_power(const exm_ring *ring)
{
    size_t n = random_scale(8) - (random_between(0, 7) == 0), exponent = random_scale(20) - 1;
    const dense *x = dense_random(ring, n, n, random_scale(70)), *want = dense_identity(ring, n, n);
    for (size_t i = 0; i < exponent; i++)
        want = dense_mul(want, x);
    CHECK_UNARY(exm_mat_pow(c, a, integer((long)exponent)), x, want);
}

static void powers(void)
{
    on_each_ring(2, check_power);
}

/* (1 1; 0 1)^e = (1 e; 0 1), so a huge exponent need not give huge entries. */
static void powers_with_huge_exponents(void)
{
    static const char *const specs[] = {"Z", "Z/251", "Z/(2^127-1)"};
    EACH_CASE (i, COUNT(specs)) {
        mpz_ptr exponent = random_integer(140);
        mpz_abs(exponent, exponent);
        dense *shear = dense_identity(ring_named(specs[i]), 2, 2),
              *want = dense_over(shear->ring, shear);
        mpz_set_ui(entry(shear, 0, 1), 1);
        mpz_set(entry(want, 0, 1), exponent);
        CHECK_UNARY(exm_mat_pow(c, a, exponent), shear, dense_reduce(want));
    }
}

/* ---- Comparisons ----------------------------------------------------------------------------- */

/* A copy in which one entry differs by a power of two, unless the ring or the shape has no room. */
static const dense *nearly(const dense *d, bool *differs)
{
    dense *copy = dense_over(d->ring, d);
    *differs = false;
    if (d->rows && d->cols) {
        size_t i = random_between(0, d->rows * d->cols - 1);
        mpz_add(copy->entries + i, d->entries + i,
                power_of_two(random_between(0, dense_bits(d) + 2), 0));
        *differs = mpz_cmp(dense_reduce(copy)->entries + i, d->entries + i) != 0;
    }
    return copy;
}

static bool equal(const exm_mat *a, const exm_mat *b)
{
    int answer = -1;
    return OK(exm_mat_equal(&answer, a, b)) && EXPECT(answer == 0 || answer == 1) && answer;
}

static void check_equality(const exm_ring *ring)
{
    bool differs;
    const dense *x = random_operand(ring, random_side(), 7), *y = nearly(x, &differs);
    const dense *wide = dense_random(ring, x->rows, x->cols, 400);
    EACH_BACKEND (be) {
        exm_mat *a = upload(be->ctx, x), *b = upload(be->ctx, wide), *w = upload(be->ctx, wide);
        EXPECT(equal(a, a));
        EXPECT(equal(a, upload(be->ctx, y)) == !differs);
        EXPECT(!equal(matrix(be->ctx, ring, x->rows, 50), matrix(be->ctx, ring, 50, x->rows)));

        /* The same entries, left in wider storage. */
        OK(exm_mat_add(b, b, a));
        OK(exm_mat_sub(b, b, w));
        EXPECT(equal(a, b) && equal(b, a));
    }
}

static void equality(void)
{
    on_each_ring(2, check_equality);
}

static bool verified(const exm_mat *a, const exm_mat *b, const exm_mat *c)
{
    int answer = -1;
    return OK(exm_mat_verify(&answer, a, b, c)) && EXPECT(answer == 0 || answer == 1) && answer;
}

static void check_verification(const exm_ring *ring)
{
    bool differs;
    size_t m = random_side(), k = random_side(), n = random_side();
    const dense *x = random_operand(ring, m, k), *y = random_operand(ring, k, n);
    const dense *right = dense_mul(x, y), *wrong = nearly(right, &differs);
    EACH_BACKEND (be) {
        const exm_mat *a = upload(be->ctx, x), *b = upload(be->ctx, y);
        EXPECT(verified(a, b, upload(be->ctx, right)));
        EXPECT(verified(a, b, upload(be->ctx, wrong)) == !differs);
    }
}

static void verification(void)
{
    on_each_ring(2, check_verification);
}

/* An error of n/2 escapes any one vector half of the time, however wide its entries. */
static void verification_of_zero_divisors(void)
{
    static const char *const specs[] = {"Z/2", "Z/6", "Z/2^64", "Z/(2*(2^127-1))"};
    EACH (i, COUNT(specs)) {
        note(NOTE_CASE, "over %s", specs[i]);
        const dense *x = dense_random(ring_named(specs[i]), 3, 3, 1);
        dense *wrong = dense_mul(x, x);
        mpz_ptr half = modulus_of(x->ring);
        mpz_tdiv_q_2exp(half, half, 1);
        mpz_add(entry(wrong, 1, 2), entry(wrong, 1, 2), half);
        exm_ctx *ctx = first_context();
        const exm_mat *a = upload(ctx, x), *c = upload(ctx, dense_reduce(wrong));
        EACH (attempt, 40)
            EXPECT(!verified(a, a, c));
    }
}

/* ---- Rearranging ----------------------------------------------------------------------------- */

static void check_rearrangements(const exm_ring *ring)
{
    size_t rows = random_between(0, 70), cols = random_between(0, 70);
    const dense *x = random_operand(ring, rows, cols);
    const exm_ring *other = ring_named(RANDOM_ITEM(ring_specs));
    CHECK_UNARY(exm_mat_copy(c, a), x, x);
    CHECK_UNARY(exm_mat_transpose(c, a), x, dense_transpose(x));
    CHECK_UNARY(exm_mat_change_ring(c, a, other), x, dense_over(other, x));
    CHECK_UNARY(exm_mat_change_ring(c, a, exm_mat_ring(a)), x, x);

    size_t row = random_between(0, rows), height = random_between(0, rows - row);
    size_t col = random_between(0, cols), width = random_between(0, cols - col);
    CHECK_UNARY(exm_mat_get_block(c, a, row, col, height, width), x,
                dense_block(x, row, col, height, width));

    const dense *block = random_operand(ring, height, width);
    dense *patched = dense_over(ring, x);
    dense_set_block(patched, row, col, block);
    EACH_BACKEND (be) {
        exm_mat *m = upload(be->ctx, x);
        OK(exm_mat_set_block(m, row, col, upload(be->ctx, block)));
        EXPECT_MATRIX(m, patched);
        OK(exm_mat_set_block(m, 0, 0, m));
        EXPECT_MATRIX(m, patched);
    }
}

static void rearrangements(void)
{
    on_each_ring(2, check_rearrangements);
}

static void every_change_of_ring(void)
{
    EACH_CASE (i, COUNT(ring_specs) * COUNT(ring_specs)) {
        const char *from = ring_specs[i / COUNT(ring_specs)],
                   *to = ring_specs[i % COUNT(ring_specs)];
        note(NOTE_CASE, "from %s to %s", from, to);
        const dense *x = random_operand(ring_named(from), 5, 9),
                    *want = dense_over(ring_named(to), x);
        CHECK_UNARY(exm_mat_change_ring(c, a, want->ring), x, want);
    }
}

int main(int argc, char **argv)
{
    static const test tests[] = {
        TEST(sums_and_multiples),
        TEST(carries_out_of_the_top_limb),
        TEST(sums_at_the_ends_of_a_ring),
        TEST(large_operands),
        TEST(aliased_products),
        TEST(products_with_a_sum),
        TEST(powers),
        TEST(powers_with_huge_exponents),
        TEST(equality),
        TEST(verification),
        TEST(verification_of_zero_divisors),
        TEST(rearrangements),
        TEST(every_change_of_ring),
    };
    return run_on_backends(argc, argv, tests, COUNT(tests));
}
