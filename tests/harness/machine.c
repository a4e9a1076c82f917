/* Matrices over i32, f32 and f64, plain or mod x^4-1, as exact integers. */
#include "machine.h"

const machine_type machine_types[MACHINE_TYPES] = {
    {"i32", 1, 0},  {"i32[x]/(x^4-1)", 4, 0},  {"f32", 1, 24}, {"f32[x]/(x^4-1)", 4, 24},
    {"f64", 1, 53}, {"f64[x]/(x^4-1)", 4, 53},
};

dense *machine_random(const machine_type *t, size_t rows, size_t cols, size_t spread)
{
    dense *d =
        dense_random(ring_named("Z"), rows, cols * t->lanes, t->precision ? t->precision + 1 : 32);
    for (size_t i = 0; t->precision && i < d->rows * d->cols; i++)
        mpz_mul_2exp(d->entries + i, d->entries + i, 2 + random_between(0, spread));
    return d;
}

/* An entry of B acts on a row of coefficients as a circulant matrix. */
dense *machine_mul(const machine_type *t, const dense *a, const dense *b)
{
    size_t lanes = t->lanes;
    dense *circulants = dense_zero(b->ring, b->rows * lanes, b->cols);
    for (size_t i = 0; i < circulants->rows; i++)
        for (size_t j = 0; j < b->cols; j++)
            mpz_set(entry(circulants, i, j - j % lanes + (i + j) % lanes), entry(b, i / lanes, j));
    return dense_mul(a, circulants);
}

void machine_round(const machine_type *t, mpz_ptr x)
{
    size_t bits = mpz_sizeinbase(x, 2);
    if (!t->precision) {
        mpz_fdiv_r_2exp(x, x, 32);
        mpz_set_si(x, (int32_t)(uint32_t)mpz_get_ui(x));
    } else if (bits > t->precision) {
        size_t dropped = bits - t->precision;
        bool up =
            mpz_tstbit(x, dropped - 1) && (mpz_scan1(x, 0) < dropped - 1 || mpz_tstbit(x, dropped));
        mpz_fdiv_q_2exp(x, x, dropped);
        mpz_add_ui(x, x, up);
        mpz_mul_2exp(x, x, dropped);
    }
}

dense *machine_rounded(const machine_type *t, const dense *d)
{
    dense *copy = dense_block(d, 0, 0, d->rows, d->cols);
    for (size_t i = 0; i < d->rows * d->cols; i++)
        machine_round(t, copy->entries + i);
    return copy;
}

/* Of an array with `size` bytes for each coefficient. */
static exm_layout layout_of(const machine_type *t, size_t size, size_t cols)
{
    return (exm_layout){size, t->precision ? t->lanes : 1, cols * t->lanes, t->lanes, 1, 1};
}

exm_mat *machine_upload(exm_ctx *ctx, const machine_type *t, const dense *d)
{
    size_t count = d->rows * d->cols;
    exm_mat *m = matrix(ctx, ring_named(t->spec), d->rows, d->cols / t->lanes);
    exm_layout layout = layout_of(t, t->precision ? 8 : 4, exm_mat_cols(m));
    if (t->precision) {
        double *values = scratch(count, sizeof *values);
        for (size_t i = 0; i < count; i++)
            values[i] = mpz_get_d(d->entries + i);
        MUST(exm_mat_import_floats(m, values, &layout));
    } else {
        int32_t *values = scratch(count, sizeof *values);
        for (size_t i = 0; i < count; i++)
            values[i] = (int32_t)mpz_get_si(d->entries + i);
        MUST(exm_mat_import_coeffs(m, values, &layout, t->lanes, 1));
    }
    return m;
}

double *machine_download(const machine_type *t, const exm_mat *m)
{
    size_t count = exm_mat_rows(m) * exm_mat_cols(m) * t->lanes;
    exm_layout layout = layout_of(t, t->precision ? 8 : 4, exm_mat_cols(m));
    double *values = scratch(count, sizeof *values);
    if (t->precision) {
        MUST(exm_mat_export_floats(values, &layout, m));
        return values;
    }
    int32_t *words = scratch(count, sizeof *words);
    MUST(exm_mat_export_coeffs(words, &layout, t->lanes, 1, m));
    for (size_t i = 0; i < count; i++)
        values[i] = words[i];
    return values;
}

bool expect_machine_at(const char *file, int line, const machine_type *t, const exm_mat *m,
                       const dense *want)
{
    if (!expect_at(file, line,
                   exm_ring_equal(exm_mat_ring(m), ring_named(t->spec)) &&
                       exm_mat_rows(m) == want->rows && exm_mat_cols(m) * t->lanes == want->cols,
                   "the matrix is %zu x %zu over %s", exm_mat_rows(m), exm_mat_cols(m),
                   exm_ring_name(exm_mat_ring(m))))
        return false;
    const double *got = machine_download(t, m);
    for (size_t i = 0; i < want->rows * want->cols; i++)
        if (got[i] != got[i] || mpz_cmp_d(want->entries + i, got[i]) != 0)
            return expect_at(file, line, false, "over %s, scalar %zu of row %zu is %a, not %a",
                             t->spec, i % want->cols, i / want->cols, got[i],
                             mpz_get_d(want->entries + i));
    return true;
}
