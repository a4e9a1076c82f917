/* The public functions that take or give fractions. */
#include "mat/machine/machine.h"
#include "mat/machine/range.h"
#include "mat/rational/polynomials.h"
#include "mat/rational/rational.h"
#include "mat/sparse/sparse.h"

static exm_status check_fraction(const mpq_t value, size_t row, size_t col)
{
    if (mpz_sgn(mpq_denref(value)) == 0)
        return xm_fail(EXM_UNDEFINED, "entry (%zu, %zu) has a denominator of zero", row, col);
    return EXM_OK;
}

/* Unlike mpq_set, this takes a denominator of either sign. */
static void set_lowest(mpq_t lowest, const mpq_t value)
{
    mpz_set(mpq_numref(lowest), mpq_numref(value));
    mpz_set(mpq_denref(lowest), mpq_denref(value));
    mpq_canonicalize(lowest);
}

/* ---- One entry ---- */

/* This may overwrite the value. */
static exm_status put(exm_mat *m, size_t row, size_t col, mpq_t value, mpz_t spare)
{
    if (xm_ring_is_float(m->ring)) {
        double rounded = xm_round_fraction(m->ring->scalar, value);
        if (xm_fraction_leaves_range(value, rounded))
            XM_TRY(xm_refuse_out_of_range(m, row * exm_mat_cols(m) + col, m->ring->scalar));
        return xm_machine_write(m, row, col, XM_WHOLE_ENTRY, rounded);
    }
    if (m->ring->numerators)
        return xm_set_rational_coefficient(m, row, col, XM_WHOLE_ENTRY, value);
    if (!m->ring->fractions)
        return xm_fraction_image(spare, value, m->ring) ? exm_mat_set_mpz(m, row, col, spare)
                                                        : xm_no_image(value, row, col, m->ring);
    if (xm_mat_is_sparse(m)) {
        xm_slot slot;
        XM_TRY(xm_sparse_edit(&slot, m, row, col));
        return put(slot.values, 0, slot.index, value, spare);
    }
    XM_TRY(xm_rational_edit_nonzeros(m));
    mpq_swap(xm_own_fraction(xm_fractions_of(m)->values + row * exm_mat_cols(m) + col), value);
    return EXM_OK;
}

exm_status exm_mat_set_mpq(exm_mat *m, size_t row, size_t col, const mpq_t value)
{
    XM_REQUIRE(m);
    XM_REQUIRE(value);
    XM_ENTER(m->ctx);
    XM_TRY(xm_check_position(m, row, col));
    XM_TRY(check_fraction(value, row, col));
    mpq_t lowest;
    mpz_t spare;
    mpq_init(lowest);
    mpz_init(spare);
    set_lowest(lowest, value);
    exm_status status = put(m, row, col, lowest, spare);
    mpz_clear(spare);
    mpq_clear(lowest);
    return status;
}

exm_status exm_mat_get_mpq(mpq_t value, const exm_mat *m, size_t row, size_t col)
{
    XM_REQUIRE(value);
    XM_REQUIRE(m);
    XM_ENTER(m->ctx);
    XM_TRY(xm_check_position(m, row, col));
    if (m->ring->fractions && xm_mat_is_sparse(m)) {
        xm_slot slot = xm_sparse_find(m, row, col);
        if (slot.index != XM_NO_INDEX)
            return exm_mat_get_mpq(value, slot.values, 0, slot.index);
        mpq_set_ui(value, 0, 1);
    } else if (m->ring->fractions) {
        mpq_set(value, xm_fraction(m, row, col));
    } else if (xm_ring_is_float(m->ring) || m->ring->numerators) {
        XM_MATRIX(entry, xm_mat_blank_like(m));
        XM_TRY(exm_mat_get_block(&entry, m, row, col, 1, 1));
        return exm_mat_export_mpq(value, 1, &entry);
    } else {
        XM_TRY(exm_mat_get_mpz(mpq_numref(value), m, row, col));
        mpz_set_ui(mpq_denref(value), 1);
    }
    return EXM_OK;
}

/* ---- One coefficient ---- */

exm_status exm_mat_set_coeff_mpq(exm_mat *m, size_t row, size_t col, size_t power,
                                 const mpq_t value)
{
    XM_REQUIRE(m);
    XM_REQUIRE(value);
    XM_ENTER(m->ctx);
    XM_TRY(xm_check_position(m, row, col));
    XM_TRY(xm_check_power(m->ring, power, true));
    XM_TRY(check_fraction(value, row, col));
    if (!m->ring->base)
        return exm_mat_set_mpq(m, row, col, value);
    if (xm_ring_is_float(m->ring))
        return xm_fail(EXM_UNSUPPORTED, "a coefficient over %s is set as a double", m->ring->name);
    mpq_t lowest;
    mpq_init(lowest);
    set_lowest(lowest, value);
    XM_MPZ(image);
    exm_status status = m->ring->numerators
                            ? xm_set_rational_coefficient(m, row, col, power, lowest)
                        : xm_fraction_image(image, lowest, m->ring)
                            ? exm_mat_set_coeff_mpz(m, row, col, power, image)
                            : xm_no_image(lowest, row, col, m->ring);
    mpq_clear(lowest);
    return status;
}

exm_status exm_mat_get_coeff_mpq(mpq_t value, const exm_mat *m, size_t row, size_t col,
                                 size_t power)
{
    XM_REQUIRE(value);
    XM_REQUIRE(m);
    XM_ENTER(m->ctx);
    XM_TRY(xm_check_position(m, row, col));
    XM_TRY(xm_check_power(m->ring, power, false));
    if (!m->ring->base)
        return exm_mat_get_mpq(value, m, row, col);
    if (m->ring->numerators) {
        mpq_set(value, xm_rational_coefficient(m, row, col, power));
        return EXM_OK;
    }
    XM_TRY(exm_mat_get_coeff_mpz(mpq_numref(value), m, row, col, power));
    mpz_set_ui(mpq_denref(value), 1);
    return EXM_OK;
}

/* ---- All entries ---- */

typedef struct {
    mpq_ptr values;
    size_t row_stride;
    const exm_mat *m;
} array;

static void array_entry(mpq_t value, const void *argument, size_t row, size_t col)
{
    const array *a = argument;
    set_lowest(value, a->values + row * a->row_stride + col);
}

exm_status exm_mat_import_mpq(exm_mat *m, mpq_srcptr values, size_t row_stride)
{
    XM_REQUIRE(m);
    XM_ENTER(m->ctx);
    XM_TRY(xm_check_array(values, row_stride, m));
    for (size_t row = 0; exm_mat_cols(m) && row < exm_mat_rows(m); row++)
        for (size_t col = 0; col < exm_mat_cols(m); col++)
            XM_TRY(check_fraction(values + row * row_stride + col, row, col));
    XM_MATRIX(q, xm_mat_blank_over(xm_ring_rationals(), m));
    XM_TRY(xm_rational_fill(
        &q, (xm_fraction_source){array_entry, &(array){(mpq_ptr)values, row_stride, m}}));
    return m->ring->fractions ? xm_mat_finish(m, &q, EXM_OK) : exm_mat_change_ring(m, &q, m->ring);
}

static void export_some(const void *argument, size_t begin, size_t end, void *scratch)
{
    (void)scratch;
    const array *a = argument;
    size_t cols = exm_mat_cols(a->m);
    for (size_t i = begin; i < end; i++)
        mpq_set(a->values + i / cols * a->row_stride + i % cols,
                xm_fraction(a->m, i / cols, i % cols));
}

exm_status exm_mat_export_mpq(mpq_ptr values, size_t row_stride, const exm_mat *m)
{
    XM_REQUIRE(m);
    XM_ENTER(m->ctx);
    XM_TRY(xm_check_array(values, row_stride, m));
    XM_DENSIFY(m);
    XM_MATRIX(q, xm_mat_blank_over(xm_ring_rationals(), m));
    if (!m->ring->fractions) {
        XM_TRY(exm_mat_change_ring(&q, m, q.ring));
        m = &q;
    }
    xm_pool_run(m->ctx->pool, exm_mat_rows(m) * exm_mat_cols(m), 100, export_some,
                &(array){values, row_stride, m});
    return EXM_OK;
}

exm_status exm_mat_clear_denominators(exm_mat *c, mpz_t d, const exm_mat *a)
{
    XM_REQUIRE(d);
    XM_ENTER_WITH(c, a);
    if (a->ring->numerators)
        return xm_clear_polynomial_denominators(c, d, a);
    if (!a->ring->fractions && a->ring != xm_ring_integers())
        return xm_fail(EXM_BAD_ARGUMENT, "a matrix over %.100s has no denominators", a->ring->name);
    if (xm_mat_is_sparse(a)) {
        XM_NONZEROS(e, a);
        XM_MATRIX(values, xm_mat_blank_like(e.values));
        XM_MPZ(multiple);
        XM_TRY(exm_mat_clear_denominators(&values, multiple, e.values));
        exm_mat cleared = xm_mat_blank_over(values.ring, a);
        XM_TRY(xm_mat_finish(c, &cleared, xm_with_values(&cleared, &e, &values)));
        mpz_swap(d, multiple);
        return EXM_OK;
    }
    XM_DENOMINATORS(common);
    XM_TRY(xm_denominators_find(&common, a, XM_OF_MATRIX));
    exm_mat result = xm_mat_blank_over(xm_ring_integers(), a);
    XM_TRY(xm_mat_finish(c, &result, xm_rational_clear(&result, a, &common)));
    mpz_swap(d, common.values);
    return EXM_OK;
}

/* ---- Hilbert's matrix ---- */

static void reciprocal(mpq_t value, const void *argument, size_t row, size_t col)
{
    (void)argument;
    mpq_set_ui(value, 1, row + col + 1);
}

/* Each row is a piece of 1, 1/2, 1/3, ..., so only those are converted. */
static exm_status hilbert(exm_mat *c)
{
    size_t rows = exm_mat_rows(c), cols = exm_mat_cols(c);
    if (rows == 0 || cols == 0)
        return EXM_OK;
    XM_TRY(exm_mat_identity(c)); /* a shape past all memory fails here, at once */
    XM_MATRIX(series, xm_mat_blank(c->ctx, xm_ring_rationals(), 1, rows + cols - 1));
    XM_TRY(xm_rational_fill(&series, (xm_fraction_source){reciprocal, NULL}));
    exm_status status = exm_mat_change_ring(&series, &series, c->ring);
    if (status == EXM_UNDEFINED)
        return xm_fail(status, "this Hilbert matrix needs 1/2 to 1/%zu, and %.100s lacks some",
                       rows + cols - 1, c->ring->name);
    XM_TRY(status);
    XM_MATRIX(piece, xm_mat_blank_like(&series));
    XM_TASK(task, &c->ctx->progress, rows);
    for (size_t row = 0; row < rows; row++) {
        XM_TRY(xm_task_step(&task, 1));
        XM_TRY(exm_mat_get_block(&piece, &series, 0, row, 1, cols));
        XM_TRY(exm_mat_set_block(c, row, 0, &piece));
    }
    return EXM_OK;
}

exm_status exm_mat_hilbert(exm_mat *m)
{
    XM_REQUIRE(m);
    XM_ENTER(m->ctx);
    exm_mat result = xm_mat_blank_like(m);
    return xm_mat_finish(m, &result, hilbert(&result));
}
