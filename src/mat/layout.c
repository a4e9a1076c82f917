/* Import and export of the caller's arrays of fixed-width integers. */
#include <string.h>

#include "core/convert.h"
#include "mat/entries.h"
#include "mat/integers.h"

static ptrdiff_t column_step(const xm_word_array *a)
{
    return a->layout.col_stride * (ptrdiff_t)a->layout.word_size;
}

/* ---- Import ---- */

static size_t bits_in(const xm_word_array *a)
{
    return 8 * a->bytes + !a->layout.is_signed;
}

static void pack(const void *argument, const xm_planes *piece, size_t row, size_t col)
{
    const xm_word_array *a = argument;
    ptrdiff_t step = column_step(a), count = (ptrdiff_t)piece->cols;
    for (size_t l = 0; l < piece->width; l++) {
        uint32_t *limbs = xm_address(piece, 0, l);
        size_t bytes = xm_min(4, a->bytes - 4 * l);
        if (bytes == 4 && a->layout.word_size >= 4) {
            const unsigned char *from = xm_word_array_at(a, row, col, 4 * l);
            for (ptrdiff_t j = 0; j < count; j++)
                memcpy(&limbs[j], from + j * step, 4);
            continue;
        }
        memset(limbs, 0, piece->cols * 4);
        for (size_t b = 0; b < bytes; b++) {
            const unsigned char *from = xm_word_array_at(a, row, col, 4 * l + b);
            for (ptrdiff_t j = 0; j < count; j++)
                limbs[j] |= (uint32_t)from[j * step] << 8 * b;
        }
        for (ptrdiff_t j = 0; a->layout.is_signed && j < count; j++)
            limbs[j] = xm_sign_extend(limbs[j], 8 * bytes);
    }
}

/* Wide entries go through GMP, where any outliers among them are found. */
static mpz_srcptr wide_entry(mpz_t spare, const void *argument, size_t row, size_t col)
{
    const xm_word_array *a = argument;
    size_t words = a->bytes / 8 + 1;
    bool negative = a->layout.is_signed && *xm_word_array_at(a, row, col, a->bytes - 1) >= 128;
    mp_limb_t *limbs = mpz_limbs_write(spare, (mp_size_t)words);
    limbs[words - 1] = -(mp_limb_t)negative;
    for (size_t b = 0; b < a->bytes; b += a->layout.word_size)
        memcpy((char *)limbs + b, xm_word_array_at(a, row, col, b), a->layout.word_size);
    if (negative)
        mpn_neg(limbs, limbs, (mp_size_t)words);
    mpz_limbs_finish(spare, negative ? -(mp_size_t)words : (mp_size_t)words);
    return spare;
}

exm_status xm_integer_import_words(exm_mat *c, const xm_word_array *a)
{
    if (8 * a->bytes > XM_NEVER_OUTSIZED)
        return xm_mat_fill(c, (xm_source){wide_entry, a});

    exm_ctx *ctx = xm_mat_ctx(c);
    xm_store raw = xm_store_zero(ctx, exm_mat_rows(c), exm_mat_cols(c), 4);
    XM_TRY(xm_store_pack(&raw, ctx->home, bits_in(a), (xm_visitor){pack, a}));
    exm_status status = xm_store_reduce(&c->store, &raw, c->ring);
    xm_store_clear(&raw);
    return status;
}

/* ---- Export ---- */

static void unpack(const void *argument, const xm_planes *piece, size_t row, size_t col)
{
    const xm_word_array *a = argument;
    const xm_planes from = *piece; /* a copy, which the byte stores below cannot alias */
    ptrdiff_t step = column_step(a);
    size_t unit = a->layout.word_size >= 4 ? 4 : 1;
    for (size_t b = 0; b < a->bytes; b += unit) {
        unsigned char *to = xm_word_array_at(a, row, col, b);
        for (size_t j = 0; j < from.cols; j++) {
            uint32_t limb = xm_limb(&from, j, b / 4);
            if (unit == 4)
                memcpy(to + (ptrdiff_t)j * step, &limb, 4);
            else
                to[(ptrdiff_t)j * step] = (unsigned char)(limb >> 8 * (b % 4));
        }
    }
}

static void write_outlier(const xm_word_array *a, const xm_outlier *o)
{
    mpz_t bits;
    mpz_init(bits);
    mpz_fdiv_r_2exp(bits, o->value, 8 * a->bytes);
    for (size_t b = 0; b < a->bytes; b++)
        *xm_word_array_at(a, o->row, o->col, b) =
            (unsigned char)(mpz_getlimbn(bits, (mp_size_t)(b / 8)) >> 8 * (b % 8));
    mpz_clear(bits);
}

/* For a matrix over Z. */
static exm_status export(const xm_word_array *a, const exm_mat *m)
{
    xm_store *store = xm_mat_store(m);
    xm_extent extent = {store->bits, true};
    if (!a->layout.is_signed || extent.bits > bits_in(a))
        XM_TRY(xm_store_measure(&extent, store));
    XM_EACH_OUTLIER (o, &m->outliers) {
        extent.bits = xm_max(extent.bits, xm_mpz_bits(o->value));
        extent.negative |= mpz_sgn(o->value) < 0;
    }
    if (extent.negative && !a->layout.is_signed)
        return xm_fail(EXM_BAD_ARGUMENT, "a negative entry does not fit an unsigned layout");
    if (extent.bits > bits_in(a))
        return xm_fail(EXM_BAD_ARGUMENT, "an entry of %zu bits does not fit a layout of %zu",
                       extent.bits - !a->layout.is_signed, 8 * a->bytes);

    XM_TRY(xm_store_unpack(store, (xm_visitor){unpack, a}));
    XM_EACH_OUTLIER (o, &m->outliers)
        write_outlier(a, o);
    return EXM_OK;
}

exm_status xm_integer_export_words(const xm_word_array *a, const exm_mat *m)
{
    if (!xm_ring_is_modular(m->ring))
        return export(a, m);

    exm_mat lifted = xm_mat_blank_like(m);
    exm_status status = exm_mat_change_ring(&lifted, m, xm_ring_integers());
    if (status == EXM_OK)
        status = export(a, &lifted);
    xm_mat_clear(&lifted);
    return status;
}
