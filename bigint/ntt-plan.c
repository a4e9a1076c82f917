/* Chooses the chunks, primes, transform length and tiles of a product, and predicts its time. */
#include <math.h>

#include "bigint/ntt-tables.h"
#include "bigint/ntt.h"

enum { CACHE_PER_THREAD = 1 << 20 };

/* A batch of polynomials has its members side by side, so that a band that ends within a line of
 * the cache would have that line fetched again. */
enum { MEMBERS_IN_A_LINE = 16 };

static double limbs_for(size_t bits)
{
    return (double)xm_limbs_for(bits);
}

/* Of the result. */
static double coefficients(const xm_ntt_problem *p)
{
    return (double)p->members * (double)p->m * (double)p->n * (double)xm_ntt_result_length(p);
}

/* ---- Chunks and primes ---- */

/* The sign needs no room in a chunk: the top one is at most 2^(32 chunk) in magnitude too. */
static size_t chunks_in(size_t bits, size_t chunk)
{
    return xm_max(1, xm_div_up(bits - 1, 32 * chunk));
}

/* The least e with 2^e >= x y z, for x y z >= 1. No memory holds 2^64 terms of a sum. */
static size_t log_of_product(size_t x, size_t y, size_t z)
{
    return xm_bit_length(xm_size_mul(xm_size_mul(x, y), z) - 1);
}

/* Returns whether there are enough primes ("point bound"). */
static bool cut_into_chunks(xm_ntt_plan *plan, const xm_ntt_problem *p, size_t chunk)
{
    plan->chunk = chunk;
    plan->a_chunks = chunks_in(p->a_bits, chunk);
    plan->b_chunks = chunks_in(p->b_bits, chunk);
    size_t bits = xm_min(p->a_bits - 1, 32 * chunk) + xm_min(p->b_bits - 1, 32 * chunk) +
                  log_of_product(p->k, xm_min(p->a_length, p->b_length),
                                 xm_min(plan->a_chunks, plan->b_chunks));
    for (plan->primes = 1; xm_ntt_capacity(plan->primes) < bits;)
        plan->primes++;

    /* Where a point is a whole coefficient, weights mod n give a smaller one ("weights mod n"). */
    size_t weighted = p->ring->bits + 31 + xm_bit_length(plan->primes);
    bool whole = plan->a_chunks + plan->b_chunks == 2;
    bool smaller =
        xm_limbs_for(weighted) < xm_min(xm_limbs_for(plan->exact_bits), plan->primes + 1);
    plan->joined_bits = plan->reduces && whole && smaller ? weighted : plan->exact_bits;
    return plan->primes <= XM_NTT_PRIMES;
}

static size_t points_in(const xm_ntt_plan *plan, size_t length, size_t chunks)
{
    size_t slots = plan->a_chunks + plan->b_chunks - 1;
    return xm_min(xm_size_mul(length - 1, slots), XM_MAX_BYTES) + chunks;
}

/* The product of two pieces fits the transform, and overlaps only its neighbours. */
static void cut_into_pieces(xm_ntt_plan *plan, const xm_ntt_problem *p, unsigned levels)
{
    size_t a = points_in(plan, p->a_length, plan->a_chunks), size = (size_t)1 << levels;
    size_t b = points_in(plan, p->b_length, plan->b_chunks);
    size_t room = size + 1 - xm_min(xm_min(a, b), size / 2);
    plan->levels = levels;
    plan->step = a + b - 1 <= size || p->cyclic ? size : room - room % XM_NTT_RUN;
    plan->a_pieces = xm_div_up(a, plan->step);
    plan->b_pieces = xm_div_up(b, plan->step);
}

/* ---- Tiles ---- */

/* A sequence for each piece of each entry. C's also have a seam for each run of points. */
static double tile_bytes(const xm_ntt_plan *plan)
{
    double m = (double)plan->m, k = (double)plan->k, n = (double)plan->n;
    double a = (double)plan->a_pieces, b = (double)plan->b_pieces;
    double residues = (double)plan->primes * (m * k * a + k * n * b + m * n * (a + b - 1));
    double seams = m * n * (a + b - 1) / XM_NTT_RUN;
    return (double)plan->members * (double)((size_t)1 << plan->levels) *
           (residues * sizeof(uint32_t) + seams * sizeof(xm_seam));
}

/* The result's own planes, while it waits to be reduced. */
static double unreduced_bytes(const xm_ntt_plan *plan, const xm_ntt_problem *p)
{
    return plan->reduces ? coefficients(p) * sizeof(uint32_t) * limbs_for(plan->joined_bits) : 0;
}

/* Three times the planes of A, B and C, and at least 256 MiB, as for the other lowerings. */
static double workspace_limit(const xm_ntt_plan *plan, const xm_ntt_problem *p)
{
    double a = (double)p->m * (double)p->a_length * limbs_for(p->a_bits);
    double b = (double)p->n * (double)p->b_length * limbs_for(p->b_bits);
    double limbs = (double)p->members * (double)p->k * (a + b) +
                   coefficients(p) * limbs_for(plan->result_bits);
    double limit = fmax(3 * sizeof(uint32_t) * limbs, 256 << 20);
    return fmax(limit - unreduced_bytes(plan, p), limit / 4);
}

/* Bands of members, and then of A's rows, repeat no transform. Any other cut does. */
static void cut_into_tiles(xm_ntt_plan *plan, const xm_ntt_problem *p, const xm_target *target)
{
    double limit = p->workspace ? (double)p->workspace : workspace_limit(plan, p);
    double band = target->is_gpu ? limit : fmin(limit, (double)p->threads * CACHE_PER_THREAD);
    plan->members = 1;
    plan->m = p->m;
    plan->k = p->k;
    plan->n = p->n;
    bool in_lines = p->m * p->k * p->n == 1 && p->a_length + p->b_length > 2;
    if (in_lines)
        band = fmin(limit, fmax(band, MEMBERS_IN_A_LINE * tile_bytes(plan)));
    size_t most = (size_t)fmax(1, band / tile_bytes(plan));
    while (tile_bytes(plan) > limit && plan->m * plan->k * plan->n > 1) {
        size_t *side = plan->k > 4 * plan->n ? &plan->k : &plan->n;
        if (plan->m > 1 && 4 * plan->m > *side)
            side = &plan->m;
        else if (*side == 1)
            side = &plan->k;
        *side = xm_div_up(*side, 2);
    }
    size_t unit = in_lines && most >= MEMBERS_IN_A_LINE ? MEMBERS_IN_A_LINE : 1;
    size_t bands = xm_div_up(p->members, most - most % unit);
    plan->members = xm_min(xm_round_up(xm_div_up(p->members, bands), unit), p->members);
    plan->workspace =
        (size_t)fmin(tile_bytes(plan) + unreduced_bytes(plan, p), (double)XM_MAX_BYTES);
}

/* ---- Prices ---- */

static double tiles(size_t size, size_t tile)
{
    return (double)xm_div_up(size, tile);
}

/* What a residue's trips through memory come to. The CPU's are cheap while they stay in cache. */
static double passes(const xm_ntt_plan *plan, const xm_ntt_problem *p, const xm_target *target)
{
    if (!target->is_gpu)
        return plan->workspace > (size_t)4 * CACHE_PER_THREAD * p->threads ? 6 : 1;
    if (plan->levels > XM_NTT_TILE_LEVELS)
        return 2.5 + 1.5 * tiles(plan->levels - XM_NTT_TILE_LEVELS, 4);
    return xm_ntt_is_convolution(plan, p, target) ? 1 : 2;
}

/* The points at which a piece is transformed. The CPU's convolutions take only as many as they
 * need, at the cost of some more passes. */
static double points_taken(const xm_ntt_plan *plan, const xm_ntt_problem *p,
                           const xm_target *target)
{
    double all = (double)((size_t)1 << plan->levels);
    if (target->is_gpu || !xm_ntt_is_convolution(plan, p, target))
        return all;
    size_t needed = xm_round_up(points_in(plan, p->a_length, plan->a_chunks), XM_NTT_RUN) +
                    xm_round_up(points_in(plan, p->b_length, plan->b_chunks), XM_NTT_RUN);
    return fmin(all, (double)needed + all / 16);
}

/* Transforming one entry's pieces, and converting its chunks by `weights` products a residue. */
static double price_entry(const xm_ntt_plan *plan, const xm_ntt_problem *p, const xm_target *target,
                          size_t pieces, size_t length, size_t chunks, size_t bits, size_t weights)
{
    const xm_transform_costs *cost = &target->transforms;
    double residues = (double)plan->primes * points_taken(plan, p, target) * (double)pieces;
    double points = (double)points_in(plan, length, chunks);
    return residues *
               (cost->residue * passes(plan, p, target) + cost->butterfly * plan->levels / 2) +
           points * (double)(plan->primes * weights) * cost->weight +
           (double)length * limbs_for(bits) * cost->limb;
}

static void price(xm_ntt_plan *plan, const xm_ntt_problem *p, const xm_target *target)
{
    const xm_transform_costs *cost = &target->transforms;
    double m = (double)p->m, k = (double)p->k, n = (double)p->n, members = (double)p->members;
    double rows = tiles(p->m, plan->m), cols = tiles(p->n, plan->n), cuts = tiles(p->k, plan->k);
    double a = m * k * cols * members;
    double b = k * n * (cuts > 1 ? rows : 1) * (p->shared_b ? 1 : members);
    size_t length = xm_ntt_result_length(p), pieces = plan->a_pieces + plan->b_pieces - 1;

    double work = a * price_entry(plan, p, target, plan->a_pieces, p->a_length, plan->a_chunks,
                                  p->a_bits, 2 * xm_min(plan->chunk, xm_limbs_for(p->a_bits)));
    work += b * price_entry(plan, p, target, plan->b_pieces, p->b_length, plan->b_chunks, p->b_bits,
                            2 * xm_min(plan->chunk, xm_limbs_for(p->b_bits)));
    work += members * m * n *
            price_entry(plan, p, target, pieces, length, plan->a_chunks + plan->b_chunks - 1,
                        plan->joined_bits, plan->primes + 4);

    /* A small tile reuses little of what it loads. */
    double loads = 1 + 1 / (double)plan->m + 1 / (double)plan->n;
    if (target->is_gpu)
        loads *=
            xm_share_by_tiles(plan->m, plan->k, plan->n, xm_min(plan->a_pieces, plan->b_pieces));
    work += members * m * k * n * (double)plan->a_pieces * (double)plan->b_pieces *
            (double)plan->primes * points_taken(plan, p, target) * cost->multiply_add * loads;

    double steps = tiles(p->members, plan->members) * rows * cols * (5 * cuts + 3);
    if (!target->is_gpu)
        work /= fmax(1, fmin(work / steps / XM_THREAD_GRAIN, p->threads));
    plan->seconds = 1e-9 * (steps * cost->step + work);
}

/* Reducing mod n: by words or limbs if n is narrow, and otherwise by two more products. */
static double price_reduction(const xm_ntt_plan *plan, const xm_ntt_problem *p,
                              const xm_target *target)
{
    const xm_transform_costs *cost = &target->transforms;
    double steps = p->ring->power_of_two ? 1 : fmin(limbs_for(p->ring->bits), 40);
    double work = coefficients(p) * limbs_for(plan->joined_bits) * steps * cost->limb;
    return 1e-9 * (cost->step + work / (target->is_gpu ? 1 : p->threads));
}

/* ---- Choosing ---- */

/* Tries each length of transform up to the first that holds whole entries. */
static void try_lengths(xm_ntt_plan *best, xm_ntt_plan *trial, const xm_ntt_problem *p,
                        const xm_target *target)
{
    enum { MANY_PIECES = 8 }; /* whose products grow as the square of their number */
    unsigned last = p->levels ? p->levels : XM_NTT_MAX_LEVELS;
    for (unsigned levels = p->levels ? last : XM_NTT_MIN_LEVELS; levels <= last; levels++) {
        cut_into_pieces(trial, p, levels);
        if (xm_min(trial->a_pieces, trial->b_pieces) > MANY_PIECES && levels < last)
            continue;
        cut_into_tiles(trial, p, target);
        price(trial, p, target);
        if (trial->reduces)
            trial->seconds += price_reduction(trial, p, target);
        if (trial->seconds < best->seconds)
            *best = *trial;
        if (trial->a_pieces + trial->b_pieces == 2)
            break;
    }
}

void xm_ntt_plan_product(xm_ntt_plan *plan, const xm_ntt_problem *p, const xm_target *target)
{
    size_t terms = xm_size_mul(p->k, xm_min(p->a_length, p->b_length));
    xm_ntt_plan trial = {.exact_bits = p->a_bits + p->b_bits - 1 + xm_bit_length(terms)};
    trial.reduces = !xm_ring_holds(p->ring, trial.exact_bits) || p->ring->limb_size == 1;
    trial.result_bits = trial.reduces ? p->ring->bits : trial.exact_bits;

    /* Chunks of one limb always have primes enough. */
    size_t widest = xm_min(XM_NTT_LIMBS, chunks_in(xm_max(p->a_bits, p->b_bits), 1));
    *plan = (xm_ntt_plan){.seconds = INFINITY};
    for (size_t chunk = p->chunk ? xm_min(p->chunk, widest) : widest; chunk > 0; chunk--) {
        if (!cut_into_chunks(&trial, p, chunk) ||
            (p->cyclic && trial.a_chunks + trial.b_chunks > 2))
            continue;
        try_lengths(plan, &trial, p, target);
        if (p->chunk)
            break;
    }
}
