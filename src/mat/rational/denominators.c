/* Clearing the denominators of a matrix. */
#include <stdlib.h>

#include "mat/rational/rational.h"

/* ---- Finding them ---- */

typedef struct {
    const xm_denominators *d;
    const exm_mat *a;
} pairing;

/* Sets `multiple` to the lcm of the two. It is usually that already, which a division shows sooner
 * than a gcd. */
static void include(mpz_t multiple, const mpz_t denominator)
{
    bool in_words = mpz_size(multiple) == 1 && mpz_size(denominator) == 1;
    if (in_words ? mpz_get_ui(multiple) % mpz_get_ui(denominator) != 0
                 : !mpz_divisible_p(multiple, denominator))
        mpz_lcm(multiple, multiple, denominator);
}

/* A long line is taken by halves, so that its short denominators do not each meet a long multiple.
 */
static void include_line(mpz_t multiple, mpq_srcptr entries, size_t count, size_t stride)
{
    enum { SHORT_LINE = 512 };
    if (count <= SHORT_LINE) {
        for (size_t i = 0; i < count; i++)
            if (mpq_sgn(entries + i * stride) != 0)
                include(multiple, mpq_denref(entries + i * stride));
        return;
    }
    mpz_t second;
    mpz_init_set_ui(second, 1);
    include_line(multiple, entries, count / 2, stride);
    include_line(second, entries + count / 2 * stride, count - count / 2, stride);
    include(multiple, second);
    mpz_clear(second);
}

static void search_lines(const void *argument, size_t begin, size_t end, void *scratch)
{
    (void)scratch;
    const pairing *s = argument;
    size_t length = xm_fractions_of(s->a)->count / s->d->count;
    bool down = s->d->scope == XM_OF_COLUMNS;
    for (size_t line = begin; line < end; line++)
        include_line(s->d->values + line,
                     xm_fractions_of(s->a)->values + (down ? line : line * length), length,
                     down ? s->d->count : 1);
}

void xm_denominators_include(xm_denominators *d, const exm_mat *b)
{
    if (b->ring->fractions && xm_fractions_of(b)->count > 0)
        xm_pool_run(b->ctx->pool, d->count,
                    50.0 * (double)xm_fractions_of(b)->count / (double)d->count, search_lines,
                    &(pairing){d, b});
}

exm_status xm_denominators_find(xm_denominators *d, const exm_mat *a, xm_denominator_scope scope)
{
    size_t count = scope == XM_OF_ROWS      ? exm_mat_rows(a)
                   : scope == XM_OF_COLUMNS ? exm_mat_cols(a)
                                            : 1;
    mpz_ptr values = xm_malloc(count, sizeof *values);
    XM_TRY(xm_allocated(values));
    for (size_t i = 0; i < count; i++)
        mpz_init_set_ui(values + i, 1);
    *d = (xm_denominators){scope, values, count};
    xm_denominators_include(d, a);
    return EXM_OK;
}

double xm_denominators_weight(const xm_denominators *d, const exm_mat *a)
{
    double bits = 0;
    for (size_t i = 0; i < d->count; i++)
        bits += (double)mpz_sizeinbase(d->values + i, 2) / (double)d->count;
    return bits * (double)exm_mat_rows(a) * (double)exm_mat_cols(a);
}

exm_status xm_denominators_choose(xm_denominators *d, const exm_mat *a)
{
    XM_TRY(xm_denominators_find(d, a, XM_OF_ROWS));
    double by_rows = xm_denominators_weight(d, a);
    if (!a->ring->fractions || by_rows / 8 <= (double)xm_fractions_of(a)->bytes)
        return EXM_OK;
    XM_DENOMINATORS(other);
    XM_TRY(xm_denominators_find(&other, a, XM_OF_COLUMNS));
    if (2 * xm_denominators_weight(&other, a) < by_rows) {
        xm_denominators rows = *d;
        *d = other;
        other = rows;
    }
    return EXM_OK;
}

size_t xm_denominators_bits(const xm_denominators *d)
{
    size_t bits = 1;
    for (size_t i = 0; i < d->count; i++)
        bits = xm_max(bits, mpz_sizeinbase(d->values + i, 2));
    return bits;
}

void xm_denominators_clear(xm_denominators *d)
{
    for (size_t i = 0; i < d->count; i++)
        mpz_clear(d->values + i);
    free(d->values);
    *d = (xm_denominators){0};
}

/* ---- Clearing them ---- */

typedef struct {
    const exm_mat *a;
    const xm_denominators *d;
    xm_reader integers;
} clearing;

static mpz_srcptr cleared_fraction(mpz_t spare, const void *argument, size_t row, size_t col)
{
    const clearing *c = argument;
    mpq_srcptr entry = xm_fraction(c->a, row, col);
    mpz_srcptr multiple = xm_denominator(c->d, row, col);
    mpz_srcptr numerator = mpq_numref(entry), denominator = mpq_denref(entry);
    if (mpz_sgn(numerator) == 0)
        return numerator;
    if (mpz_size(multiple) == 1 && mpz_size(numerator) == 1 && mpz_size(denominator) == 1) {
        mpz_mul_ui(spare, numerator, mpz_get_ui(multiple) / mpz_get_ui(denominator));
        return spare;
    }
    if (mpz_cmp(multiple, denominator) == 0)
        return numerator;
    mpz_divexact(spare, multiple, denominator);
    mpz_mul(spare, spare, numerator);
    return spare;
}

static mpz_srcptr cleared_integer(mpz_t spare, const void *argument, size_t row, size_t col)
{
    const clearing *c = argument;
    mpz_mul(spare, xm_read(spare, &c->integers, row, col), xm_denominator(c->d, row, col));
    return spare;
}

/* The bits that hold A cleared, if its numerators and the multiples each fit a word; else 0. */
static size_t bits_from_words(const exm_mat *a, const xm_denominators *d)
{
    const xm_fractions *f = xm_fractions_of(a);
    size_t added = xm_denominators_bits(d);
    mp_limb_t seen = 0;
    for (size_t i = 0; i < f->count && added < 64; i++) {
        if (mpz_size(mpq_numref(f->values + i)) > 1)
            return 0;
        seen |= mpz_getlimbn(mpq_numref(f->values + i), 0);
    }
    return added < 64 ? xm_bit_length(seen) + added + 1 : 0;
}

static void pack_products_of_words(const void *argument, const xm_planes *piece, size_t row,
                                   size_t col)
{
    const clearing *c = argument;
    const xm_planes to = *piece;
    mpq_srcptr entry = xm_fraction(c->a, row, col);
    for (size_t j = 0; j < to.cols; j++, entry++) {
        mp_limb_t factor = mpz_getlimbn(xm_denominator(c->d, row, col + j), 0) /
                           mpz_getlimbn(mpq_denref(entry), 0);
        unsigned __int128 x = (unsigned __int128)mpz_getlimbn(mpq_numref(entry), 0) * factor;
        x = mpq_sgn(entry) < 0 ? -x : x;
        for (size_t l = 0; l < to.width; l++, x >>= 32)
            xm_set_limb(&to, j, l, (uint32_t)x);
    }
}

static exm_status clear_fractions(exm_mat *c, const clearing *job)
{
    size_t bits = bits_from_words(job->a, job->d);
    if (bits == 0)
        return xm_mat_fill(c, (xm_source){cleared_fraction, job});
    XM_TRY(xm_store_pack(xm_mat_store(c), c->ctx->home, bits,
                         xm_as_kernel(&(xm_visitor){pack_products_of_words, job})));
    xm_mat_store(c)->loose = true;
    return EXM_OK;
}

exm_status xm_rational_clear(exm_mat *c, const exm_mat *a, const xm_denominators *d)
{
    clearing job = {.a = a, .d = d};
    if (a->ring->fractions)
        return xm_fractions_of(a)->values ? clear_fractions(c, &job) : EXM_OK;
    XM_TRY(xm_mat_reader(&job.integers, a));
    return xm_mat_fill(c, (xm_source){cleared_integer, &job});
}
