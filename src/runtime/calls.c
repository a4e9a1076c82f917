/* What surrounds each public call: finding the default context, and holding a context. */
#include "runtime/calls.h"

#include <unistd.h>

#define UNCLAIMED_BYTES ((size_t)8 << 20)

/* ---- The default context ---- */

static _Atomic(exm_ctx *) default_ctx;

exm_ctx *xm_ctx_default(void)
{
    return default_ctx;
}

/* A fork waits for the call in progress, so that the child finds the context whole and free. */
static void before_fork(void)
{
    pthread_mutex_lock(&default_ctx->lock);
}

static void after_fork_in_parent(void)
{
    pthread_mutex_unlock(&default_ctx->lock);
}

static void after_fork_in_child(void)
{
    xm_ctx_init_lock(default_ctx);
}

exm_status xm_ctx_resolve(exm_ctx **ctx)
{
    if (!*ctx && !default_ctx) {
        exm_ctx *made = NULL, *none = NULL;
        XM_TRY(exm_ctx_new(&made, NULL));
        made->shared = true;
        if (atomic_compare_exchange_strong(&default_ctx, &none, made))
            pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
        else
            exm_ctx_free(made);
    }
    if (!*ctx)
        *ctx = default_ctx;
    return EXM_OK;
}

/* ---- Entering and leaving a public call ---- */

exm_ctx *xm_ctx_lock(exm_ctx *ctx)
{
    pthread_mutex_lock(&ctx->lock);
    if (ctx->depth++ == 0)
        xm_progress_begin(&ctx->progress);
    return ctx;
}

static void restore_placement(exm_ctx *ctx, xm_saved_placement *saved)
{
    if (saved->depth == ctx->depth) {
        saved->depth = 0;
        ctx->home = saved->home;
        ctx->automatic = saved->automatic;
    }
}

void xm_ctx_unlock(exm_ctx *const *entered)
{
    exm_ctx *ctx = *entered;
    restore_placement(ctx, &ctx->fallback);
    restore_placement(ctx, &ctx->stay);
    if (--ctx->depth == 0) {
        ctx->in_linalg = false;
        xm_progress_end(&ctx->progress);
        for (xm_place place = XM_HOST; place < XM_PLACES; place++)
            xm_device_end_call(&ctx->devices[place]);
    }
    pthread_mutex_unlock(&ctx->lock);
}

void xm_ctx_abandon_call(void *entered)
{
    exm_ctx *ctx = entered;
    ctx->progress.cancelled = true; /* so that the callback is not told that the call is done */
    xm_ctx_unlock(&ctx);
}

exm_status xm_ctx_check(const exm_ctx *ctx)
{
    const xm_backend *gpu = ctx->devices[XM_GPU].backend;
    if (gpu && gpu->failed)
        return xm_fail(EXM_DEVICE_ERROR, "an earlier fault on %s has failed the context",
                       gpu->name);
    for (size_t i = 0; i < ctx->partner_count; i++)
        XM_TRY(xm_ctx_check(ctx->partners[i]));
    return EXM_OK;
}

exm_status exm_ctx_sync(exm_ctx *ctx)
{
    XM_TRY(xm_ctx_resolve(&ctx));
    XM_ENTER(ctx);
    xm_device *gpu = &ctx->devices[XM_GPU];
    return gpu->backend && ctx->gpu_process == getpid() ? xm_device_sync(gpu) : EXM_OK;
}

exm_status xm_claim_resize(xm_claim *claim, size_t bytes)
{
    bytes = xm_min(bytes - xm_min(bytes, UNCLAIMED_BYTES), XM_MAX_BYTES);
    if (bytes == claim->bytes)
        return EXM_OK;
    exm_ctx *ctx = xm_ctx_lock(claim->ctx);
    exm_status status = xm_device_recount(&ctx->devices[XM_HOST], claim->bytes, bytes);
    xm_ctx_unlock(&ctx);
    if (status == EXM_OK)
        claim->bytes = bytes;
    return status;
}
