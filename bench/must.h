/* For the benchmarks that have nothing to save when a call fails. */
#ifndef BENCH_MUST_H
#define BENCH_MUST_H

#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>

#include "exactmat.h"

static inline void require(bool holds, const char *otherwise)
{
    if (!holds) {
        fprintf(stderr, "%s: %s\n", program_invocation_short_name, otherwise);
        exit(EXIT_FAILURE);
    }
}

static inline void must(exm_status status)
{
    if (status != EXM_OK)
        require(false, exm_last_error());
}

#endif
