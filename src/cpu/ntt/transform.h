/* Number-theoretic transforms in vectors, with Harvey's lazy butterflies.
 *
 * A file of kernels provides vector.h, includes this, and defines the operations declared here.
 */
#ifndef XM_CPU_NTT_TRANSFORM_H
#define XM_CPU_NTT_TRANSFORM_H

#include "cpu/ntt/kernels.h"
#include "cpu/vector.h"

typedef uint64_t wide_vec __attribute__((vector_size(4 * LANES)));

/* The full products of the even lanes. */
XM_INLINE wide_vec multiply_even(vec x, vec y);

/* The low halves of two vectors, or the high ones, as the even and the odd lanes of one. */
XM_INLINE vec low_halves(wide_vec even, wide_vec odd);
XM_INLINE vec high_halves(wide_vec even, wide_vec odd);

/* Lane i is from[i % count], for a power of two up to LANES. */
XM_INLINE vec repeat(const uint32_t *from, size_t count);

/* The perfect shuffle of the lanes of two vectors, x0 y0 x1 y1 ..., and its inverse. */
XM_INLINE void zip(vec *x, vec *y);
XM_INLINE void unzip(vec *x, vec *y);

/* ---- Arithmetic ---- */

XM_INLINE vec odd_lanes(vec x)
{
    return (vec)((wide_vec)x >> 32);
}

/* From below 2 bound to below bound. */
XM_INLINE vec lower(vec x, vec bound)
{
    return lesser(x, x - bound);
}

/* These two take and give residues below 2p. */
XM_INLINE vec minus(vec x, vec y, vec p)
{
    return lower(x - y + (p + p), p + p);
}

XM_INLINE vec halve(vec x, vec p)
{
    return (x + (p & -(x & 1))) >> 1;
}

typedef struct {
    vec w, quotient, odd_quotient;
} factor;

XM_INLINE factor same_factor(xm_factor f)
{
    return (factor){splat(f.w), splat(f.quotient), splat(f.quotient)};
}

XM_INLINE factor root_of(const xm_roots *roots, size_t block)
{
    return same_factor((xm_factor){roots->w[block], roots->quotient[block]});
}

/* x w mod p, below 2p, for any x. */
XM_INLINE vec times(vec x, factor f, vec p)
{
    vec q = high_halves(multiply_even(x, f.quotient), multiply_even(odd_lanes(x), f.odd_quotient));
    return x * f.w - q * p;
}

/* Forward, all is below 4p; backward, below 2p. */
XM_INLINE void butterfly(vec *x, vec *y, factor f, vec p, bool inverse)
{
    if (inverse) {
        vec difference = *x - *y + (p + p);
        *x = lower(*x + *y, p + p);
        *y = times(difference, f, p);
    } else {
        vec u = lower(*x, p + p), v = times(*y, f, p);
        *x = u + v;
        *y = u + (p + p) - v;
    }
}

/* ---- Transforms ----
 * Block j of a level splits into blocks 2j and 2j + 1 of the next. */

enum { LANE_LEVELS = LANES == 4 ? 2 : LANES == 8 ? 3 : 4, LEAF_LEVELS = 3 };
enum { LEAF_VECTORS = 1 << LEAF_LEVELS, LEAF = LEAF_VECTORS * LANES };

typedef struct {
    xm_roots roots;
    uint32_t p;
} field;

/* `levels` levels of block j, on one vector from each of its parts. */
XM_INLINE void across_vectors(vec *x, size_t levels, size_t j, field f, bool inverse)
{
    XM_UNROLL
    for (size_t step = 0; step < levels; step++) {
        size_t level = inverse ? levels - 1 - step : step, half = (size_t)1 << (levels - 1 - level);
        XM_UNROLL
        for (size_t i = 0; i < (size_t)1 << (levels - 1); i++) {
            size_t block = i / half;
            factor root = root_of(&f.roots, (j << level) + block);
            butterfly(&x[i + block * half], &x[i + block * half + half], root, splat(f.p), inverse);
        }
    }
}

/* The last levels of leaf j. Each zip moves the top bit of a lane's number out to choose between
 * two vectors, and brings in a bit of the block's number at the bottom. */
XM_INLINE void within_vectors(vec *x, size_t j, field f, bool inverse)
{
    XM_UNROLL
    for (size_t step = 0; step < LANE_LEVELS; step++) {
        size_t blocks = inverse ? (size_t)LANES >> step : (size_t)2 << step;
        XM_UNROLL
        for (size_t i = 0; i < LEAF_VECTORS; i += 2) {
            size_t at = (j * LEAF_VECTORS + i) / 2 * blocks;
            vec quotient = repeat(f.roots.quotient + at, blocks);
            factor root = {repeat(f.roots.w + at, blocks), quotient, odd_lanes(quotient)};
            if (!inverse)
                zip(&x[i], &x[i + 1]);
            butterfly(&x[i], &x[i + 1], root, splat(f.p), inverse);
            if (inverse)
                unzip(&x[i], &x[i + 1]);
        }
    }
}

XM_INLINE void leaf(uint32_t *data, size_t j, field f, bool inverse)
{
    vec x[LEAF_VECTORS], p = splat(f.p);
    XM_UNROLL
    for (size_t i = 0; i < LEAF_VECTORS; i++)
        x[i] = load(data + i * LANES);
    if (inverse)
        within_vectors(x, j, f, true);
    across_vectors(x, LEAF_LEVELS, j, f, inverse);
    if (!inverse)
        within_vectors(x, j, f, false);
    XM_UNROLL
    for (size_t i = 0; i < LEAF_VECTORS; i++)
        store(data + i * LANES, inverse ? x[i] : lower(lower(x[i], p + p), p));
}

/* One or two levels of block j, which has `size` points. */
XM_INLINE void pass(uint32_t *restrict data, size_t size, size_t levels, size_t j, field f,
                    bool inverse)
{
    size_t stride = size >> levels;
    for (size_t at = 0; at < stride; at += LANES) {
        vec x[4];
        XM_UNROLL
        for (size_t i = 0; i < (size_t)1 << levels; i++)
            x[i] = load(data + i * stride + at);
        across_vectors(x, levels, j, f, inverse);
        XM_UNROLL
        for (size_t i = 0; i < (size_t)1 << levels; i++)
            store(data + i * stride + at, x[i]);
    }
}

/* Depth first, so that all but the top levels work in cache. Only the leaves that start below point
 * `wanted` are finished. */
static void forward_block(uint32_t *data, size_t size, size_t j, size_t wanted, const field *f)
{
    if (size == LEAF) {
        leaf(data, j, *f, false);
        return;
    }
    size_t parts = size == (size_t)2 * LEAF ? 2 : 4, part = size / parts;
    if (parts == 2)
        pass(data, size, 1, j, *f, false);
    else
        pass(data, size, 2, j, *f, false);
    for (size_t i = 0; i < parts && i * part < wanted; i++)
        forward_block(data + i * part, part, j * parts + i, wanted - i * part, f);
}

static void inverse_block(uint32_t *data, size_t size, size_t j, const field *f)
{
    if (size == LEAF) {
        leaf(data, j, *f, true);
        return;
    }
    size_t parts = size == (size_t)2 * LEAF ? 2 : 4;
    for (size_t i = 0; i < parts; i++)
        inverse_block(data + i * (size / parts), size / parts, j * parts + i, f);
    if (parts == 2)
        pass(data, size, 1, j, *f, true);
    else
        pass(data, size, 2, j, *f, true);
}

/* The first `count` coefficients of block j, from so many of its transformed points and its other
 * coefficients, which follow those ("truncated transforms"). The count is a multiple of LEAF. */
static void inverse_truncated(uint32_t *data, size_t size, size_t j, size_t count, const field *f,
                              const xm_roots *forward)
{
    if (count == size)
        inverse_block(data, size, j, f);
    if (count == size || count == 0)
        return;
    size_t half = size / 2, rest = count % half;
    uint32_t *low = data, *high = data + half;
    vec p = splat(f->p);
    factor root = root_of(forward, j), inverse = root_of(&f->roots, j);
    if (count < half) {
        for (size_t i = rest; i < half; i += LANES)
            store(low + i, halve(lower(load(low + i) + times(load(high + i), root, p), p + p), p));
        inverse_truncated(low, half, 2 * j, rest, f, forward);
        for (size_t i = 0; i < rest; i += LANES) {
            vec u = load(low + i), v = minus(u, times(load(high + i), root, p), p);
            store(low + i, lower(u + v, p + p));
        }
        return;
    }
    inverse_block(low, half, 2 * j, f);
    for (size_t i = rest; i < half; i += LANES) {
        vec u = load(low + i), v = minus(u, times(load(high + i), root, p), p);
        store(low + i, lower(u + v, p + p));
        store(high + i, v);
    }
    inverse_truncated(high, half, 2 * j + 1, rest, f, forward);
    for (size_t i = 0; i < rest; i += LANES) {
        vec u = load(low + i), v = load(high + i);
        butterfly(&u, &v, inverse, p, true);
        store(low + i, u);
        store(high + i, v);
    }
}

/* Sequences are numbered as [prime][entry][piece]. */
static uint32_t *nth_sequence(field *f, const xm_ntt *ntt, const xm_sequences *s, size_t item,
                              bool inverse)
{
    size_t count = s->entries * s->pieces, prime = item / count;
    *f = (field){xm_roots_of(ntt, prime, inverse), ntt->constants->p[prime]};
    return xm_sequence(ntt, s, prime, 0, item % count);
}

/* Finds the first `wanted` points. While the upper half of a block is zero, its level only copies
 * the lower half. */
static uint32_t *forward_transform(const xm_ntt *ntt, const xm_sequences *s, size_t item,
                                   size_t wanted)
{
    size_t size = (size_t)1 << ntt->levels;
    while (size > LEAF && s->filled <= size / 2)
        size /= 2;
    field f;
    uint32_t *data = nth_sequence(&f, ntt, s, item, false);
    memset(data + s->filled, 0, (size - s->filled) * sizeof *data);
    for (size_t j = xm_div_up(wanted, size); j-- > 0;) {
        if (j > 0)
            memcpy(data + j * size, data, size * sizeof *data);
        forward_block(data + j * size, size, j, wanted - j * size, &f);
    }
    return data;
}

static void forward_transforms(const void *argument, size_t begin, size_t end, void *scratch)
{
    (void)scratch;
    const xm_cpu_ntt_task *task = argument;
    for (size_t item = begin; item < end; item++)
        forward_transform(task->ntt, task->sequences, item, (size_t)1 << task->ntt->levels);
}

static void inverse_transforms(const void *argument, size_t begin, size_t end, void *scratch)
{
    (void)scratch;
    const xm_cpu_ntt_task *task = argument;
    for (size_t item = begin; item < end; item++) {
        field f;
        uint32_t *data = nth_sequence(&f, task->ntt, task->sequences, item, true);
        inverse_block(data, (size_t)1 << task->ntt->levels, 0, &f);
    }
}

#endif
