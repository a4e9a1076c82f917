/* Recomputing a few entries of a product with GMP. */
#include "bench/sample.h"

#include <stdlib.h>

#include "core/status.h"
#include "mat/reference.h"

/* Rows, and columns. An odd number of gaps puts them at differing places in a kernel's tile. */
#define LINES ((size_t)6)

typedef struct {
    exm_mat *block;
    mpz_ptr rows, cols; /* LINES x k of A, and k x LINES of B */
    mpz_ptr crossings;  /* LINES x LINES, their product */
    mpz_t modulus, entry;
} sample;

static size_t spread(size_t line, size_t size)
{
    return line * (size - 1) / (LINES - 1);
}

/* Cuts the block out first, so that only it has to leave the device. */
static exm_status read_block(mpz_ptr values, size_t row_stride, sample *s, const exm_mat *m,
                             size_t row, size_t col, size_t rows, size_t cols)
{
    XM_TRY(exm_mat_get_block(s->block, m, row, col, rows, cols));
    return exm_mat_export_mpz(values, row_stride, s->block);
}

static exm_status compare(bool *equal, sample *s, const job *j)
{
    size_t m = j->spec.m, k = j->spec.k, n = j->spec.n;
    XM_TRY(exm_mat_new(&s->block, j->ctx, j->ring, 0, 0));
    XM_TRY(exm_ring_modulus(s->modulus, j->ring));
    for (size_t i = 0; i < LINES; i++) {
        XM_TRY(read_block(s->rows + i * k, k, s, j->a, spread(i, m), 0, 1, k));
        XM_TRY(read_block(s->cols + i, LINES, s, j->b, 0, spread(i, n), k, 1));
    }
    xm_reference_mul(s->crossings, s->rows, s->cols, LINES, k, LINES, s->modulus);

    *equal = true;
    for (size_t i = 0; i < LINES * LINES && *equal; i++) {
        XM_TRY(read_block(s->entry, 1, s, j->c, spread(i / LINES, m), spread(i % LINES, n), 1, 1));
        *equal = mpz_cmp(s->entry, s->crossings + i) == 0;
    }
    return EXM_OK;
}

exm_status sample_compare(bool *equal, const job *j)
{
    size_t strip = LINES * j->spec.k, count = 2 * strip + LINES * LINES;
    mpz_ptr values = xm_malloc(count, sizeof *values);
    XM_TRY(xm_allocated(values));
    for (size_t i = 0; i < count; i++)
        mpz_init(values + i);
    sample s = {.rows = values, .cols = values + strip, .crossings = values + 2 * strip};
    mpz_inits(s.modulus, s.entry, NULL);

    exm_status status = compare(equal, &s, j);

    exm_mat_free(s.block);
    mpz_clears(s.modulus, s.entry, NULL);
    for (size_t i = 0; i < count; i++)
        mpz_clear(values + i);
    free(values);
    return status;
}
