/* Foreseeing a product's time from pilots: copies of its case, scaled down.
 *
 * Time grows at least as the entries do, and at most as m k n does. So each pilot brackets the time
 * of the full case, and the pilots double in size until the limit falls outside the bracket.
 */
#include "bench/forecast.h"

#include <math.h>

#include "core/status.h"

#define SMALLEST_SIDE 8
#define LAST_DIVISOR 4 /* a pilot any larger costs much of what it could save */
#define TELLING_SECONDS 1e-3

static size_t shrink(size_t side, size_t divisor)
{
    if (side <= SMALLEST_SIDE)
        return side;
    return side / divisor > SMALLEST_SIDE ? side / divisor : SMALLEST_SIDE;
}

static exm_status time_pilot(double *seconds, exm_ctx *ctx, const bench_case *c, pilot_run run)
{
    job pilot;
    exm_status status = job_init(&pilot, ctx, c);
    if (status == EXM_OK)
        status = run(seconds, &pilot);
    job_clear(&pilot);
    return status;
}

exm_status forecast_fits(bool *fits, exm_ctx *ctx, const bench_case *c, pilot_run run, double limit)
{
    size_t divisor = 1;
    while ((c->m | c->k | c->n) / divisor / 2 >= SMALLEST_SIDE)
        divisor *= 2;

    *fits = true;
    for (double previous = INFINITY; divisor >= LAST_DIVISOR && *fits; divisor /= 2) {
        bench_case small = *c;
        small.m = shrink(c->m, divisor);
        small.k = shrink(c->k, divisor);
        small.n = shrink(c->n, divisor);
        double seconds;
        XM_TRY(time_pilot(&seconds, ctx, &small, run));

        double least = seconds * case_bytes(c) / case_bytes(&small);
        double most = seconds * case_work(c) / case_work(&small);
        if (most <= limit)
            break;
        /* Fixed costs do not scale, so a pilot that they still dominate bounds only itself. */
        if (seconds < TELLING_SECONDS || seconds < 1.5 * previous)
            *fits = seconds <= limit;
        else
            *fits = (divisor > LAST_DIVISOR ? least : sqrt(least * most)) <= limit;
        previous = seconds;
    }
    return EXM_OK;
}
