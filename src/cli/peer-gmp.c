/* The peer of a build without FLINT: schoolbook arithmetic on GMP. */
#include "cli/peer.h"

#include <stdlib.h>

#include "cli/report.h"
#include "mat/reference.h"

struct xm_peer {
    size_t rows, cols;
    mpz_t modulus;
    mpz_t entries[]; /* row-major */
};

const char *xm_peer_name(void)
{
    return "GMP";
}

const char *xm_peer_version(void)
{
    return gmp_version;
}

int xm_peer_set_threads(int threads)
{
    (void)threads;
    return 1;
}

xm_peer *xm_peer_new(size_t rows, size_t cols, const mpz_t modulus)
{
    xm_peer *m = NULL;
    if (cols == 0 || rows <= SIZE_MAX / 2 / sizeof(mpz_t) / cols)
        m = malloc(sizeof *m + rows * cols * sizeof(mpz_t));
    if (!m)
        exit(xm_complain(XM_EXIT_FAILURE, "there is not enough memory for the check"));
    m->rows = rows;
    m->cols = cols;
    mpz_init_set(m->modulus, modulus);
    for (size_t i = 0; i < rows * cols; i++)
        mpz_init(m->entries[i]);
    return m;
}

void xm_peer_free(xm_peer *m)
{
    if (!m)
        return;
    for (size_t i = 0; i < m->rows * m->cols; i++)
        mpz_clear(m->entries[i]);
    mpz_clear(m->modulus);
    free(m);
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
    mpz_set(m->entries[row * m->cols + col], value);
}

void xm_peer_get(mpz_t value, const xm_peer *m, size_t row, size_t col)
{
    mpz_set(value, m->entries[row * m->cols + col]);
}

static xm_peer *reduced(xm_peer *m)
{
    if (mpz_sgn(m->modulus) != 0)
        for (size_t i = 0; i < m->rows * m->cols; i++)
            mpz_mod(m->entries[i], m->entries[i], m->modulus);
    return m;
}

xm_peer *xm_peer_copy(const xm_peer *a)
{
    xm_peer *c = xm_peer_new(a->rows, a->cols, a->modulus);
    for (size_t i = 0; i < a->rows * a->cols; i++)
        mpz_set(c->entries[i], a->entries[i]);
    return c;
}

xm_peer *xm_peer_identity_like(const xm_peer *a)
{
    xm_peer *c = xm_peer_new(a->rows, a->cols, a->modulus);
    for (size_t i = 0; i < a->rows && i < a->cols; i++)
        mpz_set_ui(c->entries[i * a->cols + i], 1);
    return reduced(c);
}

xm_peer *xm_peer_transpose(const xm_peer *a)
{
    xm_peer *c = xm_peer_new(a->cols, a->rows, a->modulus);
    for (size_t i = 0; i < a->rows * a->cols; i++)
        xm_peer_set(c, i % a->cols, i / a->cols, a->entries[i]);
    return c;
}

static xm_peer *entrywise(void (*operation)(mpz_ptr, mpz_srcptr, mpz_srcptr), const xm_peer *a,
                          const xm_peer *b)
{
    xm_peer *c = xm_peer_new(a->rows, a->cols, a->modulus);
    for (size_t i = 0; i < a->rows * a->cols; i++)
        operation(c->entries[i], a->entries[i], b->entries[i]);
    return reduced(c);
}

xm_peer *xm_peer_add(const xm_peer *a, const xm_peer *b)
{
    return entrywise(mpz_add, a, b);
}

xm_peer *xm_peer_sub(const xm_peer *a, const xm_peer *b)
{
    return entrywise(mpz_sub, a, b);
}

xm_peer *xm_peer_mul(const xm_peer *a, const xm_peer *b)
{
    xm_peer *c = xm_peer_new(a->rows, b->cols, a->modulus);
    xm_reference_mul(c->entries[0], a->entries[0], b->entries[0], a->rows, a->cols, b->cols,
                     a->modulus);
    return c;
}
