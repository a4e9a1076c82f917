/* Products mod one limb by AMX. A tile of the left operand is 16 terms of 16 lines. */
#include "cpu/isa/amx/tiles.h"
#include "cpu/isa/avx512/vector.h"

#define PIECE_BITS 8
#define REGISTER_LINES 12
#define GROUP_LINES 32
#define add_dot dot

#include "cpu/elimination/limb-product.h"

extern const xm_mod_kernels xm_avx512_mod;

/* Registers 0 to 3 hold the four quarters of the sums, 4 and 5 the lines, 6 and 7 the pieces. Those
 * stream past the first-level cache, which is left to the lines. */
XM_INLINE void multiply_group(strip_row *sums, line *left, strip_row *right, size_t depth,
                              size_t lines, size_t cols)
{
    (void)lines, (void)cols;
    __asm__ volatile("" ::: "memory"); /* GCC does not know that a tile's load reads memory */
    _tile_zero(0);
    _tile_zero(1);
    _tile_zero(2);
    _tile_zero(3);
    for (size_t k = 0; k < depth; k += 16) {
        LOAD_TILE(4, &left[0][k], sizeof *left);
        STREAM_TILE(6, &right[k][0], sizeof *right);
        _tile_dpbusd(0, 4, 6);
        STREAM_TILE(7, &right[k][16], sizeof *right);
        _tile_dpbusd(1, 4, 7);
        LOAD_TILE(5, &left[16][k], sizeof *left);
        _tile_dpbusd(2, 5, 6);
        _tile_dpbusd(3, 5, 7);
    }
    STORE_TILE(0, &sums[0][0], sizeof *sums);
    STORE_TILE(1, &sums[0][16], sizeof *sums);
    STORE_TILE(2, &sums[16][0], sizeof *sums);
    STORE_TILE(3, &sums[16][16], sizeof *sums);
}

static void multiply(const xm_mod_product *job, void *scratch)
{
    if (!xm_mod_product_fills_tiles(job->a.rows, job->a.cols, job->b.cols)) {
        xm_avx512_mod.multiply(job, scratch);
        return;
    }
    take_tiles();
    multiply_block(job, scratch);
    _tile_release();
}

static void factor_panel(const xm_panel *job, const size_t *starts, void *scratch)
{
    xm_avx512_mod.factor_panel(job, starts, scratch);
}

const xm_mod_kernels xm_amx_mod = {multiply, DEPTH, BLOCK_ENTRIES, factor_panel};
