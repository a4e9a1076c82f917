/* Arithmetic on one entry of limb planes, for every back end. Compiles as C and as CUDA. */
#ifndef XM_CORE_ENTRY_H
#define XM_CORE_ENTRY_H

#include "core/planes.h"

typedef enum {
    XM_COPY,     /* c = a */
    XM_IDENTITY, /* c = 1 on the diagonal (-1 mod 2, where that is its centred form), else 0 */
    XM_RANDOM,   /* c = uniform in `bits` bits, or mod the modulus */
    XM_ADD,      /* c = a + b, over Z or mod the modulus */
    XM_SUB,      /* c = a - b, likewise */
    XM_SCALE,    /* c = a times the one entry of b, over Z */
    XM_REDUCE,   /* c = a mod the modulus, centred */
    XM_LIFT      /* c = the centred residue a, in 0..n-1 */
} xm_operation;

/* An operation on every entry. c is wide enough for the results, and overlaps neither a nor b. */
typedef struct {
    xm_operation operation;
    xm_planes c, a, b;
    xm_modulus modulus;
    size_t bits;
    uint64_t seed;
} xm_map;

/* Adds `times` (-1, 0 or 1) times the unsigned number n to c, mod 2^(32 width). */
XM_INLINE void xm_entry_add_limbs(const xm_planes *c, size_t at, const uint32_t *n, int64_t times)
{
    int64_t carry = 0;
    for (size_t l = 0; l < c->width; l++) {
        carry += xm_stored_limb(c, at, l) + times * n[l];
        xm_set_limb(c, at, l, (uint32_t)carry);
        carry >>= 32;
    }
}

/* Whether top 2^(32 width) + c >= n, with c unsigned and n of width + 1 limbs. */
XM_INLINE bool xm_entry_reaches(const xm_planes *c, size_t at, uint32_t top, const uint32_t *n)
{
    size_t l = c->width;
    while (l > 0 && top == n[l])
        top = xm_stored_limb(c, at, --l);
    return top >= n[l];
}

/* The fewest bits that hold the entry in two's complement. */
XM_INLINE size_t xm_entry_bits(const xm_planes *a, size_t at)
{
    uint32_t sign = xm_limb(a, at, a->width);
    for (size_t l = a->width; l-- > 0;) {
        uint32_t differing = xm_stored_limb(a, at, l) ^ sign;
        if (differing)
            return 32 * l + xm_bit_length(differing) + 1;
    }
    return 1;
}

/* ---- Sums ---- */

XM_INLINE void xm_entry_add(const xm_map *map, size_t c, size_t a, size_t b, int64_t sign)
{
    const xm_modulus *modulus = &map->modulus;

    /* Over Z/n, a first pass finds the signs of sum - bound and sum - bound + n. */
    int64_t wraps = 0;
    if (modulus->width) {
        int64_t above = 0, below = 0;
        uint32_t above_top = 0, below_top = 0;
        for (size_t l = 0; l <= modulus->width; l++) {
            int64_t excess =
                xm_limb(&map->a, a, l) + sign * xm_limb(&map->b, b, l) - modulus->bound[l];
            above_top = (uint32_t)(above += excess);
            below_top = (uint32_t)(below += excess + modulus->n[l]);
            above >>= 32;
            below >>= 32;
        }
        wraps = !xm_sign_of(above_top) ? -1 : xm_sign_of(below_top) != 0;
    }

    int64_t carry = 0;
    for (size_t l = 0; l < map->c.width; l++) {
        carry += xm_limb(&map->a, a, l) + sign * xm_limb(&map->b, b, l);
        if (wraps)
            carry += wraps * modulus->n[l];
        xm_set_limb(&map->c, c, l, (uint32_t)carry);
        carry >>= 32;
    }
}

XM_INLINE void xm_entry_lift(const xm_map *map, size_t c, size_t a)
{
    uint32_t negative = xm_limb(&map->a, a, map->a.width);
    uint64_t carry = 0;
    for (size_t l = 0; l < map->c.width; l++) {
        carry += (uint64_t)xm_limb(&map->a, a, l) + (map->modulus.n[l] & negative);
        xm_set_limb(&map->c, c, l, (uint32_t)carry);
        carry >>= 32;
    }
}

/* ---- Products ---- */

/* Limb l as a digit of the entry's value: the top one is signed, the rest are not. */
XM_INLINE int64_t xm_entry_digit(const xm_planes *a, size_t at, size_t l)
{
    uint32_t limb = xm_stored_limb(a, at, l);
    return l + 1 == a->width ? (int64_t)(int32_t)limb : (int64_t)limb;
}

/* The sum of the digit products of weight 2^(32 column). */
XM_INLINE __int128 xm_entry_column(const xm_planes *a, size_t a_at, const xm_planes *b, size_t b_at,
                                   size_t column)
{
    __int128 sum = 0;
    size_t end = xm_min(column + 1, a->width);
    for (size_t l = column + 1 - xm_min(column + 1, b->width); l < end; l++)
        sum += (__int128)xm_entry_digit(a, a_at, l) * xm_entry_digit(b, b_at, column - l);
    return sum;
}

XM_INLINE void xm_entry_scale(const xm_map *map, size_t c, size_t a)
{
    __int128 carry = 0;
    for (size_t l = 0; l < map->c.width; l++) {
        carry += xm_entry_column(&map->a, a, &map->b, 0, l);
        xm_set_limb(&map->c, c, l, (uint32_t)carry);
        carry >>= 32;
    }
}

/* ---- Reduction ----
 * Horner's rule from the top limb. A negative entry is preceded by limbs of all ones, worth -1. */

XM_INLINE void xm_entry_reduce_by_word(const xm_map *map, size_t c, size_t a)
{
    uint64_t n = (uint64_t)map->modulus.n[1] << 32 | map->modulus.n[0];
    uint64_t r = xm_limb(&map->a, a, map->a.width) ? n - 1 : 0;
    for (size_t l = map->a.width; l-- > 0;) {
        unsigned __int128 next = (unsigned __int128)r << 32 | xm_stored_limb(&map->a, a, l);
        r = n >> 32 ? (uint64_t)(next % n) : (uint64_t)next % n;
    }
    if (r >= n - n / 2)
        r -= n;
    for (size_t l = 0; l < map->c.width; l++, r >>= 32)
        xm_set_limb(&map->c, c, l, (uint32_t)r);
}

/* For 2^64 < n < 2^(32 width). The remainder so far is kept in c ("short quotient"). */
XM_INLINE void xm_entry_reduce_by_limbs(const xm_map *map, size_t c, size_t a)
{
    const xm_planes *r = &map->c;
    const uint32_t *n = map->modulus.n;
    size_t top = r->width - 1;
    size_t shift = xm_bit_length(n[top]);
    uint64_t divisor = (((uint64_t)n[top] << 32 | n[top - 1]) >> shift) + 1;

    uint32_t negative = xm_limb(&map->a, a, map->a.width);
    for (size_t l = 0; l <= top; l++)
        xm_set_limb(r, c, l, negative);
    xm_entry_add_limbs(r, c, n, negative != 0);

    for (size_t next = map->a.width; next-- > 0;) {
        uint64_t leading =
            (uint64_t)xm_stored_limb(r, c, top) << 32 | xm_stored_limb(r, c, top - 1);
        leading = leading << (32 - shift) | (uint64_t)xm_stored_limb(r, c, top - 2) >> shift;
        uint64_t quotient = leading / divisor, borrow = 0;

        uint32_t incoming = xm_stored_limb(&map->a, a, next);
        for (size_t l = 0; l <= top; l++) {
            uint64_t taken = quotient * n[l] + borrow;
            uint32_t outgoing = xm_stored_limb(r, c, l);
            xm_set_limb(r, c, l, incoming - (uint32_t)taken);
            borrow = (taken >> 32) + (incoming < (uint32_t)taken);
            incoming = outgoing;
        }
        for (uint32_t excess = incoming - (uint32_t)borrow; xm_entry_reaches(r, c, excess, n);) {
            excess -= !xm_entry_reaches(r, c, 0, n);
            xm_entry_add_limbs(r, c, n, -1);
        }
    }
    if (xm_entry_reaches(r, c, 0, map->modulus.bound))
        xm_entry_add_limbs(r, c, n, -1);
}

XM_INLINE void xm_entry_reduce(const xm_map *map, size_t c, size_t a)
{
    const xm_modulus *modulus = &map->modulus;
    if (modulus->power_of_two) {
        for (size_t l = 0; l < modulus->width; l++) {
            uint32_t limb = xm_limb(&map->a, a, l);
            xm_set_limb(&map->c, c, l,
                        l + 1 < modulus->width ? limb : xm_sign_extend(limb, modulus->bits));
        }
    } else if (modulus->width <= 2) {
        xm_entry_reduce_by_word(map, c, a);
    } else {
        xm_entry_reduce_by_limbs(map, c, a);
    }
}

/* ---- Random entries ----
 * Each limb is a function of the seed, the entry's index and its own, so any device may make any
 * part of a matrix. Seeds are promised to give the same matrices in every release. */

/* Output `index` of the SplitMix64 generator that starts at `state`. */
XM_INLINE uint64_t xm_random_word(uint64_t state, uint64_t index)
{
    uint64_t z = state + (index + 1) * 0x9e3779b97f4a7c15U;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9U;
    z = (z ^ z >> 27) * 0x94d049bb133111ebU;
    return z ^ z >> 31;
}

/* Limb l of a uniform number below 2^bits. */
XM_INLINE uint32_t xm_random_limb(uint64_t state, size_t bits, size_t l)
{
    if (32 * l >= bits)
        return 0;
    return (uint32_t)(xm_random_word(state, l) >> (64 - xm_min(32, bits - 32 * l)));
}

XM_INLINE bool xm_random_below(uint64_t state, const xm_modulus *modulus, const uint32_t *limit)
{
    size_t l = modulus->width;
    while (l > 0 && xm_random_limb(state, modulus->bits, l) == limit[l])
        l--;
    return xm_random_limb(state, modulus->bits, l) < limit[l];
}

XM_INLINE void xm_entry_random(const xm_map *map, size_t c, uint64_t index)
{
    const xm_modulus *modulus = &map->modulus;
    uint64_t entry = xm_random_word(xm_random_word(map->seed, 0), index);
    uint64_t state = xm_random_word(entry, 0);

    if (!modulus->width) {
        for (size_t l = 0; l < map->c.width; l++) {
            uint32_t limb = xm_random_limb(state, map->bits, l);
            xm_set_limb(&map->c, c, l,
                        l + 1 < map->c.width ? limb : xm_sign_extend(limb, map->bits));
        }
        return;
    }
    for (uint64_t attempt = 1; !xm_random_below(state, modulus, modulus->n); attempt++)
        state = xm_random_word(entry, attempt);
    for (size_t l = 0; l < modulus->width; l++)
        xm_set_limb(&map->c, c, l, xm_random_limb(state, modulus->bits, l));
    if (!xm_random_below(state, modulus, modulus->bound))
        xm_entry_add_limbs(&map->c, c, modulus->n, -1);
}

/* ---- The whole map ---- */

XM_INLINE void xm_map_entry(const xm_map *map, size_t row, size_t col)
{
    size_t c = xm_at(&map->c, row, col);
    size_t a = xm_at(&map->a, row, col);
    switch (map->operation) {
    case XM_COPY:
        for (size_t l = 0; l < map->c.width; l++)
            xm_set_limb(&map->c, c, l, xm_limb(&map->a, a, l));
        break;
    case XM_IDENTITY:
        xm_set_limb(&map->c, c, 0, row != col ? 0 : map->bits == 1 ? UINT32_MAX : 1);
        break;
    case XM_RANDOM:
        xm_entry_random(map, c, row * map->c.cols + col);
        break;
    case XM_ADD:
    case XM_SUB:
        xm_entry_add(map, c, a, xm_at(&map->b, row, col), map->operation == XM_ADD ? 1 : -1);
        break;
    case XM_SCALE:
        xm_entry_scale(map, c, a);
        break;
    case XM_REDUCE:
        xm_entry_reduce(map, c, a);
        break;
    case XM_LIFT:
        xm_entry_lift(map, c, a);
        break;
    }
}

#endif
