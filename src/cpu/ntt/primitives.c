/* The CPU's primitives for products by transforms: sharing each step among threads. */
#include "cpu/ntt/kernels.h"

#include "cpu/cpu.h"

static exm_status run(xm_backend *backend, xm_loop_body *body, xm_cpu_ntt_task task, size_t items,
                      double nanoseconds)
{
    return xm_pool_run_long_kernel(xm_cpu_of(backend)->pool, items, nanoseconds, body, &task);
}

/* Of splitting or joining one segment of a group. */
static double conversion_time(const xm_ntt *ntt, const xm_sequences *s)
{
    return (double)(xm_min(s->entries, XM_NTT_GROUP) * XM_NTT_SEGMENT * ntt->primes);
}

static exm_status split(xm_backend *backend, const xm_ntt *ntt, const xm_sequences *to,
                        const xm_ntt_entries *from)
{
    size_t items =
        xm_div_up(to->entries, XM_NTT_GROUP) * to->pieces * xm_div_up(to->filled, XM_NTT_SEGMENT);
    return run(backend, xm_cpu_of(backend)->isa.ntt->split,
               (xm_cpu_ntt_task){ntt, .sequences = to, .entries = from}, items,
               conversion_time(ntt, to));
}

static double transform_time(const xm_ntt *ntt)
{
    return 0.12 * (ntt->levels << ntt->levels);
}

static exm_status transform(xm_backend *backend, const xm_ntt *ntt, const xm_sequences *s,
                            bool inverse)
{
    const xm_ntt_kernels *kernels = xm_cpu_of(backend)->isa.ntt;
    return run(backend, inverse ? kernels->inverse : kernels->forward,
               (xm_cpu_ntt_task){ntt, .sequences = s}, ntt->primes * s->entries * s->pieces,
               transform_time(ntt));
}

static exm_status multiply(xm_backend *backend, const xm_ntt *ntt, const xm_pointwise *job)
{
    size_t blocks = xm_div_up(job->m, XM_NTT_BLOCK) * xm_div_up(job->n, XM_NTT_BLOCK);
    size_t segments = ((size_t)ntt->primes << ntt->levels) / XM_NTT_SEGMENT;
    double products = (double)(job->m * job->n * job->k) / (double)blocks;
    return run(backend, xm_cpu_of(backend)->isa.ntt->multiply,
               (xm_cpu_ntt_task){ntt, .pointwise = job},
               job->members * job->c.pieces * blocks * segments, 0.1 * XM_NTT_SEGMENT * products);
}

static exm_status convolve(xm_backend *backend, const xm_ntt *ntt, const xm_sequences *a,
                           const xm_sequences *b)
{
    return run(backend, xm_cpu_of(backend)->isa.ntt->convolve,
               (xm_cpu_ntt_task){ntt, .sequences = a, .fellows = b}, ntt->primes * a->entries,
               3 * transform_time(ntt));
}

static size_t segments_in(const xm_cpu_ntt_task *task)
{
    return xm_div_up(xm_ntt_points(task->ntt, &task->join->c), XM_NTT_SEGMENT);
}

static void settle(const void *argument, size_t begin, size_t end, void *scratch)
{
    (void)scratch;
    const xm_cpu_ntt_task *task = argument;
    for (size_t entry = begin; entry < end; entry++)
        xm_settle_seams(task->ntt, task->join, XM_NTT_SEGMENT, entry, 1, segments_in(task));
}

static exm_status join(xm_backend *backend, const xm_ntt *ntt, const xm_join *job)
{
    xm_cpu_ntt_task task = {ntt, .join = job};
    size_t entries = job->from.entries, segments = segments_in(&task);
    XM_TRY(run(backend, xm_cpu_of(backend)->isa.ntt->join, task,
               xm_div_up(entries, XM_NTT_GROUP) * segments, 2 * conversion_time(ntt, &job->from)));
    return ntt->slots > 1 ? run(backend, settle, task, entries, 3 * (double)segments) : EXM_OK;
}

const xm_ntt_primitives xm_cpu_ntt = {split, transform, multiply, convolve, join};
