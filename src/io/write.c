/* Writing a matrix: its entries in decimal, between the marks that a format chooses. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "core/ring.h"
#include "io/floats.h"
#include "io/format.h"

static exm_status write_failure(void)
{
    return xm_fail(EXM_IO_ERROR, "cannot write the matrix: %s", strerror(errno));
}

/* As GP prints it, or without the spaces as FLINT does. */
static void print_polynomial(FILE *file, mpz_srcptr coeffs, size_t length, bool spaced)
{
    if (length == 0)
        fputc('0', file);
    for (size_t k = length; k-- > 0;) {
        mpz_srcptr c = coeffs + k;
        if (mpz_sgn(c) == 0)
            continue;
        if (k + 1 < length)
            fprintf(file, spaced ? " %c " : "%c", mpz_sgn(c) < 0 ? '-' : '+');
        else if (mpz_sgn(c) < 0)
            fputc('-', file);
        if (k == 0 || mpz_cmpabs_ui(c, 1) != 0) {
            mpz_t magnitude;
            mpz_out_str(file, 10,
                        mpz_roinit_n(magnitude, mpz_limbs_read(c), (mp_size_t)mpz_size(c)));
            fputs(k > 0 ? "*" : "", file);
        }
        if (k > 1)
            fprintf(file, "x^%zu", k);
        else if (k == 1)
            fputc('x', file);
    }
}

static void print_entry(FILE *file, mpz_srcptr coeffs, size_t length, const exm_ring *ring,
                        xm_notation notation)
{
    if (!ring->base) {
        mpz_out_str(file, 10, coeffs);
        return;
    }
    while (length > 0 && mpz_sgn(coeffs + length - 1) == 0)
        length--;
    if (notation != XM_COEFFICIENT_LIST) {
        print_polynomial(file, coeffs, length, notation == XM_SPACED_TERMS);
        return;
    }
    gmp_fprintf(file, "%zu %Zd%s", length, ring->n, length ? " " : "");
    for (size_t k = 0; k < length; k++) {
        fputc(' ', file);
        mpz_out_str(file, 10, coeffs + k);
    }
}

/* The entries are doubles over a ring of floats, and else GMP's integers. */
static exm_status print(FILE *file, const exm_mat *m, const void *entries, size_t length,
                        xm_punctuation punctuation)
{
    size_t rows = exm_mat_rows(m), cols = exm_mat_cols(m);
    const exm_ring *ring = exm_mat_ring(m);
    fputs(punctuation.open, file);
    for (size_t i = 0; i < rows && !ferror(file); i++) {
        if (i > 0)
            fputs(punctuation.between_rows, file);
        for (size_t j = 0; j < cols; j++) {
            if (j > 0)
                fputs(punctuation.between_entries, file);
            size_t at = (i * cols + j) * length;
            if (xm_ring_is_float(ring))
                xm_print_floats(file, (const double *)entries + at, length, ring->scalar,
                                punctuation.notation == XM_SPACED_TERMS);
            else
                print_entry(file, (mpz_srcptr)entries + at, length, ring, punctuation.notation);
        }
    }
    fputs(punctuation.close, file);
    return ferror(file) ? write_failure() : EXM_OK;
}

static exm_status write_floats(FILE *file, const exm_mat *m, xm_punctuation punctuation)
{
    size_t lanes = xm_ring_lanes(exm_mat_ring(m));
    const exm_layout layout = xm_layout_of_doubles(exm_mat_cols(m), lanes);
    double *entries = xm_malloc(exm_mat_rows(m) * exm_mat_cols(m), lanes * sizeof *entries);
    XM_TRY(xm_allocated(entries));
    exm_status status = exm_mat_export_floats(entries, &layout, m);
    if (status == EXM_OK)
        status = print(file, m, entries, lanes, punctuation);
    free(entries);
    return status;
}

exm_status xm_write_entries(FILE *file, const exm_mat *m, xm_punctuation punctuation)
{
    if (xm_ring_is_float(exm_mat_ring(m)))
        return write_floats(file, m, punctuation);
    size_t cols = exm_mat_cols(m), length = 1;
    if (exm_mat_ring(m)->base)
        XM_TRY(exm_mat_length(&length, m));
    size_t count = xm_size_mul(exm_mat_rows(m) * cols, length);
    mpz_ptr entries = xm_malloc(count, sizeof *entries);
    if (!entries)
        return EXM_NO_MEMORY;
    for (size_t i = 0; i < count; i++)
        mpz_init(entries + i);

    exm_status status = exm_mat_export_coeffs_mpz(entries, cols, length, m);
    if (status == EXM_OK)
        status = print(file, m, entries, length, punctuation);

    for (size_t i = 0; i < count; i++)
        mpz_clear(entries + i);
    free(entries);
    return status;
}

exm_status xm_refuse_shape(const xm_format *format, const exm_mat *m)
{
    return xm_fail(EXM_UNSUPPORTED, "%s cannot express the shape %zu x %zu; flint and pari can",
                   format->name, exm_mat_rows(m), exm_mat_cols(m));
}

exm_status exm_mat_write(FILE *file, const exm_mat *m, const char *format)
{
    XM_REQUIRE(file);
    XM_REQUIRE(m);
    XM_REQUIRE(format);
    const xm_format *named;
    XM_TRY(xm_format_find(&named, format));
    XM_TRY(named->write(file, m));
    return fflush(file) != 0 || ferror(file) ? write_failure() : EXM_OK;
}
