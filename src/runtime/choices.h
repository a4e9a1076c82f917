/* The choices that the library makes for a job: what they are, how a test or a benchmark forces
 * them, and how the last ones are recorded. */
#ifndef XM_RUNTIME_CHOICES_H
#define XM_RUNTIME_CHOICES_H

#include <stdbool.h>

#include "base/status.h"
#include "kernel/target.h"

/* What exm_ctx_set_algorithm chose. */
typedef enum {
    XM_AUTO,
    XM_NAIVE,
    XM_TILED,
    XM_RECURSIVE,
    XM_STRASSEN,
    XM_WINOGRAD,
    XM_RESIDUE,
    XM_ALGORITHMS
} xm_algorithm;

const char *xm_algorithm_name(xm_algorithm algorithm);

/* Whether an algorithm works on entries directly, without residues. It then uses the naive kernels
 * if it is XM_NAIVE, and the tiled ones otherwise. */
static inline bool xm_is_classical(xm_algorithm algorithm)
{
    return algorithm != XM_AUTO && algorithm != XM_RESIDUE;
}

/* The ways to compute a product. All but the first two and the last are lowerings to plane
 * products. */
typedef enum {
    XM_DIRECT,     /* limb arithmetic */
    XM_DIRECT_MOD, /* arithmetic mod n, which reduces each sum at once; only on the CPU */
    XM_DIGITS,     /* signed base-256 digits */
    XM_MODULUS,    /* the ring's own modulus, up to 2^16 */
    XM_CRT,        /* byte moduli, then 14-bit primes, then 16-bit primes */
    XM_CRT14,      /* the same without the byte moduli, for kernels that multiply 16-bit words */
    XM_NTT,        /* transforms of the entries' chunks */
    XM_LOWERINGS
} xm_lowering;

/* The ways to take a product of polynomial matrices to products over Z or Z/n. */
typedef enum {
    XM_POLY_NONE,
    XM_POLY_WORDS,         /* the schoolbook on machine words; only on the CPU */
    XM_POLY_KRONECKER,     /* one product of wide integers; likewise */
    XM_POLY_TOEPLITZ,      /* the schoolbook, as products by a block Toeplitz matrix */
    XM_POLY_SCHEME,        /* Karatsuba's three products, or five for x^4 - 1 */
    XM_POLY_POINTS,        /* evaluation at small integers, in the ring */
    XM_POLY_ROOTS,         /* or at the roots of x^d - 1 or x^d + 1 */
    XM_POLY_LIFTED_POINTS, /* the same two for the product over Z, mod a prime power above it */
    XM_POLY_LIFTED_ROOTS,
    XM_POLY_NTT,
    XM_POLY_BILINEAR, /* a formula for the product mod f, over a prime of one limb */
    XM_POLY_METHODS
} xm_poly_method;

/* The ways to a determinant or a solution over Z. */
typedef enum { XM_ANY_SOLVER, XM_FRACTION_FREE, XM_MANY_PRIMES, XM_LIFTING, XM_SOLVERS } xm_solver;

/* The ways through a batch with a modulus for each member. */
typedef enum { XM_BATCH_AUTO, XM_TOGETHER, XM_IN_TURN } xm_batch_method;

/* The ways to eliminate mod n on the host. Classical elimination takes only what it has room for.
 */
typedef enum { XM_ELIMINATION_AUTO, XM_BY_BLOCKS, XM_CLASSICALLY } xm_elimination_method;

/* What to do with a few entries that are far wider than the rest. */
typedef enum { XM_OUTLIERS_AUTO, XM_OUTLIERS_APART, XM_OUTLIERS_WIDEN } xm_outlier_policy;

/* Whether linear algebra uses the zeros of a matrix. The last two do so wherever they can, and take
 * each Schur complement for a sparse one, or for the dense core. */
typedef enum {
    XM_STRUCTURE_AUTO,
    XM_STRUCTURE_NEVER,
    XM_STRUCTURE_ROUNDS,
    XM_STRUCTURE_CORES
} xm_structure_policy;

/* All zeros leaves every choice to the library. */
typedef struct {
    unsigned lowerings; /* a set of 1 << xm_lowering; if none of them fits, the planner is free */
    size_t workspace;   /* bytes for the tiles, in place of the usual limit */
    size_t block[3];    /* m, k and n of the blocks that every product is to be made in */
    size_t cutoff;      /* the least dimension that is split into quadrants, under `auto` too */
    const xm_target *gpu_target; /* for plane products, if the GPU can run it */
    xm_bit_kernel bit_kernel;    /* the fastest that it may use for packed bits */
    xm_outlier_policy outliers;
    xm_elimination_method elimination;
    size_t panel_rows;  /* in an elimination mod n, if fewer than the back ends allow */
    size_t band_panels; /* the panels that such an elimination queues before it waits */
    xm_solver solver;
    xm_batch_method batch_method;
    xm_structure_policy structure;
    size_t piece_rows; /* of any dense core, whose span is then guessed from so many combinations */
    size_t digit_power;    /* lift by this power of the prime at each step: 1, 2, 4 and so on */
    unsigned poly_methods; /* a set of 1 << xm_poly_method, likewise */
    bool barrett;          /* reduce mod f by Barrett's method even where a table is quicker */
    bool own_solvers;      /* factor and solve over floats without LAPACK and cuSOLVER */
    bool time_phases;      /* wait for the device after each phase, and time it */

    /* Told the name of each phase of linear algebra over Z as it begins, unless it is NULL. */
    void (*on_phase)(exm_ctx *ctx, const char *name);
} xm_overrides;

/* How the last product or other job was done. */
typedef struct {
    xm_lowering lowering;
    const char *method; /* in words, for a product that no lowering describes; else NULL */
    bool on_gpu;
    const char *kernels;             /* NULL before the first product */
    size_t outliers;                 /* entries that were multiplied apart */
    size_t moduli;                   /* 0 for direct products and digits */
    size_t products;                 /* plane products of the full m x k x n size */
    size_t prepared;                 /* operands whose encodings are kept */
    size_t workspace;                /* bytes */
    double predicted;                /* seconds, by the planner's costs */
    double encode, multiply, decode; /* seconds, under time_phases */
    const char *algorithm;           /* a classical one, or NULL */
    size_t levels;                   /* of its recursion; the other fields are of the last leaf */

    size_t blocks; /* that the product was cut into, or 0; the other fields are of the last */
    size_t gpus;   /* that shared them */

    /* For polynomials: the method, and the batch of products that the lowering then describes. */
    xm_poly_method poly_method;
    size_t poly_products;

    /* For linear algebra: the method in words, which then stand for all but the device. */
    char summary[176];
} xm_report;

/* "direct", "direct-mod", "digits", "modulus", "crt", "crt14" or "ntt". */
const char *xm_lowering_name(xm_lowering lowering);

#endif
