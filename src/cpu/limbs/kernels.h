/* The limb arithmetic that each instruction set provides. Its loops' items are runs of entries. */
#ifndef XM_CPU_LIMBS_KERNELS_H
#define XM_CPU_LIMBS_KERNELS_H

#include <stdatomic.h>

#include "base/pool.h"
#include "kernel/entry.h"

enum {
    XM_RUN_LENGTH = 512, /* the most entries in a run */
    XM_WIDEST_OPERAND =
        8192 /* limbs of a dividend or the wider factor, so that they fit a thread's scratch */
};

typedef struct {
    xm_map map;
    xm_division division;
    size_t cols, run; /* entries in a row, and in a full run */
    bool whole_lines; /* the work is bound by memory, so threads should not share cache lines */
    atomic_size_t *zero, *bits;
    atomic_bool *negative;
} xm_limb_task;

typedef struct {
    size_t row, col, count;
} xm_run;

static inline xm_run xm_nth_run(const xm_limb_task *task, size_t index)
{
    size_t per_row = xm_div_up(task->cols, task->run), col = index % per_row * task->run;
    return (xm_run){index / per_row, col, xm_min(task->run, task->cols - col)};
}

static inline void xm_report_zero(const xm_limb_task *task, size_t row, size_t col)
{
    xm_lower_to(task->zero, row * task->cols + col);
}

typedef struct xm_limb_kernels {
    xm_loop_body *add;     /* over Z: XM_ADD, XM_SUB, XM_FLIP and XM_LIFT */
    xm_loop_body *add_mod; /* XM_ADD and XM_SUB with a modulus */

    /* The same and XM_REDUCE, where c is as wide as a residue, which has one limb or two. */
    xm_loop_body *add_mod_word, *reduce_mod_word;

    xm_loop_body *shift; /* XM_SHIFT by one count, XM_COPY, and XM_REDUCE by a power of two */
    xm_loop_body *compare, *measure;
    xm_loop_body *multiply; /* b is the narrower factor */
    xm_loop_body *divide;
    xm_loop_body *combine, *mix;          /* of an xm_combine, and of an xm_mix */
    size_t lanes;                         /* entries that `multiply` and `divide` take at once */
    size_t widest_factor, widest_divisor; /* limbs of b, past which GMP is faster */
} xm_limb_kernels;

#endif
