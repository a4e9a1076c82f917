/* The peer on FLINT, through what releases 2.9 and 3.x have in common.
 *
 * Each ring gets the routines that a user of FLINT would call, so that the times are fair: nmod_mat
 * for a modulus of one word, and else fmpz_mat with a reduction, as fmpz_mod_mat does it. */
#include "cli/peer.h"

#include <stdbool.h>

#include <flint/flint.h>
#include <flint/fmpz.h>
#include <flint/fmpz_mat.h>
#include <flint/nmod_mat.h>

struct xm_peer {
    size_t rows, cols;
    fmpz_t modulus;
    bool in_words;
    union {
        nmod_mat_t words;
        fmpz_mat_t integers;
    };
};

const char *xm_peer_name(void)
{
    return "FLINT";
}

const char *xm_peer_version(void)
{
    return flint_version;
}

int xm_peer_set_threads(int threads)
{
    flint_set_num_threads(threads);
    return flint_get_num_threads();
}

static xm_peer *zeros(size_t rows, size_t cols, const fmpz_t modulus)
{
    xm_peer *m = flint_malloc(sizeof *m);
    m->rows = rows;
    m->cols = cols;
    fmpz_init_set(m->modulus, modulus);
    m->in_words = fmpz_cmp_ui(modulus, 1) > 0 && fmpz_abs_fits_ui(modulus);
    if (m->in_words)
        nmod_mat_init(m->words, (slong)rows, (slong)cols, fmpz_get_ui(modulus));
    else
        fmpz_mat_init(m->integers, (slong)rows, (slong)cols);
    return m;
}

xm_peer *xm_peer_new(size_t rows, size_t cols, const mpz_t modulus)
{
    fmpz_t n;
    fmpz_init(n);
    fmpz_set_mpz(n, modulus);
    xm_peer *m = zeros(rows, cols, n);
    fmpz_clear(n);
    return m;
}

void xm_peer_free(xm_peer *m)
{
    if (!m)
        return;
    if (m->in_words)
        nmod_mat_clear(m->words);
    else
        fmpz_mat_clear(m->integers);
    fmpz_clear(m->modulus);
    flint_free(m);
}

size_t xm_peer_rows(const xm_peer *m)
{
    return m->rows;
}

size_t xm_peer_cols(const xm_peer *m)
{
    return m->cols;
}

void xm_peer_set(xm_peer *m, size_t row, size_t col, const mpz_t value)
{
    if (m->in_words)
        nmod_mat_entry(m->words, row, col) = mpz_get_ui(value);
    else
        fmpz_set_mpz(fmpz_mat_entry(m->integers, row, col), value);
}

void xm_peer_get(mpz_t value, const xm_peer *m, size_t row, size_t col)
{
    if (m->in_words)
        mpz_set_ui(value, nmod_mat_entry(m->words, row, col));
    else
        fmpz_get_mpz(value, fmpz_mat_entry(m->integers, row, col));
}

static xm_peer *reduced(xm_peer *m)
{
    if (!m->in_words && !fmpz_is_zero(m->modulus))
        fmpz_mat_scalar_mod_fmpz(m->integers, m->integers, m->modulus);
    return m;
}

xm_peer *xm_peer_copy(const xm_peer *a)
{
    xm_peer *c = zeros(a->rows, a->cols, a->modulus);
    if (c->in_words)
        nmod_mat_set(c->words, a->words);
    else
        fmpz_mat_set(c->integers, a->integers);
    return c;
}

xm_peer *xm_peer_identity_like(const xm_peer *a)
{
    xm_peer *c = zeros(a->rows, a->cols, a->modulus);
    if (c->in_words)
        nmod_mat_one(c->words);
    else
        fmpz_mat_one(c->integers);
    return reduced(c);
}

xm_peer *xm_peer_transpose(const xm_peer *a)
{
    xm_peer *c = zeros(a->cols, a->rows, a->modulus);
    if (c->in_words)
        nmod_mat_transpose(c->words, a->words);
    else
        fmpz_mat_transpose(c->integers, a->integers);
    return c;
}

xm_peer *xm_peer_add(const xm_peer *a, const xm_peer *b)
{
    xm_peer *c = zeros(a->rows, a->cols, a->modulus);
    if (c->in_words)
        nmod_mat_add(c->words, a->words, b->words);
    else
        fmpz_mat_add(c->integers, a->integers, b->integers);
    return reduced(c);
}

xm_peer *xm_peer_sub(const xm_peer *a, const xm_peer *b)
{
    xm_peer *c = zeros(a->rows, a->cols, a->modulus);
    if (c->in_words)
        nmod_mat_sub(c->words, a->words, b->words);
    else
        fmpz_mat_sub(c->integers, a->integers, b->integers);
    return reduced(c);
}

xm_peer *xm_peer_mul(const xm_peer *a, const xm_peer *b)
{
    xm_peer *c = zeros(a->rows, b->cols, a->modulus);
    if (c->in_words)
        nmod_mat_mul(c->words, a->words, b->words);
    else
        fmpz_mat_mul(c->integers, a->integers, b->integers);
    return reduced(c);
}
