/* Reading a case, making its matrices, and timing it. */
#include "bench/flint/cases.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <flint/ulong_extras.h>

typedef enum { RANDOM, LOW, SINGULAR, SPARSE, GRAPH, UPPER, LOWER, UNLUCKY, INPUTS } input;
static const char *const input_names[INPUTS] = {"random", "low",   "singular", "sparse",
                                                "graph",  "upper", "lower",    "unlucky"};

/* ---- The matrices ---- */

static void fill_sparse(const domain *d, specimen *m, input like)
{
    uint64_t state = 1;
    for (slong row = 0; row < m->rows; row++) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        slong first = (slong)((state >> 40) % (uint64_t)m->cols);
        slong gap = 1 + (slong)((state >> 16 & 0xffffff) % (uint64_t)FLINT_MAX(m->cols - 1, 1));
        domain_set(d, m, row, first, 1);
        domain_set(d, m, row, (first + gap) % m->cols, -1);
        if (like == SPARSE)
            domain_set(d, m, row, row % m->cols, 2);
    }
}

static void fill_triangle(const domain *d, specimen *m, input like)
{
    uint64_t state = 1;
    for (slong row = 0; row < m->rows; row++) {
        for (slong col = 0; col < m->cols; col++) {
            state = state * 6364136223846793005U + 1442695040888963407U;
            if (row == col || (row < col) == (like == UPPER))
                domain_set(d, m, row, col, row == col ? 1 : (slong)(state >> 61));
        }
    }
}

static void make_unlucky(specimen *m)
{
    for (int bits = 24; bits <= 31; bits += 7) {
        ulong p = (ulong)1 << bits;
        for (int count = 0; count < 500; count++) {
            while (!n_is_prime(--p))
                continue;
            for (slong col = 0; col < m->cols; col++)
                fmpz_mul_ui(specimen_entry(m, 0, col), specimen_entry(m, 0, col), p);
        }
    }
}

static void repeat_first_column(specimen *m)
{
    specimen *first = specimen_window(m, 0, 0, m->rows, 1);
    specimen *last = specimen_window(m, 0, m->cols - 1, m->rows, 1);
    specimen_set(last, first);
    specimen_free(first);
    specimen_free(last);
}

static void fill(const domain *d, specimen *m, entry_size size, input like)
{
    if (like == SPARSE || like == GRAPH)
        fill_sparse(d, m, like);
    else if (like == UPPER || like == LOWER)
        fill_triangle(d, m, like);
    else
        domain_fill(d, m, size, like == LOW ? (FLINT_MIN(m->rows, m->cols) + 3) / 4 : 0, 1);
    if (like == SINGULAR)
        repeat_first_column(m);
    if (like == UNLUCKY)
        make_unlucky(m);
}

/* ---- Timing ---- */

typedef struct {
    flint_case job;
    case_runner *run;
    specimen *whole; /* of which A is a window, or NULL */
    entry_size size;
    slong value;
} trial;

static clockid_t stopwatch = CLOCK_MONOTONIC;

static double now(void)
{
    struct timespec t;
    clock_gettime(stopwatch, &t);
    return (double)t.tv_sec + 1e-9 * (double)t.tv_nsec;
}

static double seconds_each(trial *t, long calls)
{
    if (t->whole)
        domain_fill(t->job.ring, t->whole, t->size, 0, 1);
    double start = now();
    for (long i = 0; i < calls; i++, t->job.is_first_call = false)
        t->value = t->run(&t->job);
    return (now() - start) / (double)calls;
}

/* The best of up to six samples, as fit in a tenth of a second, and of two unless one takes
 * seconds. Short calls go in batches. */
static double best_seconds(trial *t)
{
    if (getenv("BENCH_ONCE")) {
        fputs("start\n", stderr);
        return seconds_each(t, 1);
    }
    double start = now(), best = seconds_each(t, 1);
    for (int i = 1; (i < 2 && best < 2) || (i < 6 && now() - start < 0.1); i++) {
        double seconds = seconds_each(t, t->whole ? 1 : 1 + (long)(3e-4 / best));
        best = seconds < best ? seconds : best;
    }
    return best;
}

static void time_case(trial *t, bool in_window, const slong shape[3], input like)
{
    flint_case *job = &t->job;
    const domain *d = job->ring;
    int op = job->op;
    slong m = shape[0], k = shape[1], n = shape[2];
    specimen *b = job->b = domain_zeros(d, k, n);
    t->whole = in_window ? domain_zeros(d, m + 50, k + 50) : NULL;
    job->a = in_window ? specimen_window(t->whole, 20, 30, m, k) : domain_zeros(d, m, k);
    job->c = in_window ? job->a
                       : domain_zeros(d, op == NULLSPACE ? k : m, op == MUL || op == SOLVE ? n : k);
    fill(d, job->a, t->size, like);
    domain_fill(d, b, t->size, 0, 2);
    fmpq_init(job->number);

    double seconds = best_seconds(t);
    uint64_t hash = specimen_hash(in_window ? t->whole : job->c) ^ job->others;
    bool gave_up = t->value < 0 || (op == CHECKED_LU && t->value == 0);
    printf("%.3g %ld %016" PRIx64 "\n", seconds, (long)t->value, gave_up ? 0 : hash);
    fflush(stdout);

    fmpq_clear(job->number);
    specimen_free(job->a);
    specimen_free(b);
    specimen_free(in_window ? t->whole : job->c);
}

/* ---- Reading ---- */

static const char *input_name(int like)
{
    return input_names[like];
}

static int index_of(const char *name, const char *name_of(int), int count)
{
    int i = 0;
    while (i < count && (!name || strcmp(name, name_of(i)) != 0))
        i++;
    return i;
}

static domain *ring_of(int kind, bool generic, slong bits, slong length)
{
    if (kind == FMPZ || kind == FMPQ || kind == FMPZ_POLY)
        return domain_new(kind, generic, NULL, 0);
    fmpz_t n;
    fmpz_init(n);
    fmpz_set_str(n, prime_of(bits), 10);
    if ((kind == NMOD || kind == FMPZ_MOD) && length > 1)
        fmpz_pow_ui(n, n, (ulong)length);
    char *modulus = fmpz_get_str(NULL, 10, n);
    domain *d = domain_new(kind, generic, modulus, length);
    flint_free(modulus);
    fmpz_clear(n);
    return d;
}

static bool time_line(char *line, case_runner *run)
{
    bool generic = strncmp(line, "gr:", 3) == 0;
    int kind = index_of(strtok(generic ? line + 3 : line, " "), type_name, TYPES);
    const char *name = strtok(NULL, " ");
    char *rest = strtok(NULL, "");
    bool in_window = name && strcmp(name, "window") == 0;
    int op = in_window ? MUL : index_of(name, verb_name, VERBS);
    if (kind == TYPES || op == VERBS || !rest)
        return false;
    slong numbers[5];
    for (size_t i = 0; i < 5; i++)
        numbers[i] = strtol(rest, &rest, 10);
    name = strtok(rest, " \n");
    input like = name ? index_of(name, input_name, INPUTS) : RANDOM;
    if (like == INPUTS || (like == UNLUCKY && kind != FMPZ))
        return false;
    if (!has_function(op, kind, generic)) {
        puts("none");
        return fflush(stdout) == 0;
    }
    domain *d = ring_of(kind, generic, numbers[3], numbers[4]);
    trial t = {{d, op, .is_first_call = true}, run, .size = {numbers[3], numbers[4], false}};
    time_case(&t, in_window, numbers, like);
    domain_free(d);
    return true;
}

int time_cases(case_runner *run)
{
    if (getenv("BENCH_PROCESSOR_TIME"))
        stopwatch = CLOCK_PROCESS_CPUTIME_ID;
    for (char line[256]; fgets(line, sizeof line, stdin);) {
        if (!time_line(line, run)) {
            fprintf(stderr, "a case is KIND OPERATION M K N BITS LENGTH [INPUT]\n");
            return 2;
        }
    }
    flint_cleanup_master();
    return 0;
}
