/* Each kind of call, with each of its allocations, device calls and reports of progress failing in
 * turn. AddressSanitizer finds the leaks that the counts here do not. */
#include <malloc.h>
#include <pthread.h>

#include "harness/dense.h"
#include "harness/devices.h"
#include "harness/operations.h"
#include "runtime/context.h"

/* An operation, and all values before and after it. */
typedef struct {
    const operation *operation;
    const char *device, *before, *after;
} trial;

static bool is_text(const char *got, const char *want)
{
    return got && strcmp(got, want) == 0;
}

static void close_world(world *w)
{
    world_clear(w);
    EXPECT_SIZE(xm_ctx_footprint(w->ctx, false).in_use, 0);
    EXPECT_SIZE(xm_ctx_footprint(w->ctx, true).in_use, 0);
}

/* Calls `attempt` for k = 1, 2, ..., until it says that there was no k-th time to fail. Each has a
 * new context, with nothing cached. Past the first `all` times the effort, it skips more and more.
 */
static void fail_in_turn(const char *device, size_t all,
                         bool (*attempt)(const trial *, world *, size_t k))
{
    bool thinned = has_gpu(); /* whose contexts are slow to make */
    EACH_FROM(i, thinned ? first_case(operation_count) : 0, operation_count,
              thinned ? case_stride() : 1)
    {
        const operation *o = &operations[i];
        note(NOTE_CASE, "%s over %s, number %zu", o->name, o->ring, i);
        world w;
        world_init(&w, context("cpu"), o);
        trial t = {o, device, world_text(&w), expected_text(o)};
        world_clear(&w);
        bool struck = t.before && t.after;
        for (size_t k = 1; struck; k += 1 + random_between(0, k / scaled_by_effort(all))) {
            size_t kept = kept_count(), held = mock_bytes_held();
            world_init(&w, context_or_mock(device), o);
            note(NOTE_STEP, "failing at %zu", k);
            struck = attempt(&t, &w, k);
            close_world(&w);
            release_down_to(kept);
            EXPECT_SIZE(mock_bytes_held(), held);
        }
    }
}

/* ---- Allocations ---- */

/* A call may find another way. If not, nothing has changed, and it works the next time. */
static bool without_allocation(const trial *t, world *w, size_t k)
{
    xm_fail_allocation(k);
    exm_status status = t->operation->call(w);
    bool struck = xm_fail_allocation(0) == 0;
    if (status != EXM_OK) {
        EXPECT_THAT(status == EXM_NO_MEMORY && struck && strstr(exm_last_error(), "memory"),
                    "status %d: %s", status, exm_last_error());
        EXPECT(is_text(world_text(w), t->before));
        OK(t->operation->call(w));
    }
    EXPECT(is_text(world_text(w), t->after));
    return struck;
}

static void each_allocation_fails_on_the_cpu(void)
{
    fail_in_turn("cpu", 200, without_allocation);
}

static void each_allocation_fails_with_a_gpu(void)
{
    fail_in_turn("gpu", 200, without_allocation);
}

static void each_allocation_of_a_context_fails(void)
{
    bool struck = true;
    for (size_t k = 1; struck; k++) {
        exm_ctx *ctx = NULL;
        bool real = has_gpu();
        xm_fail_allocation(k);
        exm_status status = (real ? exm_ctx_new : mock_context_new)(&ctx, "gpu:0,0");
        struck = xm_fail_allocation(0) == 0;
        EXPECT(struck ? status == EXM_NO_MEMORY && !ctx : status == EXM_OK);
        exm_ctx_free(ctx);
    }
}

/* ---- The device ---- */

static bool with_device_fault(const trial *t, world *w, size_t k)
{
    xm_fail_device_call(w->ctx, k);
    exm_status status = t->operation->call(w);
    bool struck = xm_fail_device_call(w->ctx, 0) == 0;
    EXPECT_THAT(status == (struck ? EXM_DEVICE_ERROR : EXM_OK), "status %d: %s", status,
                exm_last_error());
    EXPECT(struck ? !world_text(w) : is_text(world_text(w), t->after));
    if (struck)
        FAILS(EXM_DEVICE_ERROR, exm_ctx_sync(w->ctx));
    return struck;
}

static void each_device_call_fails(void)
{
    fail_in_turn("gpu", 50, with_device_fault);
}

static void a_second_gpu_fails(void)
{
    const operation *o = operations;
    while (!o->in_blocks)
        o++;
    bool struck = true;
    for (size_t k = 1; struck; k += 1 + k / 8) {
        size_t kept = kept_count();
        world w;
        world_init(&w, context_or_mock("gpu:0,0"), o);
        xm_fail_device_call(w.ctx->partners[0], k);
        exm_status status = o->call(&w);
        struck = xm_fail_device_call(w.ctx->partners[0], 0) == 0;
        if (struck)
            EXPECT(status == EXM_DEVICE_ERROR && !world_text(&w));
        else if (OK(status))
            EXPECT(k > 1 && is_text(world_text(&w), expected_text(o)));
        close_world(&w);
        release_down_to(kept);
    }
}

/* The first call finds room for nothing new. Later ones find more and more, as their operands do.
 */
static void a_full_device_leaves_work_to_the_host(void)
{
    EACH_CASE (i, operation_count) {
        const operation *o = &operations[i];
        note(NOTE_CASE, "%s over %s, number %zu", o->name, o->ring, i);
        const char *after = expected_text(o);
        EACH (round, after ? 3 : 0) {
            world w;
            world_init(&w, context_or_mock("gpu"), o);
            xm_footprint now = xm_ctx_footprint(w.ctx, true);
            size_t cap = (has_gpu() ? XM_GPU_SCRATCH : 0) + now.in_use * (2 + round) / 2 + 1;
            OK(exm_ctx_set_device_memory(w.ctx, cap));
            if (o->call(&w) == EXM_OK)
                EXPECT(is_text(world_text(&w), after));
            else /* a product stays on a GPU that was named, and asks for the room */
                EXPECT_THAT(strstr(exm_last_error(), "device memory cap") && is_product(o), "%s",
                            exm_last_error());
            close_world(&w);
        }
    }
}

/* ---- Progress ---- */

typedef struct {
    size_t reports, cancel_at;
    double done, longest_stride;
    pthread_t thread;
    bool orderly;
} watcher;

static int watch(double done, void *data)
{
    watcher *w = data;
    w->orderly &= done >= w->done && done <= 1 && pthread_equal(w->thread, pthread_self());
    w->longest_stride = done - w->done > w->longest_stride ? done - w->done : w->longest_stride;
    w->done = done < 1 ? done : 0;
    return done < 1 && ++w->reports == w->cancel_at;
}

static void watch_closely(exm_ctx *ctx, watcher *w, size_t cancel_at)
{
    *w = (watcher){.cancel_at = cancel_at, .thread = pthread_self(), .orderly = true};
    OK(exm_ctx_set_progress(ctx, watch, w));
    ctx->progress.interval = 0;
}

static bool with_cancelling(const trial *t, world *w, size_t k)
{
    watcher watching;
    watch_closely(w->ctx, &watching, k);
    exm_status status = t->operation->call(w);
    OK(exm_ctx_set_progress(w->ctx, NULL, NULL));
    bool struck = watching.reports >= k;
    EXPECT(watching.orderly && (struck ? watching.reports == k : watching.done == 0));
    EXPECT_THAT(status == (struck ? EXM_CANCELLED : EXM_OK), "status %d: %s", status,
                exm_last_error());
    if (struck) {
        EXPECT(is_text(world_text(w), t->before));
        OK(t->operation->call(w));
    }
    EXPECT(is_text(world_text(w), t->after));
    return struck;
}

static void each_report_cancels(void)
{
    fail_in_turn("cpu", 3, with_cancelling);
    if (has_gpu())
        fail_in_turn("gpu", 3, with_cancelling);
}

/* A product that could be written over its old result must not be, while it may yet be cancelled.
 */
static void a_cancelled_product_leaves_the_last(void)
{
    exm_ctx *ctx = context("cpu");
    const dense *x = dense_random(ring_named("Z"), 70, 70, 64), *y = dense_transpose(x);
    exm_mat *a = upload(ctx, x), *b = upload(ctx, y), *c = junk(ctx);
    xm_ctx_overrides(ctx)->workspace = 1;
    OK(exm_ctx_set_threads(ctx, 1)); /* so that the reports can be counted */
    OK(exm_mat_mul(c, a, b));
    watcher watching;
    watch_closely(ctx, &watching, 0);
    OK(exm_mat_mul(c, a, b));
    watch_closely(ctx, &watching, watching.reports);
    FAILS(EXM_CANCELLED, exm_mat_mul(c, b, a));
    EXPECT_MATRIX(c, dense_mul(x, y));
}

static void long_texts_are_cancelled(void)
{
    static const char *const rings[] = {"Z", "Q", "Z/7[x]"};
    EACH (i, COUNT(rings)) {
        exm_ctx *ctx = context("cpu");
        exm_mat *a = matrix(ctx, ring_named(rings[i]), 300, 200), *read = NULL;
        MUST(exm_mat_random(a, 40, 2, 1));
        FILE *file = tmpfile();
        watcher watching;
        int equal = 0;
        for (size_t round = 0; round < 2; round++) {
            size_t cancel_at = round == 0 ? 3 : 0;
            rewind(file);
            watch_closely(ctx, &watching, cancel_at);
            FAILS(cancel_at ? EXM_CANCELLED : EXM_OK, exm_mat_write(file, a, "pari"));
            EXPECT(watching.orderly && (cancel_at || watching.done == 0));
        }
        for (size_t round = 0; round < 2; round++) {
            size_t cancel_at = round == 0 ? 3 : 0;
            rewind(file);
            watch_closely(ctx, &watching, cancel_at);
            FAILS(cancel_at ? EXM_CANCELLED : EXM_OK,
                  exm_mat_read(&read, NULL, ctx, file, "a", NULL, NULL));
            EXPECT(watching.orderly && (cancel_at ? !read : watching.done == 0));
        }
        OK(exm_ctx_set_progress(ctx, NULL, NULL));
        EXPECT(read && OK(exm_mat_equal(&equal, read, a)) && equal);
        exm_mat_free(read);
        fclose(file);
    }
}

/* Products and divisions of wide entries take far longer than a pass over them. */
static void wide_multiples_are_cancelled(void)
{
    static const char *const rings[] = {"Z", "Z/3^40000"};
    EACH (i, COUNT(rings)) {
        exm_ctx *ctx = context("cpu");
        OK(exm_ctx_set_threads(ctx, 1)); /* so that the reports can be counted */
        const dense *x = dense_random(ring_named(rings[i]), 12, 12, 60000);
        mpz_srcptr alpha = power_of_two(60000, -1);
        exm_mat *a = upload(ctx, x), *c = junk(ctx);
        watcher watching;
        watch_closely(ctx, &watching, 0);
        OK(exm_mat_scale(c, alpha, a));
        EXPECT(watching.orderly && watching.longest_stride < 0.5);
        EXPECT_MATRIX(c, dense_combine(alpha, x, integer(0), x));
        watch_closely(ctx, &watching, watching.reports - 1);
        FAILS(EXM_CANCELLED, exm_mat_scale(a, alpha, a));
        OK(exm_ctx_set_progress(ctx, NULL, NULL));
        EXPECT_MATRIX(a, x);
    }
}

static void every_product_reports(void)
{
    EACH_CASE (i, operation_count) {
        const operation *o = &operations[i];
        note(NOTE_CASE, "%s over %s, number %zu", o->name, o->ring, i);
        if (!is_product(o))
            continue;
        world w;
        watcher watching;
        world_init(&w, context("cpu"), o);
        watch_closely(w.ctx, &watching, 0);
        OK(o->call(&w));
        EXPECT(watching.reports > 0 && watching.orderly);
        close_world(&w);
    }
}

/* ---- Lifetimes ---- */

/* Whatever is left must still work, and in the end nothing may be. */
static void objects_of_every_kind_are_freed_in_any_order(void)
{
    enum { CONTEXT, RING, MATRIX, INTEGERS, POLYNOMIALS, OBJECTS, ORDERS = 120 };
    const size_t held = mock_bytes_held();
    const dense *x = dense_random(ring_named("Z/97"), 4, 4, 1), *squared = dense_mul(x, x);
    EACH_CASE (order, ORDERS) {
        exm_ctx *ctx;
        exm_ring *ring;
        exm_mat *m;
        exm_bigint *integers;
        exm_poly *p;
        MUST((order % 30 == 0 && has_gpu() ? exm_ctx_new : mock_context_new)(&ctx, "gpu:0,0"));
        memcpy(xm_ctx_overrides(ctx)->block, (size_t[]){2, 3, 2}, 3 * sizeof(size_t));
        MUST(exm_ring_new(&ring, "Z/97[x]"));
        MUST(exm_mat_new(&m, ctx, exm_ring_base(ring), 4, 4));
        MUST(exm_bigint_new(&integers, ctx, 3));
        MUST(exm_poly_new(&p, ctx, ring, 3));
        mpz_ptr value = integer(0);

        bool alive[OBJECTS] = {true, true, true, true, true};
        size_t left[] = {CONTEXT, RING, MATRIX, INTEGERS, POLYNOMIALS};
        for (size_t count = OBJECTS, code = order; count > 0; code /= count, count--) {
            size_t victim = left[code % count];
            left[code % count] = left[count - 1];
            alive[victim] = false;
            exm_ctx_free(victim == CONTEXT ? ctx : NULL);
            exm_ring_free(victim == RING ? ring : NULL);
            exm_mat_free(victim == MATRIX ? m : NULL);
            exm_bigint_free(victim == INTEGERS ? integers : NULL);
            exm_poly_free(victim == POLYNOMIALS ? p : NULL);
            if (alive[MATRIX] && OK(exm_mat_import_mpz(m, x->entries, 4)) &&
                OK(exm_mat_mul(m, m, m)))
                EXPECT_MATRIX(m, squared);
            if (alive[INTEGERS] && OK(exm_bigint_set_mpz(integers, 2, integer(-11))) &&
                OK(exm_bigint_mul(integers, integers, integers)))
                EXPECT(OK(exm_bigint_get_mpz(value, integers, 2)) && mpz_cmp_ui(value, 121) == 0);
            if (alive[POLYNOMIALS] && OK(exm_poly_set_coeff_mpz(p, 2, 0, integer(-11))) &&
                OK(exm_poly_mul(p, p, p)))
                EXPECT(OK(exm_poly_get_coeff_mpz(value, p, 2, 0)) && mpz_cmp_ui(value, 24) == 0);
        }
        EXPECT_SIZE(mock_bytes_held(), held);
    }
}

static size_t heap_bytes(void)
{
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

/* The same calls in the same order, again and again. Caches fill during the first rounds. */
static void memory_stays_flat(void)
{
    enum { CALLS = 10000, WARM_UP = 3, SLACK = 256 << 10 };
    exm_ctx *ctx = context_or_mock("gpu");
    size_t most[3] = {0}, calls = 0, first = first_case(operation_count);
    for (size_t round = 0; round <= WARM_UP || calls < scaled_by_effort(CALLS); round++) {
        EACH_FROM(i, first, operation_count, case_stride())
        {
            const operation *o = &operations[i];
            bool slow = o->side * o->side * xm_max(o->bits, 32) * xm_max(o->length, 1) > 12000 ||
                        strcmp(o->name, "binary_files") == 0;
            if (slow && round % 64)
                continue;
            world w;
            world_init(&w, ctx, o);
            OK(o->call(&w));
            close_world(&w);
            calls++;
        }
        size_t now[] = {xm_ctx_footprint(ctx, false).held, xm_ctx_footprint(ctx, true).held,
                        heap_bytes()};
        for (size_t i = 0; i < COUNT(now); i++) {
            if (round < WARM_UP)
                most[i] = xm_max(most[i], now[i]);
            EXPECT_THAT(now[i] <= most[i] + SLACK, "measure %zu grew from %zu to %zu by round %zu",
                        i, most[i], now[i], round);
        }
    }
}

int main(int argc, char **argv)
{
    static const test tests[] = {
        TEST(each_allocation_fails_on_the_cpu),
        TEST(each_allocation_fails_with_a_gpu),
        TEST(each_allocation_of_a_context_fails),
        TEST(each_device_call_fails),
        TEST(a_second_gpu_fails),
        TEST(a_full_device_leaves_work_to_the_host),
        TEST(each_report_cancels),
        TEST(a_cancelled_product_leaves_the_last),
        TEST(long_texts_are_cancelled),
        TEST(wide_multiples_are_cancelled),
        TEST(every_product_reports),
        TEST(objects_of_every_kind_are_freed_in_any_order),
        TEST(memory_stays_flat),
    };
    return run_on_backends(argc, argv, tests, COUNT(tests));
}
