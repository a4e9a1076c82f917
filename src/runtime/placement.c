/* An automatic context compares the two plans of each job. It opens the GPU only once the time that
 * this would have saved, over all jobs so far, repays the opening. */
#include "runtime/placement.h"

static double estimated_seconds(xm_job *job, xm_place place)
{
    return ((xm_estimate *)job)->seconds[place];
}

xm_estimate xm_estimate_of(double host_seconds, double gpu_seconds)
{
    return (xm_estimate){{.plan = estimated_seconds}, {host_seconds, gpu_seconds}};
}

static double seconds_at(xm_job *job, xm_place place)
{
    return job->plan(job, place) + xm_gpu_costs.bus.byte * (double)job->operand_bytes[place];
}

xm_place xm_choose_place(exm_ctx *ctx, xm_job *job)
{
    double at_home = seconds_at(job, ctx->home);
    if (!ctx->automatic || at_home < xm_gpu_costs.bus.round_trip)
        return ctx->home;

    /* The result is counted as coming back, since most are read sooner or later. */
    double on_gpu = seconds_at(job, XM_GPU);
    on_gpu += xm_gpu_costs.bus.byte * job->result_bytes + xm_gpu_costs.bus.round_trip;
    if (on_gpu >= at_home)
        return XM_HOST;
    ctx->gpu_savings += at_home - on_gpu;
    bool was_open = ctx->devices[XM_GPU].backend;
    if ((!was_open && ctx->gpu_savings < xm_gpu_costs.bus.opening) || !xm_ctx_try_gpu(ctx))
        return XM_HOST;
    if (!was_open) /* only now are its kernels and its free memory known */
        job->plan(job, XM_GPU);
    return XM_GPU;
}

xm_place xm_place_of_large_job(exm_ctx *ctx, double host_seconds)
{
    bool repays = ctx->devices[XM_GPU].backend || host_seconds >= xm_gpu_costs.bus.opening;
    return repays && xm_ctx_try_gpu(ctx) ? XM_GPU : ctx->home;
}

bool xm_gpu_may_repay(const exm_ctx *ctx, double host_seconds)
{
    return ctx->automatic && host_seconds > xm_gpu_costs.bus.opening;
}

static void keep_to(exm_ctx *ctx, xm_place place, xm_saved_placement *saved)
{
    *saved = (xm_saved_placement){ctx->depth, ctx->home, ctx->automatic};
    ctx->home = place;
    ctx->automatic = false;
}

xm_place xm_choose_place_of_steps(exm_ctx *ctx, xm_job *whole)
{
    if (xm_choose_place(ctx, whole) != ctx->home)
        keep_to(ctx, XM_GPU, &ctx->stay);
    return ctx->home;
}

bool xm_falls_back(exm_ctx *ctx, exm_status status)
{
    if (status != EXM_NO_MEMORY || !ctx->devices[XM_GPU].backend || ctx->fallback.depth)
        return false;
    keep_to(ctx, XM_HOST, &ctx->fallback);
    return true;
}
