/* Compares a matrix with what it should be, and describes any difference well enough to debug it.
 */
#include <stdlib.h>
#include <string.h>

#include "dense.h"

/* The map of wrong entries has at most this many cells each way. */
enum { MAP_ROWS = 16, MAP_COLS = 64 };

/* Longer numbers lose their middle digits. */
enum { HEX_DIGITS_SHOWN = 160 };

static void print_hex(FILE *out, const char *label, mpz_srcptr z)
{
    char *digits = mpz_get_str(scratch(mpz_sizeinbase(z, 16) + 2, 1), 16, z);
    size_t length = strlen(digits);
    if (length <= HEX_DIGITS_SHOWN)
        fprintf(out, "\n    %-11s %s", label, digits);
    else
        fprintf(out, "\n    %-11s %.*s...%s (%zu bits)", label, HEX_DIGITS_SHOWN / 2, digits,
                digits + length - HEX_DIGITS_SHOWN / 2, mpz_sizeinbase(z, 2));
}

static void print_entry(FILE *out, const dense *got, const dense *want, size_t index)
{
    mpz_ptr difference = integer(0);
    mpz_sub(difference, got->entries + index, want->entries + index);
    fprintf(out, "\n    entry (%zu, %zu), in hex:", index / want->cols, index % want->cols);
    print_hex(out, "got", got->entries + index);
    print_hex(out, "wanted", want->entries + index);
    print_hex(out, "difference", difference);
}

/* A power of two, so that cells line up with the kernels' tiles. */
static size_t cell_size(size_t length, size_t cells)
{
    size_t size = 1;
    while (size * cells < length)
        size *= 2;
    return size;
}

static void print_map(FILE *out, const dense *got, const dense *want)
{
    size_t height = cell_size(want->rows, MAP_ROWS), width = cell_size(want->cols, MAP_COLS);
    enum { SOME_RIGHT = 1, SOME_WRONG = 2 };
    unsigned char cells[MAP_ROWS][MAP_COLS] = {{0}};
    for (size_t i = 0; i < want->rows; i++)
        for (size_t j = 0; j < want->cols; j++)
            cells[i / height][j / width] |=
                mpz_cmp(entry(got, i, j), entry(want, i, j)) ? SOME_WRONG : SOME_RIGHT;

    fprintf(out, "\n    in cells of %zu x %zu (. right, # wrong, + both):", height, width);
    for (size_t i = 0; i * height < want->rows; i++) {
        fprintf(out, "\n      ");
        for (size_t j = 0; j * width < want->cols; j++)
            fputc(" .#+"[cells[i][j]], out);
    }
}

static bool expect_entries(const char *file, int line, const dense *got, const dense *want)
{
    size_t count = want->rows * want->cols, wrong = 0, first = 0, last = 0;
    for (size_t i = 0; i < count; i++)
        if (mpz_cmp(got->entries + i, want->entries + i)) {
            first = wrong++ ? first : i;
            last = i;
        }

    char *details = NULL;
    size_t length;
    FILE *out = wrong ? open_memstream(&details, &length) : NULL;
    if (out) {
        print_entry(out, got, want, first);
        if (last != first)
            print_entry(out, got, want, last);
        print_map(out, got, want);
        fclose(out);
    }
    expect_at(file, line, !wrong, "%zu of %zu x %zu entries over %.60s are wrong%s", wrong,
              want->rows, want->cols, exm_ring_name(want->ring), details ? details : "");
    free(details);
    return !wrong;
}

bool expect_matrix_at(const char *file, int line, const exm_mat *m, const dense *want)
{
    const exm_ring *ring = exm_mat_ring(m);
    size_t rows = exm_mat_rows(m), cols = exm_mat_cols(m), bits = 0, kept = kept_count();
    bool same =
        expect_at(file, line,
                  exm_ring_equal(ring, want->ring) && rows == want->rows && cols == want->cols,
                  "the matrix is %zu x %zu over %.60s, not %zu x %zu over %.60s", rows, cols,
                  exm_ring_name(ring), want->rows, want->cols, exm_ring_name(want->ring)) &&
        expect_entries(file, line, download(m), want) && OK(exm_mat_bits(&bits, m)) &&
        expect_size_at(file, line, "exm_mat_bits", bits, dense_bits(want));
    release_down_to(kept);
    return same;
}
