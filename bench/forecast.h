/* Foreseeing whether a product would take too long, since none can be interrupted. */
#ifndef BENCH_FORECAST_H
#define BENCH_FORECAST_H

#include <stdbool.h>

#include "bench/job.h"

/* Sets *seconds to the time of one warm product of the job, or to infinity if there can be none. */
typedef exm_status (*pilot_run)(double *seconds, job *pilot);

/* Sets *fits to whether `run` is likely to take at most `limit` seconds on the case, by trying it
 * on smaller ones of the same ring and widths. */
exm_status forecast_fits(bool *fits, exm_ctx *ctx, const bench_case *c, pilot_run run,
                         double limit);

#endif
