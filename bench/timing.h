/* Wall-clock timing of a call, from nanoseconds to minutes. */
#ifndef BENCH_TIMING_H
#define BENCH_TIMING_H

#include "exactmat.h"

#define TIMING_MAX_SAMPLES 51

typedef exm_status (*timed_call)(void *argument);

typedef struct {
    double median, best; /* seconds a call */
    size_t samples;
    size_t batch; /* calls in a sample */
} timing;

/* Seconds on a monotonic clock. */
double timing_now(void);

/* Takes one sample, and up to `samples` in all while they fit in `budget` seconds. Short calls are
 * timed in batches of about a millisecond. */
exm_status time_cold(timing *t, timed_call call, void *argument, size_t samples, double budget);

/* The same after one untimed call, with as many samples as there is room for. */
exm_status time_warm(timing *t, timed_call call, void *argument, double budget);

/* time_warm of exm_mat_mul and exm_ctx_sync. */
exm_status time_product(timing *t, exm_ctx *ctx, exm_mat *c, const exm_mat *a, const exm_mat *b,
                        double budget);

#endif
