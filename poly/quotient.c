/* Division in a batch of polynomials: by the schoolbook on words where that pays, and else by
 * Newton's iteration for the divisors' reciprocals.
 *
 * The divisors may differ in degree. Shifted so that their leading terms line up, they all take the
 * same steps ("series reciprocal").
 */
#include <math.h>
#include <stdlib.h>

#include "bigint/arithmetic.h"
#include "kernel/convert.h"
#include "poly/batch.h"
#include "poly/sums.h"
#include "poly/word-batch.h"

typedef struct {
    const exm_ring *ring;
    size_t count;
    size_t *lengths; /* of the divisors */
    xm_store v;      /* the leading terms of their reciprocals */
    xm_store scratch;
} division;

/* ---- The first term ---- */

typedef struct {
    xm_planes leading;
    const exm_ring *ring;
    atomic_size_t *culprit; /* the first index that has no inverse */
} inversion;

static void pack_inverses(const void *argument, const xm_planes *piece, size_t row, size_t col)
{
    (void)row;
    const inversion *job = argument;
    mpz_t x;
    mpz_init(x);
    for (size_t j = 0; j < piece->cols; j++) {
        xm_entry_get_mpz(x, &job->leading, col + j);
        bool unit = mpz_cmpabs_ui(x, 1) == 0 ||
                    (xm_ring_is_modular(job->ring) && mpz_invert(x, x, job->ring->n));
        if (!unit)
            xm_lower_to(job->culprit, col + j);
        xm_entry_set_mpz(piece, j, xm_ring_centre(x, job->ring, x));
    }
    mpz_clear(x);
}

static exm_status invert_leading(division *d, xm_store *b)
{
    atomic_size_t culprit = SIZE_MAX;
    inversion job = {.ring = d->ring, .culprit = &culprit};
    XM_TRY(xm_batch_shift(&d->scratch, 1, b, 1, d->lengths));
    XM_TRY(xm_store_read(&job.leading, &d->scratch, XM_HOST));
    XM_TRY(xm_store_pack(&d->v, xm_store_place(b), d->ring->bits ? d->ring->bits : 2,
                         (xm_visitor){pack_inverses, &job}));
    if (culprit == SIZE_MAX)
        return EXM_OK;
    if (d->lengths[culprit] == 0)
        return xm_fail(EXM_UNDEFINED, "the divisor at index %zu is zero", (size_t)culprit);
    return xm_fail(EXM_UNDEFINED,
                   "the leading coefficient of the divisor at index %zu is not a unit in %.100s",
                   (size_t)culprit, d->ring->name);
}

/* ---- More terms ---- */

/* A -= B, at one length. */
static exm_status subtract(xm_store *a, xm_store *b, const exm_ring *ring)
{
    xm_store difference = xm_store_zero(a->ctx, a->layout.rows, a->layout.cols, ring->limb_size);
    size_t bits = xm_bits_in_ring(ring, xm_max(a->bits, b->bits) + 1);
    XM_TRY(xm_store_map(&difference, bits, (xm_map){.operation = XM_SUB}, a, b,
                        bits == ring->bits ? ring : NULL));
    difference.loose = true;
    xm_store_move(a, &difference);
    return EXM_OK;
}

/* Extends the leading half of the terms of x = a/b to all of them, where v has that half of 1/b.
 * The leading terms of b x - a are zeros and then an error e, and the new terms are the leading
 * ones of -e v. The store `a` has only the leading `terms` terms, and is used up. For the
 * reciprocal it is NULL. */
static exm_status extend(xm_store *x, division *d, xm_store *a, xm_store *b, size_t terms)
{
    size_t known = xm_div_up(terms, 2), fresh = terms - known;
    if (fresh == 0)
        return EXM_OK;
    xm_store *e = &d->scratch;
    XM_TRY(xm_batch_shift(e, terms, b, (ptrdiff_t)terms, d->lengths));
    XM_TRY(xm_batch_mul_wrapped(e, e, x, terms, d->ring));
    XM_TRY(xm_batch_shift(e, fresh, e, 1 - (ptrdiff_t)known, NULL));
    if (a) {
        XM_TRY(xm_batch_shift(a, fresh, a, 0, NULL));
        XM_TRY(subtract(e, a, d->ring));
    }
    XM_TRY(xm_batch_mul(e, e, &d->v, d->ring));
    XM_TRY(xm_batch_shift(e, terms, e, 1 - (ptrdiff_t)known, NULL));
    XM_TRY(xm_batch_shift(x, terms, x, (ptrdiff_t)fresh, NULL));
    return subtract(x, e, d->ring);
}

static exm_status find_reciprocal(division *d, xm_store *b, size_t terms)
{
    if (terms == 1)
        return invert_leading(d, b);
    XM_TRY(find_reciprocal(d, b, xm_div_up(terms, 2)));
    return extend(&d->v, d, NULL, b, terms);
}

/* ---- Quotients and remainders ---- */

/* The last step of Newton's iteration is taken on the quotient itself, as Karp and Markstein do. */
static exm_status find_quotient(xm_store *q, division *d, xm_store *a, xm_store *b)
{
    size_t terms = q->layout.rows, known = xm_div_up(terms, 2);
    XM_TRY(find_reciprocal(d, b, known));
    XM_TEMPORARY(leading, a->ctx);
    XM_TRY(xm_batch_shift(&leading, terms, a, 1, d->lengths));
    XM_TRY(xm_batch_shift(&d->scratch, known, &leading, -(ptrdiff_t)(terms - known), NULL));
    XM_TRY(xm_batch_mul(&d->scratch, &d->scratch, &d->v, d->ring));
    XM_TRY(xm_batch_shift(q, known, &d->scratch, 1 - (ptrdiff_t)known, NULL));
    return extend(q, d, &leading, b, terms);
}

/* Only the low terms of q b are needed. Its high ones equal a's, so those can be taken out again
 * where they wrap around. */
static exm_status find_remainder(xm_store *r, division *d, xm_store *q, xm_store *a, xm_store *b)
{
    size_t length = r->layout.rows;
    xm_store *product = &d->scratch;
    if (q->layout.rows <= b->layout.rows) {
        XM_TRY(xm_batch_mul_wrapped(product, q, b, b->layout.rows, d->ring));
        XM_TRY(xm_batch_shift(r, length, a, -(ptrdiff_t)product->layout.rows, NULL));
    } else {
        XM_TRY(xm_batch_shift(product, length, q, 0, NULL));
        XM_TRY(xm_batch_mul(product, product, b, d->ring));
    }
    XM_TRY(xm_batch_shift(product, length, product, 0, NULL));
    if (!xm_store_is_zero(r))
        XM_TRY(subtract(product, r, d->ring));
    XM_TRY(xm_batch_shift(r, length, a, 0, NULL));
    return subtract(r, product, d->ring);
}

/* Each fills zero stores that have the lengths of the results. */
static exm_status divide_by_newton(xm_store *q, xm_store *r, division *d, xm_store *a, xm_store *b)
{
    XM_TRY(find_quotient(q, d, a, b));
    return r ? find_remainder(r, d, q, a, b) : EXM_OK;
}

static exm_status divide_by_words(xm_store *q, xm_store *r, division *d, xm_store *a, xm_store *b)
{
    xm_planes quotients, remainders = {0};
    bool defined;
    XM_TRY(xm_store_edit(&quotients, q, XM_HOST, d->ring->bits));
    if (r)
        XM_TRY(xm_store_edit(&remainders, r, XM_HOST, d->ring->bits));
    XM_TRY(xm_word_batch_divide(&defined, &quotients, &remainders, a, b, d->lengths, d->ring));
    return defined ? EXM_OK : invert_leading(d, b); /* which names the divisor */
}

/* Newton's iteration takes some passes over A, one and a half products of the quotient's length,
 * and one more for the remainder. Those are not planned if the passes alone are slower. */
static bool words_pay(const division *d, const xm_store *a, const xm_store *b, size_t terms)
{
    if (xm_store_common_place(a, b) != XM_HOST || !xm_word_batch_reduces(d->ring) ||
        xm_store_is_zero(a) || xm_store_is_zero(b))
        return false;
    exm_ctx *ctx = a->ctx;
    double words = xm_word_batch_divide_seconds(a, b, terms, d->ring);
    if (ctx->overrides.poly_methods)
        return ctx->overrides.poly_methods >> XM_POLY_WORDS & 1 && isfinite(words);
    size_t length = b->layout.rows;
    double passes =
        1e-9 *
        (5000 + xm_pool_shared_time(ctx->pool, 20 * (double)d->count * (double)a->layout.rows));
    return words < passes ||
           words < passes + 1.5 * xm_batch_mul_seconds(ctx, d->count, terms, terms, d->ring) +
                       xm_batch_mul_seconds(ctx, d->count, xm_min(terms, length), length, d->ring);
}

static exm_status divide(xm_store *q, xm_store *r, division *d, xm_store *a, xm_store *b)
{
    XM_TRY(xm_batch_lengths(d->lengths, b));
    size_t shortest = a->layout.rows;
    for (size_t i = 0; i < d->count; i++)
        shortest = xm_min(shortest, xm_max(d->lengths[i], 1));
    q->layout.rows = a->layout.rows - shortest + 1;
    if (r)
        r->layout.rows = xm_max(xm_min(a->layout.rows, b->layout.rows - 1), 1);
    return words_pay(d, a, b, q->layout.rows) ? divide_by_words(q, r, d, a, b)
                                              : divide_by_newton(q, r, d, a, b);
}

exm_status xm_batch_divide(xm_store *q, xm_store *r, xm_store *a, xm_store *b, const exm_ring *ring)
{
    size_t count = a->layout.cols;
    xm_store zero = xm_store_zero(a->ctx, 1, count, ring->limb_size);
    xm_store quotient = zero, remainder = zero;
    division d = {ring, count, xm_malloc(count, sizeof *d.lengths), zero, zero};
    XM_TRY(xm_allocated(d.lengths));
    exm_status status = divide(&quotient, r ? &remainder : NULL, &d, a, b);
    if (status == EXM_OK)
        xm_store_move(q, &quotient);
    if (status == EXM_OK && r)
        xm_store_move(r, &remainder);
    xm_store_clear(&quotient);
    xm_store_clear(&remainder);
    xm_store_clear(&d.v);
    xm_store_clear(&d.scratch);
    free(d.lengths);
    return status;
}
