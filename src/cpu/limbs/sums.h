/* Sums, shifts, comparisons and measuring, with an entry in each lane. Most go through a run in
 * bands of planes, so that memory is read in long stretches however wide the entries are.
 *
 * Beyond vector.h, the includer defines `any_set`: whether a vector is not zero. */
#ifndef XM_CPU_LIMBS_SUMS_H
#define XM_CPU_LIMBS_SUMS_H

#include "cpu/limbs/strips.h"

enum { RUN_VECTORS = XM_RUN_LENGTH / LANES, BAND = 8 /* planes */ };
enum { LINE = 16 /* entries */, LINE_VECTORS = LINE / LANES };

/* Whether the planes of a run lie end to end, as those of a few entries do. */
XM_INLINE bool are_dense(const operands *o)
{
    return are_plain(o) && o->c.stride == 4 * o->c.count && o->a.stride == o->c.stride &&
           o->b.stride == o->c.stride;
}

/* ---- Sums over Z ----
 * Each is x + (y ^ flip) + (flip & 1), where y is b, or a for XM_FLIP, or n for XM_LIFT. */

typedef struct {
    operands run;
    const uint32_t *n;
    vec carries[RUN_VECTORS];
} adder;

XM_INLINE vec flip_for(const xm_operation operation, const strip *b)
{
    return operation == XM_FLIP ? signs(b) : splat(operation == XM_SUB ? UINT32_MAX : 0);
}

/* The operands are known to have plane l if it is `stored`. */
XM_INLINE void add_plane(const operands *o, vec *carry, const xm_operation operation, vec flip,
                         const uint32_t *n, size_t l, const bool stored)
{
    vec a = stored ? stored_limbs(&o->a, l) : limbs(&o->a, l);
    vec y = operation == XM_FLIP   ? a
            : operation == XM_LIFT ? signs(&o->a) & n[l]
            : stored               ? stored_limbs(&o->b, l)
                                   : limbs(&o->b, l);
    set_limbs(&o->c, l, add_limbs(carry, operation == XM_FLIP ? splat(0) : a, y ^ flip));
}

/* Planes l..end-1 of some vectors of `count` entries each, from entry j on. */
XM_INLINE void add_vectors(adder *adding, const xm_operation operation, size_t l, size_t end,
                           const size_t vectors, size_t j, size_t count, const bool plain)
{
    operands o[LINE_VECTORS];
    vec flip[LINE_VECTORS], carry[LINE_VECTORS];
    XM_UNROLL
    for (size_t k = 0; k < vectors; k++) {
        o[k] = parts_of(&adding->run, j + k * LANES, count, plain);
        flip[k] = flip_for(operation, &o[k].b);
        carry[k] = l ? adding->carries[j / LANES + k] : flip[k] & 1;
    }
    size_t stored = xm_min(end, operation == XM_FLIP ? o->a.width : xm_min(o->a.width, o->b.width));
    for (; l < stored; l++) {
        XM_UNROLL
        for (size_t k = 0; k < vectors; k++)
            add_plane(&o[k], &carry[k], operation, flip[k], adding->n, l, true);
    }
    for (; l < end; l++) {
        XM_UNROLL
        for (size_t k = 0; k < vectors; k++)
            add_plane(&o[k], &carry[k], operation, flip[k], adding->n, l, false);
    }
    XM_UNROLL
    for (size_t k = 0; k < vectors; k++)
        adding->carries[j / LANES + k] = carry[k];
}

/* A whole line of the cache at a time, so that short vectors share the work of the loops. */
XM_INLINE void add_band(adder *adding, const xm_operation operation, size_t l, size_t end)
{
    size_t j = 0, total = adding->run.c.count;
    bool plain = are_plain(&adding->run);
    for (; plain && j + LINE <= total; j += LINE)
        add_vectors(adding, operation, l, end, LINE_VECTORS, j, LANES, true);
    for (; plain && j + LANES <= total; j += LANES)
        add_vectors(adding, operation, l, end, 1, j, LANES, true);
    for (; j < total; j += LANES)
        add_vectors(adding, operation, l, end, 1, j, xm_min(LANES, total - j), false);
}

/* Dense planes l..end-1 of at most LANES entries as one array, for l > 0 and a multiple of LANES
 * planes. It guesses that no carry passes through a limb, so that each depends on the limb below
 * alone, and says whether that was so. */
XM_INLINE bool add_across_planes(adder *adding, const xm_operation operation, size_t l, size_t end)
{
    const operands o = adding->run;
    size_t entries = o.c.count, turn = LANES % entries;
    vec flip = flip_for(operation, &o.b), passes = splat(0);
    uint32_t flips[2 * LANES], has_x = operation == XM_FLIP ? 0 : UINT32_MAX;
    for (size_t k = 0; k < entries + LANES; k++)
        flips[k] = k < entries ? flip[k] : flips[k - entries];

    const uint32_t *xs = plane_of(&o.a, l), *ys = plane_of(has_x ? &o.b : &o.a, l);
    uint32_t *c = plane_of(&o.c, l);
    for (size_t i = 0, phase = 0; i < (end - l) * entries; i += LANES) {
        vec mask = operation == XM_FLIP ? load(flips + phase) : flip;
        vec x = load(xs + i - entries) & has_x, y = load(ys + i - entries) ^ mask;
        passes |= (vec)(x == ~y);
        store(c + i, (load(xs + i) & has_x) + (load(ys + i) ^ mask) - (vec)(x > ~y));
        phase += phase + turn < entries ? turn : turn - entries;
    }
    if (any_set(passes))
        return false;
    vec x = stored_limbs(&o.a, end - 1) & has_x;
    vec y = stored_limbs(has_x ? &o.b : &o.a, end - 1) ^ flip;
    adding->carries[0] = carry_out(x, y, stored_limbs(&o.c, end - 1));
    return true;
}

/* The dense planes of one entry are an array of GMP's words, if they are aligned. This does as many
 * of the first `width` as it can, and returns their number. */
XM_INLINE size_t add_words(adder *adding, const xm_operation operation, size_t width)
{
    const operands *o = &adding->run;
    mp_size_t size = (mp_size_t)width / 2;
    if (!size || ((uintptr_t)o->c.data | (uintptr_t)o->a.data | (uintptr_t)o->b.data) % 8)
        return 0;
    mp_limb_t *c = (void *)o->c.data, *a = (void *)o->a.data, *b = (void *)o->b.data, carry = 0;
    if (operation == XM_ADD)
        carry = mpn_add_n(c, a, b, size);
    else if (operation == XM_SUB)
        carry = !mpn_sub_n(c, a, b, size);
    else if (signs(&o->b)[0])
        carry = !mpn_neg(c, a, size);
    else
        memcpy(c, a, (size_t)size * sizeof *c);
    adding->carries[0] = splat((uint32_t)carry);
    return 2 * (size_t)size;
}

XM_INLINE void add_run(const xm_map *map, xm_run r, const xm_operation operation)
{
    adder adding;
    adding.run = operands_of(map, r);
    adding.n = map->modulus.n;
    const operands *o = &adding.run;
    if (operation == XM_LIFT)
        adding.run.b = o->a;
    size_t band = xm_max(BAND, XM_RUN_LENGTH / r.count), guessed = 0;
    if (operation != XM_LIFT && r.count < LANES && are_dense(o))
        guessed = xm_min(o->c.width, xm_min(o->a.width, o->b.width));
    size_t first = r.count == 1 ? add_words(&adding, operation, guessed) : 0;
    for (size_t l = first, end; l < o->c.width; l = end) {
        size_t planes = l < guessed ? xm_min(guessed - l, 4 * band) / LANES * LANES : 0;
        end = !planes ? xm_min(l + band, o->c.width) : l ? l + planes : 1;
        if (l == 0 || !planes || !add_across_planes(&adding, operation, l, end))
            add_band(&adding, operation, l, end);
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
                              size_t j, size_t count, const bool plain)
{
    operands o = parts_of(run, j, count, plain);
    vec carry = splat(flip & 1), above = splat(1), raised = splat(0);
    vec high = splat(0), low = splat(0); /* the top limbs of s - bound and s + n - bound */
    for (size_t l = 0; l <= modulus->width; l++) {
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
        EACH_VECTOR(add_mod_vector, LANES, r.count, are_plain(&o), &modulus, &o, flip);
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
        for (size_t l = 0, planes; l < o.c.width; l += planes) {
            /* Dense planes that need no edge of a or c are one long plane. */
            int64_t from = (int64_t)l + (down >> 5);
            planes = 1;
            if (are_dense(&o) && from >= 0 && (size_t)from + 1 < o.a.width && l + 1 < o.c.width)
                planes = xm_min(o.a.width - (size_t)from, o.c.width - l) - 1;
            if (planes > 1 && down % 32 == 0)
                memcpy(plane_of(&o.c, l), plane_of(&o.a, (size_t)from), planes * o.c.stride);
            else
                EACH_VECTOR(shift_vector, LANES, planes * r.count, are_plain(&o), &o, l, from,
                            (int)(down & 31), l + 1 < o.c.width ? 0 : spare);
        }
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
