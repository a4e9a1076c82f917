/* Times products and echelon forms over GF(2), beside M4RI.
 *
 *     exactmat-bits DEVICE [--no-peer] VERB:SIDE[:PATTERN]...
 *
 * A verb is mul or rref. The matrix is random, or has a pattern: `half` is a product of half the
 * rank, `twins` repeats each row, and in `scattered` the pivots lie in no order. A time is that of
 * the call, with its operands on the device, and the memory is the most that the device held. Each
 * result must pass Freivalds' test, and equal M4RI's if that was found.
 */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#ifdef HAVE_M4RI
#include <m4ri/m4ri.h>
#endif

#include "bench/must.h"
#include "bench/timing.h"
#include "mat/mat.h"
#include "runtime/probe.h"

#define BUDGET 1.0 /* seconds for the samples of one figure */

/* For the product, the second factor is the first. */
typedef struct {
    bool multiplies;
    exm_mat *a, *c;
    size_t rank;
} trial;

static exm_status run_ours(void *argument)
{
    trial *t = argument;
    XM_TRY(t->multiplies ? exm_mat_mul(t->c, t->a, t->a) : exm_mat_rref(t->c, &t->rank, t->a));
    return exm_ctx_sync(t->a->ctx);
}

/* ---- Operands ---- */

static exm_mat *random_matrix(exm_ctx *ctx, const exm_ring *ring, size_t rows, size_t cols,
                              uint64_t seed)
{
    exm_mat *m;
    must(exm_mat_new(&m, ctx, ring, rows, cols));
    must(exm_mat_random(m, 1, 0, seed));
    return m;
}

static size_t *new_list(size_t count)
{
    size_t *list = xm_malloc(count, sizeof *list);
    must(xm_allocated(list));
    return list;
}

static void apply_pattern(exm_mat *a, const char *pattern)
{
    enum { STRIDE = 1000003 }; /* a prime above any side */
    size_t n = a->rows, *rows = new_list(n);
    for (size_t i = 0; i < n; i++)
        rows[i] = strcmp(pattern, "twins") == 0 ? i / 2 : i * STRIDE % n;
    if (strcmp(pattern, "half") == 0) {
        exm_mat *right = random_matrix(a->ctx, a->ring, n / 2, n, 2);
        must(exm_mat_get_block(a, a, 0, 0, n, n / 2));
        must(exm_mat_mul(a, a, right));
        exm_mat_free(right);
    } else if (strcmp(pattern, "scattered") == 0) { /* the rows of a triangle, shuffled */
        exm_factors *f;
        must(exm_mat_lu(&f, a));
        must(exm_mat_zero(a));
        XM_MATRIX(upper, xm_mat_blank_like(a));
        must(exm_factors_get(&upper, f, "U"));
        must(exm_mat_set_block(a, 0, 0, &upper));
        must(exm_mat_select(a, a, rows, n, NULL, n));
        exm_factors_free(f);
    } else if (strcmp(pattern, "twins") == 0) {
        must(exm_mat_select(a, a, rows, n, NULL, n));
    } else if (*pattern) {
        must(xm_fail(EXM_BAD_ARGUMENT, "the patterns are half, twins and scattered"));
    }
    free(rows);
}

/* ---- Checks, and the peer ---- */

/* A is the product of its pivots' columns and the nonzero rows of its echelon form. */
static void verify(const trial *t)
{
    int equal;
    if (t->multiplies) {
        must(exm_mat_verify(&equal, t->a, t->a, t->c));
    } else {
        size_t n = t->a->rows, *pivots = new_list(n), count;
        XM_MATRIX(left, xm_mat_blank_like(t->a));
        XM_MATRIX(right, xm_mat_blank_like(t->a));
        must(exm_mat_pivots(pivots, &count, t->c));
        must(exm_mat_select(&left, t->a, NULL, n, pivots, count));
        must(exm_mat_get_block(&right, t->c, 0, 0, t->rank, n));
        must(exm_mat_verify(&equal, &left, &right, t->a));
        free(pivots);
    }
    require(equal, "the result fails Freivalds' test");
}

#ifdef HAVE_M4RI
static mzd_t *to_m4ri(const exm_mat *m)
{
    size_t stride = xm_round_up(m->cols, 64) / 8;
    char *rows = xm_calloc(m->rows, stride);
    must(xm_allocated(rows));
    must(exm_mat_export_packed(rows, stride, 0, m));
    mzd_t *copy = mzd_init((rci_t)m->rows, (rci_t)m->cols);
    for (size_t i = 0; i < m->rows; i++)
        memcpy(mzd_row(copy, (rci_t)i), rows + i * stride, stride);
    free(rows);
    return copy;
}

static double time_one(mzd_t *c, const mzd_t *a, bool multiplies, bool by_tables)
{
    mzd_copy(c, a);
    double start = timing_now();
    if (multiplies)
        (by_tables ? mzd_mul_m4rm : mzd_mul)(c, a, a, 0);
    else if (by_tables)
        mzd_echelonize_m4ri(c, 1, 0);
    else
        mzd_echelonize_pluq(c, 1);
    return timing_now() - start;
}

/* The quicker of its two methods. */
static void compare_with_peer(const trial *t, double ours)
{
    mzd_t *a = to_m4ri(t->a), *c = mzd_copy(NULL, a), *want = to_m4ri(t->c);
    double recursive = time_one(c, a, t->multiplies, false);
    double seconds = fmin(recursive, time_one(c, a, t->multiplies, true));
    require(mzd_equal(c, want), "the result differs from M4RI's");
    printf(" %11.4g %7.2f", 1e3 * seconds, seconds / ours);
    mzd_free(a);
    mzd_free(c);
    mzd_free(want);
}
#else
static void compare_with_peer(const trial *t, double ours)
{
    (void)t, (void)ours;
}
#endif

/* ---- The table ---- */

static void measure(exm_ctx *ctx, const exm_ring *ring, const char *job, bool with_peer)
{
    char verb[8], side[16], pattern[16] = "";
    require(sscanf(job, "%7[a-z]:%15[0-9]:%15s", verb, side, pattern) >= 2 &&
                (strcmp(verb, "mul") == 0 || strcmp(verb, "rref") == 0),
            "expected mul:SIDE or rref:SIDE");
    size_t n = strtoul(side, NULL, 10);
    trial t = {*verb == 'm', random_matrix(ctx, ring, n, n, 1),
               .c = random_matrix(ctx, ring, 0, 0, 1)};
    apply_pattern(t.a, pattern);
    must(exm_ctx_sync(ctx));

    xm_device_shed(&ctx->devices[ctx->home], 0);
    (void)xm_ctx_footprint(ctx, ctx->home == XM_GPU);
    timing first, ours;
    must(time_cold(&first, run_ours, &t, 1, 0));
    size_t peak = xm_ctx_footprint(ctx, ctx->home == XM_GPU).peak;
    must(time_cold(&ours, run_ours, &t, 9, BUDGET));
    printf("%-22s %11.4g %11.4g %8.3f", job, 1e3 * first.best, 1e3 * ours.median,
           1e-9 * (double)peak);
    char plan[256];
    (void)snprintf(plan, sizeof plan, "%s", exm_ctx_last_plan(ctx));
    verify(&t);
    if (with_peer)
        compare_with_peer(&t, ours.median);
    if (!t.multiplies)
        printf("   rank %zu", t.rank);
    printf("   %s\n", plan);
    require(fflush(stdout) == 0, "cannot write the table");
    exm_mat_free(t.a);
    exm_mat_free(t.c);
}

int main(int argc, char **argv)
{
    if (argc < 3) {
        (void)fprintf(stderr, "usage: exactmat-bits DEVICE [--no-peer] VERB:SIDE[:PATTERN]...\n");
        return 2;
    }
    exm_ctx *ctx;
    exm_ring *ring;
    must(exm_ctx_new(&ctx, argv[1]));
    must(exm_ring_new(&ring, "Z/2"));
    printf("%-22s %11s %11s %8s %11s %7s\n", "job", "first, ms", "then, ms", "GB", "M4RI, ms",
           "ratio");
    bool with_peer = true;
    for (int i = 2; i < argc; i++) {
        if (strcmp(argv[i], "--no-peer") == 0)
            with_peer = false;
        else
            measure(ctx, ring, argv[i], with_peer);
    }
    exm_ring_free(ring);
    exm_ctx_free(ctx);
    return 0;
}
