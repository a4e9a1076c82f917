/* Contexts: their settings and reports, what they keep between calls, and threads and forks. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness/product.h"

/* A square, and what it must come to. */
typedef struct {
    const dense *x, *squared;
} job;

static job random_job(const char *spec, size_t side, size_t bits)
{
    const dense *x = dense_random(ring_named(spec), side, side, bits);
    return (job){x, dense_mul(x, x)};
}

static void check_job(exm_ctx *ctx, job j)
{
    exm_mat *m = upload(ctx, j.x);
    OK(exm_mat_mul(m, m, m));
    OK(exm_ctx_sync(ctx));
    EXPECT_MATRIX(m, j.squared);
}

/* ---- Settings and reports -------------------------------------------------------------------- */

static void version_and_info(void)
{
    EXPECT(strcmp(exm_version(), PACKAGE_VERSION) == 0);
    EACH_BACKEND (be) {
        const char *text = "";
        OK(exm_ctx_info(&text, be->ctx));
        EXPECT_THAT(strstr(text, xm_ctx_isa(be->ctx)) != NULL, "no kernels are named in: %s", text);
    }
}

static void plans_name_their_device(void)
{
    EXPECT(strcmp(exm_ctx_last_plan(context("cpu")), "") == 0);
    job j = random_job("Z", 9, 30);
    EACH_BACKEND (be) {
        xm_ctx_overrides(be->ctx)->lowerings = CRT;
        check_job(be->ctx, j);
        const char *plan = exm_ctx_last_plan(be->ctx);
        EXPECT_THAT(strcasestr(plan, be->is_gpu ? "gpu" : "cpu") != NULL, "the plan is: %s", plan);
    }
}

static void algorithms(void)
{
    job tiny = random_job("Z", 1, 60), too_wide = random_job("Z", 1, 50000);
    EACH_BACKEND (be) {
        const xm_report *report = xm_ctx_report(be->ctx);
        OK(exm_ctx_set_algorithm(be->ctx, "residue"));
        FAILS(EXM_BAD_ARGUMENT, exm_ctx_set_algorithm(be->ctx, "magic"));
        check_job(be->ctx, tiny);
        EXPECT(report->lowering != XM_DIRECT);
        check_job(be->ctx, too_wide);
        OK(exm_ctx_set_algorithm(be->ctx, "auto"));
        check_job(be->ctx, tiny);
        EXPECT(be->is_gpu || report->lowering == XM_DIRECT);
    }
}

static void a_lowering_that_cannot_fit_leaves_the_planner_free(void)
{
    CHECK_PRODUCT(only(MODULUS, random_product(ring_named("Z"), (shape){9, 9, 9}, 5, 5)));
    CHECK_PRODUCT(only(MODULUS, random_product(ring_named("Z/65537"), (shape){9, 9, 9}, 1, 1)));
}

static void timed_phases(void)
{
    job j = random_job("Z", 40, 100);
    EACH_BACKEND (be) {
        *xm_ctx_overrides(be->ctx) = (xm_overrides){.lowerings = CRT, .time_phases = true};
        check_job(be->ctx, j);
        const xm_report *report = xm_ctx_report(be->ctx);
        EXPECT(report->encode > 0 && report->multiply > 0 && report->decode > 0);
        EXPECT(report->predicted > 0 && report->products >= report->moduli && report->moduli > 0);
    }
}

static void thread_counts_change_between_products(void)
{
    static const int counts[] = {1, 2, 7, 0, 33, 1};
    job j = random_job("Z", 130, 100);
    exm_ctx *ctx = context("cpu");
    EACH_CASE (i, COUNT(counts)) {
        note(NOTE_CASE, "%d threads", counts[i]);
        OK(exm_ctx_set_threads(ctx, counts[i]));
        check_job(ctx, j);
    }
}

static void devices_by_name(void)
{
    job j = random_job("Z", 20, 70);
    exm_ctx *automatic = context("auto");
    check_job(automatic, j);
    EXPECT_THAT(!xm_ctx_report(automatic)->on_gpu, "a small product opened the GPU");

    exm_ctx *ctx = NULL;
    FAILS(EXM_DEVICE_ERROR, exm_ctx_new(&ctx, "gpu:999"));
    setenv("EXACTMAT_DEVICE", "gpu:999", 1);
    FAILS(EXM_DEVICE_ERROR, exm_ctx_new(&ctx, NULL));
    check_job(context("cpu"), j);
    setenv("EXACTMAT_DEVICE", "cpu", 1);
    check_job(context(NULL), j);
    unsetenv("EXACTMAT_DEVICE");
    if (use_backend(0)->is_gpu)
        check_job(context("gpu:0"), j);
}

/* ---- What lasts between calls ---------------------------------------------------------------- */

/* Nothing is read back until the end, and the widths grow as it goes. */
static void chains_of_products(void)
{
    static const char *const specs[] = {"Z", "Z/251", "Z/(2^61-1)"};
    enum { SIDE = 45, LINKS = 8 };
    EACH_CASE (i, COUNT(specs)) {
        note(NOTE_CASE, "over %s", specs[i]);
        const dense *x = dense_random(ring_named(specs[i]), SIDE, SIDE, 25), *want = x;
        for (size_t link = 0; link < LINKS; link++)
            want =
                dense_transpose(dense_combine(integer(1), dense_mul(want, x), integer(-1), want));
        EACH_BACKEND (be) {
            exm_mat *a = upload(be->ctx, x), *c = upload(be->ctx, x), *t = junk(be->ctx);
            xm_ctx_overrides(be->ctx)->lowerings = DIGITS | MODULUS | CRT;
            for (size_t link = 0; link < LINKS; link++) {
                OK(exm_mat_mul(t, c, a));
                EXPECT(xm_ctx_report(be->ctx)->on_gpu == be->is_gpu);
                OK(exm_mat_sub(c, t, c));
                OK(exm_mat_transpose(c, c));
            }
            EXPECT_MATRIX(c, want);
        }
    }
}

/* No product may reuse what an earlier one made of the same operand. */
static void operands_change_between_products(void)
{
    const dense *x = dense_random(ring_named("Z"), 20, 20, 40);
    dense *y = dense_over(x->ring, x);
    mpz_set(entry(y, 19, 0), random_integer(64));
    const dense *want = dense_mul(y, y);
    EACH_BACKEND (be) {
        exm_mat *a = upload(be->ctx, x), *c = junk(be->ctx);
        xm_ctx_overrides(be->ctx)->lowerings = CRT;
        OK(exm_mat_mul(c, a, a));
        OK(exm_mat_set_mpz(a, 19, 0, entry(y, 19, 0)));
        OK(exm_mat_mul(c, a, a));
        EXPECT_MATRIX(c, want);
    }
}

static void a_warm_product_allocates_nothing(void)
{
    static const struct {
        const char *ring;
        size_t bits;
        unsigned way;
    } cases[] = {{"Z", 128, CRT},         {"Z", 400, CRT14},   {"Z", 16, DIGITS},
                 {"Z", 64, DIRECT},       {"Z", 1100, DIRECT}, {"Z/251", 8, MODULUS},
                 {"Z/(2^64-59)", 64, CRT}};
    EACH_CASE (i, COUNT(cases)) {
        note(NOTE_CASE, "%zu bits over %s, lowerings %#x", cases[i].bits, cases[i].ring,
             cases[i].way);
        EACH_BACKEND (be) {
            size_t side = cases[i].way == DIRECT ? 12 : 70;
            exm_mat *a = matrix(be->ctx, ring_named(cases[i].ring), side, side), *c = junk(be->ctx);
            OK(exm_mat_random(a, cases[i].bits, 1, i));
            xm_ctx_overrides(be->ctx)->lowerings = cases[i].way;
            OK(exm_mat_mul(c, a, a));
            size_t before = xm_ctx_allocations(be->ctx);
            EACH (warm, 3)
                OK(exm_mat_mul(c, a, a));
            OK(exm_ctx_sync(be->ctx));
            EXPECT(before > 0);
            EXPECT_SIZE(xm_ctx_allocations(be->ctx), before);
        }
    }
}

static void copies_between_contexts(void)
{
    static const char *const specs[] = {"Z", "Z/251", "Z/(2^127-1)"};
    exm_ctx *other = context("cpu");
    EACH_CASE (i, COUNT(specs)) {
        job j = random_job(specs[i], 17, 100);
        EACH_BACKEND (be) {
            exm_mat *here = junk(be->ctx), *there = upload(other, j.x);
            OK(exm_mat_copy(here, there));
            xm_ctx_overrides(be->ctx)->lowerings = MODULUS | CRT;
            OK(exm_mat_mul(here, here, here));
            OK(exm_mat_copy(there, here));
            OK(exm_mat_zero(here));
            EXPECT_MATRIX(there, j.squared);
        }
    }
}

/* Frees a context, a ring and two matrices in each of the 24 orders, and uses what is left. */
static void objects_are_freed_in_any_order(void)
{
    enum { CONTEXT, RING, OPERAND, RESULT, OBJECTS };
    job j = random_job("Z/(2^89-1)", 6, 1);
    EACH_CASE (order, 24) {
        note(NOTE_CASE, "order %zu", order);
        exm_ctx *ctx;
        exm_ring *ring;
        exm_mat *m[OBJECTS] = {NULL};
        MUST(exm_ctx_new(&ctx, order == 0 && use_backend(0)->is_gpu ? "gpu" : "cpu"));
        MUST(exm_ring_new(&ring, "Z/(2^89-1)"));
        MUST(exm_mat_new(&m[OPERAND], ctx, ring, 6, 6));
        MUST(exm_mat_new(&m[RESULT], ctx, ring, 0, 0));
        OK(exm_mat_import_mpz(m[OPERAND], j.x->entries, 6));
        OK(exm_mat_mul(m[RESULT], m[OPERAND], m[OPERAND]));

        size_t left[] = {CONTEXT, RING, OPERAND, RESULT};
        for (size_t count = OBJECTS, code = order; count > 0; code /= count, count--) {
            size_t victim = left[code % count];
            left[code % count] = left[count - 1];
            exm_ctx_free(victim == CONTEXT ? ctx : NULL);
            exm_ring_free(victim == RING ? ring : NULL);
            exm_mat_free(m[victim]);
            m[victim] = NULL;
            if (m[OPERAND] && m[RESULT])
                OK(exm_mat_mul(m[RESULT], m[OPERAND], m[OPERAND]));
            if (m[RESULT])
                EXPECT_MATRIX(m[RESULT], j.squared);
        }
    }
}

/* ---- Threads and forks ----------------------------------------------------------------------- */

/* The harness serves one thread, so the others use only the library. */
static bool squares_correctly(exm_ctx *ctx, job j)
{
    exm_mat *a = NULL, *want = NULL;
    size_t n = j.x->rows;
    int equal = 0;
    bool ran = exm_mat_new(&a, ctx, j.x->ring, n, n) == EXM_OK &&
               exm_mat_new(&want, ctx, j.x->ring, n, n) == EXM_OK &&
               exm_mat_import_mpz(a, j.x->entries, n) == EXM_OK &&
               exm_mat_import_mpz(want, j.squared->entries, n) == EXM_OK &&
               exm_mat_mul(a, a, a) == EXM_OK && exm_mat_equal(&equal, a, want) == EXM_OK;
    exm_mat_free(a);
    exm_mat_free(want);
    return ran && equal;
}

typedef struct {
    pthread_t thread;
    exm_ctx *ctx;
    job job;
    exm_mat *garbage; /* from a context that another thread is using */
    size_t wrong;
} worker;

static void *work(void *argument)
{
    worker *w = argument;
    for (size_t round = 0; round < scaled_by_effort(20); round++)
        w->wrong += !squares_correctly(w->ctx, w->job);
    exm_mat_free(w->garbage);
    return NULL;
}

static void check_workers(bool own_contexts)
{
    worker workers[4];
    exm_ctx *mine = context("cpu");
    job shared = random_job("Z/(2^127-1)", 50, 1);
    for (size_t i = 0; i < COUNT(workers); i++) {
        workers[i] = (worker){.ctx = own_contexts ? context("cpu") : NULL,
                              .job = i % 2 ? shared : random_job("Z", 30 + 10 * i, 90)};
        MUST(exm_mat_new(&workers[i].garbage, mine, shared.x->ring, 50, 50));
        OK(exm_mat_random(workers[i].garbage, 1, 1, i));
    }
    for (size_t i = 0; i < COUNT(workers); i++)
        if (!EXPECT(pthread_create(&workers[i].thread, NULL, work, &workers[i]) == 0))
            give_up();
    EACH_ROUND (round, 40)
        check_job(mine, shared);
    for (size_t i = 0; i < COUNT(workers); i++) {
        pthread_join(workers[i].thread, NULL);
        EXPECT_SIZE(workers[i].wrong, 0);
    }
}

static void the_default_context_serves_several_threads(void)
{
    setenv("EXACTMAT_DEVICE", "cpu", 1);
    check_workers(false);
    unsetenv("EXACTMAT_DEVICE");
    OK(exm_ctx_set_threads(NULL, 2));
    OK(exm_ctx_set_algorithm(NULL, "auto"));
    OK(exm_ctx_sync(NULL));
    EXPECT(exm_ctx_last_plan(NULL)[0] != '\0');
}

static void contexts_are_independent(void)
{
    check_workers(true);
}

/* The child inherits a pool whose threads it does not have. */
static void a_forked_child_multiplies(void)
{
    enum { SECONDS_UNTIL_A_HANG_IS_KILLED = 120 };
    job j = random_job("Z", 150, 100);
    exm_ctx *ctx = context("cpu");
    OK(exm_ctx_set_threads(ctx, 3));
    check_job(ctx, j);

    pid_t child = fork();
    if (child == 0) {
        alarm(SECONDS_UNTIL_A_HANG_IS_KILLED);
        bool right = squares_correctly(ctx, j) && exm_ctx_set_threads(ctx, 2) == EXM_OK &&
                     squares_correctly(ctx, j);
        exm_ctx_free(ctx);
        _exit(!right);
    }
    int status = -1;
    EXPECT(child > 0 && waitpid(child, &status, 0) == child);
    EXPECT_THAT(status == 0, "the child ended with wait status %#x", (unsigned)status);
    check_job(ctx, j);
}

int main(int argc, char **argv)
{
    static const test tests[] = {
        TEST(version_and_info),
        TEST(plans_name_their_device),
        TEST(algorithms),
        TEST(a_lowering_that_cannot_fit_leaves_the_planner_free),
        TEST(timed_phases),
        TEST(thread_counts_change_between_products),
        TEST(devices_by_name),
        TEST(chains_of_products),
        TEST(operands_change_between_products),
        TEST(a_warm_product_allocates_nothing),
        TEST(copies_between_contexts),
        TEST(objects_are_freed_in_any_order),
        TEST(the_default_context_serves_several_threads),
        TEST(contexts_are_independent),
        TEST(a_forked_child_multiplies),
    };
    return run_on_backends(argc, argv, tests, COUNT(tests));
}
