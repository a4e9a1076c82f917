/* Products for want of vectors that multiply. Vectors of four limbs take the entries' magnitudes
 * and transpose them into words, GMP multiplies those, and the products go back in the same way.
 * The includer defines WIDEST_FACTOR. */
#ifndef XM_CPU_LIMBS_MAGNITUDES_H
#define XM_CPU_LIMBS_MAGNITUDES_H

#include "base/square.h"
#include "cpu/limbs/strips.h"

/* Entries that take each step together. A vector that is loaded just after its words were stored
 * would wait for them. */
enum { STAGED = 16 };

_Static_assert(sizeof(uint32_t) * STAGED * 2 * (XM_WIDEST_OPERAND + WIDEST_FACTOR + 2 * LANES) <=
                   XM_SCRATCH_SIZE,
               "a stage fits the scratch");

/* The magnitudes of a stage, one after another. */
typedef struct {
    mp_limb_t *data;
    size_t size, stride; /* in words; zeros fill an even stride */
} magnitudes;

XM_INLINE magnitudes magnitudes_at(mp_limb_t *data, size_t size)
{
    return (magnitudes){data, size, xm_round_up(size, 2)};
}

/* The next limbs of x, or of -x in the lanes that `flip` has set. The carry starts as that mask. */
XM_INLINE vec flip_limbs(vec *carry, vec x, vec flip)
{
    vec flipped = (x ^ flip) - *carry;
    *carry &= (vec)(x == 0);
    return flipped;
}

XM_INLINE void take_magnitudes(magnitudes to, const strip *stage, size_t j, size_t count,
                               const bool plain)
{
    const strip s = part_of(stage, j, count, plain);
    vec flip = signs(&s), carry = flip;
    for (size_t l = 0; l < s.width; l += LANES) {
        vec x[LANES];
        XM_UNROLL
        for (size_t k = 0; k < LANES; k++)
            x[k] = flip_limbs(&carry, l + k < s.width ? stored_limbs(&s, l + k) : flip, flip);
        xm_transpose_square(x);
        XM_UNROLL
        for (size_t k = 0; k < LANES; k++)
            store(to.data + (j + k) * to.stride + l / 2, x[k]);
    }
}

XM_INLINE void give_products(const operands *stage, magnitudes from, size_t j, size_t count,
                             const bool plain)
{
    const operands o = parts_of(stage, j, count, plain);
    vec flip = signs(&o.a) ^ signs(&o.b), carry = flip;
    for (size_t l = 0; l < o.c.width; l += LANES) {
        vec x[LANES];
        XM_UNROLL
        for (size_t k = 0; k < LANES; k++)
            x[k] = l / 2 < from.size ? load(from.data + (j + k) * from.stride + l / 2) : splat(0);
        xm_transpose_square(x);
        XM_UNROLL
        for (size_t k = 0; k < LANES; k++)
            if (l + k < o.c.width)
                set_limbs(&o.c, l + k, flip_limbs(&carry, x[k], flip));
    }
}

/* The schoolbook on n words each, which for one or two takes less time than a call of GMP. */
XM_INLINE void multiply_short(mp_limb_t *restrict z, const mp_limb_t *x, const mp_limb_t *y,
                              const size_t n)
{
    for (size_t i = 0; i < n; i++) {
        mp_limb_t carry = 0;
        for (size_t k = 0; k < n; k++) {
            unsigned __int128 sum = (unsigned __int128)x[i] * y[k] + (i ? z[i + k] : 0) + carry;
            z[i + k] = (mp_limb_t)sum;
            carry = (mp_limb_t)(sum >> 64);
        }
        z[i + n] = carry;
    }
}

XM_INLINE void multiply_stage(const operands *run, mp_limb_t *scratch, size_t j, size_t count,
                              const bool plain)
{
    const operands o = parts_of(run, j, count, plain);
    magnitudes x = magnitudes_at(scratch, xm_div_up(o.a.width, 2));
    magnitudes y = magnitudes_at(x.data + STAGED * x.stride, xm_div_up(o.b.width, 2));
    magnitudes z = magnitudes_at(y.data + STAGED * y.stride, x.size + y.size);
    EACH_VECTOR(take_magnitudes, LANES, count, plain, x, &o.a);
    EACH_VECTOR(take_magnitudes, LANES, count, plain, y, &o.b);
    for (size_t e = 0; e < count; e++) {
        mp_limb_t *product = z.data + e * z.stride;
        const mp_limb_t *u = x.data + e * x.stride, *v = y.data + e * y.stride;
        product[z.stride - 1] = 0;
        if (x.size == 1)
            multiply_short(product, u, v, 1);
        else if (x.size == 2)
            multiply_short(product, u, v, 2);
        else
            mpn_mul(product, u, (mp_size_t)x.size, v, (mp_size_t)y.size);
    }
    EACH_VECTOR(give_products, LANES, count, plain, &o, z);
}

static void multiply(const void *argument, size_t begin, size_t end, void *scratch)
{
    const xm_limb_task *task = argument;
    for (size_t i = begin; i < end; i++) {
        const operands o = operands_of(&task->map, xm_nth_run(task, i));
        EACH_VECTOR(multiply_stage, STAGED, o.c.count, are_plain(&o), &o, scratch);
    }
}

#endif
