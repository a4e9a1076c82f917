/* Contexts: the devices, threads and settings that matrices share. */
#ifndef XM_RUNTIME_CONTEXT_H
#define XM_RUNTIME_CONTEXT_H

#include <sys/types.h>

#include "runtime/choices.h"
#include "runtime/device.h"

/* Where planes live and work runs. */
typedef enum { XM_HOST, XM_GPU, XM_PLACES } xm_place;

enum { XM_MAX_GPUS = 16 };

/* A placement to go back to, when the public call that changed it ends. */
typedef struct {
    unsigned depth; /* of that call, or 0 */
    xm_place home;
    bool automatic;
} xm_saved_placement;

struct exm_ctx {
    atomic_size_t references;
    xm_pool *pool;
    xm_device devices[XM_PLACES];

    xm_place home;      /* where new matrices are made */
    pid_t gpu_process;  /* the one that opened the GPU: a forked child cannot use it */
    double gpu_savings; /* seconds that an unopened GPU would have saved so far */
    size_t gpu_cap;     /* as it was set, perhaps before a GPU was open */

    /* Each further GPU has a context of its own, which borrows this one's threads. */
    exm_ctx *partners[XM_MAX_GPUS - 1];
    size_t partner_count;

    bool automatic; /* each product may choose its place, and the GPU is not known to be unusable */
    bool is_partner;
    bool shared; /* the default context */
    bool verbose;
    bool force; /* as exm_ctx_set_force has it */
    xm_algorithm algorithm;

    bool in_linalg; /* a call of linear algebra is in progress, so the next is an inner one */
    unsigned depth; /* of the public calls in progress */
    xm_saved_placement stay;     /* while a call keeps to the GPU */
    xm_saved_placement fallback; /* while one keeps off it */
    xm_progress progress;

    xm_overrides overrides;

    xm_report report;
    mpz_t divisor;       /* for exm_ctx_last_divisor */
    exm_ring *last_ring; /* of the bridge's linear algebra, or NULL; a reference */
    char text[2048];     /* for exm_ctx_last_plan and exm_ctx_info */

    pthread_mutex_t lock;
};

/* Adds a reference, which exm_ctx_free takes away. */
exm_ctx *xm_ctx_keep(exm_ctx *ctx);

/* Gives back a context's threads, devices and blocks, even those that matrices still hold. It does
 * not call GMP, so any thread may do it. All that may follow is one exm_ctx_free. */
void xm_ctx_shut(exm_ctx *ctx);

/* Opens the GPU of an automatic context if need be and if the host's cap leaves room for
 * CUDA, and says whether it is usable. */
bool xm_ctx_try_gpu(exm_ctx *ctx);

/* The target whose costs hold at a place. Those of cuBLAS stand for a GPU that is not open yet, and
 * for the tests' mock of one, which has the CPU's kernels. */
static inline const xm_target *xm_target_at(const exm_ctx *ctx, xm_place place)
{
    const xm_backend *opened = ctx->devices[place].backend;
    bool is_known = place == XM_HOST || (opened && opened->target->is_gpu);
    return is_known ? opened->target : &xm_cublas_target;
}

/* Describes the last product, for people. */
void xm_ctx_describe_plan(char *text, size_t size, const exm_ctx *ctx);

/* Sets the host's cap. This must follow any change to the threads or to the open GPUs. */
void xm_ctx_cap_host(exm_ctx *ctx, size_t bytes);

/* Gives the context an unlocked lock. A forked child calls this again, since the lock it inherits
 * belongs to a thread of its parent. */
void xm_ctx_init_lock(exm_ctx *ctx);

#endif
