/* What each instruction set provides for products by transforms: the loops for the pool. */
#ifndef XM_CPU_NTT_KERNELS_H
#define XM_CPU_NTT_KERNELS_H

#include "base/pool.h"
#include "kernel/ntt.h"

enum {
    XM_NTT_GROUP = 16,    /* entries that are split or joined together: a cache line of a plane */
    XM_NTT_SEGMENT = 256, /* and their points; it divides every transform's length */
    XM_NTT_BLOCK = 32     /* the side of a block of a pointwise product */
};

typedef struct {
    const xm_ntt *ntt;
    const xm_sequences *sequences;
    const xm_sequences *fellows;   /* to convolve them with */
    const xm_ntt_entries *entries; /* to split */
    const xm_pointwise *pointwise;
    const xm_join *join;
} xm_cpu_ntt_task;

typedef struct xm_ntt_kernels {
    xm_loop_body *split;             /* its items are [group][piece][segment] */
    xm_loop_body *forward, *inverse; /* [prime][entry][piece] */
    xm_loop_body *multiply;          /* [prime][member][piece][block][segment] */
    xm_loop_body *convolve;          /* [prime][entry] */
    xm_loop_body *join;              /* [group][segment] */
} xm_ntt_kernels;

#endif
