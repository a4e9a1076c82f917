/* Gauss and Jordan's elimination without fractions, in machine words. It suits small matrices, low
 * ranks, and sparse matrices whose minors stay small.
 *
 * The rows are taken one at a time. Those with pivots so far are kept in reduced echelon form,
 * times d, the magnitude of their minor. So a row costs one pass over a kept row for each of its
 * nonzero entries under a pivot, and a matrix whose minors grow is found out after a few rows. A
 * kept row is brought up to date with d only when it is used. */
#include <stdlib.h>

#include "kernel/convert.h"
#include "linalg/exact-division.h"
#include "linalg/integer/echelon.h"
#include "linalg/orders.h"

/* Entries stay below this in magnitude, so that a difference of two products fits 128 bits. */
#define LIMIT ((int64_t)1 << 62)

/* Exact division by d, as a shift and a product mod 2^64. */
typedef struct {
    int64_t d;
    int shift;
    uint64_t inverse;
    __int128 bound; /* on a dividend whose quotient is below LIMIT */
} divisor;

static divisor divisor_of(int64_t d)
{
    int shift = __builtin_ctzll((uint64_t)d);
    return (divisor){d, shift, xm_odd_inverse((uint64_t)d >> shift), (__int128)d * LIMIT};
}

/* x = (pivot x - factor y) / d. Returns whether that overflows. */
XM_INLINE bool cross(int64_t *x, int64_t pivot, int64_t factor, int64_t y, const divisor *d)
{
    __int128 t = (__int128)pivot * *x - (__int128)factor * y;
    *x = (int64_t)((uint64_t)(t >> (d->shift & 63)) * d->inverse);
    return (unsigned __int128)(t + d->bound - 1) >= (unsigned __int128)(2 * d->bound - 1);
}

typedef struct {
    xm_echelon *e;
    xm_planes parts[2]; /* A and B */
    size_t n;           /* their columns together */

    /* Only the columns without a pivot are kept, in no order: each lies in a slot. */
    size_t slots, *col_of_slot;
    int64_t *reduced; /* the kept rows, n apart */
    divisor *scales;  /* the d that each of them is multiplied by */
    int64_t d;
    bool negative; /* the minor is -d */

    int64_t *row;    /* in hand, by columns */
    int64_t *rest;   /* d times that, less its part in the span of the kept rows; by slots */
    size_t *nonzero; /* the slots where that is not zero */
    size_t count;    /* of those */
    size_t work;     /* in about nanoseconds */
} elimination;

static void read_row(int64_t *to, const xm_planes *p, size_t row)
{
    size_t at = xm_at(p, row, 0), cols = p->cols;
    if (p->width == 1) {
        const int32_t *limbs = xm_address(p, at, 0);
        for (size_t j = 0; j < cols; j++)
            to[j] = limbs[j];
        return;
    }
    for (size_t j = 0; j < cols; j++)
        to[j] = (int64_t)xm_entry_word(p, at + j, 0);
}

/* Brings a kept row up to date. Fails on overflow. */
static bool rescale(elimination *g, size_t i)
{
    const divisor scale = g->scales[i];
    if (scale.d == g->d)
        return true;
    int64_t *x = g->reduced + i * g->n, d = g->d;
    bool overflow = false;
    for (size_t s = 0, slots = g->slots; s < slots; s++)
        if (x[s] != 0)
            overflow |= cross(x + s, d, 0, 0, &scale);
    g->scales[i] = divisor_of(d);
    g->work += g->slots;
    return !overflow;
}

/* Finds the rest of the row in hand. Fails on overflow. */
static bool reduce_row(elimination *g)
{
    const size_t slots = g->slots, rank = g->e->rank, *pivots = g->e->cols;
    int64_t *restrict rest = g->rest;
    bool overflow = false;
    for (size_t s = 0; s < slots; s++)
        overflow |= __builtin_mul_overflow(g->row[g->col_of_slot[s]], g->d, &rest[s]);
    for (size_t i = 0; i < rank; i++) {
        int64_t factor = g->row[pivots[i]], term;
        const int64_t *from = g->reduced + i * g->n;
        if (factor == 0)
            continue;
        overflow |= !rescale(g, i);
        for (size_t s = 0; s < slots; s++) {
            overflow |= __builtin_mul_overflow(factor, from[s], &term);
            overflow |= __builtin_sub_overflow(rest[s], term, &rest[s]);
        }
        g->work += slots / 2;
    }
    size_t count = 0;
    for (size_t s = 0; s < slots; s++) {
        if (rest[s] != 0) {
            overflow |= rest[s] >= LIMIT || rest[s] <= -LIMIT;
            g->nonzero[count++] = s;
        }
    }
    g->count = count;
    g->work += 2 * g->n;
    return !overflow;
}

/* Keeps the rest as a row, with its pivot in this slot, and clears that column above it. Where the
 * scale stays the same, only the rest's nonzero slots change. */
static bool add_pivot(elimination *g, size_t slot)
{
    const size_t rank = g->e->rank, slots = g->slots, last = slots - 1, count = g->count;
    int64_t *rest = g->rest;
    if (rest[slot] < 0) {
        g->negative = !g->negative;
        for (size_t t = 0; t < count; t++)
            rest[g->nonzero[t]] *= -1;
    }
    const int64_t pivot = rest[slot];
    const divisor next = divisor_of(pivot);
    bool overflow = false;
    for (size_t i = 0; i < rank && !overflow; i++) {
        int64_t *x = g->reduced + i * g->n, factor = x[slot];
        if (factor != 0 && g->scales[i].d == pivot) {
            for (size_t t = 0; t < count; t++)
                overflow |= cross(x + g->nonzero[t], pivot, factor, rest[g->nonzero[t]], &next);
            g->work += 2 * count;
        } else if (factor != 0) {
            const divisor scale = g->scales[i];
            for (size_t s = 0; s < slots; s++)
                if ((x[s] | rest[s]) != 0)
                    overflow |= cross(x + s, pivot, factor, rest[s], &scale);
            g->scales[i] = next;
            g->work += slots + count;
        }
        x[slot] = x[last];
    }
    rest[slot] = rest[last];
    memcpy(g->reduced + rank * g->n, rest, last * sizeof *rest);
    g->scales[rank] = next;
    g->e->cols[g->e->rank++] = g->col_of_slot[slot];
    g->col_of_slot[slot] = g->col_of_slot[last];
    g->slots = last;
    g->d = pivot;
    g->work += 2 * rank;
    return !overflow;
}

/* Of the rest's first nonzero entry. */
static size_t leading_slot(const elimination *g)
{
    size_t slot = g->nonzero[0];
    for (size_t t = 1; t < g->count; t++)
        slot = g->col_of_slot[g->nonzero[t]] < g->col_of_slot[slot] ? g->nonzero[t] : slot;
    return slot;
}

/* The minors of a dense matrix gain somewhat more bits with each later pivot than with the first
 * few. Those that gain about one are a sparse matrix's, and often stop growing. */
static bool grows_too_fast(const elimination *g)
{
    enum { FEW = 8, LEAST_BITS = 12, MOST_BITS = 50 };
    size_t bits = xm_bit_length((uint64_t)g->d) - 1, rank = g->e->likely_rank;
    return g->e->rank == FEW && rank >= 2 * FEW && bits > LEAST_BITS &&
           bits * rank > MOST_BITS * FEW;
}

static exm_status eliminate(bool *done, elimination *g, double nanoseconds)
{
    xm_echelon *e = g->e;
    size_t m = g->parts[0].rows;
    XM_TASK(task, &e->a->ctx->progress, 1);
    for (size_t row = 0; row < m && g->slots > 0; row++) {
        XM_TRY(xm_task_step(&task, 0));
        read_row(g->row, &g->parts[0], row);
        read_row(g->row + g->parts[0].cols, &g->parts[1], row);
        if ((double)g->work > nanoseconds || !reduce_row(g))
            return EXM_OK;
        if (g->count == 0 && !e->must_be_nonsingular)
            continue;
        size_t slot = g->count ? leading_slot(g) : 0;
        e->consistent = g->count > 0 && g->col_of_slot[slot] < g->parts[0].cols;
        if (!e->consistent)
            break;
        e->rows[e->rank] = row;
        if (!add_pivot(g, slot))
            return EXM_OK;
        e->may_be_lower = grows_too_fast(g);
        if (e->may_be_lower)
            return EXM_OK;
    }
    *done = true;
    for (size_t i = 0; e->entries && e->consistent && i < e->rank; i++)
        *done &= rescale(g, i);
    return EXM_OK;
}

static exm_status write_results(const elimination *g)
{
    xm_echelon *e = g->e;
    xm_order_complete(e->rows, e->rank, g->parts[0].rows);
    xm_order_complete(e->cols, e->rank, g->n);
    size_t *slot_of_col = g->nonzero;
    xm_order_invert(slot_of_col, g->col_of_slot, g->slots);

    int64_t sign = g->negative ? -1 : 1;
    mpz_set_si(e->minor, sign * g->d);
    if (!e->entries)
        return EXM_OK;
    size_t first = xm_echelon_first_wanted(e), wanted = g->n - first;
    XM_TRY(xm_mpz_matrix_reset_packed(e->entries, e->rank, wanted, 1));
    for (size_t i = 0; i < e->rank; i++) {
        const int64_t *row = g->reduced + i * g->n;
        for (size_t j = 0; j < wanted; j++)
            xm_put_word(xm_mpz_at(e->entries, i, j), sign * row[slot_of_col[e->cols[first + j]]]);
    }
    return EXM_OK;
}

/* A large matrix that is only on the GPU is not worth fetching. */
static bool suits_words(const exm_mat *m)
{
    const xm_store *store = xm_mat_store(m);
    return xm_mat_outliers(m)->count == 0 && store->bits <= 62 &&
           (store->blocks[XM_HOST].data || xm_store_bytes(store) <= 4096);
}

exm_status xm_word_echelon(bool *done, xm_echelon *e, double nanoseconds)
{
    *done = false;
    xm_device *host = &e->a->ctx->devices[XM_HOST];
    size_t n = xm_echelon_cols(e), most = xm_min(exm_mat_rows(e->a), exm_mat_cols(e->a));
    size_t bytes = xm_size_mul(most + 4 + sizeof(divisor) / sizeof(int64_t), n * sizeof(int64_t));
    if (!suits_words(e->a) || (e->b && !suits_words(e->b)) || !xm_device_has_room(host, bytes))
        return EXM_OK;
    elimination g = {e, .n = n, .slots = n, .d = 1};
    XM_TRY(xm_store_read(&g.parts[0], xm_mat_store(e->a), XM_HOST));
    if (e->b)
        XM_TRY(xm_store_read(&g.parts[1], xm_mat_store(e->b), XM_HOST));

    /* Not a block of the device, which would be kept though most of it is seldom touched. */
    XM_TRY(xm_allocated(g.scales = xm_malloc(bytes, 1)));
    g.row = (int64_t *)(g.scales + most);
    g.rest = g.row + n;
    g.nonzero = (size_t *)(g.rest + n);
    g.col_of_slot = g.nonzero + n;
    g.reduced = (int64_t *)(g.col_of_slot + n);
    for (size_t s = 0; s < n; s++)
        g.col_of_slot[s] = s;
    e->rank = 0, e->consistent = true;
    exm_status status = eliminate(done, &g, nanoseconds);
    if (status == EXM_OK && *done && e->consistent)
        status = write_results(&g);
    free(g.scales);
    return status;
}
