/* Schoolbook products and long division, on as many entries at once as there are lanes: one in a
 * thread of the GPU, and up to eight in a vector of the CPU. Compiles as C and as CUDA.
 *
 * A lane has 64 bits, and mostly holds one limb. A mask is a limb of all ones or all zeros. The
 * includer defines LANES_INLINE, LANES_UNROLL, LANES_UNROLL_ROWS, and these:
 *
 *   lane, real         the lanes, and as many doubles
 *   cell               how a limb of each lane is kept in memory
 *   strip              the lanes' entries in some planes, with a `width`
 *   get, put           limb l < width of a strip; `put` ignores the upper half of a lane
 *   times              the product of two limbs
 *   any                whether some lane is not zero
 *   to_real, floor_of  conversions of numbers from 0 to 2^33
 *   place              one limb's worth of a running sum, in any form that spares carries
 *   add_row            adds a limb times a factor to a sum, and shifts out its lowest limb
 *   place_value        place j of a sum, as a number below 2^33
 */
#ifndef XM_CORE_LANES_H
#define XM_CORE_LANES_H

#include "core/entry.h"

#define LIMB UINT64_C(0xffffffff)

LANES_INLINE lane everywhere(uint64_t x)
{
    lane zero = {0};
    return zero + x;
}

LANES_INLINE lane mask_if(lane bit)
{
    return -bit & LIMB;
}

LANES_INLINE lane zero_mask(lane limb)
{
    return (limb - 1) >> 32;
}

LANES_INLINE lane sign_mask(const strip *a)
{
    return a->width ? mask_if(get(a, a->width - 1) >> 31) : everywhere(0);
}

/* The next limb of a sum, whose carry is kept. */
LANES_INLINE lane ripple(lane *carry, lane terms)
{
    lane sum = terms + *carry;
    *carry = sum >> 32;
    return sum & LIMB;
}

/* ---- Products ---- */

/* Writes c = a b. `factor` and `sum` have room for `width` >= 1 limbs, which hold b. With a
 * constant width they stay in registers while a streams past, so a may be of any width.
 *
 * Both operands are negated where b is negative. Rows are unrolled `group` at a time. */
LANES_INLINE void multiply_lanes(const strip *c, const strip *a, const strip *b, lane *factor,
                                 place *sum, const unsigned width, const unsigned group)
{
    const place empty = {0};
    lane flip = sign_mask(b), carry = flip & 1;
    LANES_UNROLL
    for (unsigned j = 0; j < width; j++) {
        factor[j] = ripple(&carry, j < b->width ? get(b, j) ^ flip : everywhere(0));
        sum[j] = empty;
    }

    lane negative = sign_mask(a);
    unsigned rows = (unsigned)xm_min(a->width, c->width);
    carry = flip & 1;
    unsigned row = 0;
    for (; group > 1 && row + group <= rows; row += group) {
        LANES_UNROLL
        for (unsigned k = 0; k < group; k++)
            put(c, row + k, add_row(sum, factor, ripple(&carry, get(a, row + k) ^ flip), width));
    }
    LANES_UNROLL_ROWS
    for (; row < rows; row++)
        put(c, row, add_row(sum, factor, ripple(&carry, get(a, row) ^ flip), width));

    /* The limbs of a negative number are worth 2^(32 rows) too much. */
    negative = ripple(&carry, negative ^ flip);
    carry = everywhere(1);
    LANES_UNROLL
    for (unsigned j = 0; j < width; j++) {
        lane limb = ripple(&carry, place_value(sum, j, width) + ((factor[j] & negative) ^ LIMB));
        if (rows + j < c->width)
            put(c, rows + j, limb);
    }
    for (unsigned l = rows + width; l < c->width; l++)
        put(c, l, carry + LIMB);
}

/* ---- Division ---- */

/* Zeros below each operand, for the estimates to read. */
enum { GUARD_CELLS = 2 };

/* Cells that a division needs. Lanes whose divisors differ in length need `b_width` more. */
XM_INLINE size_t division_cells(size_t a_width, size_t b_width)
{
    return xm_max(a_width, b_width) + 1 + b_width + 2 * (size_t)GUARD_CELLS;
}

/* Sets x to |a|, and returns the OR of its limbs. */
LANES_INLINE lane load_magnitude(cell *x, const strip *a, lane sign)
{
    lane carry = sign & 1, seen = everywhere(0);
    x[-1] = x[-2] = (cell)everywhere(0);
    LANES_UNROLL_ROWS
    for (unsigned l = 0; l < a->width; l++)
        seen |= x[l] = (cell)ripple(&carry, get(a, l) ^ sign);
    return seen;
}

/* Writes x + increment, negated where `flip` is set. */
LANES_INLINE void store_signed(const strip *c, const cell *x, unsigned length, lane increment,
                               lane flip)
{
    lane carry = (flip ^ increment) & 1;
    unsigned l = 0;
    for (; l < xm_min(length, c->width); l++)
        put(c, l, ripple(&carry, x[l] ^ flip));
    for (; l < c->width; l++)
        put(c, l, flip + carry);
}

/* Moves the chosen lanes up or down by a limb. x[-1] or x[length] comes in. */
LANES_INLINE void raise_lanes(cell *x, unsigned length, lane chosen)
{
    for (cell *to = x + length; to-- > x;)
        to[0] ^= (cell)((to[0] ^ to[-1]) & chosen);
}

LANES_INLINE void lower_lanes(cell *x, unsigned length, lane chosen)
{
    for (cell *to = x; to < x + length; to++)
        to[0] ^= (cell)((to[0] ^ to[1]) & chosen);
}

/* start + scale (top[0] + top[-1] 2^-32 + top[-2] 2^-64). */
LANES_INLINE real leading(double start, real scale, const cell *top)
{
    return (to_real(top[0]) * scale + start) +
           (to_real(top[-1]) * (scale * 0x1p-32) + to_real(top[-2]) * (scale * 0x1p-64));
}

/* Replaces u[0..n], which is below 2^32 v, by its remainder and, on top, the quotient. The estimate
 * is the quotient or, rarely, one more ("quotient digit"). */
LANES_INLINE void divide_step(cell *__restrict__ u, const cell *__restrict__ v, unsigned n,
                              real reciprocal)
{
    lane digit = floor_of(leading(0x1p-14, reciprocal, u + n)), borrow = everywhere(0);
    digit -= digit >> 32;
    LANES_UNROLL_ROWS
    for (unsigned i = 0; i < n; i++)
        u[i] = (cell)(ripple(&borrow, times(digit, v[i]) + (u[i] ^ LIMB)) ^ LIMB);

    lane excess = (u[n] - borrow) >> 32;
    if (any(excess)) {
        lane carry = everywhere(0);
        for (unsigned i = 0; i < n; i++)
            u[i] = (cell)ripple(&carry, u[i] + (v[i] & excess));
        digit -= excess & 1;
    }
    u[n] = (cell)digit;
}

/* Where the magnitude of the quotient is rounded up, given the remainder u of the magnitudes. */
LANES_INLINE lane rounds_away(const cell *u, const cell *v, unsigned n, lane a_sign, lane b_sign,
                              xm_rounding rounding)
{
    if (rounding == XM_CENTRE) { /* 2u - v - (a < 0) >= 0 */
        lane carry = ~a_sign & 1;
        for (unsigned i = 0; i < n; i++)
            ripple(&carry, (lane)u[i] + u[i] + (v[i] ^ LIMB));
        return zero_mask(carry) ^ LIMB;
    }
    lane seen = everywhere(0);
    for (unsigned i = 0; i < n; i++)
        seen |= u[i];
    return (rounding == XM_FLOOR ? a_sign ^ b_sign : a_sign) & ~zero_mask(seen);
}

/* Writes q and r, unless a divisor is zero. Returns the mask of those that are. */
LANES_INLINE lane divide_lanes(const strip *q, const strip *r, const strip *a, const strip *b,
                               xm_rounding rounding, cell *cells)
{
    unsigned m = (unsigned)a->width, n = (unsigned)b->width;
    cell *v = cells + GUARD_CELLS, *u = v + n + GUARD_CELLS;
    lane a_sign = sign_mask(a), b_sign = sign_mask(b);
    lane zero = zero_mask(load_magnitude(v, b, b_sign));
    if (any(zero))
        return zero;
    load_magnitude(u, a, a_sign);

    /* Give every divisor a top limb that is not zero. */
    while (!any(v[n - 1]))
        n--;
    lane raised = everywhere(0);
    for (lane shorter; any(shorter = zero_mask(v[n - 1])); raised += shorter & 1) {
        u[m++] = (cell)everywhere(0);
        raise_lanes(u, m, shorter);
        raise_lanes(v, n, shorter);
    }
    do
        u[m++] = (cell)everywhere(0);
    while (m <= n);

    real reciprocal = 0x1p32 / leading(0, to_real(everywhere(1)), v + n - 1);
    for (unsigned j = m - n; j-- > 0;)
        divide_step(u + j, v, n, reciprocal);

    lane away = everywhere(0);
    if (rounding != XM_TRUNCATE)
        away = rounds_away(u, v, n, a_sign, b_sign, rounding);
    store_signed(q, u + n, m - n, away, a_sign ^ b_sign);
    if (rounding != XM_TRUNCATE) {
        lane carry = away & 1;
        for (unsigned i = 0; i < n; i++)
            u[i] = (cell)ripple(&carry, (u[i] ^ away) + (v[i] & away));
    }
    u[n] = (cell)everywhere(0);
    for (; any(raised); raised -= ~zero_mask(raised) & 1)
        lower_lanes(u, n, zero_mask(raised) ^ LIMB);
    store_signed(r, u, n, everywhere(0), a_sign ^ away);
    return zero;
}

#endif
