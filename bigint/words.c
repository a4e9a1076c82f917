/* Packing and unpacking arrays of fixed-width integers, a plane at a time. */
#include "bigint/words.h"

#include <string.h>

exm_status xm_check_layout(const exm_layout *layout)
{
    size_t size = layout->word_size;
    if (size != 1 && size != 2 && size != 4 && size != 8)
        return xm_fail(EXM_BAD_ARGUMENT, "a word has 1, 2, 4 or 8 bytes, not %zu", size);
    if (layout->words == 0 || xm_size_mul(layout->words, 8 * size) >= XM_MAX_BITS)
        return xm_fail(EXM_BAD_ARGUMENT, "an entry has at least one word and under 2^32 bits");
    return EXM_OK;
}

static ptrdiff_t column_step(const xm_word_array *a)
{
    return a->layout.col_stride * (ptrdiff_t)a->layout.word_size;
}

void xm_pack_words(const void *argument, const xm_planes *piece, size_t row, size_t col)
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

exm_status xm_store_export_words(const xm_word_array *a, xm_store *store, xm_extent others)
{
    xm_extent extent = {store->bits, true};
    if (!a->layout.is_signed || extent.bits > xm_word_array_bits(a))
        XM_TRY(xm_store_measure(&extent, store));
    extent = (xm_extent){xm_max(extent.bits, others.bits), extent.negative || others.negative};
    if (extent.negative && !a->layout.is_signed)
        return xm_fail(EXM_BAD_ARGUMENT, "a negative entry does not fit an unsigned layout");
    if (extent.bits > xm_word_array_bits(a))
        return xm_fail(EXM_BAD_ARGUMENT, "an entry of %zu bits does not fit a layout of %zu",
                       extent.bits - !a->layout.is_signed, 8 * a->bytes);
    return xm_store_unpack(store, (xm_visitor){unpack, a});
}
