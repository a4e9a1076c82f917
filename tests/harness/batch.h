/* Batches of integers, made from and compared with a row of GMP integers. */
#ifndef XM_TESTS_BATCH_H
#define XM_TESTS_BATCH_H

#include "dense.h"

/* A row over Z of `count` zeros, or of random integers as dense_random has them. */
dense *zeros(size_t count);
dense *random_row(size_t count, size_t bits);

exm_bigint *batch(exm_ctx *ctx, const dense *row);

/* Asserts the count, the integers and their width. */
#define EXPECT_BATCH(x, want) expect_batch_at(__FILE__, __LINE__, (x), (want))
bool expect_batch_at(const char *file, int line, const exm_bigint *x, const dense *want);

#endif
