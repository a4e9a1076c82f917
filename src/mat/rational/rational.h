/* The rational storage, for Q, and the ways between them and matrices over Z.
 *
 * The entries are GMP's fractions in lowest terms, on the host. A zero may be a copy of
 * xm_zero_fraction, which owns no memory and must not be written. Work that is worth a device
 * clears the denominators, and is done over Z. */
#ifndef XM_MAT_RATIONAL_RATIONAL_H
#define XM_MAT_RATIONAL_RATIONAL_H

#include "mat/integer/entries.h"

/* A factor of a product with its denominators cleared; see product.c. */
typedef struct xm_cleared xm_cleared;

typedef struct {
    mpq_ptr values; /* by rows; none if the matrix is known to be zero */
    size_t count;
    size_t bytes; /* that they count against the host's cap */
    bool has_shared_zeros, prepared;
    xm_cleared *cleared[XM_SIDES]; /* kept from the last product on each side, or NULL */
} xm_fractions;

XM_DEFINE_STATE(xm_fractions, xm_fractions_of, m->storage == &xm_rational_storage)

extern const mpq_t xm_zero_fraction;

static inline mpq_srcptr xm_fraction(const exm_mat *m, size_t row, size_t col)
{
    mpq_srcptr values = xm_fractions_of(m)->values;
    return values ? values + row * m->cols + col : xm_zero_fraction;
}

/* Makes sure that xm_fractions_of(m)->values holds every entry, by rows, for the caller to change.
 */
exm_status xm_rational_edit(exm_mat *m);

/* The same, but a zero may only be swapped, or be given to xm_own_fraction before it is written. */
exm_status xm_rational_edit_nonzeros(exm_mat *m);

static inline bool xm_is_shared_zero(mpq_srcptr x)
{
    return mpq_denref(x)->_mp_d == mpq_denref(xm_zero_fraction)->_mp_d;
}

static inline mpq_ptr xm_own_fraction(mpq_ptr x)
{
    if (xm_is_shared_zero(x))
        mpq_init(x);
    return x;
}

/* Sets `value`, which is zero, to entry (row, col) of something, in lowest terms. It is called from
 * many threads at once. */
typedef struct {
    void (*get)(mpq_t value, const void *argument, size_t row, size_t col);
    const void *argument;
} xm_fraction_source;

/* Fills a blank matrix over Q. */
exm_status xm_rational_fill(exm_mat *c, xm_fraction_source source);

/* The same where an entry may take a gcd of so many bits. This reports its progress. */
exm_status xm_rational_compute(exm_mat *c, xm_fraction_source source, size_t bits);

/* Counts the entries against the host's cap at their present lengths. Filling does so itself. */
exm_status xm_rational_recount(exm_mat *m);

/* ---- denominators.c ---- */

typedef enum { XM_OF_MATRIX, XM_OF_ROWS, XM_OF_COLUMNS } xm_denominator_scope;

/* Positive integers: one for a whole matrix, or one for each row or column. */
typedef struct {
    xm_denominator_scope scope;
    mpz_ptr values;
    size_t count;
} xm_denominators;

static inline mpz_srcptr xm_denominator(const xm_denominators *d, size_t row, size_t col)
{
    return d->values + (d->scope == XM_OF_ROWS ? row : d->scope == XM_OF_COLUMNS ? col : 0);
}

/* Declares denominators that are cleared when their scope ends. */
#define XM_DENOMINATORS(name) \
    xm_denominators name __attribute__((cleanup(xm_denominators_clear))) = {0}

/* The least common denominators of A, which is over Q, or over Z for all ones. */
exm_status xm_denominators_find(xm_denominators *d, const exm_mat *a, xm_denominator_scope scope);

/* Those of A's rows, or of its columns if clearing those leaves a far smaller matrix. */
exm_status xm_denominators_choose(xm_denominators *d, const exm_mat *a);

/* Extends them to B too, as for the rows of A X = B. */
void xm_denominators_include(xm_denominators *d, const exm_mat *b);

/* The bits that clearing them adds to all the entries of A together. */
double xm_denominators_weight(const xm_denominators *d, const exm_mat *a);

/* The bits of the largest. */
size_t xm_denominators_bits(const xm_denominators *d);

void xm_denominators_clear(xm_denominators *d);

/* Fills a blank matrix over Z with A, over Q or Z, times denominators that include its own. */
exm_status xm_rational_clear(exm_mat *c, const exm_mat *a, const xm_denominators *d);

/* ---- lowest-terms.c ---- */

/* Fills a blank matrix over Q with integers over one nonzero denominator. Lowest terms then take
 * about one modular product for each entry, in place of a gcd. */
exm_status xm_rational_over(exm_mat *c, xm_source numerators, const mpz_t denominator);

/* The same in place and on this thread, for `count` integers that lie `stride` apart. */
void xm_divide_integers(mpq_ptr values, size_t count, size_t stride, const mpz_t denominator);

/* Divides each entry of a filled matrix by its denominator in d, with lowest terms found as for
 * xm_rational_over. Failure leaves some undivided. */
exm_status xm_rational_divide(exm_mat *m, const xm_denominators *d);

/* ---- change-ring.c ---- */

/* The storage's `change_ring`, where either ring is Q. */
exm_status xm_rational_change_ring(exm_mat *c, const exm_mat *a);

/* The float nearest to a fraction; ties go to even. */
double xm_round_fraction(xm_scalar scalar, const mpq_t value);

/* An integer that stands for a fraction in lowest terms in an exact ring, if any does. */
bool xm_fraction_image(mpz_t image, const mpq_t value, const exm_ring *ring);

/* EXM_UNDEFINED, for such a fraction at a position. */
exm_status xm_no_image(const mpq_t value, size_t row, size_t col, const exm_ring *ring);

/* ---- product.c ---- */

void xm_cleared_free(xm_cleared *cleared);
exm_status xm_rational_mul(exm_mat *c, const exm_mat *a, const exm_mat *b);
exm_status xm_rational_verify(int *equal, const exm_mat *a, const exm_mat *b, const exm_mat *c);

/* Fills a blank matrix over Z with R C S, for denominators of rows and of columns. If an entry is
 * no integer, it sets *is_fraction. */
exm_status xm_rational_scale(exm_mat *z, atomic_bool *is_fraction, const xm_denominators *r,
                             const exm_mat *c, const xm_denominators *s);

#endif
