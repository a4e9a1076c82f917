/* The library in a program that has threads of its own, or that forks. */
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness/backends.h"
#include "harness/job.h"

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
    check_workers(false);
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
static void check_fork(exm_ctx *ctx)
{
    enum { SECONDS_UNTIL_A_HANG_IS_KILLED = 120 };
    job j = random_job("Z", 150, 100);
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

static void a_forked_child_multiplies(void)
{
    check_fork(context("cpu"));
    check_fork(NULL);
}

int main(int argc, char **argv)
{
    static const test tests[] = {
        TEST(the_default_context_serves_several_threads),
        TEST(contexts_are_independent),
        TEST(a_forked_child_multiplies),
    };
    setenv("EXACTMAT_DEVICE", "cpu", 1);
    return run_tests(argc, argv, tests, COUNT(tests));
}
