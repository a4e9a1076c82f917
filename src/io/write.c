/* Writing a matrix: its entries in decimal, between the marks that a format chooses. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "io/format.h"

static exm_status write_failure(void)
{
    return xm_fail(EXM_IO_ERROR, "cannot write the matrix: %s", strerror(errno));
}

static exm_status print(FILE *file, mpz_srcptr entries, size_t rows, size_t cols,
                        xm_punctuation punctuation)
{
    fputs(punctuation.open, file);
    for (size_t i = 0; i < rows && !ferror(file); i++) {
        if (i > 0)
            fputs(punctuation.between_rows, file);
        for (size_t j = 0; j < cols; j++) {
            if (j > 0)
                fputs(punctuation.between_entries, file);
            mpz_out_str(file, 10, entries + i * cols + j);
        }
    }
    fputs(punctuation.close, file);
    return ferror(file) ? write_failure() : EXM_OK;
}

exm_status xm_write_entries(FILE *file, const exm_mat *m, xm_punctuation punctuation)
{
    size_t rows = exm_mat_rows(m), cols = exm_mat_cols(m), count = xm_size_mul(rows, cols);
    mpz_ptr entries = xm_malloc(count, sizeof *entries);
    if (!entries)
        return EXM_NO_MEMORY;
    for (size_t i = 0; i < count; i++)
        mpz_init(entries + i);

    exm_status status = exm_mat_export_mpz(entries, cols, m);
    if (status == EXM_OK)
        status = print(file, entries, rows, cols, punctuation);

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
