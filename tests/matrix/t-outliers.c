/* Matrices with a few entries far wider than the rest, through every operation and every policy. */
#include <string.h>
#include <sys/resource.h>

#include "harness/backends.h"
#include "harness/dense.h"
#include "harness/mock.h"
#include "harness/systems.h"
#include "mat/integer/entries.h"

static const xm_outlier_policy policies[] = {XM_OUTLIERS_AUTO, XM_OUTLIERS_APART,
                                             XM_OUTLIERS_WIDEN};

enum { SIDE = 24, NARROW = 20, WIDE = 1500 };

typedef enum { NONE, ONE, CORNERS, ROW, COLUMN, DIAGONAL, SCATTERED, PATTERNS } pattern;

static const char *const pattern_names[PATTERNS] = {
    "none", "one", "the corners", "a row", "a column", "a diagonal", "scattered"};

static bool is_outsized(pattern p, size_t i, size_t j)
{
    switch (p) {
    case ONE:
        return i == 5 && j == 7;
    case CORNERS:
        return i % (SIDE - 1) == 0 && j % (SIDE - 1) == 0;
    case ROW:
        return i == 7;
    case COLUMN:
        return j == 7;
    case DIAGONAL:
        return i == j;
    case SCATTERED:
        return random_between(0, 40) == 0;
    default:
        return false;
    }
}

static const dense *ragged(pattern p)
{
    dense *d = dense_random(ring_named("Z"), SIDE, SIDE, NARROW);
    for (size_t i = 0; i < SIDE; i++)
        for (size_t j = 0; j < SIDE; j++)
            if (is_outsized(p, i, j))
                mpz_set(entry(d, i, j), random_integer(p == SCATTERED ? random_scale(WIDE) : WIDE));
    return d;
}

/* The body runs with `ctx` under each policy. Outsized entries are handled above the kernels, so
 * one context on each device is enough. */
#define EACH_POLICY(ctx)                                \
    EACH (ctx##_turn, COUNT(policies) * device_count()) \
        for (exm_ctx * (ctx) = use_policy(ctx##_turn); (ctx); (ctx) = NULL)

static size_t device_count(void)
{
    return use_backend(0)->is_gpu && backend_count() > 1 ? 2 : 1;
}

static exm_ctx *use_policy(size_t turn)
{
    size_t device = turn / COUNT(policies), policy = turn % COUNT(policies);
    exm_ctx *ctx = use_backend(device)->ctx;
    xm_ctx_overrides(ctx)->outliers = policies[policy];
    note(NOTE_STEP, "outlier policy %d", (int)policies[policy]);
    return ctx;
}

static void pairs(void)
{
    EACH_CASE (i, (size_t)PATTERNS * PATTERNS) {
        note(NOTE_CASE, "outsized: %s and %s", pattern_names[i / PATTERNS],
             pattern_names[i % PATTERNS]);
        const dense *x = ragged(i / PATTERNS), *y = ragged(i % PATTERNS), *xy = dense_mul(x, y);
        mpz_srcptr one = integer(1), alpha = integer(-5), beta = random_integer(70);
        const dense *sum = dense_combine(one, x, one, y),
                    *updated = dense_combine(alpha, xy, beta, x);
        dense *patched = dense_over(x->ring, x);
        dense_set_block(patched, 2, 3, dense_block(y, 4, 0, 9, 12));
        EACH_POLICY (ctx) {
            exm_mat *a = upload(ctx, x), *b = upload(ctx, y), *c = junk(ctx);
            int yes = 0, no = 1;
            OK(exm_mat_mul(c, a, b));
            EXPECT_MATRIX(c, xy);
            OK(exm_mat_verify(&yes, a, b, c));
            OK(exm_mat_verify(&no, b, a, c));
            EXPECT(yes && !no);

            OK(exm_mat_add(c, a, b));
            EXPECT_MATRIX(c, sum);
            OK(exm_mat_equal(&no, c, a));
            OK(exm_mat_sub(c, c, b));
            OK(exm_mat_equal(&yes, c, a));
            EXPECT(yes && !no);
            EXPECT_MATRIX(c, x);

            OK(exm_mat_gemm(c, alpha, a, b, beta));
            EXPECT_MATRIX(c, updated);
            OK(exm_mat_get_block(b, b, 4, 0, 9, 12));
            OK(exm_mat_set_block(a, 2, 3, b));
            EXPECT_MATRIX(a, patched);
        }
    }
}

static void single_operands(void)
{
    static const char *const specs[] = {"Z", "Z/251", "Z/(2^61-1)", "Z/(2^2203-1)"};
    EACH_CASE (p, PATTERNS) {
        note(NOTE_CASE, "outsized: %s", pattern_names[p]);
        const dense *x = ragged(p), *transposed = dense_transpose(x);
        const dense *gram = dense_mul(transposed, x), *cube = dense_mul(dense_mul(x, x), x);
        mpz_srcptr zero = integer(0), alpha = random_integer(100);
        EACH_POLICY (ctx) {
            exm_mat *a = upload(ctx, x), *c = junk(ctx);
            EXPECT_MATRIX(a, x);
            OK(exm_mat_copy(c, a));
            OK(exm_mat_transpose(c, c));
            EXPECT_MATRIX(c, transposed);
            OK(exm_mat_gram(c, a));
            EXPECT_MATRIX(c, gram);
            OK(exm_mat_pow(c, a, integer(3)));
            EXPECT_MATRIX(c, cube);
            OK(exm_mat_neg(c, a));
            EXPECT_MATRIX(c, dense_combine(integer(-1), x, zero, x));
            OK(exm_mat_scale(c, alpha, a));
            EXPECT_MATRIX(c, dense_combine(alpha, x, zero, x));
            OK(exm_mat_scale(c, zero, c));
            EXPECT_MATRIX(c, dense_zero(x->ring, SIDE, SIDE));
            EACH (r, COUNT(specs)) {
                const dense *want = dense_over(ring_named(specs[r]), x);
                OK(exm_mat_change_ring(c, a, want->ring));
                EXPECT_MATRIX(c, want);
            }
            exm_mat *elsewhere = junk(context("cpu"));
            OK(exm_mat_copy(elsewhere, a));
            EXPECT_MATRIX(elsewhere, x);
        }
    }
}

/* Entries go in one by one, backwards, and then small values take their places again. */
static void set_and_overwritten(void)
{
    EACH_CASE (p, PATTERNS) {
        note(NOTE_CASE, "outsized: %s", pattern_names[p]);
        const dense *plain = ragged(NONE), *x = ragged(p), *square = dense_mul(x, x);
        dense *mixed = dense_over(plain->ring, plain);
        for (size_t i = 0; i < (size_t)SIDE * SIDE; i++)
            if (mpz_sizeinbase(x->entries + i, 2) > NARROW)
                mpz_set(mixed->entries + i, x->entries + i);
        EACH_POLICY (ctx) {
            exm_mat *m = upload(ctx, plain);
            mpz_ptr got = integer(0);
            for (size_t i = (size_t)SIDE * SIDE; i-- > 0;)
                if (mpz_cmp(mixed->entries + i, plain->entries + i)) {
                    OK(exm_mat_set_mpz(m, i / SIDE, i % SIDE, mixed->entries + i));
                    OK(exm_mat_get_mpz(got, m, i / SIDE, i % SIDE));
                    EXPECT(mpz_cmp(got, mixed->entries + i) == 0);
                }
            EXPECT_MATRIX(m, mixed);
            int equal = 0;
            OK(exm_mat_equal(&equal, m, upload(ctx, mixed)));
            EXPECT(equal);

            for (size_t i = 0; i < (size_t)SIDE * SIDE; i++)
                if (mpz_cmp(mixed->entries + i, plain->entries + i))
                    OK(exm_mat_set_mpz(m, i / SIDE, i % SIDE, plain->entries + i));
            EXPECT_MATRIX(m, plain);

            OK(exm_mat_import_mpz(m, x->entries, SIDE));
            OK(exm_mat_mul(m, m, m));
            EXPECT_MATRIX(m, square);
        }
    }
}

/* Whatever fills a matrix forgets its outsized entries. */
static void refilled(void)
{
    const dense *x = ragged(CORNERS), *plain = ragged(NONE);
    const dense *zero = dense_zero(x->ring, SIDE, SIDE);
    EACH_POLICY (ctx) {
        exm_mat *m = upload(ctx, x), *fresh = matrix(ctx, x->ring, SIDE, SIDE);
        OK(exm_mat_zero(m));
        EXPECT_MATRIX(m, zero);
        OK(exm_mat_identity(m = upload(ctx, x)));
        EXPECT_MATRIX(m, dense_identity(x->ring, SIDE, SIDE));
        OK(exm_mat_import_mpz(m = upload(ctx, x), plain->entries, SIDE));
        EXPECT_MATRIX(m, plain);
        OK(exm_mat_import(m = upload(ctx, x), &(char){0}, &(exm_layout){1, 1, 0, 0, 0, 0}));
        EXPECT_MATRIX(m, zero);
        OK(exm_mat_set_block(m = upload(ctx, x), 0, 0, upload(ctx, plain)));
        EXPECT_MATRIX(m, plain);
        OK(exm_mat_random(m = upload(ctx, x), 9, 1, 1));
        OK(exm_mat_random(fresh, 9, 1, 1));
        EXPECT_MATRIX(m, download(fresh));
    }
}

static void fixed_width_arrays(void)
{
    enum { WORDS = (WIDE + 63) / 64 };
    const exm_layout roomy = {8, WORDS, (ptrdiff_t)SIDE * WORDS, WORDS, 1, 1};
    const exm_layout tight = {8, 1, SIDE, 1, 0, 1};
    const dense *x = ragged(SCATTERED), *one = ragged(ONE);
    EACH_POLICY (ctx) {
        int64_t *data = scratch((size_t)SIDE * SIDE * WORDS, sizeof *data);
        FAILS(EXM_BAD_ARGUMENT, exm_mat_export(data, &tight, upload(ctx, one)));
        exm_mat *m = matrix(ctx, x->ring, SIDE, SIDE);
        OK(exm_mat_import(m, data, &tight));
        EXPECT_MATRIX(m, dense_zero(x->ring, SIDE, SIDE));
        OK(exm_mat_export(data, &roomy, upload(ctx, x)));
        OK(exm_mat_import(m, data, &roomy));
        EXPECT_MATRIX(m, x);
    }
}

/* A small block of wide entries becomes outsized entries, and a block of zeros erases some. */
static void blocks_of_another_width(void)
{
    const dense *plain = ragged(NONE), *wide = dense_random(plain->ring, 2, 3, WIDE);
    const dense *zeros = dense_zero(plain->ring, 5, 2);
    dense *want = dense_over(plain->ring, plain);
    dense_set_block(want, 4, 6, wide);
    dense_set_block(want, 0, 7, zeros);
    EACH_POLICY (ctx) {
        exm_mat *m = upload(ctx, plain), *block = matrix(ctx, plain->ring, 2, 3);
        xm_outlier_policy policy = xm_ctx_overrides(ctx)->outliers;
        xm_ctx_overrides(ctx)->outliers = XM_OUTLIERS_WIDEN;
        OK(exm_mat_import_mpz(block, wide->entries, wide->cols));
        xm_ctx_overrides(ctx)->outliers = policy;
        OK(exm_mat_set_block(m, 4, 6, block));
        OK(exm_mat_set_block(m, 0, 7, matrix(ctx, plain->ring, 5, 2)));
        EXPECT_MATRIX(m, want);
    }
}

/* As a block Krylov loop fills its matrix. Both sides of each bound on the block are tried. */
static void large_blocks_stay_on_the_gpu(void)
{
    static const struct {
        size_t rows, cols;
        bool stays;
    } cases[] = {{1024, 32, true}, {1023, 32, false}, {1024, 1024, true}, {1024, 1026, false}};
    EACH (i, COUNT(cases)) {
        exm_ctx *ctx = mock_context("gpu");
        const dense *column = dense_uniform(cases[i].rows, 1, 300);
        exm_mat *m = matrix(ctx, column->ring, cases[i].rows, cases[i].cols), *c = junk(ctx);
        OK(exm_mat_set_block(m, 0, 3, upload(ctx, column)));
        EXPECT_SIZE(xm_mat_outliers(m)->count, cases[i].stays ? 0 : cases[i].rows);
        OK(exm_mat_get_block(c, m, 0, 3, cases[i].rows, 1));
        EXPECT_MATRIX(c, column);
        OK(exm_mat_get_block(c, m, 0, 4, cases[i].rows, 1));
        EXPECT_MATRIX(c, dense_zero(column->ring, cases[i].rows, 1));
    }
}

static void the_policy_is_followed(void)
{
    const dense *x = ragged(CORNERS), *y = ragged(NONE);
    EACH_POLICY (ctx) {
        exm_mat *a = upload(ctx, x), *c = junk(ctx);
        OK(exm_mat_mul(c, a, upload(ctx, y)));
        xm_outlier_policy policy = xm_ctx_overrides(ctx)->outliers;
        size_t apart = xm_ctx_report(ctx)->outliers;
        if (policy != XM_OUTLIERS_AUTO)
            EXPECT_SIZE(apart, policy == XM_OUTLIERS_APART ? 4 : 0);
        EXPECT((strstr(exm_ctx_last_plan(ctx), "outsized") != NULL) == (apart > 0));

        OK(exm_mat_mul(c, a, matrix(ctx, x->ring, SIDE, 0)));
        EXPECT_MATRIX(c, dense_zero(x->ring, SIDE, 0));
    }
}

static size_t peak_bytes(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return (size_t)usage.ru_maxrss << 10;
}

/* At one width for all, this identity would take 2 GB, and its square twice that. */
static void one_enormous_entry_does_not_widen_the_rest(void)
{
    enum { N = 400, BITS = 100000 };
    dense *x = dense_identity(ring_named("Z"), N, N), *want = dense_identity(x->ring, N, N);
    mpz_set(entry(x, 3, 3), random_integer(BITS));
    mpz_mul(entry(want, 3, 3), entry(x, 3, 3), entry(x, 3, 3));
    EACH (device, device_count()) {
        exm_ctx *ctx = use_backend(device)->ctx;
        size_t before = peak_bytes();
        exm_mat *a = upload(ctx, x), *b = matrix(ctx, x->ring, N, N);
        OK(exm_mat_identity(b));
        OK(exm_mat_set_mpz(b, 3, 3, entry(x, 3, 3)));
        OK(exm_mat_mul(a, a, b));
        EXPECT_MATRIX(a, want);
        EXPECT(peak_bytes() - before < (size_t)1 << 30);
    }
}

/* One entry in 16 may be an outlier, or one in 8 from 64 times 256 bits and 100 entries on. */
static void vast_outliers_may_be_more(void)
{
    static const struct {
        size_t rows, cols, bits;
        bool are_apart;
    } cases[] = {{16, 10, 16383, true}, {15, 10, 16383, false}, {8, 16, 16384, true},
                 {7, 16, 16384, false}, {10, 10, 16384, true},  {9, 11, 16384, false}};
    EACH_CASE (i, COUNT(cases)) {
        dense *x = dense_uniform(cases[i].rows, cases[i].cols, NARROW);
        EACH (col, x->cols)
            mpz_set(entry(x, 2, col), power_of_two(cases[i].bits - 2, (long)col));
        exm_mat *a = upload(context("cpu"), x);
        EXPECT_SIZE(xm_mat_outliers(a)->count, cases[i].are_apart ? x->cols : 0);
        EXPECT_MATRIX(a, x);
    }
}

int main(int argc, char **argv)
{
    static const test tests[] = {
        TEST(pairs),
        TEST(single_operands),
        TEST(set_and_overwritten),
        TEST(refilled),
        TEST(fixed_width_arrays),
        TEST(blocks_of_another_width),
        TEST(large_blocks_stay_on_the_gpu),
        TEST(the_policy_is_followed),
        TEST(vast_outliers_may_be_more),
        TEST(one_enormous_entry_does_not_widen_the_rest),
    };
    return run_on_backends(argc, argv, tests, COUNT(tests));
}
