/* An ordinary product, for the tests whose subject is the context that runs it. */
#ifndef XM_TESTS_JOB_H
#define XM_TESTS_JOB_H

#include "dense.h"

/* A matrix to be squared, and what it must come to. */
typedef struct {
    const dense *x, *squared;
} job;

static inline job random_job(const char *spec, size_t side, size_t bits)
{
    const dense *x = dense_random(ring_named(spec), side, side, bits);
    return (job){x, dense_mul(x, x)};
}

static inline void check_job(exm_ctx *ctx, job j)
{
    exm_mat *m = upload(ctx, j.x);
    OK(exm_mat_mul(m, m, m));
    OK(exm_ctx_sync(ctx));
    EXPECT_MATRIX(m, j.squared);
}

#endif
