/* Products by number-theoretic transforms: of long polynomials, of wide integers, and of matrices
 * and batches of either. Each entry is transformed once. doc/algorithms.md has the method. */
#ifndef XM_BIGINT_NTT_H
#define XM_BIGINT_NTT_H

#include "bigint/store.h"

/* `members` products of an m x k by a k x n matrix of polynomials; an integer has length 1.
 *
 * A store holds its coefficients one below the other, and within each the members likewise, so A
 * has a_length * members * m rows. Where m = k = n = 1, a coefficient may be a rectangle of any
 * shape that has `members` entries. All the counts are at least 1. */
typedef struct {
    size_t members, m, k, n;
    size_t a_length, b_length;
    size_t a_bits, b_bits; /* that hold the coefficients, in two's complement */
    const exm_ring *ring;  /* of the coefficients: Z, or Z/n with n > 1 */
    bool gram;             /* the store of A holds its transpose; there is one member */
    bool shared_b;         /* B has one member, which serves all */
    bool cyclic; /* C is reduced mod x^(2^levels) - 1, where `levels` is given and holds both
                    lengths */
    unsigned threads;
    size_t workspace; /* bytes; 0 for the usual limit */

    /* For tests and tuning: each replaces the planner's choice, unless it is 0. */
    size_t chunk; /* or the largest below it that the primes allow */
    unsigned levels;
} xm_ntt_problem;

static inline size_t xm_ntt_result_length(const xm_ntt_problem *p)
{
    return p->cyclic ? (size_t)1 << p->levels : p->a_length + p->b_length - 1;
}

typedef struct {
    size_t chunk;              /* limbs: coefficients are cut into chunks of this many */
    size_t a_chunks, b_chunks; /* in a coefficient */
    size_t primes;
    unsigned levels;           /* a transform has 2^levels points */
    size_t step;               /* points: sequences are cut into pieces of this many */
    size_t a_pieces, b_pieces; /* in an entry */
    size_t members, m, k, n;   /* of a tile, which is in the workspace at once */

    size_t exact_bits;  /* hold the product over Z */
    size_t joined_bits; /* hold what the CRT gives: that, or a smaller number in its class mod n */
    size_t result_bits; /* hold it in the ring */
    bool reduces;       /* the CRT's result has still to be reduced mod n */
    size_t workspace;   /* bytes */
    double seconds;
} xm_ntt_plan;

/* The fastest plan for a target. A pure function, which takes any problem, in a few microseconds.
 * The time is infinite for a cyclic product whose coefficients must be cut. */
void xm_ntt_plan_product(xm_ntt_plan *plan, const xm_ntt_problem *problem, const xm_target *target);

/* Whether each sequence of A is multiplied by just one of B, on a GPU in a short transform. A back
 * end's `convolve` then does the transforms and the product in one step. */
static inline bool xm_ntt_is_convolution(const xm_ntt_plan *plan, const xm_ntt_problem *p,
                                         const xm_target *target)
{
    return p->m * p->k * p->n == 1 && plan->a_pieces + plan->b_pieces == 2 && !p->shared_b &&
           (!target->is_gpu || plan->levels <= XM_NTT_TILE_LEVELS);
}

/* C = A B, of xm_ntt_result_length coefficients, on views at a place. It is not reduced: C takes
 * the plan's joined_bits, or as many of their low limbs as it has. It overlaps neither A nor B.
 * This uses the device's workspace. */
exm_status xm_ntt_run(exm_ctx *ctx, xm_place place, const xm_ntt_plan *plan,
                      const xm_ntt_problem *problem, const xm_planes *c, const xm_planes *a,
                      const xm_planes *b);

/* Describes the products over Z of `count` pairs of integers, or of `count` integers by one. */
xm_ntt_problem xm_ntt_entrywise_problem(const exm_ctx *ctx, size_t count, size_t a_bits,
                                        size_t b_bits, bool shared_b);

/* c = a b mod 2^(32 width of C) for each entry, on views of one shape; B may instead have a single
 * entry. The bits hold the entries of A and B. Otherwise as xm_ntt_run. */
exm_status xm_ntt_entrywise(exm_ctx *ctx, xm_place place, const xm_planes *c, const xm_planes *a,
                            size_t a_bits, const xm_planes *b, size_t b_bits);

#endif
