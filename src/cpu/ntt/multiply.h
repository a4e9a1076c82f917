/* The small matrix products at the points of transformed sequences, with a point in each lane. */
#ifndef XM_CPU_NTT_MULTIPLY_H
#define XM_CPU_NTT_MULTIPLY_H

#include "cpu/ntt/transform.h"

/* A tile's sums take two registers each. Operands are packed DEPTH terms and a run at a time. */
enum { TILE_ROWS = LANES == 16 ? 4 : 2, TILE_COLS = 2, DEPTH = 64, RUN = XM_NTT_RUN };

/* A matrix of sequences; a line is a row of A or C, or a column of B. */
typedef struct {
    uint32_t *data;
    size_t line_stride, stride;
} lines;

typedef struct {
    lines c, a, b;
    size_t rows, cols, depth, points;
    uint32_t p, inverse;
    bool accumulate;
} block;

/* From below 2^32 4p to below 2^32 2p ("lazy sums"). */
XM_INLINE wide_vec fold(wide_vec sum, uint32_t p)
{
    return (wide_vec)lower((vec)sum, (vec)((wide_vec){0} + ((uint64_t)p << 33)));
}

/* Montgomery's reduction of folded sums, to below 2p. */
XM_INLINE vec reduce(wide_vec even, wide_vec odd, vec p, vec inverse)
{
    even -= multiply_even((vec)multiply_even((vec)even, inverse), p);
    odd -= multiply_even((vec)multiply_even((vec)odd, inverse), p);
    return lower(high_halves(even, odd) + p, p + p);
}

XM_INLINE uint32_t *result(const block *b, size_t row, size_t col)
{
    return b->c.data + row * b->c.line_stride + col * b->c.stride;
}

XM_INLINE void multiply_tile(const block *b, size_t row, size_t col, size_t at, size_t rows,
                             size_t cols)
{
    wide_vec even[TILE_ROWS * TILE_COLS], odd[TILE_ROWS * TILE_COLS];
    const uint32_t *x = b->a.data + row * b->a.line_stride + at;
    const uint32_t *y = b->b.data + col * b->b.line_stride + at;
    XM_UNROLL
    for (size_t t = 0; t < rows * cols; t++) {
        even[t] = odd[t] = (wide_vec){0};
        __builtin_prefetch(result(b, row + t / cols, col + t % cols) + at, 1, 1);
    }

    for (size_t l = 0; l < b->depth;) {
        for (size_t stop = xm_min(l + XM_NTT_FOLD, b->depth); l < stop; l++) {
            XM_UNROLL
            for (size_t t = 0; t < rows * cols; t++) {
                vec u = load(x + t / cols * b->a.line_stride + l * b->a.stride);
                vec v = load(y + t % cols * b->b.line_stride + l * b->b.stride);
                even[t] += multiply_even(u, v);
                odd[t] += multiply_even(odd_lanes(u), odd_lanes(v));
            }
        }
        XM_UNROLL
        for (size_t t = 0; t < rows * cols; t++) {
            even[t] = fold(even[t], b->p);
            odd[t] = fold(odd[t], b->p);
        }
    }

    XM_UNROLL
    for (size_t t = 0; t < rows * cols; t++) {
        uint32_t *to = result(b, row + t / cols, col + t % cols) + at;
        vec sum = reduce(even[t], odd[t], splat(b->p), splat(b->inverse));
        store(to, b->accumulate ? lower(sum + load(to), splat(2 * b->p)) : sum);
    }
}

XM_INLINE void multiply_rows(const block *b, size_t row, size_t rows)
{
    for (size_t col = 0; col < b->cols; col += TILE_COLS) {
        for (size_t at = 0; at < b->points; at += LANES) {
            if (col + TILE_COLS <= b->cols)
                multiply_tile(b, row, col, at, rows, TILE_COLS);
            else
                multiply_tile(b, row, col, at, rows, 1);
        }
    }
}

static void multiply_block(block b)
{
    size_t row = 0;
    for (; row + TILE_ROWS <= b.rows; row += TILE_ROWS)
        multiply_rows(&b, row, TILE_ROWS);
    for (; row < b.rows; row++)
        multiply_rows(&b, row, 1);
}

/* Sequences lie a power of two apart, where they would all share one set of the cache. */
static lines pack_lines(uint32_t *to, lines from, size_t at, size_t count, size_t depth)
{
    lines packed = {to, (depth | 1) * RUN, RUN};
    for (size_t i = 0; i < count; i++) {
        for (size_t l = 0; l < depth; l++) {
            const uint32_t *run = from.data + i * from.line_stride + l * from.stride + at;
            XM_UNROLL
            for (size_t j = 0; j < RUN; j += LANES)
                store(to + i * packed.line_stride + l * RUN + j, load(run + j));
        }
    }
    return packed;
}

static void multiply_packed(const block *b, uint32_t *scratch)
{
    block run = *b;
    run.points = RUN;
    for (size_t at = 0; at < b->points; at += RUN) {
        run.a = pack_lines(scratch, b->a, at, b->rows, b->depth);
        run.b = pack_lines(scratch + b->rows * run.a.line_stride, b->b, at, b->cols, b->depth);
        run.c.data = b->c.data + at;
        multiply_block(run);
    }
}

/* Takes the last digit from a mixed-radix number. */
XM_INLINE size_t take_digit(size_t *number, size_t radix)
{
    size_t digit = *number % radix;
    *number /= radix;
    return digit;
}

static void multiply_segment(const xm_ntt *ntt, const xm_pointwise *job, size_t item, void *scratch)
{
    size_t at = take_digit(&item, ((size_t)1 << ntt->levels) / XM_NTT_SEGMENT) * XM_NTT_SEGMENT;
    size_t col = take_digit(&item, xm_div_up(job->n, XM_NTT_BLOCK)) * XM_NTT_BLOCK;
    size_t row = take_digit(&item, xm_div_up(job->m, XM_NTT_BLOCK)) * XM_NTT_BLOCK;
    size_t piece = take_digit(&item, job->c.pieces), member = take_digit(&item, job->members);
    size_t prime = item, a_size = job->a.pieces << ntt->levels;
    size_t b_size = job->b.pieces << ntt->levels, c_size = job->c.pieces << ntt->levels;

    size_t c_entry = (member * job->m + row) * job->n + col;
    block b = {
        .c = {xm_sequence(ntt, &job->c, prime, c_entry, piece) + at, job->n * c_size, c_size},
        .a = {NULL, job->a_row_stride * a_size, job->a_col_stride * a_size},
        .b = {NULL, b_size, job->n * b_size},
        .rows = xm_min(XM_NTT_BLOCK, job->m - row),
        .cols = xm_min(XM_NTT_BLOCK, job->n - col),
        .points = XM_NTT_SEGMENT,
        .p = ntt->constants->p[prime],
        .inverse = ntt->constants->inverse[prime],
        .accumulate = job->accumulate};
    for (size_t i = xm_first_piece(job, piece); i < xm_end_piece(job, piece); i++) {
        for (size_t l = 0; l < job->k; l += DEPTH, b.accumulate = true) {
            size_t a_entry =
                member * job->m * job->k + row * job->a_row_stride + l * job->a_col_stride;
            size_t b_entry = member * job->b_member_stride + l * job->n + col;
            b.a.data = xm_sequence(ntt, &job->a, prime, a_entry, i) + at;
            b.b.data = xm_sequence(ntt, &job->b, prime, b_entry, piece - i) + at;
            b.depth = xm_min(DEPTH, job->k - l);
            if (b.rows * b.cols <= TILE_COLS * TILE_COLS)
                multiply_block(b);
            else
                multiply_packed(&b, scratch);
        }
    }
}

static void multiply_points(const void *argument, size_t begin, size_t end, void *scratch)
{
    const xm_cpu_ntt_task *task = argument;
    for (size_t item = begin; item < end; item++)
        multiply_segment(task->ntt, task->pointwise, item, scratch);
}

/* Each pair of sequences takes all its steps while it is in cache, and only at as many points as
 * the product has terms. A square is transformed once. */
static void convolutions(const void *argument, size_t begin, size_t end, void *scratch)
{
    (void)scratch;
    const xm_cpu_ntt_task *task = argument;
    const xm_ntt *ntt = task->ntt;
    const xm_sequences *a = task->sequences, *b = task->fellows;
    size_t length = (size_t)1 << ntt->levels;
    size_t points = xm_min(xm_round_up(a->filled + b->filled, LEAF), length);
    for (size_t item = begin; item < end; item++) {
        uint32_t *x = forward_transform(ntt, a, item, points);
        const uint32_t *y = b->data == a->data ? x : forward_transform(ntt, b, item, points);
        size_t prime = item / a->entries;
        field f = {xm_roots_of(ntt, prime, true), ntt->constants->p[prime]};
        vec p = splat(f.p), inverse = splat(ntt->constants->inverse[prime]);
        for (size_t at = 0; at < points; at += LANES) {
            vec u = load(x + at), v = load(y + at);
            store(x + at, reduce(multiply_even(u, v), multiply_even(odd_lanes(u), odd_lanes(v)), p,
                                 inverse));
        }
        xm_roots forward = xm_roots_of(ntt, prime, false);
        memset(x + points, 0, (length - points) * sizeof *x);
        inverse_truncated(x, length, 0, points, &f, &forward);
    }
}

#endif
