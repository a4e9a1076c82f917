/* From limb planes to sequences of residues and back, with a point in each lane. */
#ifndef XM_CPU_NTT_CONVERT_H
#define XM_CPU_NTT_CONVERT_H

#include "cpu/ntt/transform.h"

enum { SEGMENT = XM_NTT_SEGMENT, GROUP = XM_NTT_GROUP };

/* The limbs of one entry's chunks or values. Rows are an odd number of cache lines long. */
typedef struct {
    uint32_t limb[XM_NTT_PRIMES + 1][SEGMENT + 16];
} limb_rows;

/* The places of a group's entries in the planes. */
typedef struct {
    size_t first, count, at[GROUP];
    bool together; /* it is full, and its entries lie side by side */
} group;

static group nth_group(const xm_ntt_entries *x, size_t entries, size_t index)
{
    group g = {.first = index * GROUP, .count = xm_min(GROUP, entries - index * GROUP)};
    for (size_t e = 0; e < g.count; e++)
        g.at[e] = xm_ntt_at(x, g.first + e);
    g.together = g.count == GROUP && g.at[GROUP - 1] == g.at[0] + GROUP - 1 && x->planes.width > 0;
    return g;
}

/* One limb of such a group at each point, as the planes have it. Points lie far apart there, so
 * they are moved in a loop that does nothing else, in which many misses of the cache overlap. */
typedef uint32_t point_lines[SEGMENT][GROUP];

/* Transposes a square of LANES limbs a side. Each round of zips turns the bits of a limb's index in
 * the square by one place. */
XM_INLINE void transpose(void *to, size_t to_bytes, const void *from, size_t from_bytes)
{
    vec x[LANES], y[LANES];
    XM_UNROLL
    for (size_t i = 0; i < LANES; i++)
        x[i] = load((const char *)from + i * from_bytes);
    XM_UNROLL
    for (size_t round = 0; round < LANE_LEVELS; round++) {
        XM_UNROLL
        for (size_t i = 0; i < LANES; i += 2) {
            y[i] = x[i / 2], y[i + 1] = x[(i + LANES) / 2];
            zip(&y[i], &y[i + 1]);
        }
        XM_UNROLL
        for (size_t i = 0; i < LANES; i++)
            x[i] = y[i];
    }
    XM_UNROLL
    for (size_t i = 0; i < LANES; i++)
        store((char *)to + i * to_bytes, x[i]);
}

/* ---- Splitting ---- */

XM_INLINE vec load_limbs(const xm_planes *planes, size_t at)
{
    return planes->limb_size == 1
               ? shift_signed(load_bytes((const uint8_t *)planes->data + at) << 24, 24)
               : load((const uint32_t *)planes->data + at);
}

/* Limb l of the chunks at `count` points from `first`. The row after their limbs has the signs. */
XM_INLINE void gather(limb_rows *restrict rows, size_t l, const xm_ntt *ntt,
                      const xm_ntt_entries *x, const group *g, size_t first, size_t count,
                      const bool together)
{
    const xm_planes planes = x->planes;
    size_t coefficient = first / ntt->slots, slot = first % ntt->slots;
    size_t chunks = x->chunks, least = l < x->limbs ? 0 : chunks - 1;
    _Alignas(vec) point_lines lines;
    for (size_t t = 0; t < count; t++) {
        size_t offset = coefficient * x->coefficient_stride, limb = slot * x->limbs + l;
        bool present = coefficient < x->length && slot >= least && slot < chunks;
        for (size_t e = 0; together && e < GROUP; e += LANES) {
            size_t at =
                g->at[0] + offset + e + xm_min(limb, planes.width - 1) * planes.plane_stride;
            vec v = present ? load_limbs(&planes, at) : splat(0);
            store(&lines[t][e], limb < planes.width ? v : shift_signed(v, 31));
        }
        for (size_t e = 0; !together && e < g->count; e++)
            rows[e].limb[l][t] = present ? xm_limb(&planes, g->at[e] + offset, limb) : 0;
        if (++slot == ntt->slots)
            slot = 0, coefficient++;
    }
    for (size_t e = 0; together && e < GROUP; e += LANES)
        for (size_t t = 0; t < count; t += LANES)
            transpose(&rows[e].limb[l][t], sizeof *rows, &lines[t][e], sizeof *lines);
}

/* The lowest limb needs no product, since 2^32 < 8p. */
static void take_residues(uint32_t *restrict to, const limb_rows *rows, size_t limbs, size_t signs,
                          size_t count, const xm_factor *power, uint32_t prime)
{
    vec p = splat(prime), negative = splat(prime - power[limbs].w);
    for (size_t t = 0; t < count; t += LANES) {
        vec sum = lower(lower(load(&rows->limb[0][t]), 4 * p), p + p);
        sum = lower(sum + (shift_signed(load(&rows->limb[signs][t]), 31) & negative), p + p);
        for (size_t l = 1; l < limbs; l++)
            sum = lower(sum + times(load(&rows->limb[l][t]), same_factor(power[l]), p), p + p);
        store(to + t, sum);
    }
}

static void split_segments(const void *argument, size_t begin, size_t end, void *scratch)
{
    const xm_cpu_ntt_task *task = argument;
    const xm_ntt *ntt = task->ntt;
    const xm_sequences *to = task->sequences;
    size_t segments = xm_div_up(to->filled, SEGMENT);
    limb_rows *rows = scratch;

    /* A chunk that has all the limbs of a coefficient shows its sign in its own top row. */
    size_t limbs = task->entries->limbs;
    size_t signs = limbs - (task->entries->chunks == 1 && limbs >= task->entries->planes.width);
    for (size_t item = begin; item < end; item++) {
        size_t at = item % segments * SEGMENT, piece = item / segments % to->pieces;
        size_t count = xm_min(SEGMENT, to->filled - at);
        group g = nth_group(task->entries, to->entries, item / segments / to->pieces);
        for (size_t l = 0; l <= signs; l++) {
            if (g.together)
                gather(rows, l, ntt, task->entries, &g, piece * ntt->step + at, count, true);
            else
                gather(rows, l, ntt, task->entries, &g, piece * ntt->step + at, count, false);
        }
        for (size_t e = 0; e < g.count; e++)
            for (size_t i = 0; i < ntt->primes; i++)
                take_residues(xm_sequence(ntt, to, i, g.first + e, piece) + at, &rows[e], limbs,
                              signs, count, ntt->constants->power[i], ntt->constants->p[i]);
    }
}

/* ---- Joining ---- */

/* The residues at a vector of points, each scaled and below p, and then the CRT's quotient. */
XM_INLINE void load_terms(vec *y, const xm_ntt *ntt, const xm_sequences *from, size_t entry,
                          size_t piece, size_t at)
{
    const xm_ntt_constants *k = ntt->constants;
    bool overlaps = piece > 0 && ntt->step + at < (size_t)1 << ntt->levels;
    vec fraction = splat(1U << (XM_NTT_FRACTION_BITS - 1));
    for (size_t i = 0; i < ntt->primes; i++) {
        vec x = splat(0), p = splat(k->p[i]);
        if (piece < from->pieces)
            x = load(xm_sequence(ntt, from, i, entry, piece) + at);
        if (overlaps)
            x += load(xm_sequence(ntt, from, i, entry, piece - 1) + ntt->step + at);
        y[i] = lower(times(x, same_factor(k->scale[i]), p), p);
        fraction += (y[i] >> XM_NTT_DROPPED_BITS) * k->reciprocal[i];
    }
    y[ntt->primes] = fraction >> XM_NTT_FRACTION_BITS;
}

/* The sum of the terms times their weights. A 64-bit lane holds four of the products. */
XM_INLINE void weigh_terms(limb_rows *restrict rows, size_t t, const vec *y, const xm_ntt *ntt,
                           size_t limbs)
{
    wide_vec even = {0}, odd = {0};
    for (size_t l = 0; l < limbs; l++) {
        wide_vec even_carry = {0}, odd_carry = {0};
        for (size_t i = 0; i <= ntt->primes; i += 4) {
            wide_vec u = {0}, v = {0};
            XM_UNROLL
            for (size_t j = i; j < i + 4; j++) {
                if (j > ntt->primes)
                    break;
                vec weight = splat(ntt->constants->weight[j][l]);
                u += multiply_even(y[j], weight);
                v += multiply_even(odd_lanes(y[j]), weight);
            }
            even += u;
            odd += v;
            even_carry += even >> 32;
            odd_carry += odd >> 32;
            even &= UINT32_MAX;
            odd &= UINT32_MAX;
        }
        store(&rows->limb[l][t], low_halves(even, odd));
        even = even_carry;
        odd = odd_carry;
    }
}

/* The values at points first..end-1, in their low limbs. */
static void find_values(limb_rows *rows, const xm_ntt *ntt, const xm_sequences *from, size_t entry,
                        size_t first, size_t end, size_t limbs)
{
    size_t piece = first / ntt->step, at = first % ntt->step;
    for (size_t t = 0; t < end - first; t += LANES) {
        vec y[XM_NTT_PRIMES + 1];
        load_terms(y, ntt, from, entry, piece, at);
        weigh_terms(rows, t, y, ntt, limbs);
        if ((at += LANES) == ntt->step)
            at = 0, piece++;
    }
}

/* Where each point is a whole coefficient, there is nothing to carry. */
static void scatter(const xm_ntt_entries *c, const group *g, const limb_rows *rows, size_t limbs,
                    size_t first, size_t count)
{
    size_t stride = c->coefficient_stride;
    _Alignas(vec) point_lines lines;
    for (size_t l = 0; l < c->planes.width; l++) {
        uint32_t *restrict to = xm_address(&c->planes, first * stride, l);
        size_t row = xm_min(l, limbs - 1);
        int shift = l < limbs ? 0 : 31;
        if (g->together) {
            for (size_t e = 0; e < GROUP; e += LANES)
                for (size_t t = 0; t < count; t += LANES)
                    transpose(&lines[t][e], sizeof *lines, &rows[e].limb[row][t], sizeof *rows);
            to += g->at[0];
            for (size_t t = 0; t < count; t++)
                for (size_t e = 0; e < GROUP; e += LANES)
                    store(to + t * stride + e, shift_signed(load(&lines[t][e]), shift));
        } else {
            for (size_t e = 0; e < g->count; e++)
                for (size_t t = 0; t < count; t++)
                    to[t * stride + g->at[e]] = (uint32_t)((int32_t)rows[e].limb[row][t] >> shift);
        }
    }
}

/* Sums values t..t+count-1, each a chunk above the last, into columns of 32 bits. */
static void add_columns(int64_t *restrict columns, const limb_rows *rows, size_t t, size_t count,
                        const xm_ntt *ntt)
{
    size_t chunk = ntt->chunk, top = ntt->primes - 1;
    memset(columns, 0, (count * chunk + ntt->primes) * sizeof *columns);
    for (size_t l = 0; l < top; l++)
        for (size_t j = 0; j < count; j++)
            columns[j * chunk + l] += rows->limb[l][t + j];
    for (size_t j = 0; j < count; j++)
        columns[j * chunk + top] += (int32_t)rows->limb[top][t + j];
}

/* Writes the limbs of points first..end-1. The rows start at `origin`, to take in the halo. */
static xm_seam carry_segment(const xm_ntt *ntt, const xm_ntt_entries *c, size_t at,
                             const limb_rows *rows, size_t origin, size_t first, size_t end)
{
    int64_t columns[(SEGMENT + XM_NTT_HALO) * XM_NTT_LIMBS + XM_NTT_PRIMES];
    xm_seam seam = {.all = UINT32_MAX};
    size_t stride = c->planes.plane_stride, width = c->planes.width;
    for (size_t t = first, count; t < end; t += count) {
        size_t slot = t % ntt->slots, halo = xm_min(slot, XM_NTT_HALO);
        count = xm_min(end - t, ntt->slots - slot);
        add_columns(columns, rows, t - halo - origin, halo + count, ntt);

        int64_t carry = 0;
        size_t column = 0, stop = (halo + count) * ntt->chunk, l = slot * ntt->chunk;
        for (; column < halo * ntt->chunk; column++)
            carry = (carry + columns[column]) >> 32;
        if (halo > 0) { /* the first column also holds the low limb of the first value */
            seam.in = (uint32_t)(carry + columns[column]);
            seam.in -= rows->limb[0][t - origin];
        }

        uint32_t *to = xm_address(&c->planes, at + t / ntt->slots * c->coefficient_stride, 0);
        for (; column < stop && l < width; column++, l++, carry >>= 32) {
            uint32_t limb = to[l * stride] = (uint32_t)(carry += columns[column]);
            seam.all &= limb;
            seam.any |= limb;
        }
        seam.out = (uint32_t)(carry + columns[stop]);
        if (slot + count < ntt->slots)
            break;
        for (; l < width; column++, l++, carry >>= 32)
            to[l * stride] = (uint32_t)(carry += column < stop + ntt->primes ? columns[column] : 0);
        seam = (xm_seam){seam.in, 0, 0, UINT32_MAX};
    }
    return seam;
}

static void join_segments(const void *argument, size_t begin, size_t end, void *scratch)
{
    const xm_ntt *ntt = ((const xm_cpu_ntt_task *)argument)->ntt;
    const xm_join *job = ((const xm_cpu_ntt_task *)argument)->join;
    size_t points = xm_ntt_points(ntt, &job->c), segments = xm_div_up(points, SEGMENT);
    bool whole = ntt->slots == 1;
    limb_rows *rows = scratch;
    size_t limbs = whole ? xm_min(ntt->primes, job->c.planes.width) : ntt->primes;
    for (size_t item = begin; item < end; item++) {
        size_t segment = item % segments, first = segment * SEGMENT;
        size_t stop = xm_min(first + SEGMENT, points);
        size_t origin = first % ntt->slots ? first - LANES : first;
        group g = nth_group(&job->c, job->from.entries, item / segments);
        for (size_t e = 0; e < g.count; e++) {
            find_values(rows + (whole ? e : 0), ntt, &job->from, g.first + e, origin, stop, limbs);
            if (!whole)
                job->seams[segment * job->from.entries + g.first + e] =
                    carry_segment(ntt, &job->c, g.at[e], rows, origin, first, stop);
        }
        if (whole)
            scatter(&job->c, &g, rows, limbs, first, stop - first);
    }
}

#endif
