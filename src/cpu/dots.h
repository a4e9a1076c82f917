/* The small matrix product at the heart of both conversions: bytes of entries times a table.
 *
 * The instruction set provides:
 *
 *     DOT_ROWS                  rows of the table to take at once, 2 or 4
 *     dot_bytes, as_bytes(vec)        four unsigned bytes in each lane, ready for dot()
 *     dot_weights, as_weights(word)   four signed bytes, likewise
 *     dot(sum, bytes, weights)        sum plus their dot product, in each lane
 */
#ifndef XM_CPU_DOTS_H
#define XM_CPU_DOTS_H

#include "cpu/vector.h"

/* Conversions take four vectors of entries at once. This is one word of each entry. */
typedef dot_bytes strip_word[4];

/* sums[r][e] += the dot product of words[..][e] with row r of the weights. */
XM_INLINE void add_dots(vec sums[DOT_ROWS][4], strip_word *words, size_t count,
                        const uint32_t *weights, size_t row_stride, size_t word_stride)
{
    for (size_t w = 0; w < count; w++, weights += word_stride) {
        XM_UNROLL
        for (size_t r = 0; r < DOT_ROWS; r++) {
            dot_weights row = as_weights(weights[r * row_stride]);
            XM_UNROLL
            for (size_t e = 0; e < 4; e++)
                sums[r][e] = dot(sums[r][e], words[w][e], row);
        }
    }
}

/* Neither an entry that is encoded nor the residues of one that is decoded have more words. */
_Static_assert(3300 * sizeof(strip_word) <= XM_SCRATCH_SIZE, "a strip fits a thread's scratch");

#endif
