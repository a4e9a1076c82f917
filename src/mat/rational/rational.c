/* The rational storage: its table, and the operations on each entry. */
#include "mat/rational/rational.h"

#include <stdlib.h>

#include "bigint/select.h"
#include "gemm/costs.h"
#include "kernel/convert.h"

enum { ENTRY_NANOSECONDS = 200 };

static const mp_limb_t one = 1;
const mpq_t xm_zero_fraction = {{{0, 0, (mp_limb_t *)&one}, {0, 1, (mp_limb_t *)&one}}};

/* ---- Memory ---- */

/* The least that a nonzero fraction takes: its own bytes, and two of malloc's smallest blocks. */
enum { FRACTION_BYTES = sizeof(mpq_t) + 64 };

static exm_status claim(exm_mat *m, size_t bytes)
{
    bytes = xm_min(bytes, XM_MAX_BYTES);
    XM_TRY(xm_device_recount(&m->ctx->devices[XM_HOST], xm_fractions_of(m)->bytes, bytes));
    xm_fractions_of(m)->bytes = bytes;
    return EXM_OK;
}

/* The bytes of a fraction's limbs, past the first of its numerator and of its denominator. */
static size_t extra_bytes(const mpq_t x)
{
    return (xm_max(mpz_size(mpq_numref(x)), 1) + mpz_size(mpq_denref(x)) - 2) * sizeof(mp_limb_t);
}

exm_status xm_rational_recount(exm_mat *m)
{
    size_t bytes = 0;
    for (size_t i = 0; i < xm_fractions_of(m)->count; i++)
        bytes += FRACTION_BYTES + extra_bytes(xm_fractions_of(m)->values + i);
    return claim(m, bytes);
}

static void drop_cleared(xm_fractions *f)
{
    for (xm_side side = XM_LEFT; side < XM_SIDES; side++) {
        xm_cleared_free(f->cleared[side]);
        f->cleared[side] = NULL;
    }
    f->prepared = false;
}

static void clear(exm_mat *m)
{
    xm_fractions *f = xm_fractions_of(m);
    drop_cleared(f);
    for (size_t i = 0; i < f->count; i++)
        if (!xm_is_shared_zero(f->values + i))
            mpq_clear(f->values + i);
    free(f->values);
    if (f->bytes)
        (void)claim(m, 0);
}

static exm_status prepare(const exm_mat *m)
{
    xm_fractions_of(m)->prepared = true;
    return EXM_OK;
}

/* ---- Filling ---- */

typedef struct {
    const exm_mat *c;
    xm_fraction_source source;
} filling;

/* Each entry is made apart, and moves into place unless it is zero. */
static void fill_some(const void *argument, size_t begin, size_t end, void *scratch)
{
    (void)scratch;
    const filling *f = argument;
    size_t cols = exm_mat_cols(f->c), row = begin / cols, col = begin % cols;
    mpq_ptr values = xm_fractions_of(f->c)->values;
    mpq_t next = {*xm_zero_fraction};
    for (size_t i = begin; i < end; i++) {
        values[i] = *xm_zero_fraction;
        if (f->source.get)
            f->source.get(xm_own_fraction(next), f->source.argument, row, col);
        if (mpq_sgn(next) != 0)
            mpq_swap(values + i, next);
        if (++col == cols)
            row++, col = 0;
    }
    if (!xm_is_shared_zero(next))
        mpq_clear(next);
}

exm_status xm_rational_fill(exm_mat *c, xm_fraction_source source)
{
    xm_fractions *f = xm_fractions_of(c);
    size_t count = exm_mat_rows(c) * exm_mat_cols(c);
    XM_TRY(claim(c, count * FRACTION_BYTES));
    XM_TRY(xm_allocated(f->values = xm_malloc(count, sizeof(mpq_t))));
    f->count = count;
    f->has_shared_zeros = true;
    if (count > 0)
        xm_pool_run(c->ctx->pool, count, source.get ? ENTRY_NANOSECONDS : 5, fill_some,
                    &(filling){c, source});
    return source.get ? xm_rational_recount(c) : EXM_OK;
}

exm_status xm_rational_edit_nonzeros(exm_mat *m)
{
    drop_cleared(xm_fractions_of(m));
    return xm_fractions_of(m)->values ? EXM_OK : xm_rational_fill(m, (xm_fraction_source){0});
}

static void own_some(const void *values, size_t begin, size_t end, void *scratch)
{
    (void)scratch;
    for (size_t i = begin; i < end; i++)
        xm_own_fraction((mpq_ptr)values + i);
}

exm_status xm_rational_edit(exm_mat *m)
{
    xm_fractions *f = xm_fractions_of(m);
    XM_TRY(xm_rational_edit_nonzeros(m));
    if (f->has_shared_zeros)
        xm_pool_run(m->ctx->pool, f->count, ENTRY_NANOSECONDS, own_some, f->values);
    f->has_shared_zeros = false;
    return EXM_OK;
}

exm_status xm_rational_compute(exm_mat *c, xm_fraction_source source, size_t bits)
{
    XM_TRY(xm_rational_edit_nonzeros(c));
    if (xm_fractions_of(c)->count > 0)
        XM_TRY(xm_pool_run_long(c->ctx->pool, xm_fractions_of(c)->count, xm_gcd_time((double)bits),
                                fill_some, &(filling){c, source}));
    return xm_rational_recount(c);
}

/* ---- As integers ---- */

static exm_status identity(exm_mat *c)
{
    XM_MATRIX(z, xm_mat_blank_over(xm_ring_integers(), c));
    XM_TRY(xm_integer_storage.identity(&z));
    return xm_rational_change_ring(c, &z);
}

static exm_status randomise(exm_mat *c, size_t bits, size_t length, uint64_t seed)
{
    XM_MATRIX(z, xm_mat_blank_over(xm_ring_integers(), c));
    XM_TRY(xm_integer_storage.random(&z, bits, length, seed));
    return xm_rational_change_ring(c, &z);
}

static exm_status set(exm_mat *m, size_t row, size_t col, size_t power, const mpz_t value)
{
    (void)power;
    XM_TRY(xm_rational_edit_nonzeros(m));
    mpq_set_z(xm_own_fraction(xm_fractions_of(m)->values + row * exm_mat_cols(m) + col), value);
    return EXM_OK;
}

static exm_status get(mpz_t value, const exm_mat *m, size_t row, size_t col, size_t power)
{
    (void)power;
    mpq_srcptr entry = xm_fraction(m, row, col);
    if (mpz_cmp_ui(mpq_denref(entry), 1) != 0)
        return xm_no_image(entry, row, col, xm_ring_integers());
    mpz_set(value, mpq_numref(entry));
    return EXM_OK;
}

static void array_entry(mpq_t value, const void *array, size_t row, size_t col)
{
    mpq_set_z(value, xm_mpz_array_at(array, row, col));
}

static exm_status import_mpz(exm_mat *c, const xm_mpz_array *array)
{
    return xm_rational_fill(c, (xm_fraction_source){array_entry, array});
}

static exm_status export_mpz(const xm_mpz_array *array, const exm_mat *m)
{
    XM_MATRIX(z, xm_mat_blank_over(xm_ring_integers(), m));
    XM_TRY(xm_rational_change_ring(&z, m));
    return xm_integer_storage.export_mpz(array, &z);
}

static exm_status import_words(exm_mat *c, const xm_word_array *array)
{
    XM_MATRIX(z, xm_mat_blank_over(xm_ring_integers(), c));
    XM_TRY(xm_integer_storage.import_words(&z, array));
    return xm_rational_change_ring(c, &z);
}

static exm_status export_words(const xm_word_array *array, const exm_mat *m)
{
    XM_MATRIX(z, xm_mat_blank_over(xm_ring_integers(), m));
    XM_TRY(xm_rational_change_ring(&z, m));
    return xm_integer_storage.export_words(array, &z);
}

/* ---- Inspecting ---- */

static size_t bits_of(const exm_mat *m)
{
    size_t bits = 1;
    for (size_t i = 0; i < xm_fractions_of(m)->count; i++) {
        mpq_srcptr entry = xm_fractions_of(m)->values + i;
        if (mpq_sgn(entry) != 0)
            bits = xm_max(
                bits, xm_max(xm_mpz_bits(mpq_numref(entry)), xm_mpz_bits(mpq_denref(entry)) - 1));
    }
    return bits;
}

static exm_status count_bits(size_t *bits, const exm_mat *m)
{
    *bits = bits_of(m);
    return EXM_OK;
}

static exm_status find_length(size_t *length, const exm_mat *m)
{
    *length = 0;
    for (size_t i = 0; i < xm_fractions_of(m)->count && *length == 0; i++)
        *length = mpq_sgn(xm_fractions_of(m)->values + i) != 0;
    return EXM_OK;
}

static exm_status find_nonzeros(size_t *count, xm_key *keys, const exm_mat *m, xm_region r)
{
    *count = 0;
    for (size_t row = r.row; xm_fractions_of(m)->values && row < r.row + r.rows; row++)
        for (size_t col = r.col; col < r.col + r.cols; col++)
            if (mpq_sgn(xm_fraction(m, row, col)) != 0)
                xm_note_nonzero(count, keys, m, row, col);
    return EXM_OK;
}

static exm_status compare(int *equal, const exm_mat *a, const exm_mat *b)
{
    size_t cols = exm_mat_cols(a),
           count = xm_max(xm_fractions_of(a)->count, xm_fractions_of(b)->count), i = 0;
    while (i < count &&
           mpq_equal(xm_fraction(a, i / cols, i % cols), xm_fraction(b, i / cols, i % cols)))
        i++;
    *equal = i == count;
    return EXM_OK;
}

/* ---- Moving entries ---- */

typedef struct {
    const exm_mat *a;
    size_t row, col;
} window;

static void window_entry(mpq_t value, const void *argument, size_t row, size_t col)
{
    const window *w = argument;
    mpq_set(value, xm_fraction(w->a, w->row + row, w->col + col));
}

static exm_status get_block(exm_mat *c, const exm_mat *a, xm_region r)
{
    if (!xm_fractions_of(a)->values)
        return EXM_OK;
    return xm_rational_fill(c, (xm_fraction_source){window_entry, &(window){a, r.row, r.col}});
}

static exm_status copy_to_context(exm_mat *c, const exm_mat *a)
{
    return get_block(c, a, (xm_region){0, 0, exm_mat_rows(a), exm_mat_cols(a)});
}

typedef struct {
    exm_mat *m;
    xm_region region;
    const exm_mat *block;
} overwriting;

static void overwrite_some(const void *argument, size_t begin, size_t end, void *scratch)
{
    (void)scratch;
    const overwriting *o = argument;
    xm_region r = o->region;
    mpq_ptr corner = xm_fractions_of(o->m)->values + r.row * o->m->cols + r.col;
    for (size_t i = begin; i < end; i++) {
        mpq_ptr to = corner + i / r.cols * o->m->cols + i % r.cols;
        mpq_srcptr from = xm_fraction(o->block, i / r.cols, i % r.cols);
        if (mpq_sgn(to) != 0 || mpq_sgn(from) != 0)
            mpq_set(xm_own_fraction(to), from);
    }
}

static exm_status set_block(exm_mat *m, xm_region r, const exm_mat *block)
{
    XM_TRY(xm_rational_edit_nonzeros(m));
    size_t added = 0, removed = 0;
    for (size_t i = 0; i < r.rows; i++) {
        for (size_t j = 0; j < r.cols; j++) {
            added += extra_bytes(xm_fraction(block, i, j));
            removed += extra_bytes(xm_fraction(m, r.row + i, r.col + j));
        }
    }
    size_t bytes = xm_fractions_of(m)->bytes; /* this leaves out entries that were set singly */
    XM_TRY(claim(m, bytes - xm_min(bytes, removed) + added));
    xm_pool_run(m->ctx->pool, r.rows * r.cols, ENTRY_NANOSECONDS, overwrite_some,
                &(overwriting){m, r, block});
    return EXM_OK;
}

typedef struct {
    const exm_mat *a;
    const xm_selection *selection;
} selecting;

static void selected_entry(mpq_t value, const void *argument, size_t row, size_t col)
{
    const selecting *s = argument;
    xm_offset at;
    if (xm_selection_find(&at, s->selection, row, col))
        mpq_set(value, xm_fraction(s->a, at.row, at.col));
}

static exm_status select_entries(exm_mat *c, const exm_mat *a, const xm_selection *selection)
{
    if (!xm_fractions_of(a)->values)
        return EXM_OK;
    return xm_rational_fill(c, (xm_fraction_source){selected_entry, &(selecting){a, selection}});
}

static void mirrored_entry(mpq_t value, const void *a, size_t i, size_t j)
{
    mpq_set(value, xm_fraction(a, j, i));
}

static exm_status transpose(exm_mat *c, const exm_mat *a)
{
    return xm_fractions_of(a)->values ? xm_rational_fill(c, (xm_fraction_source){mirrored_entry, a})
                                      : EXM_OK;
}

/* ---- Arithmetic ---- */

typedef struct {
    const exm_mat *a, *b;
    xm_operation operation;
} summing;

static void sum_entry(mpq_t value, const void *argument, size_t row, size_t col)
{
    const summing *s = argument;
    (s->operation == XM_ADD ? mpq_add : mpq_sub)(value, xm_fraction(s->a, row, col),
                                                 xm_fraction(s->b, row, col));
}

static exm_status sum(exm_mat *c, const exm_mat *a, const exm_mat *b, xm_operation operation)
{
    return xm_rational_compute(c, (xm_fraction_source){sum_entry, &(summing){a, b, operation}},
                               xm_max(bits_of(a), bits_of(b)));
}

typedef struct {
    const exm_mat *a;
    mpz_srcptr alpha;
} scaling;

static void scaled_entry(mpq_t value, const void *argument, size_t row, size_t col)
{
    const scaling *s = argument;
    mpq_set_z(value, s->alpha);
    mpq_mul(value, value, xm_fraction(s->a, row, col));
}

static exm_status scale(exm_mat *c, const mpz_t alpha, const exm_mat *a)
{
    return xm_rational_compute(c, (xm_fraction_source){scaled_entry, &(scaling){a, alpha}},
                               xm_max(bits_of(a), xm_mpz_bits(alpha)));
}

const xm_storage xm_rational_storage = {
    .clear = clear,
    .identity = identity,
    .random = randomise,
    .bits = count_bits,
    .length = find_length,
    .find_nonzeros = find_nonzeros,
    .set = set,
    .get = get,
    .import_mpz = import_mpz,
    .export_mpz = export_mpz,
    .import_words = import_words,
    .export_words = export_words,
    .copy_to_context = copy_to_context,
    .precedence = 3,
    .change_ring = xm_rational_change_ring,
    .transpose = transpose,
    .get_block = get_block,
    .set_block = set_block,
    .select = select_entries,
    .sum = sum,
    .scale = scale,
    .prepare = prepare,
    .mul = xm_rational_mul,
    .has_gram = true,
    .equal = compare,
    .verify = xm_rational_verify,
};
