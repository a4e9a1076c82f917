/* The rank profile of a matrix over Z of any shape and rank, and what follows from it.
 *
 * Small matrices, and those whose minors fit a word, are eliminated exactly. Otherwise elimination
 * mod a prime proposes the pivots. They are wrong if the prime is unlucky, that is, if it divides a
 * certain minor. So each function below checks a certificate of as much as its answer needs, and
 * tries another prime if that fails ("certified pivots" in doc/algorithms.md).
 *
 * The numerators of a result may be packed in one limb each. */
#ifndef XM_LINALG_INTEGER_RANK_PROFILE_H
#define XM_LINALG_INTEGER_RANK_PROFILE_H

#include "linalg/integer/nonsingular.h"

/* The first prime to propose pivots. */
#define XM_FIRST_PROFILE_PRIME 2147483629U

typedef struct {
    const exm_mat *a; /* borrowed, and not empty */

    /* The pivots are (rows[i], cols[i]) for i < rank. The other rows and columns follow in order.
     * The true rank is no less. */
    size_t rank, *rows, *cols;
    xm_nonsingular block; /* the entries in the pivots' rows and columns, once needed */

    size_t retries;            /* primes that turned out to be unlucky */
    bool tried_exactly, exact; /* elimination was without a prime */
    bool rank_proved;
    bool cols_proved; /* the pivots' columns are those of the echelon form */
} xm_profile;

/* The pivots are found when a function below first needs them. */
void xm_profile_init(xm_profile *s, const exm_mat *a);
void xm_profile_clear(xm_profile *s);

#define XM_PROFILE(name, a)                                     \
    xm_profile name __attribute__((cleanup(xm_profile_clear))); \
    xm_profile_init(&(name), a)

/* Makes exm_ctx_last_plan describe the last work on it. */
void xm_profile_report(const xm_profile *s);

/* Finds pivots, and proves nothing. */
exm_status xm_profile_propose(xm_profile *s);

/* Proves the rank. */
exm_status xm_profile_rank(xm_profile *s);

/* For square A. */
exm_status xm_profile_det(mpz_t det, xm_profile *s);

/* Row i of x becomes row cols[i] of the solution of A X = B whose other rows are zero, as
 * exm_mat_solve defines it. B is over Z. If there is none, the status is EXM_UNDEFINED. */
exm_status xm_profile_solve(xm_quotients *x, xm_profile *s, const exm_mat *b);

/* The same for a square A, where the status is EXM_UNDEFINED if A is singular. */
exm_status xm_profile_solve_nonsingular(xm_quotients *x, xm_profile *s, const exm_mat *b);

/* Proves the columns. Entry (i, j) of x becomes that of the reduced echelon form in the row of
 * pivot i, and in column cols[rank + j]. */
exm_status xm_profile_echelon(xm_quotients *x, xm_profile *s);

/* Sets rows[i] to the row of pivot i in that echelon form. */
exm_status xm_profile_echelon_rows(size_t *rows, const xm_profile *s);

#endif
