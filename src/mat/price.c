/* Counts the work in a plan, as the kernels will pad and repeat it, and predicts its time. */
#include <math.h>

#include "core/backend.h"
#include "core/pool.h"
#include "mat/plan.h"

static double padded(size_t size, size_t unit)
{
    return (double)xm_round_up(size, unit);
}

static double pieces(size_t size, size_t piece)
{
    return (double)xm_div_up(size, piece);
}

/* The size of a side once each of its tiles is padded. */
static double tiled(size_t size, size_t tile, size_t unit)
{
    size_t whole = size / tile;
    return (double)whole * padded(tile, unit) + padded(size % tile, unit);
}

/* Returns the number of pieces that threads can share. */
static double count_direct(double *work, const xm_plan *plan, const xm_problem *p)
{
    size_t a_limbs = xm_limbs_for(p->a_bits), b_limbs = xm_limbs_for(p->b_bits);
    size_t a_words = xm_div_up(a_limbs, 2), b_words = xm_div_up(b_limbs, 2);
    double m = (double)p->m, k = (double)p->k, n = (double)p->n;
    double a = (double)a_limbs, b = (double)b_limbs;
    work[XM_WORK_DIRECT_ENTRY] = m * n;
    work[XM_WORK_DIRECT_LIMB] = m * n * (a + b);

    if (plan->machine->is_gpu) {
        double lanes = (double)xm_direct_lanes(p->k, p->n);
        work[XM_WORK_DIRECT_READ] = k * (m * a + n * b);
        work[XM_WORK_DIRECT_PRODUCT] = m * k * n * a * b;
        work[XM_WORK_DIRECT_LIMB] *= lanes > 1 ? 4 : 1;
        work[XM_WORK_LIMB_LATENCY] = ceil(k / lanes) * fmin(a, b) + a + b;
        work[XM_WORK_STEP] = 1;
        return 1;
    }
    double row_blocks = pieces(p->m, XM_DIRECT_BLOCK), col_blocks = pieces(p->n, XM_DIRECT_BLOCK);
    work[XM_WORK_DIRECT_READ] = k * (m * a * col_blocks + n * b * row_blocks);
    if (xm_direct_is_narrow(a_words, b_words)) {
        work[XM_WORK_DIRECT_PRODUCT] = m * k * n * (double)(a_words * b_words);
    } else {
        double calls = m * k * n;
        if (xm_direct_pairs(a_words, b_words))
            calls = fmin(calls, (calls + k * (m * col_blocks + n * row_blocks)) / 2);
        work[XM_WORK_WIDE_CALL] = m * k * n + k * (m * col_blocks + n * row_blocks);
        work[XM_WORK_WIDE_PRODUCT] = calls * xm_wide_product_work(a_words, b_words);
    }
    return m * n;
}

static void count_encoding(double *work, const xm_plan *plan, double entries, size_t bits,
                           size_t planes)
{
    double limbs = (double)xm_limbs_for(bits), rows = (double)plan->tile.output_planes;
    double groups = pieces(plan->left_planes, plan->tile.left_planes);
    work[XM_WORK_ENCODE_LIMB] += entries * limbs * groups;
    if (plan->lowering == XM_DIGITS || plan->result_bits <= 8) {
        work[XM_WORK_ENCODE_DIGIT] += entries * (double)planes;
        work[XM_WORK_ENCODE_LATENCY] += limbs;
    } else {
        work[XM_WORK_ENCODE_DOT] += entries * limbs * padded((size_t)rows, 4);
        work[XM_WORK_ENCODE_RESIDUE] += entries * (double)planes;
        work[XM_WORK_ENCODE_LATENCY] += ceil(limbs / 4) + fmin(rows, 48) / 4;
    }
}

static double count_engine(double *work, const xm_plan *plan, const xm_problem *p)
{
    const xm_tile *t = &plan->tile;
    const xm_machine *machine = plan->machine;
    bool digits = plan->lowering == XM_DIGITS;
    double row_tiles = pieces(p->m, t->m), col_tiles = pieces(p->n, t->n),
           cuts = pieces(p->k, t->k);
    double groups = pieces(plan->left_planes, t->left_planes), share = p->gram ? 0.6 : 1;
    double passes = row_tiles * col_tiles * cuts * groups;
    bool retained = cuts * groups == 1;
    work[XM_WORK_STEP] = 3 * passes + row_tiles * col_tiles * (digits ? cuts : 1);

    size_t line_unit = machine->is_gpu ? 32 : XM_LINE_UNIT;
    double depth = tiled(p->k, t->k, t->depth_unit);
    double left = (double)p->m * depth * (retained && row_tiles == 1 ? 1 : col_tiles);
    double right = tiled(p->n, t->n, line_unit) * depth * (retained ? 1 : row_tiles);
    count_encoding(work, plan, p->gram ? left * (1 - 1 / col_tiles) : left, p->a_bits,
                   plan->left_planes);
    count_encoding(work, plan, right, p->b_bits, plan->right_planes);
    work[XM_WORK_ENCODE_LATENCY] *= passes;

    double rows = tiled(p->m, t->m, machine->row_unit),
           cols = tiled(p->n, t->n, machine->column_unit);
    double products = (double)plan->products, outputs = (double)t->output_planes;
    double entries = share * (double)p->m * tiled(p->n, t->n, line_unit);
    work[XM_WORK_OPERAND] = products * depth * ((double)p->m + padded(p->n, XM_LINE_UNIT));
    work[XM_WORK_MULTIPLY_ADD] = share * products * rows * cols * depth;
    work[digits ? XM_WORK_SUM : XM_WORK_RESIDUE] =
        (machine->is_gpu ? share * rows * cols : entries) * cuts *
        (digits && machine->is_gpu ? outputs : products);
    work[XM_WORK_PRODUCT_LATENCY] =
        row_tiles * col_tiles * groups * depth / XM_GPU_DEPTH_UNIT *
        (digits ? (double)xm_min(plan->left_planes, plan->right_planes) : 1);

    size_t bits = plan->reduction == XM_TWO_STAGES ? plan->exact_bits : plan->result_bits;
    double limbs = (double)xm_limbs_for(bits), words = ceil(outputs / 4);
    entries *= digits ? cuts : 1;
    work[XM_WORK_DECODE_INPUT] = entries * outputs * (double)t->output_size;
    if (bits <= 8)
        return INFINITY;
    work[XM_WORK_DECODE_ENTRY] = entries;
    work[XM_WORK_DECODE_LIMB] = entries * limbs;
    work[XM_WORK_DECODE_DOT] = digits ? 0 : entries * words * (limbs + XM_ROW_LIMBS);
    work[XM_WORK_DECODE_LATENCY] =
        row_tiles * col_tiles *
        (digits ? cuts * limbs : ceil(words / 4) * ceil(limbs / 16) + limbs / 4);
    return INFINITY;
}

/* The members of one tile share its steps and their latency. Direct products go one by one. */
static void count_members(double *work, const xm_plan *plan, const xm_problem *p)
{
    if (p->members == 1)
        return;
    bool direct = plan->lowering == XM_DIRECT;
    double rounds = pieces(p->members, direct ? 1 : plan->tile.members);
    work[XM_WORK_STEP] += direct;
    for (xm_work w = XM_WORK_STEP; w < XM_WORKS; w++)
        work[w] *= w == XM_WORK_STEP || w >= XM_WORK_ENCODE_LATENCY ? rounds : (double)p->members;
}

static void count_reduction(double *work, const xm_plan *plan, const xm_problem *p)
{
    double entries = (double)(p->members * p->m) * (double)p->n;
    size_t limbs = xm_limbs_for(plan->exact_bits), ring_limbs = xm_limbs_for(p->ring->bits);
    double steps = (double)(p->ring->power_of_two ? ring_limbs : limbs * ring_limbs);
    if (!plan->machine->is_gpu && !p->ring->power_of_two && ring_limbs > 2)
        steps = 8 + xm_wide_product_work(limbs / 2, ring_limbs / 2) / 4; /* GMP divides */
    work[XM_WORK_STEP] += 1;
    work[XM_WORK_REDUCE_ENTRY] = entries;
    work[XM_WORK_REDUCE_STEP] = entries * steps;
    work[XM_WORK_LIMB_LATENCY] += steps;
}

void xm_plan_price(xm_plan *plan, const xm_problem *problem)
{
    double *work = plan->work;
    const double *cost = plan->machine->nanoseconds;
    work[XM_WORK_CALL] = 1;
    double shares =
        (plan->lowering == XM_DIRECT ? count_direct : count_engine)(work, plan, problem);
    count_members(work, plan, problem);
    if (plan->reduction == XM_TWO_STAGES)
        count_reduction(work, plan, problem);

    double fixed = cost[XM_WORK_CALL] + work[XM_WORK_STEP] * cost[XM_WORK_STEP], shared = 0;
    for (xm_work w = XM_WORK_STEP + 1; w < XM_WORKS; w++)
        shared += work[w] * cost[w];

    /* Each step takes one more thread for every XM_THREAD_GRAIN of its work. */
    double grains = shared / (work[XM_WORK_STEP] > 0 ? work[XM_WORK_STEP] : 1) / XM_THREAD_GRAIN;
    if (!plan->machine->is_gpu && grains > 1)
        shared /= fmin(fmin(grains, shares), problem->threads);
    plan->seconds = 1e-9 * (fixed + shared);
}
