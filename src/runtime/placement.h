/* Placement: which device does a job, and what happens when the GPU has no room for it. */
#ifndef XM_RUNTIME_PLACEMENT_H
#define XM_RUNTIME_PLACEMENT_H

#include "runtime/calls.h"

/* Work that can be done at either place. It is the first member of a structure that has the rest.
 */
typedef struct xm_job xm_job;
struct xm_job {
    /* Plans the work for a place, which need not be open, and returns its time in seconds. */
    double (*plan)(xm_job *job, xm_place place);

    size_t operand_bytes[XM_PLACES]; /* that would have to be brought to each place */
    double result_bytes;             /* needed once the GPU's plan is made */
};

/* A job whose times are known beforehand. */
typedef struct {
    xm_job job;
    double seconds[XM_PLACES];
} xm_estimate;

xm_estimate xm_estimate_of(double host_seconds, double gpu_seconds);

/* The context's home, unless the context is automatic. Then it is the place where the job ends
 * sooner, transfers included. The place is open, and the job has been planned for it. */
xm_place xm_choose_place(exm_ctx *ctx, xm_job *job);

/* Whether work that ran out of memory on the GPU is to be tried again at `fallback`, which then
 * becomes its place. A job passes the context's home, so as not to leave a GPU that the user named:
 *
 *     xm_place place = xm_choose_place(ctx, job);
 *     do
 *         status = run(job, place);
 *     while (xm_retries_at(ctx->home, &place, status));
 */
static inline bool xm_retries_at(xm_place fallback, xm_place *place, exm_status status)
{
    if (status != EXM_NO_MEMORY || *place == fallback)
        return false;
    *place = fallback;
    return true;
}

/* The place for a job so large that an open GPU is sure to be faster, transfers and all. */
xm_place xm_place_of_large_job(exm_ctx *ctx, double host_seconds);

/* Whether the context may choose a GPU, and a job is long enough to repay opening one. */
bool xm_gpu_may_repay(const exm_ctx *ctx, double host_seconds);

/* As xm_choose_place, for an algorithm of many steps, of which few would repay a transfer alone. If
 * the whole does, the GPU is the context's home until the innermost public call ends. */
xm_place xm_choose_place_of_steps(exm_ctx *ctx, xm_job *whole);

/* ---- Falling back to the host ----
 * An operation that cannot go in blocks is repeated on the host if the GPU's memory ends, even in a
 * context that named the GPU. */

/* Whether a failure is a lack of memory that the host might not share. If so, all work stays on the
 * host until the innermost public call ends. */
bool xm_falls_back(exm_ctx *ctx, exm_status status);

/* Ends a public call with the status of `call`, which is evaluated again after a fallback. */
#define XM_RETURN_WITH_FALLBACK(call)                                                         \
    do {                                                                                      \
        exm_status xm_first = (call);                                                         \
        return xm_first != EXM_OK && xm_falls_back(xm_entered, xm_first) ? (call) : xm_first; \
    } while (0)

/* The same for all the rest of a public call that the user made, given that very call. */
#define XM_ALLOW_FALLBACK(same_call)                                                         \
    do {                                                                                     \
        if (xm_entered->depth == 1 && (xm_entered->home == XM_GPU || xm_entered->automatic)) \
            XM_RETURN_WITH_FALLBACK(same_call);                                              \
    } while (0)

#endif
