/* A program that uses FLINT and knows nothing of exactmat. Each argument names a task, which prints
 * hashes of its results. t-drop-in.sh compares what it prints with and without the drop-in. */
#include <inttypes.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "harness/allocators.h"
#include "tests/flint/domain.h"

typedef struct {
    int type, verb;
    slong m, k, n, rank; /* of A, unless it is 0 */
    entry_size size;     /* over GF(p^k), the length is k */
    const char *modulus; /* or else a prime of size.bits */
    bool in_place, generic;
    bool in_window; /* A is in the middle of a larger matrix, all of which is hashed */
} job;

static domain *domain_of(job j)
{
    bool is_modular = j.type != FMPZ && j.type != FMPQ && j.type != FMPZ_POLY;
    const char *modulus = is_modular && !j.modulus ? prime_of(j.size.bits) : j.modulus;
    return domain_new(j.type, j.generic, modulus, j.size.length);
}

static specimen *output_of(job j, const domain *d)
{
    return domain_zeros(d, j.verb == NULLSPACE ? j.k : j.m,
                        j.verb == MUL || j.verb == SOLVE ? j.n : j.k);
}

/* A function that gives up leaves nothing of meaning in its outputs. */
static bool gave_up(job j, slong value)
{
    return value < 0 || (j.verb == CHECKED_LU && value == 0);
}

static uint64_t hash_of(job j)
{
    domain *d = domain_of(j);
    specimen *whole = domain_zeros(d, j.m + 2, j.k + 2), *b = domain_zeros(d, j.k, j.n);
    specimen *a = j.in_window ? specimen_window(whole, 1, 1, j.m, j.k) : domain_zeros(d, j.m, j.k);
    specimen *c = output_of(j, d);
    domain_fill(d, a, j.size, j.rank, 1);
    domain_fill(d, b, j.size, 0, 2);
    domain_fill(d, c, (entry_size){90, 6, true}, 0, 3);
    uint64_t others;
    slong value = domain_apply(d, j.verb, j.in_place ? a : c, &others, a, b);
    uint64_t hash = (uint64_t)value;
    if (!gave_up(j, value))
        hash += others + 3 * specimen_hash(a) + 5 * specimen_hash(c) + 7 * specimen_hash(whole);
    specimen_free(a);
    specimen_free(b);
    specimen_free(c);
    specimen_free(whole);
    domain_free(d);
    return hash;
}

static void print(job j)
{
    if (has_function(j.verb, j.type, j.generic))
        printf("%s%s %s %ld %ld %ld: %016" PRIx64 "\n", j.generic ? "generic " : "",
               type_name(j.type), verb_name(j.verb), j.m, j.k, j.n, hash_of(j));
}

static const job large = {FMPZ, MUL, 100, 100, 100, .size = {.bits = 100}};

/* ---- Tasks ---- */

static void products(void)
{
    for (matrix_kind kind = 0; kind < KINDS; kind++) {
        entry_size size = {kind == NMOD || kind == NMOD_POLY ? 64 : 130, 4, true};
        print((job){kind, MUL, 5, 7, 70, .size = size});
        print((job){kind, MUL, 2, 0, 3, .size = size});
        print((job){kind, MUL, 6, 6, 6, .size = size, .in_place = true});
        print((job){kind, SQR, 6, 6, 6, .size = size});
    }
}

/* Over Z, on both sides of each size at which FLINT changes its denominator. With a wider
 * modulus, FLINT 2.9 leaks memory. */
static void algebra(void)
{
    for (matrix_kind kind = 0; kind <= FMPZ_MOD; kind++) {
        entry_size size = {.bits = kind == NMOD ? 64 : kind == FMPZ_MOD ? 62 : 4};
        for (operation op = DET; op < OPERATIONS; op++) {
            for (slong n = 15; n <= 16; n++)
                print((job){kind, op, n, n, 2, .size = size});
            print((job){kind, op, 17, 17, 40, .size = size});
            print((job){kind, op, 17, 17, 1, 16, .size = size});
        }
    }
    for (operation op = RREF; op <= NULLSPACE; op++)
        for (slong rows = 105; rows <= 106; rows++)
            for (slong cols = 20; cols <= 21; cols++)
                for (slong rank = 15; rank <= 21; rank += rank == 15 ? 1 : 5)
                    print((job){FMPZ, op, rows, cols, 0, rank, .size = {.bits = 4}});
    print((job){NMOD, DET, 20, 20, .modulus = "1000"});
    print((job){NMOD, INV, 40, 40, 0, 30,
                .size = {.bits = 64}}); /* its first two columns are equal */

    /* Numerators on both sides of what a word holds, before and after clearing denominators. */
    for (slong bits = 44; bits <= 68; bits += 6) {
        for (operation op = DET; op < OPERATIONS; op++) {
            print((job){FMPQ, op, 5, 5, 2, .size = {.bits = bits}});
            print((job){FMPQ, op, 5, 5, 2, 4, .size = {.bits = bits}});
        }
    }
}

/* One ring of each type, and for fields both tiny ones and wide ones. */
static const job rings[] = {
    {FMPZ, .size = {.bits = 5}},
    {FMPZ, .size = {70, 0, true}},
    {FMPQ, .size = {.bits = 5}},
    {NMOD, .modulus = "2"},
    {NMOD, .modulus = "3"},
    {NMOD, .size = {64, 0, true}},
    {FMPZ_MOD, .modulus = "2", .size = {.bits = 8}},
    {FMPZ_MOD, .size = {62, 0, true}},
    {FMPZ_POLY, .size = {70, 3, true}},
    {NMOD_POLY, .modulus = "2", .size = {.length = 4}},
    {NMOD_POLY, .size = {64, 3, true}},
    {FQ, .modulus = "2", .size = {.length = 3}},
    {FQ, .size = {62, 3, true}},
    {FQ, .size = {130, 2, true}},
    {FQ_NMOD, .modulus = "2", .size = {.length = 2}},
    {FQ_NMOD, .modulus = "2", .size = {.length = 65}},
    {FQ_NMOD, .modulus = "7", .size = {.length = 1}},
    {FQ_NMOD, .size = {64, 3, true}},
    {FQ_ZECH, .modulus = "2", .size = {.length = 8}},
    {FQ_ZECH, .modulus = "3", .size = {.length = 2}},
    {FQ_ZECH, .modulus = "257", .size = {.length = 1}},
};

static bool needs_square(int verb)
{
    return verb == SQR || verb == DET || verb == INV || verb == SOLVE || verb == CHARPOLY ||
           verb == MINPOLY;
}

static void in_each_shape(job j)
{
    static const slong shapes[][3] = {{9, 9, 0},  {9, 9, 4},  {1, 1, 0},
                                      {11, 6, 0}, {11, 8, 5}, {5, 9, 0}};
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
        j.m = shapes[i][0], j.k = shapes[i][1], j.n = 3, j.rank = shapes[i][2];
        if (j.m == j.k || (!needs_square(j.verb) && (j.verb != HOWELL || j.m > j.k)))
            print(j);
    }
}

static void every_function(bool generic)
{
    for (size_t i = 0; i < sizeof rings / sizeof *rings; i++) {
        job j = rings[i];
        j.generic = generic;
        for (j.verb = 0; j.verb < VERBS; j.verb++)
            in_each_shape(j);
    }
}

static void typed(void)
{
    every_function(false);
    for (int verb = CHARPOLY; verb <= HOWELL; verb += HOWELL - CHARPOLY) {
        in_each_shape((job){NMOD, verb, .modulus = "360"});
        in_each_shape(
            (job){FMPZ_MOD, verb, .modulus = "18446744073709551616", .size = {.bits = 64}});
    }
}

/* The generic functions refuse some of these, and so must the drop-in. */
static void generic(void)
{
    every_function(true);
    for (int verb = 0; verb < VERBS; verb++)
        in_each_shape((job){NMOD, verb, .modulus = "360", .generic = true});
}

/* Over tiny fields many pivots are zero, so FLINT exchanges rows that are far apart. */
static void exchanges(void)
{
    for (size_t i = 0; i < sizeof rings / sizeof *rings; i++) {
        job j = rings[i];
        j.verb = LU, j.in_place = j.in_window = true;
        for (j.m = 20; j.m < 150 && j.modulus && j.size.length < 4; j.m += 41) {
            j.k = 170 - j.m;
            for (j.rank = 0; j.rank < 60; j.rank += 19)
                print(j);
        }
    }
}

/* Only the second is worth taking. */
static void low_rank(void)
{
    print((job){FMPZ, RREF, 110, 120, 0, 15, .size = {.bits = 4}});
    print((job){FMPZ, RREF, 111, 120, 0, 110, .size = {.bits = 4}});
}

/* FLINT multiplies quickly by a zero matrix, and over an extension by a diagonal one. */
static void cheap_factors(void)
{
    job j = {FQ_NMOD, .size = {.bits = 31, .length = 3}};
    domain *d = domain_of(j);
    specimen *a = domain_zeros(d, 100, 100), *b = domain_zeros(d, 100, 100);
    specimen *c = domain_zeros(d, 100, 100);
    domain_fill(d, b, j.size, 0, 1);
    for (int round = 0; round < 3; round++) {
        uint64_t others;
        domain_apply(d, MUL, c, &others, round < 2 ? a : b, b);
        printf("%016" PRIx64 "\n", specimen_hash(c));
        for (slong i = 0; i < a->rows; i++)
            domain_set(d, a, i, i, 2);
    }
    specimen_free(a);
    specimen_free(b);
    specimen_free(c);
    domain_free(d);
}

static void small(void)
{
    print((job){FMPZ, MUL, 3, 3, 3, .size = {.bits = 100}});
}

static void one_large(void)
{
    print(large);
}

/* FLINT calls its own product. */
static void power(void)
{
    specimen *a = specimen_new(NMOD, "1000003", 150, 150), *c = specimen_like(a, 150, 150);
    specimen_fill(a, large.size, 1);
    nmod_mat_pow(c->word, a->word, 5);
    printf("%016" PRIx64 "\n", specimen_hash(c));
    specimen_free(a);
    specimen_free(c);
}

static void *work(void *hash)
{
    for (slong n = 40; n < 50; n++)
        *(uint64_t *)hash += hash_of((job){FMPZ, MUL, n, n, n, .size = large.size});
    flint_cleanup();
    return NULL;
}

static void threads(void)
{
    pthread_t all[4];
    uint64_t hashes[4] = {0};
    for (size_t i = 0; i < 4; i++)
        pthread_create(all + i, NULL, work, hashes + i);
    for (size_t i = 0; i < 4; i++) {
        pthread_join(all[i], NULL);
        printf("%016" PRIx64 "\n", hashes[i]);
    }
}

static void forked(void)
{
    print(large);
    fflush(stdout);
    pid_t child = fork();
    int status = -1;
    if (child > 0)
        waitpid(child, &status, 0);
    printf("%d %016" PRIx64 "\n", status, hash_of(large));
    fflush(stdout);
    if (child == 0)
        _exit(0);
}

/* Where the output overlaps an input, FLINT's result is not the product, and a check must say so.
 */
static void overlapping(void)
{
    specimen *whole = specimen_new(FMPZ, NULL, 4, 4);
    specimen *a = specimen_window(whole, 0, 0, 3, 3), *c = specimen_window(whole, 1, 1, 3, 3);
    specimen_fill(whole, (entry_size){.bits = 70}, 1);
    specimen_apply(MUL, c, NULL, a, a);
    printf("%016" PRIx64 "\n", specimen_hash(whole));
    specimen_free(a);
    specimen_free(c);
    specimen_free(whole);
}

/* ---- A program that jumps out of its signal handlers ---- */

/* As Sage does for Ctrl-C. Only the drop-in survives this for sure, since FLINT may be in malloc.
 */
static sigjmp_buf escape;
static const int interrupts[] = {SIGHUP, SIGINT, SIGALRM};
enum { INTERRUPTS = sizeof interrupts / sizeof *interrupts };

static void jump_out(int signal_number)
{
    siglongjmp(escape, signal_number);
}

static void interrupted_by(int signal_number)
{
    specimen *a = specimen_new(NMOD, "1000003", 300, 300), *c = specimen_like(a, 300, 300);
    specimen_fill(a, large.size, 1);
    specimen_apply(MUL, c, NULL, a, a);
    timer_t timer;
    timer_create(CLOCK_MONOTONIC,
                 &(struct sigevent){.sigev_notify = SIGEV_SIGNAL, .sigev_signo = signal_number},
                 &timer);
    sigaction(signal_number, &(struct sigaction){.sa_handler = jump_out}, NULL);
    if (sigsetjmp(escape, 1) == 0) {
        timer_settime(timer, 0, &(struct itimerspec){.it_value = {0, 5000000}}, NULL);
        for (;;)
            specimen_apply(MUL, c, NULL, a, a);
    }
    specimen_free(a);
    timer_delete(timer);
    specimen_free(c);
}

static void interrupted(void)
{
    for (size_t i = 0; i < INTERRUPTS; i++)
        interrupted_by(interrupts[i]);
    print(large);
}

/* ---- A program with allocators of its own ---- */

static void own_flint_allocators(void)
{
    __flint_set_memory_functions(host_allocate, host_allocate_zeros, host_reallocate, host_free);
}

/* Each has many entries, so that every step would be worth sharing among threads. */
static void many_entries(void)
{
    for (matrix_kind kind = 0; kind < KINDS; kind++) {
        slong bits = kind == NMOD || kind == NMOD_POLY ? 64 : 130;
        print((job){kind, MUL, 200, 2, 200, .size = {bits, 4, false}});
    }
    print((job){FMPZ, MUL, 20, 2, 20, .size = {.bits = 20000}});
    print((job){FMPQ, INV, 30, 30, .size = {.bits = 8}});
    print((job){FQ, MUL, 200, 2, 200, .size = {130, 2, false}});
    print((job){FQ_NMOD, MUL, 200, 2, 200, .size = {64, 2, false}});
    print((job){FQ, LU, 3, 4000, .size = {130, 2, false}});
    for (int verb = CHARPOLY; verb <= SNF; verb++)
        print((job){FMPZ, verb, 12, 12, .size = {.bits = 500}});
}

static size_t handlers_in_place(void)
{
    size_t count = 0;
    for (size_t i = 0; i < INTERRUPTS; i++) {
        struct sigaction found;
        sigaction(interrupts[i], NULL, &found);
        count += found.sa_handler == jump_out;
    }
    return count;
}

static size_t handlers_at_failure;
static bool
    only_flint_allocates; /* as in the products of specimens, so every failure is in a call */

static void run_out_of_memory(void)
{
    if (only_flint_allocates)
        handlers_at_failure += handlers_in_place();
    siglongjmp(escape, 1);
}

/* Whether the call fails at that allocation of GMP's or FLINT's. */
static bool fails_at(size_t allocation, const domain *d, int verb, specimen *c, const specimen *a)
{
    uint64_t others;
    if (sigsetjmp(escape, 1) != 0)
        return true;
    host_fail_allocation(allocation, run_out_of_memory);
    domain_apply(d, verb, c, &others, a, a);
    host_fail_allocation(0, NULL);
    printf("%016" PRIx64 "\n", specimen_hash(c) + others);
    return false;
}

static size_t jumps, handlers_lost;

static void fail_until_done(job j)
{
    domain *d = domain_of(j);
    specimen *a = domain_zeros(d, j.m, j.m);
    domain_fill(d, a, j.size, 0, 1);
    only_flint_allocates = j.verb == MUL && j.type < KINDS;
    for (size_t allocation = 1, failed = 1; failed; allocation += 1 + allocation / 4) {
        specimen *c = domain_zeros(d, j.m, j.m);
        failed = fails_at(allocation, d, j.verb, c, a);
        jumps += failed;
        handlers_lost += INTERRUPTS - handlers_in_place();
        specimen_free(c);
    }
    specimen_free(a);
    domain_free(d);
}

/* As Sage does when memory ends. After each jump the program must have its signal handlers back,
 * and be able to free the output and to go on. Standard error tells what differs from FLINT's. */
static void out_of_memory(void)
{
    for (size_t i = 0; i < INTERRUPTS; i++)
        sigaction(interrupts[i], &(struct sigaction){.sa_handler = jump_out}, NULL);
    print(large); /* the first call looks at FLINT, which allocates too */
    for (int type = 0; type < FQ_ZECH; type++) {
        bool has_words = type == NMOD || type == NMOD_POLY || type == FQ_NMOD;
        fail_until_done((job){type, MUL, 12, .size = {has_words ? 64 : 200, 3, false}});
    }
    fail_until_done((job){FMPZ_POLY, DET, 4, .size = {200, 2, false}});
    fail_until_done((job){FQ_ZECH, INV, 12, .size = {4, 2, false}});
    fail_until_done((job){FQ, LU, 6, .size = {200, 2, false}});
    fail_until_done((job){FMPQ, CHARPOLY, 6, .size = {.bits = 200}});
    for (int verb = CHARPOLY; verb <= SNF; verb++)
        fail_until_done((job){FMPZ, verb, 6, .size = {.bits = 200}});
    fprintf(stderr, "%zu jumps, %zu handlers lost, %zu not put off\n", jumps, handlers_lost,
            handlers_at_failure);
    print(large);
}

/* ---- A program that goes on to other things ---- */

static long status_of_process(const char *key)
{
    char line[256];
    long value = -1;
    FILE *file = fopen("/proc/self/status", "r");
    while (file && fgets(line, sizeof line, file))
        if (strncmp(line, key, strlen(key)) == 0)
            value = strtol(line + strlen(key), NULL, 10);
    if (file)
        fclose(file);
    return value;
}

/* A sanitizer keeps memory of its own for all that was ever allocated. */
static bool has_grown(long kibibytes_before, long mebibytes)
{
#ifdef __SANITIZE_ADDRESS__
    mebibytes += 100;
#endif
    return status_of_process("RssAnon:") - kibibytes_before > mebibytes << 10;
}

/* The operands and the result are all in memory before it is first measured. */
static void idle(void)
{
    specimen *a = specimen_new(NMOD, prime_of(64), 2000, 40), *b = specimen_like(a, 40, 2000);
    specimen *c = specimen_like(a, 2000, 2000);
    specimen_fill(a, large.size, 1);
    specimen_fill(b, large.size, 2);
    specimen_fill(c, large.size, 3);
    long before = status_of_process("RssAnon:");
    long threads = status_of_process("Threads:"); /* FLINT's BLAS may have some */
    specimen_apply(MUL, c, NULL, a, b);
    printf("one call leaves %s\n", has_grown(before, 24) ? "much" : "little");
    for (int round = 0; round < 2; round++) {
        specimen_apply(MUL, c, NULL, a, b);
        specimen_apply(MUL, c, NULL, a, b);
        for (int tenths = 0; tenths < 600 && status_of_process("Threads:") > threads; tenths++)
            usleep(100000);
        printf("a pause leaves %ld more threads and %s; %016" PRIx64 "\n",
               status_of_process("Threads:") - threads, has_grown(before, 8) ? "much" : "little",
               specimen_hash(c));
    }
    specimen_free(a);
    specimen_free(b);
    specimen_free(c);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } tasks[] = {{"products", products},
                 {"algebra", algebra},
                 {"typed", typed},
                 {"generic", generic},
                 {"exchanges", exchanges},
                 {"small", small},
                 {"low-rank", low_rank},
                 {"cheap-factors", cheap_factors},
                 {"large", one_large},
                 {"power", power},
                 {"threads", threads},
                 {"fork", forked},
                 {"interrupted", interrupted},
                 {"own-gmp-allocators", host_replace_gmp_allocators},
                 {"own-flint-allocators", own_flint_allocators},
                 {"many-entries", many_entries},
                 {"out-of-memory", out_of_memory},
                 {"idle", idle},
                 {"overlapping", overlapping}};
    for (int i = 1; i < argc; i++)
        for (size_t j = 0; j < sizeof tasks / sizeof *tasks; j++)
            if (strcmp(argv[i], tasks[j].name) == 0)
                tasks[j].run();
    flint_cleanup();
    if (host_stray_calls > 0)
        printf("other threads called the allocators %zu times\n", (size_t)host_stray_calls);
    return 0;
}
