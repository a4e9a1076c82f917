/* Times writing and reading each format on one core, through a temporary file, as CSV.
 *
 * Each step runs in a process of its own, so that its peak memory can be told. Times are the
 * processor's, the kernel's copying included, so the disk has no part in them. */
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "bench/must.h"
#include "exactmat.h"

enum { SAMPLES = 3 };

#define BUDGET 0.4 /* seconds, after which no more samples are taken */

typedef struct {
    const char *format, *ring;
    size_t rows, cols, bits;

    FILE *file;
    exm_ctx *ctx;
    exm_mat *m;
} job;

static exm_status write_once(job *j)
{
    rewind(j->file);
    return exm_mat_write(j->file, j->m, j->format);
}

static exm_status read_once(job *j)
{
    exm_mat *m;
    rewind(j->file);
    exm_status status = exm_mat_read(&m, NULL, j->ctx, j->file, NULL, NULL, exm_mat_ring(j->m));
    exm_mat_free(m);
    return status;
}

static double processor_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static double best_time(job *j, exm_status (*step)(job *))
{
    double best = 0, total = 0;
    for (int i = 0; i < SAMPLES && total < BUDGET; i++) {
        double start = processor_seconds();
        must(step(j));
        double seconds = processor_seconds() - start;
        best = i == 0 || seconds < best ? seconds : best;
        total += seconds;
    }
    return best;
}

static void measure(job *j, exm_status (*step)(job *))
{
    exm_ring *ring;
    must(exm_ctx_new(&j->ctx, "cpu"));
    must(exm_ctx_set_threads(j->ctx, 1));
    must(exm_ring_new(&ring, j->ring));
    must(exm_mat_new(&j->m, j->ctx, ring, j->rows, j->cols));
    if (step == write_once)
        must(exm_mat_random(j->m, j->bits, 4, 1));

    double seconds = best_time(j, step);
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    fseek(j->file, 0, SEEK_END);
    double megabytes = 1e-6 * (double)ftell(j->file);
    if (step == write_once)
        printf("%s,%s,%zu,%zu,%zu,%.1f", j->format, j->ring, j->rows, j->cols, j->bits, megabytes);
    printf(",%.4f,%.0f,%.0f%s", seconds, megabytes / seconds, 1.024e-3 * (double)usage.ru_maxrss,
           step == read_once ? "\n" : "");
}

static void run(job j)
{
    j.file = tmpfile();
    for (int reading = 0; reading < 2; reading++) {
        fflush(stdout);
        pid_t child = j.file ? fork() : -1;
        if (child == 0) {
            measure(&j, reading ? read_once : write_once);
            exit(0);
        }
        int status;
        if (child < 0 || waitpid(child, &status, 0) < 0 || status != 0) {
            fprintf(stderr, "exactmat-io: %s failed\n", j.format);
            exit(1);
        }
    }
    fclose(j.file);
}

static bool holds_wide_integers(const char *format)
{
    return strcmp(format, "alist") != 0 && strcmp(format, "meataxe") != 0 &&
           strcmp(format, "npy") != 0;
}

int main(int argc, char **argv)
{
    if (argc != 1 && argc != 6) {
        fputs("Usage: exactmat-io [FORMAT RING ROWS COLS BITS]\n"
              "Without arguments: each format of wide integers at two sizes, and an entry of ten\n"
              "million digits.\n",
              stderr);
        return 2;
    }
    puts("format,ring,rows,cols,bits,file_mb,write_s,write_mb_s,write_peak_mb,read_s,read_mb_s,"
         "read_peak_mb");
    if (argc == 6) {
        run((job){argv[1], argv[2], strtoul(argv[3], NULL, 10), strtoul(argv[4], NULL, 10),
                  .bits = strtoul(argv[5], NULL, 10)});
        return 0;
    }
    for (size_t f = 0; exm_format_name(f); f++)
        for (size_t rows = 400; rows <= 4000 && holds_wide_integers(exm_format_name(f)); rows *= 10)
            run((job){exm_format_name(f), "Z", rows, 1000, .bits = 128});
    run((job){"pari", "Z", 1, 1, .bits = 33219281});
    return 0;
}
