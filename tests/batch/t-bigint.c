/* The arithmetic of batches of integers against GMP, on both sides of each kernel's limits. */
#include <string.h>

#include "bigint/batch.h"
#include "harness/backends.h"
#include "harness/batch.h"

/* ---- Every operation on a pair of rows ---- */

typedef void integer_operation(mpz_ptr, mpz_srcptr, mpz_srcptr);
typedef exm_status batch_division(exm_bigint *, exm_bigint *, const exm_bigint *,
                                  const exm_bigint *);

static mpz_ptr operand(const dense *row, size_t i)
{
    return entry(row, 0, row->cols == 1 ? 0 : i);
}

static dense *each_pair(integer_operation *operation, const dense *a, const dense *b)
{
    dense *c = zeros(a->cols == 1 ? b->cols : a->cols);
    for (size_t i = 0; i < c->cols; i++)
        operation(entry(c, 0, i), operand(a, i), operand(b, i));
    return c;
}

static dense *total(const dense *a)
{
    dense *c = zeros(1);
    for (size_t i = 0; i < a->cols; i++)
        mpz_add(c->entries, c->entries, entry(a, 0, i));
    return c;
}

static void negate(mpz_ptr c, mpz_srcptr a, mpz_srcptr unused)
{
    (void)unused;
    mpz_neg(c, a);
}

static void magnitude(mpz_ptr c, mpz_srcptr a, mpz_srcptr unused)
{
    (void)unused;
    mpz_abs(c, a);
}

static void shift(mpz_ptr c, mpz_srcptr a, mpz_srcptr by)
{
    (mpz_sgn(by) < 0 ? mpz_fdiv_q_2exp : mpz_mul_2exp)(c, a, mpz_get_ui(by));
}

static exm_bigint *output(exm_ctx *ctx)
{
    return batch(ctx, dense_extremes(70));
}

static void describe(const dense *a, const dense *b)
{
    note(NOTE_CASE, "%zu integers of %zu bits, and %zu of %zu", a->cols, dense_bits(a), b->cols,
         dense_bits(b));
}

static void check_sums(const dense *a, const dense *b)
{
    describe(a, b);
    const dense *sum = each_pair(mpz_add, a, b), *difference = each_pair(mpz_sub, a, b);
    const dense *negated = each_pair(negate, a, a), *absolute = each_pair(magnitude, a, a);
    long by =
        (long)(random_between(0, 1) ? 32 * random_between(0, 3) : random_scale(dense_bits(a) + 70));
    const dense *up = each_pair(shift, a, dense_row(a->ring, &by, 1));
    const dense *down = each_pair(shift, a, dense_row(a->ring, (long[]){-by}, 1));
    EACH_BACKEND (be) {
        exm_bigint *x = batch(be->ctx, a), *y = batch(be->ctx, b), *c = output(be->ctx);
        (void)(OK(exm_bigint_add(c, x, y)) && EXPECT_BATCH(c, sum));
        (void)(OK(exm_bigint_sub(c, x, y)) && EXPECT_BATCH(c, difference));
        (void)(OK(exm_bigint_neg(c, x)) && EXPECT_BATCH(c, negated));
        (void)(OK(exm_bigint_abs(c, x)) && EXPECT_BATCH(c, absolute));
        (void)(OK(exm_bigint_shift_left(c, x, (size_t)by)) && EXPECT_BATCH(c, up));
        (void)(OK(exm_bigint_shift_right(c, x, (size_t)by)) && EXPECT_BATCH(c, down));
        (void)(OK(exm_bigint_sum(c, x)) && EXPECT_BATCH(c, total(a)));

        int *order = scratch(sum->cols, sizeof *order);
        size_t wrong = 0;
        OK(exm_bigint_cmp(order, x, y));
        for (size_t i = 0; i < sum->cols; i++)
            wrong += order[i] != mpz_sgn(entry(difference, 0, i));
        EXPECT_SIZE(wrong, 0);
    }
}

static void check_products(const dense *a, const dense *b)
{
    describe(a, b);
    const dense *product = each_pair(mpz_mul, a, b), *dot = total(product);
    EACH_BACKEND (be) {
        exm_bigint *x = batch(be->ctx, a), *y = batch(be->ctx, b), *c = output(be->ctx);
        (void)(OK(exm_bigint_mul(c, x, y)) && EXPECT_BATCH(c, product));
        (void)(OK(exm_bigint_dot(c, y, x)) && EXPECT_BATCH(c, dot));
    }
}

static void euclid_quotient(mpz_ptr q, mpz_srcptr a, mpz_srcptr b)
{
    (mpz_sgn(b) > 0 ? mpz_fdiv_q : mpz_cdiv_q)(q, a, b);
}

static exm_status mod(exm_bigint *q, exm_bigint *r, const exm_bigint *a, const exm_bigint *b)
{
    (void)q;
    return exm_bigint_mod(r, a, b);
}

/* Newton's iteration is the GPU's method, but any back end can run it, at any width. */
static void check_divisions(const dense *a, dense *b)
{
    static const struct {
        xm_rounding rounding;
        batch_division *divide;
        integer_operation *quotient, *remainder;
    } ways[] = {{XM_TRUNCATE, exm_bigint_tdiv_qr, mpz_tdiv_q, mpz_tdiv_r},
                {XM_FLOOR, exm_bigint_fdiv_qr, mpz_fdiv_q, mpz_fdiv_r},
                {XM_EUCLID, mod, euclid_quotient, mpz_mod}};
    for (size_t i = 0; i < b->cols; i++)
        if (mpz_sgn(entry(b, 0, i)) == 0)
            mpz_set_si(entry(b, 0, i), -1);
    describe(a, b);
    EACH (w, COUNT(ways)) {
        const dense *quotient = each_pair(ways[w].quotient, a, b);
        const dense *remainder = each_pair(ways[w].remainder, a, b);
        EACH_BACKEND (be) {
            exm_bigint *x = batch(be->ctx, a), *y = batch(be->ctx, b);
            exm_bigint *q = output(be->ctx), *r = output(be->ctx);
            note(NOTE_STEP, "rounding %zu", w);
            if (OK(ways[w].divide(q, r, x, y)) && EXPECT_BATCH(r, remainder) &&
                ways[w].divide != mod)
                EXPECT_BATCH(q, quotient);
            if (be_index > 0 || quotient->cols == 0)
                continue;
            note(NOTE_STEP, "rounding %zu, by Newton's iteration", w);
            if (OK(xm_store_divide_by_newton(&q->store, &r->store, &x->store, &y->store,
                                             ways[w].rounding)))
                (void)(EXPECT_BATCH(q, quotient) && EXPECT_BATCH(r, remainder));
        }
    }
}

static void check_all(const dense *a, dense *b)
{
    check_sums(a, b);
    check_products(a, b);
    check_divisions(a, b);
}

/* ---- Cases ---- */

static void counts_and_single_operands(void)
{
    static const size_t counts[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 16, 17, 33, 129, 513};
    static const size_t widths[][2] = {{1, 1},    {20, 9},    {96, 33},
                                       {128, 64}, {257, 130}, {1500, 1400}};
    EACH (i, COUNT(counts)) {
        EACH_CASE (j, COUNT(widths)) {
            check_all(random_row(counts[i], widths[j][0]), random_row(counts[i], widths[j][1]));
            check_all(random_row(counts[i], widths[j][0]), random_row(1, widths[j][1]));
            check_all(random_row(1, widths[j][0]), random_row(counts[i], widths[j][1]));
        }
    }
}

/* The most negative value, the largest, their neighbours, and the smallest of each sign. */
static dense *edge_values(size_t bits, size_t repeats, size_t cycles)
{
    enum { VALUES = 7 };
    dense *d = zeros(VALUES * repeats * cycles);
    for (size_t i = 0; i < d->cols; i++) {
        long kind = (long)(i / repeats % VALUES);
        mpz_ptr x = entry(d, 0, i);
        if (kind < 4)
            mpz_sub_ui(x, power_of_two(bits - 1, 0), (unsigned long)(kind + 1) / 2);
        if (kind < 2)
            mpz_neg(x, x);
        if (kind == 3)
            mpz_sub_ui(x, x, 1);
        if (kind >= 4)
            mpz_set_si(x, kind - 5);
    }
    return d;
}

/* Limbs at which a kernel changes: for registers, vectors, threads, tiles and rounds. */
static const size_t limits[] = {1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 40, 64, 96, 112, 128, 256};

static void every_mix_of_extremes(void)
{
    EACH_CASE (i, 2 * COUNT(limits)) {
        size_t bits = 32 * limits[i / 2] + i % 2;
        check_all(edge_values(bits, 7, 1), edge_values(bits, 1, 7));
        check_all(edge_values(2 * bits, 7, 1), edge_values(bits, 1, 7));
    }
}

static void widths_at_each_limit(void)
{
    EACH_CASE (i, 2 * COUNT(limits)) {
        size_t bits = 32 * limits[i / 2] + i % 2;
        check_all(random_row(33, bits), random_row(33, bits));
        check_all(random_row(33, bits + random_scale(4 * bits)), random_row(33, bits));
        check_all(random_row(33, random_scale(bits)), random_row(33, bits));
    }
    EACH (over, 2) {
        size_t half = 32 * (size_t)XM_GPU_WARP_PRODUCT / 2;
        check_products(edge_values(half + over, 3, 1), edge_values(half, 1, 3));
        check_products(random_row(3, 2 * half - 64 + over), random_row(3, 64));
        size_t quarter = 32 * (size_t)XM_GPU_THREAD_DIVISION / 4;
        check_divisions(random_row(33, 3 * quarter + over), random_row(33, quarter));
        check_divisions(random_row(8, 32 * (size_t)8192 + over), random_row(1, 90));
        check_products(random_row(17, 32 * (size_t)8192 + over), random_row(17, 1024));
    }
}

/* Every digit at its largest, under a top one of either sign, fills the columns of a product. */
static void fullest_columns(void)
{
    static const size_t widths[][2] = {{8, 8}, {15, 15}, {92, 92}, {96, 96}, {300, 92}, {225, 96}};
    EACH (i, COUNT(widths)) {
        dense *factors[] = {zeros(17), zeros(17)};
        EACH (k, 2) {
            size_t bits = 32 * widths[i][k];
            for (size_t j = 0; j < 17; j++) {
                mpz_ptr x = entry(factors[k], 0, j);
                mpz_set(x, power_of_two(bits - 1, -1));
                if (j >> k & 1)
                    mpz_sub(x, power_of_two(bits - 32, -2), x);
            }
        }
        check_products(factors[0], factors[1]);
    }
}

/* x + y is -1 in each limb from the first to the last of a stretch, so a carry crosses all of it.
 */
static void carries_across_warps_and_blocks(void)
{
    static const size_t cases[][2] = {{1, 70},   {1, 2049}, {1, 40000}, {2, 9000},
                                      {5, 3000}, {16, 700}, {33, 600},  {300, 70}};
    EACH_CASE (i, COUNT(cases)) {
        size_t count = cases[i][0], bits = 32 * cases[i][1];
        EACH (whole, 2) {
            dense *a = random_row(count, bits), *b = zeros(count);
            for (size_t j = 0; j < count; j++) {
                mpz_ptr y = entry(b, 0, j);
                mpz_urandomb(entry(a, 0, j), random_state, bits - 1);
                mpz_com(y, entry(a, 0, j));
                mpz_add(y, y, power_of_two(whole ? 0 : random_between(0, bits - 2), 0));
                if (!whole)
                    mpz_combit(y, random_between(0, bits - 2));
            }
            check_sums(a, b);
            check_sums(a, each_pair(negate, b, b));
        }
        dense *a = zeros(count), *b = zeros(count);
        for (size_t j = 0; j < count; j++) {
            mpz_urandomb(entry(a, 0, j), random_state, bits);
            mpz_urandomb(entry(b, 0, j), random_state, bits - 40);
        }
        check_sums(a, b);
    }
}

/* Dividends just under, at and just over a multiple make the estimate of a digit one too large. */
static void quotient_digits_that_need_correcting(void)
{
    static const size_t widths[] = {31, 33, 64, 65, 97, 200, 1000, 2100, 7000};
    EACH_CASE (i, COUNT(widths)) {
        EACH (ragged, 2) {
            dense *b = random_row(33, widths[i]), *a = random_row(33, widths[i] + 40);
            for (size_t j = 0; j < a->cols; j++) {
                mpz_ptr x = entry(a, 0, j), y = entry(b, 0, j);
                mpz_set(y, random_integer(ragged ? random_scale(widths[i]) : widths[i]));
                mpz_mul(x, x, y);
                mpz_mul_2exp(x, x, 32 * (j % 2));
                mpz_add(x, x, integer((long)(j % 3) - 1));
            }
            check_divisions(a, b);
        }
    }
}

/* A reciprocal is furthest off for a divisor just over a power of two, with ones in all the bits
 * that are cut from it. The quotient feels that most if the dividend is extreme and no divisor is
 * shorter.
 */
static void reciprocals_at_their_worst(void)
{
    enum { LENGTH = 2400, DIVISORS = 15, PAIRS = 8 * DIVISORS };
    static const size_t quotients[] = {40, 1013, 1014, 2100}; /* bits */
    EACH (i, COUNT(quotients)) {
        size_t bits = LENGTH + quotients[i];
        dense *a = zeros(PAIRS), *b = zeros(PAIRS);
        for (size_t j = 0; j < PAIRS; j++) {
            mpz_ptr x = entry(a, 0, j);
            mpz_urandomb(x, random_state, bits - 8);
            mpz_sub(x, power_of_two(bits, -1), x);
            if (j % 2)
                mpz_neg(x, x);
            mpz_add(entry(b, 0, j), power_of_two(LENGTH - 1, 0),
                    power_of_two(LENGTH - quotients[i] + 4 - j % DIVISORS, -1));
        }
        check_divisions(a, b);
    }
}

static void zero_divisors_are_named(void)
{
    static const size_t cases[][3] = {
        {1, 0, 40}, {33, 32, 64}, {33, 5, 3000}, {9, 7, 9000}, {5000, 4321, 100}};
    EACH (i, COUNT(cases)) {
        size_t count = cases[i][0], index = cases[i][1], bits = cases[i][2];
        dense *a = random_row(count, 2 * bits), *b = zeros(count);
        for (size_t j = 0; j < count; j++)
            if (j != index && j + 1 != count)
                mpz_setbit(entry(b, 0, j), bits);
        char want[40];
        snprintf(want, sizeof want, "index %zu ", index);
        EACH_BACKEND (be) {
            exm_bigint *x = batch(be->ctx, a), *y = batch(be->ctx, b);
            FAILS(EXM_UNDEFINED, exm_bigint_fdiv_qr(x, y, x, y));
            EXPECT_THAT(strstr(exm_last_error(), want), "%s", exm_last_error());
            FAILS(EXM_UNDEFINED,
                  xm_store_divide_by_newton(&x->store, NULL, &x->store, &y->store, XM_TRUNCATE));
            EXPECT_THAT(strstr(exm_last_error(), want), "%s", exm_last_error());
            EXPECT_BATCH(x, a);
            EXPECT_BATCH(y, b);
        }
    }
}

static void many_and_huge(void)
{
    if (!affordable("batches of megabytes"))
        return;
    check_all(random_row(5000, 100), random_row(5000, 70));
    check_all(random_row(1, 400000), random_row(1, 150000));
    check_all(random_row(3, 150000), random_row(1, 70000));
    check_products(random_row(1, 70000), random_row(17, 60000));
}

/* The counts at which the GPU gives each entry fewer threads. */
static void batches_that_fill_the_gpu(void)
{
    if (!has_gpu_for("batches that fill a GPU") || !affordable("batches that fill a GPU"))
        return;
    EACH (over, 2) {
        check_products(random_row(8191 + over, 4200), random_row(1, 60));
        check_products(random_row(2047 + over, 132000), random_row(1, 60));
    }
    check_sums(random_row(66000, 2100), random_row(66000, 2000));
    check_sums(random_row(530000, 300), random_row(1, 290));
}

static void random_cases(void)
{
    EACH_ROUND (round, 60) {
        size_t count = random_scale(70), bits = random_scale(12000);
        check_all(random_row(count, bits), random_row(count, random_scale(2 * bits)));
    }
}

int main(int argc, char **argv)
{
    static const test tests[] = {
        TEST(counts_and_single_operands),
        TEST(every_mix_of_extremes),
        TEST(widths_at_each_limit),
        TEST(fullest_columns),
        TEST(carries_across_warps_and_blocks),
        TEST(quotient_digits_that_need_correcting),
        TEST(reciprocals_at_their_worst),
        TEST(zero_divisors_are_named),
        TEST(many_and_huge),
        TEST(batches_that_fill_the_gpu),
        TEST(random_cases),
    };
    return run_on_backends(argc, argv, tests, COUNT(tests));
}
