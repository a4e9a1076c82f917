/* Bareiss's elimination on GMP's integers, which is the quickest method for few rows. */
#include <string.h>

#include "kernel/convert.h"
#include "linalg/exact-division.h"
#include "linalg/integer/methods.h"
#include "linalg/orders.h"

/* ---- Elimination ---- */

typedef struct {
    xm_mpz_matrix m;
    size_t *rows, *cols; /* the pivots' first; NULL where the leading minors are known to serve */
    size_t rank;
    size_t stop_at;       /* as in xm_echelon */
    bool needs_every_col; /* it ends at one without a pivot */
    size_t pivot_cols;    /* only the first so many can have a pivot */
    size_t col;           /* of the pivot in hand */
    mpz_srcptr previous;  /* pivot; NULL at first */
    bool any_rows;        /* as in xm_echelon */
    bool is_packed;       /* at first; and every entry keeps room for two limbs */
} elimination;

static size_t words_of(const exm_mat *a)
{
    return a ? xm_div_up(xm_mat_store(a)->bits, 64) : 0;
}

/* Copies so many of A's first columns into packed numbers that have room for its planes. */
static exm_status load(const xm_mpz_matrix *m, size_t first_col, const exm_mat *a, size_t cols)
{
    xm_reader reader;
    XM_TRY(xm_mat_reader(&reader, a));
    const int room = (int)words_of(a);
    for (size_t row = 0; row < m->rows; row++) {
        for (size_t col = 0; col < cols; col += XM_CONVERT_RUN) {
            mpz_ptr run = xm_mpz_at(m, row, first_col + col);
            size_t count = xm_min(XM_CONVERT_RUN, cols - col);
            for (size_t j = 0; j < count; j++) /* so that the conversion allocates nothing */
                run[j]._mp_alloc = room;
            xm_run_get_mpz(run, &reader.planes, xm_at(&reader.planes, row, col), count);
            for (size_t j = 0; j < count; j++)
                run[j]._mp_alloc = 0;
        }
    }
    XM_EACH_OUTLIER (o, reader.outliers) {
        if (o->col < cols) {
            mpz_init2(xm_mpz_at(m, o->row, first_col + o->col), 128);
            mpz_set(xm_mpz_at(m, o->row, first_col + o->col), o->value);
        }
    }
    return EXM_OK;
}

static mpz_ptr entry(const elimination *e, size_t row, size_t col)
{
    return xm_mpz_at(&e->m, e->rows ? e->rows[row] : row, col);
}

/* Says whether x is below 2^63 in magnitude, and if so gives its value. */
static inline bool get_word(int64_t *word, const mpz_t x)
{
    mp_limb_t limb = mpz_getlimbn(x, 0);
    *word = (int64_t)(limb * (mp_limb_t)x->_mp_size);
    return mpz_size(x) <= 1 && limb <= INT64_MAX;
}

/* A step whose pivot, and the one before, are such words. */
typedef struct {
    int64_t pivot;
    int shift;
    unsigned __int128 inverse; /* of the previous pivot over 2^shift, mod 2^128 */
} short_step;

static bool find_short_step(short_step *s, const elimination *e)
{
    int64_t previous = 1;
    if (!e->is_packed || !get_word(&s->pivot, entry(e, e->rank, e->col)) ||
        (e->previous && !get_word(&previous, e->previous)))
        return false;
    s->shift = __builtin_ctzll((uint64_t)previous);
    int64_t odd = previous >> s->shift;
    s->inverse = xm_odd_inverse((uint64_t)odd);
    s->inverse *= 2 - s->inverse * (unsigned __int128)odd;
    return true;
}

/* x = (pivot x - factor y) / previous, if those three are such words too. */
static inline bool cross_in_words(mpz_t x, const mpz_t factor, const mpz_t y, const short_step *s)
{
    int64_t a, f, b;
    if (!get_word(&a, x) || !get_word(&f, factor) || !get_word(&b, y))
        return false;
    __int128 cross = (__int128)s->pivot * a - (__int128)f * b;
    __int128 quotient = (__int128)((unsigned __int128)(cross >> (s->shift & 63)) * s->inverse);
    __int128 sign = quotient >> 127, magnitude = (quotient ^ sign) - sign;
    x->_mp_d[0] = (mp_limb_t)magnitude;
    x->_mp_d[1] = (mp_limb_t)(magnitude >> 64);
    x->_mp_size = ((int)sign | 1) * ((magnitude != 0) + (magnitude >> 64 != 0));
    return true;
}

/* x = cross / previous. A packed x gets limbs of its own, with room for the next step. */
static inline void divide(mpz_t x, const mpz_t cross, mpz_srcptr previous)
{
    if (mpz_sgn(cross) == 0) {
        x->_mp_size = 0;
        return;
    }
    if (!xm_owns_limbs(x))
        mpz_init2(x, 64 * (mpz_size(cross) + 2));
    if (previous)
        mpz_divexact(x, cross, previous);
    else
        mpz_set(x, cross);
}

/* Its items are the entries below and to the right of the pivot. */
static void update(const void *argument, size_t begin, size_t end, void *scratch)
{
    (void)scratch;
    const elimination *e = argument;
    size_t width = e->m.cols - e->col - 1, row = e->rank + 1 + begin / width;
    mpz_srcptr pivot = entry(e, e->rank, e->col);
    short_step step = {0};
    const bool is_short = find_short_step(&step, e);
    XM_MPZ(cross);
    for (size_t i = begin, col = begin % width + 1; i < end; row++, col = 1) {
        mpz_ptr below = entry(e, row, e->col);
        for (; col <= width && i < end; col++, i++) {
            if (is_short && cross_in_words(below + col, below, pivot + col, &step))
                continue;
            mpz_mul(cross, below + col, pivot);
            mpz_submul(cross, below, pivot + col);
            divide(below + col, cross, e->previous);
        }
    }
}

static exm_status update_all(const elimination *e, exm_ctx *ctx)
{
    size_t entries = (e->m.rows - e->rank - 1) * (e->m.cols - e->col - 1);
    double bits = (double)xm_magnitude(entry(e, e->rank, e->col));
    return entries
               ? xm_pool_run_long(ctx->pool, entries, 3 * xm_product_time(bits, bits), update, e)
               : EXM_OK;
}

/* For a first step of which only the zeros matter. A matrix of rank 1 is a column times a primitive
 * row, so the pivot's row is often far shorter without its content. */
static exm_status update_by_primitive_row(const elimination *e, exm_ctx *ctx)
{
    enum { LEAST_LIMBS = 4, LEAST_ENTRIES = 32 };
    mpz_ptr row = entry(e, 0, 0);
    if (mpz_size(row + e->col) < LEAST_LIMBS || e->m.rows * e->m.cols < LEAST_ENTRIES)
        return update_all(e, ctx);
    XM_MPZ(content);
    XM_MPZ(spare);
    mpz_abs(content, row + e->col);
    xm_find_content(content, row, e->m.cols, 1);
    for (size_t j = 0; j < e->m.cols; j++) {
        mpz_set(spare, row + j);
        divide(row + j, spare, content);
    }
    XM_TRY(update_all(e, ctx));
    for (size_t j = 0; j < e->m.cols; j++)
        if (mpz_sgn(row + j) != 0)
            mpz_mul(row + j, row + j, content);
    return EXM_OK;
}

/* Brings element i forward to position `to`, and keeps the order of the others. */
static void bring_forward(size_t *order, size_t i, size_t to)
{
    size_t moved = order[i];
    memmove(order + to + 1, order + to, (i - to) * sizeof *order);
    order[to] = moved;
}

/* Every later entry is as wide as the pivot, so the narrowest is best where any row may serve. */
static bool find_pivot(elimination *e)
{
    size_t best = 0, fewest = SIZE_MAX;
    for (size_t row = e->rank; row < e->m.rows && (e->any_rows || fewest == SIZE_MAX); row++) {
        size_t limbs = mpz_size(entry(e, row, e->col));
        if (limbs > 0 && limbs < fewest)
            best = row, fewest = limbs;
    }
    if (fewest == SIZE_MAX)
        return false;
    bring_forward(e->rows, best, e->rank);
    bring_forward(e->cols, e->col, e->rank);
    return true;
}

static exm_status eliminate(elimination *e, exm_ctx *ctx)
{
    XM_TASK(task, &ctx->progress, xm_min(e->m.rows, e->pivot_cols));
    for (; e->col < e->pivot_cols && e->rank < e->m.rows; e->col++) {
        if (e->rows && !find_pivot(e)) {
            if (e->needs_every_col)
                break;
            continue;
        }
        mpz_srcptr pivot = entry(e, e->rank, e->col);
        if (mpz_sgn(pivot) == 0) /* the leading minors served up to the rank */
            break;
        if (e->rank + 1 == e->stop_at) {
            e->rank++;
            break;
        }
        XM_TRY(xm_task_step(&task, 1));
        XM_TRY(e->stop_at == 2 ? update_by_primitive_row(e, ctx) : update_all(e, ctx));
        e->previous = pivot;
        e->rank++;
    }
    return EXM_OK;
}

exm_status xm_fraction_free_minors(const xm_mpz_matrix *m, exm_ctx *ctx)
{
    return eliminate(&(elimination){.m = *m, .pivot_cols = m->cols}, ctx);
}

/* ---- Back substitution ---- */

typedef struct {
    const elimination *e;
    const xm_mpz_matrix *x;
    const size_t *cols; /* that are wanted */
} substitution;

/* The unknowns are the last minor times a column of the echelon form, which are integers by
 * Cramer's rule. The last row holds its own already. */
static void substitute(const void *argument, size_t begin, size_t end, void *scratch)
{
    (void)scratch;
    const substitution *s = argument;
    const elimination *e = s->e;
    XM_MPZ(sum);
    for (size_t j = begin; j < end; j++) {
        mpz_ptr last = entry(e, e->rank - 1, s->cols[j]);
        if (xm_owns_limbs(last))
            mpz_swap(xm_mpz_at(s->x, e->rank - 1, j), last);
        else if (mpz_sgn(last) != 0)
            mpz_set(xm_mpz_at(s->x, e->rank - 1, j), last);
        for (size_t i = e->rank - 1; i-- > 0;) {
            mpz_srcptr row = entry(e, i, 0);
            mpz_mul(sum, e->previous, row + s->cols[j]);
            for (size_t k = i + 1; k < e->rank; k++)
                mpz_submul(sum, row + e->cols[k], xm_mpz_at(s->x, k, j));
            mpz_divexact(xm_mpz_at(s->x, i, j), sum, row + e->cols[i]);
        }
    }
}

/* ---- Results ---- */

static bool rest_is_zero(const elimination *e)
{
    for (size_t row = e->rank; row < e->m.rows; row++)
        for (size_t col = e->pivot_cols; col < e->m.cols; col++)
            if (mpz_sgn(entry(e, row, col)) != 0)
                return false;
    return true;
}

exm_status xm_fraction_free_echelon(xm_echelon *echelon)
{
    exm_ctx *ctx = echelon->a->ctx;
    size_t n = xm_echelon_pivot_cols(echelon);
    size_t room = xm_max(2, xm_max(words_of(echelon->a), words_of(echelon->b)));
    XM_MPZ_MATRIX(m);
    XM_TRY(
        xm_mpz_matrix_reset_packed(&m, exm_mat_rows(echelon->a), xm_echelon_cols(echelon), room));
    XM_TRY(load(&m, 0, echelon->a, n));
    if (echelon->b)
        XM_TRY(load(&m, n, echelon->b, m.cols - n));
    for (size_t i = 0; i < m.rows; i++)
        echelon->rows[i] = i;
    for (size_t i = 0; i < m.cols; i++)
        echelon->cols[i] = i;

    double substituting = echelon->entries ? 2 * (double)(m.cols - xm_min(m.rows, n)) : 0;
    XM_TASK(task, &ctx->progress, (double)m.cols + substituting);
    XM_TRY(xm_task_step(&task, (double)m.cols));
    elimination e = {m,
                     echelon->rows,
                     echelon->cols,
                     .stop_at = echelon->stop_at,
                     .needs_every_col = echelon->must_be_nonsingular,
                     .pivot_cols = n,
                     .any_rows = echelon->any_rows,
                     .is_packed = true};
    XM_TRY(eliminate(&e, ctx));
    echelon->rank = e.rank;
    if (e.stop_at && e.rank == e.stop_at)
        return EXM_OK;
    echelon->consistent = echelon->must_be_nonsingular ? e.rank == n : rest_is_zero(&e);
    mpz_set(echelon->minor, e.previous ? e.previous : xm_one());
    if (!echelon->entries || !echelon->consistent)
        return EXM_OK;

    size_t first = xm_echelon_first_wanted(echelon);
    double bits = (double)xm_magnitude(echelon->minor);
    XM_TRY(xm_mpz_matrix_reset(echelon->entries, e.rank, m.cols - first));
    XM_TRY(xm_task_step(&task, substituting));
    return xm_pool_run_long(ctx->pool, e.rank ? m.cols - first : 0,
                            (double)(e.rank * e.rank) / 2 * xm_product_time(bits, bits / 2),
                            substitute, &(substitution){&e, echelon->entries, e.cols + first});
}

/* No leading minor is zero, so no row moves. */
exm_status xm_fraction_free_solve(mpz_t det, xm_mpz_matrix *x, const exm_mat *a, const exm_mat *b)
{
    xm_echelon echelon = {a, b, exm_mat_cols(a), .minor = det, .entries = x};
    XM_ORDER(orders, exm_mat_rows(a) + xm_echelon_cols(&echelon));
    echelon.rows = orders, echelon.cols = orders + exm_mat_rows(a);
    return xm_fraction_free_echelon(&echelon);
}
