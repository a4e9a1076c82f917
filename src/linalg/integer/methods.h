/* The three ways to a determinant or a solution over Z, and the planner that chooses among them.
 *
 * Unless said otherwise, A is square and not empty, and none of its leading minors is zero. B has
 * at least one column. A solution x comes with the shape of B, and the methods fill it. */
#ifndef XM_LINALG_INTEGER_METHODS_H
#define XM_LINALG_INTEGER_METHODS_H

#include "linalg/field/pluq.h"
#include "linalg/integer/echelon.h"
#include "linalg/integer/reconstruct.h"

/* Lets a benchmark see where the time goes. */
static inline void xm_begin_phase(exm_ctx *ctx, const char *name)
{
    if (ctx->overrides.on_phase)
        ctx->overrides.on_phase(ctx, name);
}

/* ---- plan.c ---- */

typedef struct {
    size_t n, k;           /* k is 0 for a determinant */
    size_t a_bits, b_bits; /* of the planes */
    size_t outlier_bits;   /* in all */
    xm_bounds bounds;
    bool has_prime, has_divisor; /* whether the xm_lifter has these */
    size_t prepared_power;       /* likewise; 0 for none */
} xm_solver_problem;

/* Describes all but the bounds and the lifter. B may be NULL. */
exm_status xm_describe_problem(xm_solver_problem *problem, const exm_mat *a, const exm_mat *b);

/* The system, with one short random column, whose solution gives a divisor of a determinant. */
xm_solver_problem xm_divisor_problem(const xm_solver_problem *det);

/* Whether lifting keeps part of the residual apart from its planes, for outliers or a wide B. */
bool xm_has_excess(const xm_solver_problem *problem);

/* The bits of those planes, in whole limbs ("residual bound"). */
size_t xm_residual_bits(const xm_solver_problem *problem, size_t power);

typedef struct {
    xm_solver solver;
    xm_place place;
    size_t power;      /* of the prime, in one step of lifting */
    bool fused;        /* its steps are the back end's `lift`, and not general products */
    bool column_first; /* lift one column alone, for its denominator */
    double unit_time;  /* nanoseconds for one prime or one step, with its share of the rest */
    double delay;      /* nanoseconds for any batch of primes or steps */
    double seconds;
} xm_solver_plan;

/* The quickest plan at a place, which need not be open. A determinant by lifting is that of a
 * divisor, followed by many primes. A method named by `only` is taken if it can do the job. */
xm_solver_plan xm_plan_solver(const exm_ctx *ctx, xm_place place, const xm_solver_problem *problem,
                              xm_solver only);

/* The quickest plan of lifting by this power of the prime, not counting the inverse. */
xm_solver_plan xm_plan_lifting(const exm_ctx *ctx, xm_place place, const xm_solver_problem *problem,
                               size_t power);

/* What an elimination is for. */
typedef enum {
    XM_PIVOTS,
    XM_DETERMINANT,
    XM_ONLY_SOLUTION, /* of a square A, unless that is singular */
    XM_ANY_SOLUTION,
    XM_ECHELON_FORM
} xm_profile_goal;

/* In the next three, A has any shape and rank, and the problem describes it. */

/* The nanoseconds that elimination in machine words may take. */
double xm_time_for_words(const exm_mat *a, const xm_solver_problem *problem);

/* Whether fraction-free elimination beats a prime and what would follow it, if A has full rank. */
bool xm_exactly_beats_prime(const exm_mat *a, xm_solver_problem problem, xm_profile_goal goal);

/* Whether, on so many of A's first columns, it beats a certificate that they have this rank. */
bool xm_exactly_beats_certificate(const exm_mat *a, const xm_solver_problem *problem,
                                  xm_profile_goal goal, size_t cols, size_t rank);

/* Nanoseconds for fraction-free elimination of m x n entries, of at most that rank, which each step
 * widens by `growth`. */
double xm_fraction_free_time(const exm_ctx *ctx, size_t m, size_t n, size_t rank, double growth);

/* ---- fraction-free.c ---- */

#define XM_FRACTION_FREE_NAME "fraction-free elimination"

/* Does what xm_bordered_minors does, in place. */
exm_status xm_fraction_free_minors(const xm_mpz_matrix *m, exm_ctx *ctx);

/* Sets det A, and `x` to det A times the solution. For the determinant alone, `x` and B are NULL.
 */
exm_status xm_fraction_free_solve(mpz_t det, xm_mpz_matrix *x, const exm_mat *a, const exm_mat *b);

/* ---- multimodular.c ---- */

/* Both set *used to the number of primes, or to 0 if the supply ran out and there is no result.
 * `divisor` divides the determinant. */
exm_status xm_det_by_primes(size_t *used, mpz_t det, const exm_mat *a, const mpz_t divisor,
                            const xm_bounds *bounds, const xm_solver_plan *plan);
exm_status xm_solve_by_primes(size_t *used, xm_quotients *x, const exm_mat *a, const exm_mat *b,
                              const xm_bounds *bounds, const xm_solver_plan *plan);

/* ---- lifting.c ---- */

enum { XM_LIFTING_PRIME_BITS = 31 };

/* C = A mod prime^power, for any A over Z. */
exm_status xm_reduce_mod_power(exm_mat *c, const exm_mat *a, uint32_t prime, size_t power);

/* What lifting keeps between right-hand sides. */
typedef struct {
    uint32_t prime;  /* that does not divide det A, or 0 if none is known */
    size_t power;    /* 0 before the first use */
    exm_mat inverse; /* of A, mod that power of the prime */
    mpz_t divisor;   /* a common denominator of the solutions so far; 0 before the first */

    /* Saves factoring again for the inverse, unless its rank is 0: the factors mod the prime of a
     * matrix that is A once its rows and columns are in their order. */
    xm_pluq factors;
} xm_lifter;

void xm_lifter_drop_factors(xm_lifter *lifter);

/* Both set *steps to the number taken. The second gives a positive divisor of det A, which for most
 * A lacks only a few bits of it. */
exm_status xm_solve_by_lifting(size_t *steps, xm_quotients *x, xm_lifter *lifter, const exm_mat *a,
                               const exm_mat *b, const xm_solver_problem *problem,
                               const xm_solver_plan *plan);
exm_status xm_divisor_by_lifting(size_t *steps, mpz_t divisor, xm_lifter *lifter, const exm_mat *a,
                                 const xm_solver_problem *problem, const xm_solver_plan *plan);

#endif
