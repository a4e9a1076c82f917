/* Sums, shifts, comparisons and measuring, with an entry in each lane. Most go through a run plane
 * by plane, so that memory is read in long stretches however wide the entries are.
 *
 * Beyond vector.h, the includer defines `any_set`: whether a vector is not zero. */
#ifndef XM_CPU_SUMS_H
#define XM_CPU_SUMS_H

#include "cpu/strips.h"

enum { RUN_VECTORS = XM_RUN_LENGTH / LANES };

/* The next limbs of x + y. Each lane of the carry is 0 or 1. */
XM_INLINE vec add_limbs(vec *carry, vec x, vec y)
{
    vec sum = x + y + *carry;
    *carry = ((x & y) | ((x | y) & ~sum)) >> 31;
    return sum;
}

/* ---- Sums over Z ---- */

typedef struct {
    const xm_map *map;
    vec carries[RUN_VECTORS];
} adder;

XM_INLINE void add_vector(adder *adding, const operands *run, const xm_operation operation,
                          size_t l, size_t j, size_t count, const bool plain)
{
    operands o = parts_of(run, j, count, plain);
    vec x = limbs(&o.a, l), y = splat(0), flip = splat(operation == XM_SUB ? UINT32_MAX : 0);
    if (operation == XM_FLIP) {
        flip = signs(&o.b);
        x ^= flip;
    } else if (operation == XM_LIFT) {
        y = signs(&o.a) & adding->map->modulus.n[l];
    } else {
        y = limbs(&o.b, l) ^ flip;
    }
    vec carry = l ? adding->carries[j / LANES] : flip & 1;
    set_limbs(&o.c, l, add_limbs(&carry, x, y));
    adding->carries[j / LANES] = carry;
}

/* Planes l..end-1 of fewer entries than fill a vector, as one array. It guesses that no carry
 * passes through a limb, which makes each depend on the limbs below alone, and says whether that
 * was so. */
XM_INLINE bool add_across_planes(adder *adding, const operands *o, uint32_t flip, size_t l,
                                 size_t end)
{
    size_t entries = o->c.count, total = (end - l) * entries;
    const uint32_t *a = plane_of(&o->a, l), *b = plane_of(&o->b, l);
    uint32_t *c = plane_of(&o->c, l);
    vec passes = splat(0);
    for (size_t i = 0; i < total; i += LANES) {
        size_t at = xm_min(i, total - LANES);
        vec x = load(a + at - entries), y = load(b + at - entries) ^ flip;
        passes |= (vec)(x == ~y);
        store(c + at, load(a + at) + (load(b + at) ^ flip) - (vec)(x > ~y));
    }
    if (any_set(passes))
        return false;
    vec x = stored_limbs(&o->a, end - 1), y = stored_limbs(&o->b, end - 1) ^ flip;
    adding->carries[0] = ((x & y) | ((x | y) & ~stored_limbs(&o->c, end - 1))) >> 31;
    return true;
}

XM_INLINE void add_run(const xm_map *map, xm_run r, const xm_operation operation)
{
    enum { STRETCH = 256 }; /* planes in one guess */
    adder adding;
    adding.map = map;
    operands o = operands_of(map, r);
    if (operation == XM_LIFT)
        o.b = o.a;
    bool guesses = (operation == XM_ADD || operation == XM_SUB) && are_plain(&o) &&
                   r.count < LANES && o.c.stride == 4 * r.count && o.a.stride == o.c.stride &&
                   o.b.stride == o.c.stride;
    size_t shared = xm_min(o.c.width, xm_min(o.a.width, o.b.width));
    for (size_t l = 0; l < o.c.width; l++) {
        if (guesses && l % STRETCH == 1 && l + LANES <= shared) {
            size_t end = xm_min(l + STRETCH, shared);
            if (add_across_planes(&adding, &o, operation == XM_SUB ? UINT32_MAX : 0, l, end)) {
                l = end - 1;
                continue;
            }
        }
        EACH_VECTOR(add_vector, LANES, r.count, are_plain(&o), &adding, &o, operation, l);
    }
}

static void add(const void *argument, size_t begin, size_t end, void *scratch)
{
    (void)scratch;
    const xm_limb_task *task = argument;
    for (size_t i = begin; i < end; i++) {
        xm_run r = xm_nth_run(task, i);
        if (task->map.operation == XM_ADD)
            add_run(&task->map, r, XM_ADD);
        else if (task->map.operation == XM_SUB)
            add_run(&task->map, r, XM_SUB);
        else if (task->map.operation == XM_FLIP)
            add_run(&task->map, r, XM_FLIP);
        else
            add_run(&task->map, r, XM_LIFT);
    }
}

/* ---- Sums mod n ---- */

/* A first pass finds where the sum s leaves the centred range, and a second adds -n, 0 or n. */
XM_INLINE void add_mod_vector(const xm_modulus *modulus, const operands *run, uint32_t flip,
                              const size_t width, size_t j, size_t count, const bool plain)
{
    operands o = parts_of(run, j, count, plain);
    vec carry = splat(flip & 1), above = splat(1), raised = splat(0);
    vec high = splat(0), low = splat(0); /* the top limbs of s - bound and s + n - bound */
    for (size_t l = 0; l <= width; l++) {
        vec sum = add_limbs(&carry, limbs(&o.a, l), limbs(&o.b, l) ^ flip);
        high = add_limbs(&above, sum, splat(~modulus->bound[l]));
        low = add_limbs(&raised, high, splat(modulus->n[l]));
    }
    vec down = ~shift_signed(high, 31), wraps = down | shift_signed(low, 31), step = down & 1;
    carry = splat(flip & 1);
    for (size_t l = 0; l < o.c.width; l++) {
        vec sum = add_limbs(&carry, limbs(&o.a, l), limbs(&o.b, l) ^ flip);
        set_limbs(&o.c, l, add_limbs(&step, sum, (modulus->n[l] & wraps) ^ down));
    }
}

static void add_mod(const void *argument, size_t begin, size_t end, void *scratch)
{
    (void)scratch;
    const xm_limb_task *task = argument;
    const xm_modulus modulus = task->map.modulus;
    uint32_t flip = task->map.operation == XM_SUB ? UINT32_MAX : 0;
    for (size_t i = begin; i < end; i++) {
        xm_run r = xm_nth_run(task, i);
        operands o = operands_of(&task->map, r);
        if (modulus.width == 1)
            EACH_VECTOR(add_mod_vector, LANES, r.count, are_plain(&o), &modulus, &o, flip, 1);
        else
            EACH_VECTOR(add_mod_vector, LANES, r.count, are_plain(&o), &modulus, &o, flip,
                        modulus.width);
    }
}

/* ---- Shifts and copies ---- */

/* Plane l of c is the 32 bits of a from bit `offset` of plane `from`, less `spare` at the top. */
XM_INLINE void shift_vector(const operands *run, size_t l, int64_t from, int offset, int spare,
                            size_t j, size_t count, const bool plain)
{
    operands o = parts_of(run, j, count, plain);
    vec x = from < 0 ? splat(0) : limbs(&o.a, (size_t)from) >> offset;
    if (offset && from >= -1)
        x |= limbs(&o.a, (size_t)(from + 1)) << (32 - offset);
    set_limbs(&o.c, l, shift_signed(x << spare, spare));
}

static void shift(const void *argument, size_t begin, size_t end, void *scratch)
{
    (void)scratch;
    const xm_limb_task *task = argument;
    const xm_map *map = &task->map;
    int64_t down = map->operation == XM_SHIFT ? -map->shift : 0;
    int spare = map->operation == XM_REDUCE ? (int)(-map->modulus.bits % 32) : 0;
    for (size_t i = begin; i < end; i++) {
        xm_run r = xm_nth_run(task, i);
        operands o = operands_of(map, r);
        o.b = o.a;
        for (size_t l = 0; l < o.c.width; l++)
            EACH_VECTOR(shift_vector, LANES, r.count, are_plain(&o), &o, l,
                        (int64_t)l + (down >> 5), (int)(down & 31), l + 1 < o.c.width ? 0 : spare);
    }
}

/* ---- Searches from the top ---- */

XM_INLINE void compare_vector(const operands *run, size_t j, size_t count, const bool plain)
{
    operands o = parts_of(run, j, count, plain);
    vec order = splat(0), bias = splat(1U << 31), open = splat(0);
    for (size_t k = 0; k < LANES; k++)
        open[k] = (uint32_t)k;
    open = (vec)(open < (uint32_t)count);
    for (size_t l = xm_max(o.a.width, o.b.width); l-- > 0 && any_set(open); bias = splat(0)) {
        vec x = limbs(&o.a, l) ^ bias, y = limbs(&o.b, l) ^ bias, differs = (vec)(x != y) & open;
        order |= differs & (2 - (vec)(x < y));
        open ^= differs;
    }
    for (size_t l = 0; l < o.c.width; l++, order = splat(0))
        set_limbs(&o.c, l, order);
}

static void compare(const void *argument, size_t begin, size_t end, void *scratch)
{
    (void)scratch;
    const xm_limb_task *task = argument;
    for (size_t i = begin; i < end; i++) {
        xm_run r = xm_nth_run(task, i);
        operands o = operands_of(&task->map, r);
        EACH_VECTOR(compare_vector, LANES, r.count, are_plain(&o), &o);
    }
}

XM_INLINE void gather_bits(vec *bits, const strip *run, size_t l, size_t j, size_t count,
                           const bool plain)
{
    strip a = part_of(run, j, count, plain);
    *bits |= l < a.width ? stored_limbs(&a, l) ^ signs(&a) : signs(&a);
}

/* The OR of a run's limbs l, each flipped if its entry is negative; for l = width, of the signs. */
static uint32_t significant_bits(const strip *a, size_t l)
{
    vec bits = splat(0);
    EACH_VECTOR(gather_bits, LANES, a->count, a->kind == LIMBS, &bits, a, l);
    uint32_t all = 0;
    if (any_set(bits))
        for (size_t k = 0; k < LANES; k++)
            all |= bits[k];
    return all;
}

static void measure(const void *argument, size_t begin, size_t end, void *scratch)
{
    (void)scratch;
    const xm_limb_task *task = argument;
    size_t bits = *task->bits;
    bool negative = *task->negative;
    for (size_t i = begin; i < end; i++) {
        strip a = strip_of(&task->map.a, xm_nth_run(task, i));
        negative = negative || significant_bits(&a, a.width);
        for (size_t l = a.width; l > 0 && bits < 32 * l + (l < a.width); l--) {
            uint32_t found = significant_bits(&a, l - 1);
            bits = xm_max(bits, found ? 32 * (l - 1) + xm_bit_length(found) + 1 : 0);
        }
    }
    if (negative)
        *task->negative = true;
    for (size_t seen = *task->bits;
         seen < bits && !atomic_compare_exchange_weak(task->bits, &seen, bits);)
        continue;
}

#endif
