/* Sums and reductions mod an n of one or two limbs, with a whole residue in each lane, so that
 * nothing carries. In lanes of 64 bits, the even entries are apart from the odd ones.
 *
 * The includer defines `lane`, `real`, `to_real` and `multiply_add` as kernel/lanes.h has them. */
#ifndef XM_CPU_LIMBS_WORDS_H
#define XM_CPU_LIMBS_WORDS_H

#include "cpu/limbs/strips.h"

/* n mod 2^64. */
XM_INLINE uint64_t word_modulus(const xm_modulus *modulus)
{
    return (uint64_t)modulus->n[1] << 32 | modulus->n[0];
}

typedef struct {
    lane even, odd;
} word_lanes;

/* Limbs l and l + 1. */
XM_INLINE word_lanes words_at(const strip *s, size_t l)
{
    lane low = (lane)limbs(s, l), high = (lane)limbs(s, l + 1);
    return (word_lanes){(low & UINT32_MAX) | high << 32,
                        low >> 32 | (high & ~(uint64_t)UINT32_MAX)};
}

XM_INLINE void set_words(const strip *s, word_lanes x)
{
    set_limbs(s, 0, (vec)((x.even & UINT32_MAX) | x.odd << 32));
    if (s->width > 1)
        set_limbs(s, 1, (vec)(x.even >> 32 | (x.odd & ~(uint64_t)UINT32_MAX)));
}

XM_INLINE lane negatives(lane x)
{
    return (lane)((signed_pairs)x >> 63);
}

/* ---- Sums ----
 * With y lifted to 0..n-1, x - y is below the centred range just if x < y - floor(n/2). Both sides
 * of that are centred, so they fit a lane. If n fills the lane and reads as 0, the lane wraps by
 * itself. */

XM_INLINE vec subtract_limbs(vec x, vec y, uint32_t n)
{
    y += n & shift_signed(y, 31);
    return x - y + (n & (vec)((signed_vec)x < (signed_vec)(y - n / 2)));
}

XM_INLINE lane subtract_words(lane x, lane y, uint64_t n)
{
    y += n & negatives(y);
    return x - y + (n & (lane)((signed_pairs)x < (signed_pairs)(y - n / 2)));
}

/* A sum subtracts the negative, which is at most n/2 in magnitude too. */
XM_INLINE void add_word_vector(const operands *run, uint64_t n, uint32_t flip, const size_t width,
                               size_t j, size_t count, const bool plain)
{
    operands o = parts_of(run, j, count, plain);
    if (plain)
        o.c.width = o.a.width = o.b.width = width;
    if (width == 1) {
        vec y = (limbs(&o.b, 0) ^ flip) - flip;
        set_limbs(&o.c, 0, subtract_limbs(limbs(&o.a, 0), y, (uint32_t)n));
    } else {
        word_lanes x = words_at(&o.a, 0), y = words_at(&o.b, 0);
        lane flips = (lane)splat(flip);
        set_words(&o.c, (word_lanes){subtract_words(x.even, (y.even ^ flips) - flips, n),
                                     subtract_words(x.odd, (y.odd ^ flips) - flips, n)});
    }
}

static void add_mod_word(const void *argument, size_t begin, size_t end, void *scratch)
{
    (void)scratch;
    const xm_limb_task *task = argument;
    uint64_t n = word_modulus(&task->map.modulus);
    uint32_t flip = task->map.operation == XM_ADD ? UINT32_MAX : 0;
    for (size_t i = begin; i < end; i++) {
        const operands o = operands_of(&task->map, xm_nth_run(task, i));
        bool plain = are_plain(&o) && xm_min(o.a.width, o.b.width) >= o.c.width;
        if (o.c.width == 1)
            EACH_VECTOR(add_word_vector, LANES, o.c.count, plain, &o, n, flip, 1);
        else
            EACH_VECTOR(add_word_vector, LANES, o.c.count, plain, &o, n, flip, 2);
    }
}

/* ---- Reductions ---- */

enum { QUOTIENT_BITS = 45 };

/* The limbs of an entry, up to which the processor overlaps the steps of neighbouring vectors. */
enum { MOST_SHORT_STEPS = 4 };

/* The centred residue of x = 2^32 high + low, for a signed word and a limb with |x| at most
 * 2^QUOTIENT_BITS n ("word remainder"). Adding `rounder` leaves an integer in a double's low bits.
 */
XM_INLINE lane reduce_step(lane high, lane low, uint64_t n, double reciprocal)
{
    const real zero = {0}, radix = zero + 0x1p32, rounder = zero + 0x1.8p52;
    real x = to_real(high >> 32 ^ 1U << 31) - 0x1p31;
    x = multiply_add(multiply_add(x, radix, to_real(high & UINT32_MAX)), radix, to_real(low));
    lane sixteenths = (lane)multiply_add(x, zero + 16 * reciprocal, rounder + 10);
    lane r = (high << 32 | low) - ((sixteenths >> 4) - ((lane)rounder >> 4)) * n;
    return r + (n & negatives((r + n / 2) & ~(sixteenths << 60)));
}

/* Sets c to the residue of limb l of a, under limbs `first` and up of b. */
XM_INLINE void reduce_vector(const operands *run, uint64_t n, double reciprocal, size_t l,
                             size_t first, size_t j, size_t count, const bool plain)
{
    const operands o = parts_of(run, j, count, plain);
    word_lanes high = words_at(&o.b, first);
    lane low = (lane)stored_limbs(&o.a, l);
    set_words(&o.c, (word_lanes){reduce_step(high.even, low & UINT32_MAX, n, reciprocal),
                                 reduce_step(high.odd, low >> 32, n, reciprocal)});
}

/* Shoup's product x w mod n, for any limb x, where w < n < 2^31 and the quotient is
 * floor(2^32 w / n). It is below 2n at first, which fits a limb. */
XM_INLINE vec scale_limbs(vec x, uint32_t w, uint32_t quotient, uint32_t n)
{
    vec r = x * w - multiply_high(x, quotient) * n;
    return lesser(r, r - n);
}

typedef struct {
    uint32_t n, reciprocal;   /* floor(2^32 / n) */
    uint32_t radix, quotient; /* 2^32 mod n */
} short_modulus;

/* Horner's rule in lanes of 32 bits, for 1 < n < 2^31. Each step leaves a sum of two residues. */
XM_INLINE void reduce_short_vector(const operands *run, short_modulus m, size_t j, size_t count,
                                   const bool plain)
{
    const operands o = parts_of(run, j, count, plain);
    size_t l = o.a.width - 1;
    vec top = stored_limbs(&o.a, l);
    vec r = scale_limbs(top, 1, m.reciprocal, m.n) + (shift_signed(top, 31) & (m.n - m.radix));
    while (l-- > 0)
        r = scale_limbs(r, m.radix, m.quotient, m.n) +
            scale_limbs(stored_limbs(&o.a, l), 1, m.reciprocal, m.n);
    r = lesser(r, r - m.n) + m.n / 2;
    set_limbs(&o.c, 0, lesser(r, r - m.n) - m.n / 2);
}

static void reduce_mod_short(const xm_limb_task *task, uint32_t n, size_t begin, size_t end)
{
    const uint64_t base = (uint64_t)1 << 32, radix = base % n;
    const short_modulus m = {n, (uint32_t)(base / n), (uint32_t)radix,
                             (uint32_t)(base * radix / n)};
    for (size_t i = begin; i < end; i++) {
        operands o = operands_of(&task->map, xm_nth_run(task, i));
        o.b = o.a;
        EACH_VECTOR(reduce_short_vector, LANES, o.c.count, are_plain(&o), &o, m);
    }
}

/* Horner's rule, which starts from as many limbs as n allows. A step waits long for the one before
 * it, so a whole run takes each in turn. */
static void reduce_mod_word(const void *argument, size_t begin, size_t end, void *scratch)
{
    (void)scratch;
    const xm_limb_task *task = argument;
    uint64_t n = word_modulus(&task->map.modulus);
    if (n > 1 && n <= INT32_MAX && task->map.a.width <= MOST_SHORT_STEPS) {
        reduce_mod_short(task, (uint32_t)n, begin, end);
        return;
    }
    double reciprocal = 1 / (double)n;
    size_t at_once = (xm_bit_length(n) + QUOTIENT_BITS) / 32;
    for (size_t i = begin; i < end; i++) {
        operands o = operands_of(&task->map, xm_nth_run(task, i));
        o.b = o.a;
        size_t first = o.a.width + 1 - xm_min(o.a.width, at_once);
        for (size_t l = first; l-- > 0; o.b = o.c, first = 0)
            EACH_VECTOR(reduce_vector, LANES, o.c.count, are_plain(&o), &o, n, reciprocal, l,
                        first);
    }
}

#endif
