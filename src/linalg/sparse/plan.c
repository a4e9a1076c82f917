/* Choosing between blocks, sparse elimination and the dense engine, by estimates of their times. */
#include "linalg/sparse/plan.h"

#include <math.h>

#include "kernel/entry.h"
#include "linalg/sparse/triangular.h"
#include "mat/rational/rational.h"
#include "mat/sparse/scalars.h"
#include "mat/sparse/sparse.h"

/* Nanoseconds. */
enum {
    LEAST_TIME = 200000, /* of a dense elimination that could be beaten */
    BLOCK_TIME = 50000,  /* to take out a block, and put its result in place */
    PATTERN_TIME = 10,   /* for each nonzero, to find the pattern and its blocks */
    ROUND_TIME = 300,    /* likewise, to make the rules of a round or its sparse complement */
    VECTOR_TIME = 60,    /* likewise, to take a vector from the core to the rules */
    GPU_LATENCY = 300000
};

enum { FULLEST_SHARE = 10 }; /* elimination needs at most one nonzero in this many entries */
/* Past this depth a round must take many pivots, or else is the last. So there are O(log n). */
enum { FREE_DEPTH = 24 };

/* A pattern may take as much memory as its dense matrix, or these bytes. Blocks may take so many
 * copies, which a matrix that is to be eliminated in place must have room for. */
enum { SMALL_PATTERN = 16 << 20, COPIES = 5 };

enum { CORES_A_GPU = 4000, SAMPLE_SIDE = 128, SMALL_BITS = 8 };

void xm_sparse_plan_end(xm_sparse_plan *p)
{
    xm_schur_clear(&p->schur);
    xm_blocks_clear(&p->blocks);
    p->tally->depth--;
}

/* ---- Costs ---- */

/* Very roughly, that of the dense method on the context's devices. Over an infinite ring, lifting
 * takes a product by a vector for each 15 bits of a minor, and a determinant some more primes. */
static double elimination_time(exm_ctx *ctx, const exm_ring *ring, size_t bits, size_t rows,
                               size_t cols)
{
    double entries = (double)rows * (double)cols, rank = (double)xm_min(rows, cols);
    double time = entries * (rank / 2 + 100) * xm_dense_nanoseconds(ring, 23);
    if (!xm_ring_is_modular(ring) || (ring->base && !ring->degree))
        time = time * (2 + rank / 60) +
               rank * (double)(bits + 1) / 15 * entries * (0.3 + (double)bits / 64);
    double on_host = xm_pool_shared_time(ctx->pool, time);
    bool has_gpu = ctx->devices[XM_GPU].backend && (ctx->automatic || ctx->home == XM_GPU);
    return has_gpu ? fmin(on_host, time / CORES_A_GPU + GPU_LATENCY) : on_host;
}

static bool has_room(exm_ctx *ctx, size_t bytes)
{
    return xm_device_has_room(&ctx->devices[XM_HOST], bytes);
}

/* ---- A first look ---- */

static bool are_few(uint64_t low, uint64_t high, size_t length)
{
    return 16 * (size_t)(__builtin_popcountll(low) + __builtin_popcountll(high)) <= 9 * length;
}

/* Any structure that saves much has a zero block with half the columns and a good share of the
 * rows, or the reverse. So two lines of a sample have nearly half their zeros in common. Over
 * GF(2), two random ones have a quarter. Among many short lines, two have more by chance. */
static bool share_many_zeros(uint64_t nonzeros[SAMPLE_SIDE][2], size_t lines, size_t length)
{
    for (size_t i = 0; i < lines; i++) {
        const uint64_t *x = nonzeros[i];
        for (size_t j = 0, end = are_few(x[0], x[1], length) ? i : 0; j < end; j++)
            if (are_few(x[0] | nonzeros[j][0], x[1] | nonzeros[j][1], length))
                return true;
    }
    return false;
}

static void draw_lines(size_t *lines, size_t count, size_t total, uint64_t seed)
{
    for (size_t i = 0; i < count; i++) {
        size_t first = i * total / count, end = (i + 1) * total / count;
        lines[i] = first + xm_random_word(seed, i) % (end - first);
    }
}

typedef struct {
    size_t m, n, rows[SAMPLE_SIDE], cols[SAMPLE_SIDE];
    uint64_t by_rows[SAMPLE_SIDE][2], by_cols[SAMPLE_SIDE][2]; /* its nonzeros, as bits */
} sample;

static void mark(sample *s, size_t i, size_t j, bool is_nonzero)
{
    s->by_rows[i][j / 64] |= (uint64_t)is_nonzero << j % 64;
    s->by_cols[j][i / 64] |= (uint64_t)is_nonzero << i % 64;
}

/* Numbers on the host are read in place. One limb tells of an integer, since to take a few for
 * zeros costs only time. */
static exm_status mark_nonzeros(sample *s, const exm_mat *a)
{
    const xm_store *store = xm_mat_layers(a) == a ? xm_mat_store(a) : NULL;
    if (a->storage == &xm_rational_storage || (store && store->blocks[XM_HOST].data)) {
        const xm_planes p = store ? xm_store_planes(store, XM_HOST) : (xm_planes){0};
        for (size_t i = 0; i < s->m; i++)
            for (size_t j = 0; j < s->n; j++)
                mark(s, i, j,
                     store ? xm_stored_limb(&p, xm_at(&p, s->rows[i], s->cols[j]), 0) != 0
                           : mpq_sgn(xm_fraction(a, s->rows[i], s->cols[j])) != 0);
        return EXM_OK;
    }
    XM_MATRIX(part, xm_mat_blank_like(a));
    XM_PATTERN(p);
    XM_TRY(xm_mat_gather(&part, a, s->rows, s->m, s->cols, s->n));
    XM_TRY(xm_pattern_init(&p, &part));
    for (size_t i = 0; i < s->m; i++)
        XM_EACH_IN_ROW (t, &p, i)
            mark(s, i, p.indices[t], true);
    return EXM_OK;
}

static exm_status sample_shows_structure(bool *shows, const exm_mat *a)
{
    size_t m = xm_min(a->rows, SAMPLE_SIDE), n = xm_min(a->cols, SAMPLE_SIDE), count = 0;
    sample s = {.m = m, .n = n};
    draw_lines(s.rows, m, a->rows, 1);
    draw_lines(s.cols, n, a->cols, 2);
    XM_TRY(mark_nonzeros(&s, a));
    for (size_t i = 0; i < m; i++)
        count +=
            (size_t)(__builtin_popcountll(s.by_rows[i][0]) + __builtin_popcountll(s.by_rows[i][1]));
    *shows = 16 * count <= 15 * m * n && ((4 * n >= m && share_many_zeros(s.by_rows, m, n)) ||
                                          (4 * m >= n && share_many_zeros(s.by_cols, n, m)));
    return EXM_OK;
}

/* Also gives the bits of A's entries. */
static exm_status whole_time(double *time, size_t *bits, const exm_mat *a, size_t sides)
{
    size_t length = 1;
    XM_TRY(exm_mat_bits(bits, a));
    if (a->ring->base && !a->ring->degree)
        XM_TRY(exm_mat_length(&length, a));
    *time = elimination_time(a->ctx, a->ring, xm_size_mul(*bits, length), a->rows, a->cols + sides);
    return EXM_OK;
}

exm_status xm_is_promising(bool *promising, const exm_mat *a)
{
    xm_structure_policy policy = a->ctx->overrides.structure;
    *promising = policy > XM_STRUCTURE_NEVER;
    if (policy != XM_STRUCTURE_AUTO || xm_min(a->rows, a->cols) < (xm_mat_is_sparse(a) ? 1 : 4))
        return EXM_OK;
    double time;
    size_t bits;
    XM_TRY(whole_time(&time, &bits, a, 0));
    *promising = time > LEAST_TIME;
    if (!*promising || xm_mat_is_sparse(a))
        return EXM_OK;

    /* Even the count of the nonzeros takes a pass, which a GPU may not. And with small integers,
     * elimination in machine words skips zeros by itself. */
    if (xm_ring_is_modular(a->ring))
        *promising = time > (double)xm_dense_bytes(a->ring, 8, a->rows, a->cols) + 10 * LEAST_TIME;
    else if (time <= 10 * LEAST_TIME && !a->ring->base)
        *promising = bits == 0 || bits > SMALL_BITS;
    if (*promising)
        XM_TRY(sample_shows_structure(promising, a));
    size_t bytes = xm_dense_bytes(a->ring, 32, a->rows, a->cols), count = a->rows * a->cols;
    size_t most = xm_min(xm_max(bytes, SMALL_PATTERN) / sizeof(uint32_t),
                         (size_t)fmin(time / PATTERN_TIME, (double)count));
    if (*promising && count > most)
        XM_TRY(exm_mat_nonzeros(&count, a));
    *promising &= count <= most && (!a->expendable || has_room(a->ctx, xm_size_mul(bytes, COPIES)));
    return EXM_OK;
}

/* ---- A round of elimination ---- */

typedef struct {
    const exm_mat *a, *b;
    unsigned goal;
    xm_pattern pattern;
    double dense_time, sparse_time;
    bool must_shrink; /* so any round pays */
} problem;

static void problem_clear(problem *q)
{
    xm_pattern_clear(&q->pattern);
}

static exm_status find_units(xm_pattern *units, const problem *q)
{
    XM_NONZEROS(e, q->a);
    XM_LIST(bool, is_unit, q->a->ctx, e.count);
    if (q->a->ring->fractions) {
        for (size_t t = 0; t < e.count; t++) {
            mpq_srcptr x = xm_fraction(e.values, 0, t);
            is_unit[t] = mpz_cmpabs(mpq_numref(x), mpq_denref(x)) == 0;
        }
    } else {
        xm_reader reader;
        XM_MPZ(spare);
        XM_TRY(xm_mat_reader(&reader, e.values));
        for (size_t t = 0; t < e.count; t++)
            is_unit[t] = mpz_cmpabs_ui(xm_read(spare, &reader, 0, t), 1) == 0;
    }
    return xm_pattern_subset(units, &q->pattern, is_unit, q->a->ctx);
}

/* The time of a round and of a dense elimination after it. Each vector of a kernel or a solution
 * goes back through the rules, and from a dense core it comes out dense. */
static double round_time(const problem *q, const xm_schur *s)
{
    exm_ctx *ctx = q->a->ctx;
    const xm_implicit *c = &s->complement;
    const exm_ring *ring = s->rules.ring;
    bool is_sparse = xm_implicit_is_sparse(c);
    double weight = (double)xm_pattern_weight(&q->pattern), work = c->work, written = 0;
    if (q->goal & XM_VECTORS) {
        double vectors = (double)(q->b ? q->b->cols : c->cols - xm_min(c->rows, c->cols));
        work += vectors * weight * xm_choose_scalars(ring, c->bits).nanoseconds;
        written = is_sparse ? 0 : vectors * (double)xm_min(c->rows, c->cols);
    }
    return ROUND_TIME * (weight + (is_sparse ? c->nonzeros : 0)) + VECTOR_TIME * written +
           xm_pool_shared_time(ctx->pool, work) +
           elimination_time(ctx, ring, c->bits, c->rows, c->cols);
}

static bool takes_many_pivots(const xm_sparse_plan *p, const exm_mat *a)
{
    return 4 * p->schur.pivots.count >= xm_min(a->rows, a->cols);
}

/* Replaces the plan's round if this one is quicker. */
static exm_status try_round(xm_sparse_plan *p, problem *q, const xm_pattern *eligible, bool units)
{
    exm_ctx *ctx = q->a->ctx;
    xm_schur s __attribute__((cleanup(xm_schur_clear))) = {0};
    XM_TRY((q->goal & XM_LEADING ? xm_leading_pivots : xm_peel_pivots)(&s.pivots, &q->pattern,
                                                                       eligible, ctx));
    if (s.pivots.count <= p->schur.pivots.count)
        return EXM_OK;
    double to_beat = p->step == XM_DENSE ? q->dense_time : q->sparse_time;
    bool must_take = q->must_shrink && p->step == XM_DENSE;
    XM_TRY(xm_schur_eliminate(&s, q->a, q->b, units,
                              must_take ? INFINITY : to_beat * xm_pool_threads(ctx->pool)));
    double time = round_time(q, &s);
    if (time >= to_beat && !must_take)
        return EXM_OK;
    xm_schur other = p->schur;
    p->schur = s;
    s = other;
    q->sparse_time = time;
    xm_structure_policy policy = ctx->overrides.structure;
    bool is_sparse =
        policy ? policy == XM_STRUCTURE_ROUNDS : xm_implicit_is_sparse(&p->schur.complement);
    bool may_go_on = p->tally->depth <= FREE_DEPTH || takes_many_pivots(p, q->a);
    p->step = is_sparse && may_go_on ? XM_ROUND : XM_CORE;
    return EXM_OK;
}

/* Over Z and Q, pivots other than units bring in fractions, so they are the second choice. */
static exm_status plan_round(xm_sparse_plan *p, problem *q)
{
    const exm_mat *a = q->a;
    double weight = (double)xm_pattern_weight(&q->pattern);
    bool is_too_full = 2 * ROUND_TIME * weight > q->dense_time ||
                       FULLEST_SHARE * weight > (double)a->rows * (double)a->cols;
    if (q->goal & XM_BLOCKS_ONLY || (is_too_full && !q->must_shrink))
        return EXM_OK;
    if (xm_ring_is_modular(a->ring))
        return try_round(p, q, &q->pattern, false);
    XM_PATTERN(units);
    XM_TRY(find_units(&units, q));
    if (xm_pattern_weight(&units) > 0)
        XM_TRY(try_round(p, q, &units, true));
    bool has_others = xm_pattern_weight(&units) < xm_pattern_weight(&q->pattern);
    if (!has_others || q->goal & XM_UNIMODULAR || takes_many_pivots(p, a))
        return EXM_OK;
    return try_round(p, q, &q->pattern, false);
}

/* ---- The plan ---- */

/* A sparse matrix may have so many blocks that a round of elimination, which does them all at once,
 * is quicker. */
static exm_status split_or_eliminate(xm_sparse_plan *p, problem *q)
{
    const exm_mat *a = q->a;
    XM_TRY(xm_connected_components(&p->blocks, &q->pattern, a->ctx));
    bool splits = p->blocks.count > 1 || xm_blocks_omit_lines(&p->blocks, a);
    if (!splits && q->goal & XM_TRIANGULAR && a->rows == a->cols)
        XM_TRY(xm_triangular_form(&p->blocks, &q->pattern, a->ctx));
    if (!splits && p->blocks.count == 1)
        return plan_round(p, q);

    double blocks_time = BLOCK_TIME * (double)p->blocks.count;
    if (xm_mat_is_sparse(a) && blocks_time > ROUND_TIME * (double)xm_pattern_weight(&q->pattern)) {
        XM_TRY(plan_round(p, q));
        if (takes_many_pivots(p, a) && (p->step == XM_ROUND || q->sparse_time < blocks_time))
            return EXM_OK;
    }
    p->step = splits ? XM_SPLIT : XM_TRIANGLE;
    xm_schur_clear(&p->schur);
    return EXM_OK;
}

exm_status xm_choose_step(xm_sparse_plan *p, const exm_mat *a, const exm_mat *b, unsigned goal)
{
    bool promising;
    p->step = XM_DENSE;
    XM_TRY(xm_is_promising(&promising, a));
    if (!promising)
        return EXM_OK;
    if (xm_mat_is_sparse(a)) {
        XM_TRY(xm_nonzero_lines(&p->blocks, a));
        if (xm_blocks_omit_lines(&p->blocks, a)) {
            p->step = XM_SPLIT;
            return EXM_OK;
        }
    }
    problem q __attribute__((cleanup(problem_clear))) = {a, b, .goal = goal};
    XM_TRY(xm_pattern_init(&q.pattern, a));
    size_t bits;
    XM_TRY(whole_time(&q.dense_time, &bits, a, b ? b->cols : 0));
    q.must_shrink =
        a->ctx->overrides.structure != XM_STRUCTURE_AUTO ||
        (xm_mat_is_sparse(a) && !has_room(a->ctx, xm_dense_bytes(a->ring, 8, a->rows, a->cols)));
    return split_or_eliminate(p, &q);
}

void xm_tally_step(const xm_sparse_plan *p, const exm_mat *a)
{
    xm_tally *tally = p->tally;
    tally->is_past_core = false;
    const xm_implicit *c = &p->schur.complement;
    if (p->step == XM_SPLIT || p->step == XM_TRIANGLE)
        xm_tally_blocks(tally, &p->blocks);
    else if (p->step == XM_DENSE)
        xm_tally_core(tally, a->rows, a->cols);
    else if (p->step == XM_CORE)
        xm_tally_core(tally, c->rows, c->cols);
    if (p->step == XM_ROUND || p->step == XM_CORE) {
        tally->pivots += p->schur.pivots.count;
        tally->fill = fmax(tally->fill, c->nonzeros);
    }
}
