/* Making patterns. */
#include "mat/sparse/pattern.h"

static exm_status allocate(xm_pattern *p, exm_ctx *ctx, size_t rows, size_t cols, size_t count)
{
    if (xm_max(rows, cols) > INT32_MAX)
        return xm_fail(EXM_UNSUPPORTED,
                       "a sparse matrix may have 2^31 - 1 nonzero rows or columns");
    XM_TRY(xm_list_take_zeros(&p->memory[0], ctx, rows + 2, sizeof *p->starts));
    XM_TRY(xm_list_take(&p->memory[1], ctx, count, sizeof *p->indices));
    p->rows = rows;
    p->cols = cols;
    p->starts = p->memory[0].block.data;
    p->indices = p->memory[1].block.data;
    return EXM_OK;
}

void xm_pattern_clear(xm_pattern *p)
{
    xm_list_free(&p->memory[0]);
    xm_list_free(&p->memory[1]);
}

/* Fills in the rows from `first` on, which are those of M, and have so many nonzeros. */
static exm_status add_rows(xm_pattern *p, size_t first, const exm_mat *m, size_t count)
{
    size_t before = p->starts[first];
    XM_LIST(xm_key, keys, m->ctx, count);
    if (count > 0)
        XM_TRY(m->storage->find_nonzeros(&count, keys, m, xm_whole_region(m)));
    for (size_t row = 0, t = 0; row < m->rows; row++) {
        for (; t < count && keys[t] < (row + 1) * m->cols; t++)
            p->indices[before + t] = (uint32_t)(keys[t] - row * m->cols);
        p->starts[first + row + 1] = before + t;
    }
    return EXM_OK;
}

/* The keys are twice the size of the pattern, so a dense matrix with many is read in bands. */
exm_status xm_pattern_init(xm_pattern *p, const exm_mat *m)
{
    enum { BAND_ENTRIES = 1 << 18 };
    size_t count;
    XM_TRY(exm_mat_nonzeros(&count, m));
    XM_TRY(allocate(p, m->ctx, m->rows, m->cols, count));
    if (xm_mat_is_sparse(m) || count <= BAND_ENTRIES)
        return add_rows(p, 0, m, count);
    XM_MATRIX(band, xm_mat_blank_like(m));
    size_t size = xm_div_up(BAND_ENTRIES, m->cols);
    for (size_t first = 0; first < m->rows; first += size) {
        XM_TRY(exm_mat_get_block(&band, m, first, 0, xm_min(size, m->rows - first), m->cols));
        XM_TRY(exm_mat_nonzeros(&count, &band));
        XM_TRY(add_rows(p, first, &band, count));
    }
    return EXM_OK;
}

/* While the entries are placed, starts[j + 1] moves from the start of row j to its end. */
exm_status xm_pattern_transpose(xm_pattern *t, const xm_pattern *p, exm_ctx *ctx)
{
    XM_TRY(allocate(t, ctx, p->cols, p->rows, xm_pattern_weight(p)));
    for (size_t i = 0; i < xm_pattern_weight(p); i++)
        t->starts[p->indices[i] + 2]++;
    for (size_t col = 0; col < p->cols; col++)
        t->starts[col + 2] += t->starts[col + 1];
    for (size_t row = 0; row < p->rows; row++)
        XM_EACH_IN_ROW (i, p, row)
            t->indices[t->starts[p->indices[i] + 1]++] = (uint32_t)row;
    return EXM_OK;
}

exm_status xm_pattern_subset(xm_pattern *s, const xm_pattern *p, const bool *keep, exm_ctx *ctx)
{
    XM_TRY(allocate(s, ctx, p->rows, p->cols, xm_pattern_weight(p)));
    for (size_t row = 0, count = 0; row < p->rows; row++) {
        XM_EACH_IN_ROW (t, p, row)
            if (keep[t])
                s->indices[count++] = p->indices[t];
        s->starts[row + 1] = count;
    }
    return EXM_OK;
}
