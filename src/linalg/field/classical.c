/* Classical elimination mod n: when it is tried, when it gives up, and where its results go. */
#include "linalg/field/classical.h"

#include <math.h>

#include "linalg/field/field.h"
#include "linalg/field/residues.h"
#include "linalg/linalg.h"
#include "linalg/orders.h"

/* The most entries in the rows with pivots. A larger matrix is left to PLUQ, or if it is sparse to
 * the elimination that chooses its pivots to keep it so. */
enum { MOST_ENTRIES = 1 << 18 };

/* A slender matrix has at most so many rows or columns. */
enum { SLENDER = 8 };

/* Its values, and their columns, lie from `start` on in arrays that all rows share. */
typedef struct {
    size_t start, count;
    bool is_run; /* its columns are neighbours */
} kept_row;

/* Nanoseconds for each product in a sum, and for each entry that is reduced. */
typedef struct {
    double term, entry;
} rates;

typedef struct {
    rates own, by_blocks;
    double block_row; /* for each pivot of PLUQ */
    double zero;      /* to pass over an entry */
} costs;

typedef struct {
    exm_ctx *ctx;
    const xm_classical *job;
    xm_classical_goal goal;
    xm_reader parts[2];             /* A and B */
    size_t rows, pivot_cols, width; /* of A, or of its first columns; and with B's */
    bool needs_every_row;           /* it ends at a row without a pivot */
    bool looks_deficient;           /* the first columns of a flat A have dependent rows */
    bool is_slender;                /* and so rows that add nothing are only checked */
    costs costs;
    double spent, budget;

    size_t most, capacity; /* of pivots, and of values */
    void *memory;
    kept_row *kept; /* the entries after each pivot */
    uint32_t *cols;
    size_t *pivots, *pivot_rows, *spare;

    size_t rank;
    bool consistent, done;
} elimination;

/* The residues come first, in so many bytes. Without room, the memory stays NULL. */
static exm_status allocate(elimination *e, size_t bytes)
{
    size_t indices = 3 * e->most + 2 * e->width;
    bytes = xm_round_up(bytes, sizeof(size_t));
    size_t all = bytes + e->most * sizeof *e->kept + indices * sizeof(size_t) +
                 e->capacity * sizeof *e->cols;
    e->memory = NULL;
    if (!xm_device_has_room(&e->ctx->devices[XM_HOST], 4 * all))
        return EXM_OK;
    XM_TRY(xm_allocated(e->memory = xm_malloc(all, 1)));
    e->kept = (kept_row *)((char *)e->memory + bytes);
    e->pivots = (size_t *)(e->kept + e->most);
    e->pivot_rows = e->pivots + e->most;
    e->spare = e->pivot_rows + e->most;
    e->cols = (uint32_t *)(e->pivots + indices);
    return EXM_OK;
}

/* ---- The pace ---- */

static inline bool wants_row(const elimination *e, size_t row)
{
    return row < e->rows && e->rank < e->width && (e->rank == row || !e->needs_every_row);
}

/* Whether to go on, after a row that took so long. Later rows seldom cost less, so they must fit
 * the budget at this pace. Time already spent is lost either way, and may reach twice the budget.
 */
static inline bool keeps_pace(elimination *e, size_t row, double time)
{
    size_t left = e->rank == row + 1 && e->most == e->width ? e->most - e->rank : e->rows - row - 1;
    e->spent += time;
    return isfinite(time) && time * (double)left <= e->budget && e->spent <= 2 * e->budget;
}

/* Whether back substitution fits the budget. It adds a row of the result for each kept entry that
 * lies in a pivot's column. */
static bool substitution_pays(const elimination *e, size_t entries)
{
    size_t wanted = e->goal == XM_FOR_RANK || e->goal == XM_FOR_DET ? 0 : e->width - e->rank;
    size_t under_pivots = xm_min(entries, e->rank * e->rank / 2);
    return e->costs.own.term * (double)under_pivots * (double)wanted <= 2 * e->budget;
}

/* ---- The result ---- */

typedef struct {
    xm_planes planes; /* zeros at first; none if there is nothing to write */
    bool is_odd;      /* the order of the pivots' columns, for a determinant */

    /* The result is made of `wanted` columns of the echelon form: those of B, or else those without
     * a pivot. A column's slot is its place among them; or wanted + k if it has pivot k; or
     * XM_NO_INDEX. */
    size_t wanted, *slots;
    size_t *rows, *cols; /* the result's row for each pivot, and A's column for each slot */
} output;

static void copy_order(size_t *order, const size_t *first, size_t count, size_t total)
{
    if (!order)
        return;
    memcpy(order, first, count * sizeof *order);
    xm_order_complete(order, count, total);
}

static void find_slots(output *out, const elimination *e)
{
    size_t first = e->width > e->pivot_cols ? e->pivot_cols : 0;
    out->wanted = first ? e->width - first : e->width - e->rank;
    out->slots = e->spare, out->cols = out->slots + e->width, out->rows = out->cols + e->width;
    for (size_t col = 0; col < e->width; col++)
        out->slots[col] = XM_NO_INDEX;
    for (size_t k = 0; k < e->rank; k++)
        out->slots[out->rows[k] = e->pivots[k]] = out->wanted + k;
    for (size_t col = first, slot = 0, row = 0; col < e->width; col++) {
        if (out->slots[col] == XM_NO_INDEX)
            out->cols[out->slots[col] = slot++] = col;
        else if (e->goal == XM_FOR_RREF)
            out->rows[out->slots[col] - out->wanted] = row++;
    }
}

static exm_status open_output(output *out, const elimination *e)
{
    const xm_classical *job = e->job;
    exm_mat *c = job->result;
    copy_order(job->rows, e->pivot_rows, e->rank, job->a->rows);
    copy_order(job->cols, e->pivots, e->rank, job->a->cols);
    if (e->goal == XM_FOR_RANK || !e->consistent || (e->needs_every_row && e->rank < e->rows))
        return EXM_OK;
    if (e->goal == XM_FOR_DET)
        XM_TRY(xm_order_is_odd(&out->is_odd, e->pivots, e->rank));
    else
        find_slots(out, e);
    if (e->goal == XM_FOR_NULLSPACE) {
        XM_TRY(xm_check_shape(e->width, out->wanted));
        exm_mat basis = xm_mat_blank(e->ctx, c->ring, e->width, out->wanted);
        XM_TRY(xm_mat_finish(c, &basis, EXM_OK));
    }
    if (xm_mat_is_empty(c))
        return EXM_OK;
    return xm_store_edit(&out->planes, xm_mat_store(c), XM_HOST, c->ring->bits);
}

/* ---- The arithmetic ---- */

#define TYPED(name) limb_##name
#include "linalg/field/row-by-row.h"
#define TYPED(name) word_##name
#include "linalg/field/row-by-row.h"
#define TYPED(name) wide_##name
#include "linalg/field/row-by-row.h"

enum { LIMB_BITS = 31 };

static size_t bits_of_modulus(const xm_classical *job)
{
    return job->prime ? LIMB_BITS : job->a->ring->bits;
}

static exm_status eliminate(elimination *e)
{
    const exm_ring *ring = e->job->a->ring;
    size_t bits = bits_of_modulus(e->job);
    e->most = xm_min(e->rows, e->pivot_cols);
    e->capacity =
        ((e->goal == XM_FOR_RANK || e->goal == XM_FOR_DET ? 1 : 2) * e->most + 1) * e->width;
    e->consistent = true;
    if (bits <= LIMB_BITS)
        return limb_eliminate(
            e, limb_modulus_of(e->job->prime ? e->job->prime : mpz_get_ui(ring->n), e->most + 1));
    if (mpz_size(ring->n) == 1)
        return word_eliminate(e, word_modulus_of(mpz_get_ui(ring->n)));
    XM_MPZ(spare);
    return wide_eliminate(
        e, (wide_modulus){ring, spare, xm_product_time(64, (double)bits) / e->costs.own.term});
}

/* ---- Whether to try ---- */

/* These were fitted with AVX2. Wider vectors speed up PLUQ's products, which take little of its
 * time where the two methods are close. */
static costs costs_of(const xm_classical *job)
{
    double bits = (double)bits_of_modulus(job), product = xm_product_time(bits, bits);
    double limbs = job->prime ? (double)xm_limbs_for(xm_mat_store(job->a)->bits) - 1 : 0;
    return bits <= 24          ? (costs){{0.16, 6}, {0.08, 2.5}, 400, 1}
           : bits <= LIMB_BITS ? (costs){{0.34, 6}, {0.14, 2.5 + limbs}, 400, 1 + limbs}
           : bits <= 64        ? (costs){{0.9, 11}, {0.6, 7}, 600, 2}
                               : (costs){{1.25 * product, 5.5 * product},
                                         {0.75 * product, 5 * product},
                                         80 * product,
                                         6};
}

/* For so many rows of a dense A of full rank. */
static double dense_time(const elimination *e, size_t rows, rates each)
{
    double m = (double)rows, n = (double)e->width, r = (double)xm_min(e->rows, e->pivot_cols);
    double wanted = e->goal == XM_FOR_RANK     ? 0
                    : e->width > e->pivot_cols ? n - (double)e->pivot_cols
                                               : n - r;
    double terms = r * (m * n - (m + n) * r / 2 + r * r / 3 + r * wanted / 2);
    return each.term * terms + each.entry * (m * n + r * wanted);
}

/* If so many rows are eliminated, and the others only copied. */
static double time_of_blocks(const elimination *e, size_t rows)
{
    const double planning = 3000;
    double copying = e->costs.by_blocks.entry * (double)((e->rows - rows) * e->width);
    return planning + e->costs.block_row * (double)xm_min(e->rows, e->pivot_cols) +
           xm_pool_shared_time(e->ctx->pool, copying + dense_time(e, rows, e->costs.by_blocks));
}

/* Whether a quarter of a few entries are nonzero, so that the rest will soon fill in. */
static bool looks_dense(const elimination *e)
{
    enum { SAMPLES = 64 };
    const xm_planes *a = &e->parts[0].planes;
    size_t nonzeros = 0;
    for (uint64_t i = 0; i < SAMPLES; i++) {
        uint64_t x = xm_random_word(0, i);
        size_t row = xm_high_product(x, e->rows), col = xm_high_product(x << 32, e->pivot_cols);
        nonzeros += xm_limb(a, xm_at(a, row, col), 0) != 0;
    }
    return 4 * nonzeros >= SAMPLES;
}

static bool is_on_host(const exm_mat *m)
{
    const xm_store *store = xm_mat_store(m);
    return store->blocks[XM_HOST].data || xm_store_is_zero(store);
}

static bool applies(const xm_classical *job)
{
    const exm_ctx *ctx = job->a->ctx;
    return ctx->overrides.elimination != XM_BY_BLOCKS && !ctx->overrides.panel_rows &&
           ctx->home == XM_HOST &&
           (job->prime || xm_field_table_of(job->a->ring) == &xm_prime_field) &&
           is_on_host(job->a) && (!job->b || is_on_host(job->b));
}

/* ---- The whole ---- */

/* The rank of A's first columns, or SIZE_MAX if it was not found. */
static exm_status rank_of_first(size_t *rank, elimination e, size_t cols)
{
    e.goal = XM_FOR_RANK;
    e.pivot_cols = e.width = cols;
    e.needs_every_row = cols > e.rows;
    XM_TRY(eliminate(&e));
    *rank = e.done ? e.rank : SIZE_MAX;
    return EXM_OK;
}

/* A few columns often give the answer, at a small part of the cost: a square matrix is singular if
 * they are dependent, and the pivots of a flat one are known if they all lie there. For other
 * goals than the rank, those of a long one still tell which method suits it. */
static exm_status try_first_columns(xm_classical *job, elimination *e)
{
    enum { FEWEST = 4, MOST = 36, SURPLUS = 8 };
    size_t m = job->a->rows, n = job->a->cols, share = bits_of_modulus(job) > 64 ? 4 : 8;
    for (size_t cols = FEWEST; e->needs_every_row && !job->done && cols <= xm_min(MOST, n / share);
         cols *= 3) {
        XM_TRY(rank_of_first(&job->rank, *e, cols));
        job->done = job->rank < cols;
    }
    bool wants_rank = job->goal == XM_FOR_RANK;
    size_t most_rows = wants_rank ? MOST : SLENDER,
           least_cols = (wants_rank ? 2 : 8) * (m + SURPLUS);
    if (m <= most_rows && n >= least_cols && !job->b) {
        XM_TRY(rank_of_first(&job->rank, *e, m + SURPLUS));
        job->done = wants_rank && job->rank == m;
        e->looks_deficient = job->rank < m;
    }
    return EXM_OK;
}

/* Whether nearly all the work is likely to be the check of rows that add nothing to a few others,
 * and one thread is quick enough at that. */
static bool is_slender(const elimination *e)
{
    const xm_planes *a = &e->parts[0].planes;
    bool is_thin = a->cols <= SLENDER && a->rows > 2 * SLENDER;
    bool is_flat =
        a->rows <= SLENDER && bits_of_modulus(e->job) <= 64 && e->looks_deficient && looks_dense(e);
    return (is_thin || is_flat) && e->width == a->cols && e->parts[0].outliers->count == 0 &&
           (a->width == 1 || (a->width > 1 && !e->job->prime)) &&
           e->costs.zero * (double)(a->rows * a->cols) <= e->budget;
}

static exm_status try_all_columns(xm_classical *job, elimination *e)
{
    const exm_mat *a = job->a;
    e->width = a->cols + (job->goal == XM_FOR_INVERSE ? a->cols : job->b ? job->b->cols : 0);
    if (xm_size_mul(xm_min(a->rows, a->cols), e->width) > MOST_ENTRIES)
        return EXM_OK;
    size_t needed = xm_min(e->rows, e->width); /* of the rows, at full rank */
    e->budget = time_of_blocks(e, e->rows);
    e->is_slender = is_slender(e);
    if (e->is_slender || e->ctx->overrides.elimination == XM_CLASSICALLY) {
        e->budget = INFINITY;
    } else if (dense_time(e, needed, e->costs.own) > time_of_blocks(e, needed)) {
        if (looks_dense(e))
            return EXM_OK;
        e->budget /= 3; /* since it may fill in, and PLUQ gains on its estimate as it grows */
    }

    XM_MATRIX(identity, xm_mat_blank_like(a));
    if (job->goal == XM_FOR_INVERSE)
        XM_TRY(exm_mat_identity(&identity));
    XM_TRY(xm_mat_reader(&e->parts[1], job->b ? job->b : &identity));
    XM_TRY(eliminate(e));
    job->done = e->done, job->rank = e->rank, job->consistent = e->consistent;
    return EXM_OK;
}

exm_status xm_eliminate_classically(xm_classical *job)
{
    const exm_mat *a = job->a;
    job->done = false;
    if (!applies(job))
        return EXM_OK;
    elimination e = {a->ctx,
                     job,
                     job->goal,
                     .rows = a->rows,
                     .pivot_cols = a->cols,
                     .needs_every_row = job->goal == XM_FOR_DET || job->goal == XM_FOR_INVERSE,
                     .costs = costs_of(job),
                     .budget = INFINITY};
    XM_TRY(xm_mat_reader(&e.parts[0], a));
    XM_TRY(try_first_columns(job, &e));
    if (!job->done)
        XM_TRY(try_all_columns(job, &e));
    if (job->done)
        xm_linalg_report(a->ctx, XM_HOST, "classical elimination");
    return EXM_OK;
}
