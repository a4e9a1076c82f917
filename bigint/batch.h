/* The public batch of integers. */
#ifndef XM_BIGINT_BATCH_H
#define XM_BIGINT_BATCH_H

#include "bigint/arithmetic.h"

/* One row of planes, which holds a reference to its context. */
struct exm_bigint {
    xm_store store;
};

/* Reading a batch may move its planes or change their width, though never its values. */
static inline xm_store *xm_bigint_store(const exm_bigint *x)
{
    return &((exm_bigint *)x)->store;
}

/* Starts a public call on a batch. */
#define XM_ENTER_BATCH(x) \
    XM_REQUIRE(x);        \
    XM_ENTER((x)->store.ctx)

#endif
