/* Kernels for Intel's AMX. A block of a plane is exactly one of its tile registers. */
#define READS_WHOLE_BLOCKS 1
#include "cpu/isa/amx/tiles.h"
#include "cpu/isa/avx512/vector.h"

/* ---- Conversions ---- */

#define MAKES_DOTS_BY_TILES
#include "cpu/direct/thin.h"
#include "cpu/engine/decode.h"
#include "cpu/engine/encode.h"

/* The weights are the left tile, and 16 words of each vector of entries a right one. */
static void make_dots(const dots *d, size_t row)
{
    if (row == 0) /* the last tile of weights runs on into the next row */
        memset(d->words + d->count, 0, -d->count % 16 * sizeof *d->words);
    __asm__ volatile("" ::: "memory"); /* GCC does not know that a tile's load reads memory */

    _tile_zero(0);
    _tile_zero(1);
    _tile_zero(2);
    _tile_zero(3);
    for (size_t w = 0; w < d->count; w += 16) {
        LOAD_TILE(4, d->weights + row * d->row_stride + w, d->row_stride * sizeof *d->weights);
        LOAD_TILE(5, &d->words[w][0], sizeof *d->words);
        _tile_dpbsud(0, 4, 5);
        LOAD_TILE(6, &d->words[w][1], sizeof *d->words);
        _tile_dpbsud(1, 4, 6);
        LOAD_TILE(7, &d->words[w][2], sizeof *d->words);
        _tile_dpbsud(2, 4, 7);
        LOAD_TILE(5, &d->words[w][3], sizeof *d->words);
        _tile_dpbsud(3, 4, 5);
    }
    STORE_TILE(0, &d->made[0][0], sizeof *d->made);
    STORE_TILE(1, &d->made[0][1], sizeof *d->made);
    STORE_TILE(2, &d->made[0][2], sizeof *d->made);
    STORE_TILE(3, &d->made[0][3], sizeof *d->made);
}

/* ---- Plane products ---- */

enum { RUN_BLOCKS = 64, BLOCK_ROWS = 256 };

#include "cpu/engine/multiply.h"

/* Registers 0 to 3 hold the four quarters of the sums, 4 and 5 the left panels, 6 and 7 the right.
 * The left ones stream past the first-level cache, which is left to the right ones. */
XM_INLINE void multiply_panels(tile sums, lines left, lines right, run r, bool two_left,
                               bool two_right)
{
    _tile_zero(0);
    _tile_zero(1);
    _tile_zero(2);
    _tile_zero(3);
    for (size_t b = 0, at = 0; b < r.blocks; b++, at += XM_BLOCK_BYTES) {
        fetch_ahead(&r, b);
        STREAM_TILE(4, left.data + at, 64);
        LOAD_TILE(6, right.data + at, 64);
        _tile_dpbssd(0, 4, 6);
        if (two_right) {
            LOAD_TILE(7, right.data + right.panel_stride + at, 64);
            _tile_dpbssd(1, 4, 7);
        }
        if (two_left) {
            STREAM_TILE(5, left.data + left.panel_stride + at, 64);
            _tile_dpbssd(2, 5, 6);
        }
        if (two_left && two_right)
            _tile_dpbssd(3, 5, 7);
    }
    STORE_TILE(0, &sums[0][0], sizeof *sums);
    if (two_right)
        STORE_TILE(1, &sums[0][XM_PANEL], sizeof *sums);
    if (two_left)
        STORE_TILE(2, &sums[XM_PANEL][0], sizeof *sums);
    if (two_left && two_right)
        STORE_TILE(3, &sums[XM_PANEL][XM_PANEL], sizeof *sums);
}

XM_INLINE void multiply_tile(tile sums, lines left, lines right, run r, const void *right_scratch)
{
    (void)right_scratch;
    multiply_panels(sums, left, right, r, left.count > XM_PANEL, right.count > XM_PANEL);
}

/* ---- The tile registers are set up for each piece of work, and given back after it ---- */

XM_INLINE void with_tiles(xm_loop_body *body, const void *argument, size_t begin, size_t end,
                          void *scratch)
{
    take_tiles();
    body(argument, begin, end, scratch);
    _tile_release();
}

static void amx_encode(const void *argument, size_t begin, size_t end, void *scratch)
{
    with_tiles(encode, argument, begin, end, scratch);
}

static void amx_multiply(const void *argument, size_t begin, size_t end, void *scratch)
{
    with_tiles(multiply, argument, begin, end, scratch);
}

static void amx_decode(const void *argument, size_t begin, size_t end, void *scratch)
{
    with_tiles(decode, argument, begin, end, scratch);
}

const xm_engine_kernels xm_amx_engine = {
    .encode = amx_encode,
    .multiply = amx_multiply,
    .decode = amx_decode,
    .multiply_thin = multiply_thin,
    .block_rows = BLOCK_ROWS,
};
