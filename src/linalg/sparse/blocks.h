/* Orders of the rows and columns that make a matrix block diagonal, or block upper triangular. */
#ifndef XM_LINALG_SPARSE_BLOCKS_H
#define XM_LINALG_SPARSE_BLOCKS_H

#include "mat/sparse/pattern.h"

/* Block i has the rows from rows[row_starts[i]] to just before rows[row_starts[i + 1]], in their
 * order, and its columns likewise. Lines that are in no block are zero. */
typedef struct {
    size_t count;
    size_t *rows, *row_starts, *cols, *col_starts;
    xm_list memory[4];
} xm_blocks;

void xm_blocks_clear(xm_blocks *b);

#define XM_BLOCKS(name) xm_blocks name __attribute__((cleanup(xm_blocks_clear))) = {0}

/* The place in the permuted matrix of the blocks from `first` to just before `end`. */
static inline xm_region xm_blocks_region(const xm_blocks *b, size_t first, size_t end)
{
    size_t row = b->row_starts[first], col = b->col_starts[first];
    return (xm_region){row, col, b->row_starts[end] - row, b->col_starts[end] - col};
}

static inline bool xm_is_one_by_one(xm_region block)
{
    return block.rows == 1 && block.cols == 1;
}

static inline bool xm_blocks_omit_lines(const xm_blocks *b, const exm_mat *a)
{
    return b->row_starts[b->count] < a->rows || b->col_starts[b->count] < a->cols;
}

/* Whether a square A has a block that is not square, or a line in none, and so is singular. */
static inline bool xm_blocks_show_singular(const xm_blocks *b, const exm_mat *a)
{
    return xm_blocks_omit_lines(b, a) ||
           memcmp(b->row_starts, b->col_starts, b->count * sizeof *b->row_starts) != 0;
}

/* ---- Finding them ---- */

/* From the block of each row and column. A number past the last block stands for none. */
exm_status xm_blocks_from_labels(xm_blocks *b, size_t count, const uint32_t *row_labels,
                                 size_t rows, const uint32_t *col_labels, size_t cols,
                                 exm_ctx *ctx);

/* One block of all the lines that are not zero. This takes no memory for the others. */
exm_status xm_nonzero_lines(xm_blocks *b, const exm_mat *a);

/* The shape of that block; for a dense matrix, its own. */
exm_status xm_nonzero_shape(xm_region *shape, const exm_mat *a);

/* Whether the shape alone gives a kernel of over a third of the columns. */
static inline bool xm_is_very_wide(xm_region shape)
{
    return 3 * shape.rows < 2 * shape.cols;
}

/* The finest block diagonal form. */
exm_status xm_connected_components(xm_blocks *b, const xm_pattern *p, exm_ctx *ctx);

/* ---- Reading them ---- */

/* C = A in that order, without the lines that are in no block. */
exm_status xm_blocks_permute(exm_mat *c, const xm_blocks *b, const exm_mat *a);

/* C = a column of the blocks that are 1 x 1. */
exm_status xm_single_blocks(exm_mat *c, const xm_blocks *b, const exm_mat *a);

/* Visits each of the other blocks, as a step of the caller's progress. */
typedef exm_status xm_block_visitor(void *argument, const exm_mat *block);
exm_status xm_visit_larger_blocks(const xm_blocks *b, const exm_mat *a, xm_block_visitor *visit,
                                  void *argument);

#endif
