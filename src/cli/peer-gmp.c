/* The peer of a build without FLINT: schoolbook arithmetic on GMP. */
#include "cli/peer.h"

#include <stdbool.h>
#include <stdlib.h>

#include "cli/report.h"
#include "mat/reference.h"

struct xm_peer {
    size_t rows, cols, length;
    const exm_ring *ring;
    mpz_t modulus;
    mpz_ptr entries; /* a row-major matrix for each power of x */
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

static void *or_exit(void *memory)
{
    if (!memory)
        exit(xm_complain(XM_EXIT_FAILURE, "there is not enough memory for the check"));
    return memory;
}

static size_t size_of(const xm_peer *m)
{
    return m->rows * m->cols;
}

static mpz_ptr coefficient(const xm_peer *m, size_t power)
{
    return m->entries + power * size_of(m);
}

static void lengthen(xm_peer *m, size_t length)
{
    if (length <= m->length)
        return;
    m->entries = or_exit(reallocarray(m->entries, size_of(m) + 1, length * sizeof *m->entries));
    for (size_t i = m->length * size_of(m); i < length * size_of(m); i++)
        mpz_init(m->entries + i);
    m->length = length;
}

static xm_peer *zeros(size_t rows, size_t cols, const exm_ring *ring, size_t length)
{
    xm_peer *m = or_exit(malloc(sizeof *m));
    *m = (xm_peer){.rows = rows, .cols = cols, .ring = ring};
    mpz_init(m->modulus);
    if (exm_ring_modulus(m->modulus, ring) == EXM_OK)
        lengthen(m, length);
    return m;
}

xm_peer *xm_peer_new(size_t rows, size_t cols, const exm_ring *ring)
{
    return zeros(rows, cols, ring, 1);
}

static void shorten(xm_peer *m, size_t length)
{
    for (size_t i = length * size_of(m); i < m->length * size_of(m); i++)
        mpz_clear(m->entries + i);
    m->length = length;
}

void xm_peer_free(xm_peer *m)
{
    if (!m)
        return;
    shorten(m, 0);
    mpz_clear(m->modulus);
    free(m->entries);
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

size_t xm_peer_length(const xm_peer *m)
{
    return m->length;
}

static void reduce(mpz_t value, const xm_peer *m)
{
    if (mpz_sgn(m->modulus) != 0)
        mpz_mod(value, value, m->modulus);
}

void xm_peer_set(xm_peer *m, size_t row, size_t col, size_t power, const mpz_t value)
{
    lengthen(m, power + 1);
    mpz_ptr entry = coefficient(m, power) + row * m->cols + col;
    mpz_set(entry, value);
    reduce(entry, m);
}

void xm_peer_get(mpz_t value, const xm_peer *m, size_t row, size_t col, size_t power)
{
    if (power < m->length)
        mpz_set(value, coefficient(m, power) + row * m->cols + col);
    else
        mpz_set_ui(value, 0);
}

static bool vanishes(const xm_peer *m, size_t power)
{
    size_t i = 0;
    while (i < size_of(m) && mpz_sgn(coefficient(m, power) + i) == 0)
        i++;
    return i == size_of(m);
}

/* By long division from the top, if there is an f. */
static xm_peer *reduced(xm_peer *m)
{
    size_t degree = exm_ring_degree(m->ring);
    mpz_t f;
    mpz_init(f);
    for (size_t k = m->length; k-- > 0;) {
        for (size_t i = 0; i < size_of(m); i++)
            reduce(coefficient(m, k) + i, m);
        if (degree == 0 || k < degree)
            continue;
        for (size_t j = 0; j < degree && exm_ring_modulus_coeff(f, m->ring, j) == EXM_OK; j++)
            for (size_t i = 0; mpz_sgn(f) != 0 && i < size_of(m); i++)
                mpz_submul(coefficient(m, k - degree + j) + i, coefficient(m, k) + i, f);
        shorten(m, k);
    }
    mpz_clear(f);
    while (m->length > 1 && vanishes(m, m->length - 1))
        shorten(m, m->length - 1);
    return m;
}

/* Applies the operation to C's coefficients from x^shift on, and to A's. */
static xm_peer *accumulate(void (*operation)(mpz_ptr, mpz_srcptr, mpz_srcptr), xm_peer *c,
                           size_t shift, const xm_peer *a)
{
    lengthen(c, shift + a->length);
    for (size_t i = 0; i < a->length * size_of(a); i++)
        operation(coefficient(c, shift) + i, coefficient(c, shift) + i, a->entries + i);
    return c;
}

xm_peer *xm_peer_copy(const xm_peer *a)
{
    return accumulate(mpz_add, xm_peer_new(a->rows, a->cols, a->ring), 0, a);
}

xm_peer *xm_peer_identity_like(const xm_peer *a)
{
    xm_peer *c = xm_peer_new(a->rows, a->cols, a->ring);
    for (size_t i = 0; i < a->rows && i < a->cols; i++)
        mpz_set_ui(c->entries + i * a->cols + i, 1);
    return reduced(c);
}

xm_peer *xm_peer_transpose(const xm_peer *a)
{
    xm_peer *c = zeros(a->cols, a->rows, a->ring, a->length);
    for (size_t k = 0; k < a->length; k++)
        for (size_t i = 0; i < size_of(a); i++)
            xm_peer_set(c, i % a->cols, i / a->cols, k, coefficient(a, k) + i);
    return c;
}

xm_peer *xm_peer_add(const xm_peer *a, const xm_peer *b)
{
    return reduced(accumulate(mpz_add, xm_peer_copy(a), 0, b));
}

xm_peer *xm_peer_sub(const xm_peer *a, const xm_peer *b)
{
    return reduced(accumulate(mpz_sub, xm_peer_copy(a), 0, b));
}

xm_peer *xm_peer_mul(const xm_peer *a, const xm_peer *b)
{
    xm_peer *c = zeros(a->rows, b->cols, a->ring, a->length + b->length - 1);
    xm_peer *term = xm_peer_new(a->rows, b->cols, a->ring);
    for (size_t i = 0; i < a->length; i++) {
        for (size_t j = 0; j < b->length; j++) {
            xm_reference_mul(term->entries, coefficient(a, i), coefficient(b, j), a->rows, a->cols,
                             b->cols, a->modulus);
            accumulate(mpz_add, c, i + j, term);
        }
    }
    xm_peer_free(term);
    return reduced(c);
}
