/* The long division of kernel/lanes.h, over runs of entries.
 *
 * The includer defines WIDE_LANES and WIDEST_DIVISOR; `lane`, `real`, `times`, `any`, `to_real`,
 * `multiply_add` and `floor_of` as kernel/lanes.h has them; and these:
 *
 *   load_wide, store_wide   WIDE_LANES limbs, from and to memory
 *   widen, narrow           the same from and to the first lanes of a vector
 */
#ifndef XM_CPU_LIMBS_DIVISION_H
#define XM_CPU_LIMBS_DIVISION_H

#include "cpu/limbs/strips.h"

#define LANES_INLINE XM_INLINE
#define LANES_UNROLL

typedef size_t counter;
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

#include "kernel/lanes.h"

/* Each digit of a quotient waits for the last, so several vectors take their steps in turn. */
enum { TOGETHER = 8 };

_Static_assert((XM_WIDEST_OPERAND + 3 * WIDEST_DIVISOR + 8) * sizeof(cell) <= XM_SCRATCH_SIZE,
               "a division fits the scratch");

typedef struct {
    const xm_limb_task *task;
    xm_run run;
    strip q, r, a, b;
    cell *cells;
    size_t room; /* cells for each vector */
} divider;

/* An output that is not wanted has no limbs to write. */
XM_INLINE strip output_of(const xm_planes *p, xm_run r, const strip *any_plain)
{
    strip s = p->width ? strip_of(p, r) : *any_plain;
    s.width = p->width;
    return s;
}

/* Returns false if a divisor is zero. */
XM_INLINE bool start_vector(long_division *state, cell *cells, const divider *d, size_t j,
                            size_t count, const bool plain)
{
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
    lane zero = start_division(state, &a, &b, cells);
    for (size_t k = 0; any(zero) && k < count; k++)
        if (narrow(zero)[k])
            xm_report_zero(d->task, d->run.row, d->run.col + j + k);
    return !any(zero);
}

/* The commonest divisors get straight code. */
XM_INLINE void find_next_digit(const long_division *state, size_t j)
{
    if (state->n == 2)
        divide_step(state->u + j, state->v, 2, state->reciprocal);
    else if (state->n == 3)
        divide_step(state->u + j, state->v, 3, state->reciprocal);
    else if (state->n == 4)
        divide_step(state->u + j, state->v, 4, state->reciprocal);
    else
        find_digit(state, j);
}

/* Divides `vectors` of `count` entries each, from entry j on. */
XM_INLINE void divide_vectors(const divider *d, const size_t vectors, size_t j, size_t count,
                              const bool plain)
{
    long_division states[TOGETHER];
    size_t digits = 0;
    for (size_t k = 0; k < vectors; k++) {
        if (!start_vector(&states[k], d->cells + k * d->room, d, j + k * count, count, plain))
            return;
        digits = xm_max(digits, states[k].digits);
    }
    while (digits-- > 0)
        for (size_t k = 0; k < vectors; k++)
            if (digits < states[k].digits)
                find_next_digit(&states[k], digits);
    for (size_t k = 0; k < vectors; k++, j += count) {
        strip q = part_of(&d->q, j, count, plain), r = part_of(&d->r, j, count, plain);
        finish_division(&q, &r, &states[k], d->task->division.rounding);
    }
}

static void divide_run(const divider *run)
{
    const divider d = *run;
    size_t j = 0, total = d.run.count;
    size_t most = xm_min(TOGETHER, XM_SCRATCH_SIZE / sizeof(cell) / d.room);
    if (d.q.kind == LIMBS && d.r.kind == LIMBS && d.a.kind == LIMBS)
        for (size_t n; (n = xm_min(most, (total - j) / WIDE_LANES)); j += n * WIDE_LANES)
            divide_vectors(&d, n, j, WIDE_LANES, true);
    for (; j < total; j += WIDE_LANES)
        divide_vectors(&d, 1, j, xm_min(WIDE_LANES, total - j), false);
}

static void divide(const void *argument, size_t begin, size_t end, void *scratch)
{
    const xm_limb_task *task = argument;
    const xm_division *job = &task->division;
    for (size_t i = begin; i < end; i++) {
        xm_run r = xm_nth_run(task, i);
        strip a = strip_of(&job->a, r);
        strip b = strip_of(&job->b, r);
        divide_run(&(divider){task, r, output_of(&job->q, r, &a), output_of(&job->r, r, &a), a, b,
                              scratch, division_cells(a.width, b.width) + b.width});
    }
}

#endif
