/* The products and divisions of core/lanes.h, over runs of entries.
 *
 * The includer defines WIDE_LANES, WIDEST_FACTOR and WIDEST_DIVISOR; `lane`, `real`, `times`,
 * `any`, `to_real` and `floor_of` as core/lanes.h has them; and these:
 *
 *   load_wide, store_wide   WIDE_LANES limbs, from and to memory
 *   widen, narrow           the same from and to the first lanes of a vector
 *   multiply_specially      does the first entries of a run in a way of its own, and counts them
 */
#ifndef XM_CPU_SCHOOLBOOK_H
#define XM_CPU_SCHOOLBOOK_H

#include "cpu/strips.h"

#define LANES_INLINE XM_INLINE
#define LANES_UNROLL _Pragma("GCC unroll 8")
#define LANES_UNROLL_ROWS

typedef lane cell;

XM_INLINE lane get(const strip *s, size_t l)
{
    if (s->kind == LIMBS && s->count == WIDE_LANES)
        return load_wide(plane_of(s, l));
    return widen(stored_limbs(s, l));
}

XM_INLINE void put(const strip *s, size_t l, lane x)
{
    if (s->kind == LIMBS && s->count == WIDE_LANES)
        store_wide(plane_of(s, l), x);
    else
        set_limbs(s, l, narrow(x));
}

/* Each place stays below 2^33 - 1, so that a product of limbs can be added to it, and no carry runs
 * along a row. */
typedef lane place;

XM_INLINE lane add_row(place *sum, const lane *factor, lane x, const unsigned width)
{
    lane lowest = times(x, factor[0]) + sum[0], product = lowest;
    LANES_UNROLL
    for (unsigned j = 1; j < width; j++) {
        lane high = product >> 32;
        product = times(x, factor[j]) + sum[j];
        sum[j - 1] = (product & UINT32_MAX) + high;
    }
    sum[width - 1] = product >> 32;
    return lowest;
}

XM_INLINE lane place_value(const place *sum, unsigned j, unsigned width)
{
    (void)width;
    return sum[j];
}

#include "core/lanes.h"

/* ---- Products ---- */

enum { IN_REGISTERS = 8 };

XM_INLINE void multiply_vector(const operands *run, const size_t width, size_t j, size_t count,
                               const bool plain)
{
    operands o = parts_of(run, j, count, plain);
    lane factor[WIDEST_FACTOR], sum[WIDEST_FACTOR];
    multiply_lanes(&o.c, &o.a, &o.b, factor, sum, (unsigned)width, 1);
}

/* For the widths that have a kernel of their own. Only b may be other than plain. */
XM_INLINE size_t multiply_in_registers(const operands *run, const unsigned width)
{
    size_t j = 0;
    for (; j + WIDE_LANES <= run->c.count; j += WIDE_LANES) {
        operands o = parts_of(run, j, WIDE_LANES, true);
        o.b = part_of(&run->b, j, WIDE_LANES, false);
        o.b.width = width;
        lane factor[IN_REGISTERS], sum[IN_REGISTERS];
        multiply_lanes(&o.c, &o.a, &o.b, factor, sum, width, 1);
    }
    return j;
}

/* Returns the number of entries done. */
static size_t multiply_narrowest(const operands *run)
{
    const operands o = *run;
    if (o.c.kind != LIMBS || o.a.kind != LIMBS || o.b.kind == BYTES)
        return 0;
    switch (o.b.width) {
#define WIDTH(w) \
    case w:      \
        return multiply_in_registers(&o, w)
        WIDTH(1);
        WIDTH(2);
        WIDTH(3);
        WIDTH(4);
        WIDTH(5);
        WIDTH(6);
        WIDTH(7);
        WIDTH(IN_REGISTERS);
#undef WIDTH
    default:
        return 0;
    }
}

static void multiply(const void *argument, size_t begin, size_t end, void *scratch)
{
    (void)scratch;
    const xm_limb_task *task = argument;
    for (size_t i = begin; i < end; i++) {
        operands o = operands_of(&task->map, xm_nth_run(task, i));
        size_t done = multiply_specially(&o);
        done = done ? done : multiply_narrowest(&o);
        size_t left = o.c.count - done;
        o = parts_of(&o, done, left, false);
        EACH_VECTOR(multiply_vector, WIDE_LANES, left, are_plain(&o), &o, o.b.width);
    }
}

/* ---- Division ---- */

_Static_assert((XM_WIDEST_DIVIDEND + 3 * WIDEST_DIVISOR + 8) * sizeof(cell) <= XM_SCRATCH_SIZE,
               "a division fits the scratch");

typedef struct {
    const xm_limb_task *task;
    xm_run run;
    strip q, r, a, b;
    cell *cells;
} divider;

/* An output that is not wanted has no limbs to write. */
XM_INLINE strip output_of(const xm_planes *p, xm_run r, const strip *any_plain)
{
    strip s = p->width ? strip_of(p, r) : *any_plain;
    s.width = p->width;
    return s;
}

XM_INLINE void divide_vector(const divider *d, size_t j, size_t count, const bool plain)
{
    strip q = part_of(&d->q, j, count, plain), r = part_of(&d->r, j, count, plain);
    strip a = part_of(&d->a, j, count, plain), b = part_of(&d->b, j, count, false);
    uint32_t filled[WIDEST_DIVISOR][WIDE_LANES];
    if (count < WIDE_LANES) { /* the idle lanes must not divide by zero */
        for (size_t l = 0; l < b.width; l++) {
            vec x = stored_limbs(&b, l);
            for (size_t k = 0; k < WIDE_LANES; k++)
                filled[l][k] = x[k < count ? k : 0];
        }
        b = (strip){(uint8_t *)filled, b.width, sizeof *filled, WIDE_LANES, LIMBS, 0};
    }
    lane zero = divide_lanes(&q, &r, &a, &b, d->task->division.rounding, d->cells);
    if (any(zero))
        for (size_t k = 0; k < count; k++)
            if (narrow(zero)[k])
                xm_report_zero(d->task, d->run.row, d->run.col + j + k);
}

static void divide(const void *argument, size_t begin, size_t end, void *scratch)
{
    const xm_limb_task *task = argument;
    const xm_division *job = &task->division;
    for (size_t i = begin; i < end; i++) {
        xm_run r = xm_nth_run(task, i);
        strip a = strip_of(&job->a, r);
        const divider d = {task,
                           r,
                           output_of(&job->q, r, &a),
                           output_of(&job->r, r, &a),
                           a,
                           strip_of(&job->b, r),
                           scratch};
        EACH_VECTOR(divide_vector, WIDE_LANES, r.count,
                    d.q.kind == LIMBS && d.r.kind == LIMBS && a.kind == LIMBS, &d);
    }
}

#endif
