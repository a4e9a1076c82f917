/* The points are the powers 1, q, q^2 and so on of one residue. Evaluation is then a product over
 * Z/p, the systems are a batch, and interpolation is two products of polynomials ("geometric
 * interpolation" in doc/algorithms.md). */
#include "linalg/polynomial/points.h"

#include <stdlib.h>

#include "kernel/word-mod.h"
#include "linalg/batch/mod-batch.h"
#include "linalg/orders.h"
#include "linalg/polynomial/series.h"
#include "mat/integer/entries.h"

/* The entries of the values that are made at once: what a cache holds, or what fills a GPU. A power
 * of a point counts for many, since the first group's are made on one thread. */
enum { HOST_ENTRIES = 1 << 19, GPU_ENTRIES = 1 << 26, COST_OF_A_POWER = 32 };

/* Past these, kernel bases are quicker. */
enum { HOST_POINTS = 2500, HOST_LENGTH = 64, GPU_LENGTH = 1 << 14 };
#define GPU_WORK_A_POINT 2e7

typedef struct {
    size_t count;
    xm_word_modulus p;
    uint64_t q;

    uint64_t *chirp, *inverse_chirp;         /* q^(k (k - 1) / 2) for k < 2 count, and inverses */
    uint64_t *factorial, *inverse_factorial; /* (q - 1) ... (q^k - 1) for k <= count, likewise */
    uint64_t *spare;                         /* room for one word for each point */
} progression;

static void progression_clear(progression *g)
{
    free(g->chirp);
}

static uint64_t times(uint64_t x, uint64_t y, const progression *g)
{
    return xm_word_mul(x, y, &g->p);
}

static uint64_t inverse_of(uint64_t x, const progression *g)
{
    xm_word_inverse(&x, x, g->p.n);
    return x;
}

static uint64_t negated_if(bool negate, uint64_t x, const progression *g)
{
    return negate ? xm_word_sub(0, x, &g->p) : x;
}

/* ---- The points ---- */

/* The factorials are not zero just if q has an order above the count. */
static bool find_factorials(progression *g)
{
    uint64_t power = 1;
    g->factorial[0] = 1;
    for (size_t k = 1; k <= g->count; k++) {
        power = times(power, g->q, g);
        g->factorial[k] = times(g->factorial[k - 1], power - 1, g);
    }
    if (g->factorial[g->count] == 0)
        return false;
    uint64_t back = inverse_of(g->q, g);
    g->inverse_factorial[g->count] = inverse_of(g->factorial[g->count], g);
    for (size_t k = g->count; k > 0; k--, power = times(power, back, g))
        g->inverse_factorial[k - 1] = times(g->inverse_factorial[k], power - 1, g);
    return true;
}

static void find_chirp(uint64_t *chirp, uint64_t q, const progression *g)
{
    chirp[0] = 1;
    uint64_t power = 1;
    for (size_t k = 1; k < 2 * g->count; k++, power = times(power, q, g))
        chirp[k] = times(chirp[k - 1], power, g);
}

static exm_status find_progression(progression *g, uint64_t p, size_t count)
{
    *g = (progression){count, xm_word_modulus_of(p), .q = 2};
    XM_TRY(xm_allocated(g->chirp = xm_malloc(7 * count + 2, sizeof *g->chirp)));
    g->inverse_chirp = g->chirp + 2 * count;
    g->factorial = g->inverse_chirp + 2 * count;
    g->inverse_factorial = g->factorial + count + 1;
    g->spare = g->inverse_factorial + count + 1;
    while (!find_factorials(g))
        g->q++;
    find_chirp(g->chirp, g->q, g);
    find_chirp(g->inverse_chirp, inverse_of(g->q, g), g);
    return EXM_OK;
}

/* ---- Evaluation ---- */

static exm_status import_by_columns(exm_mat *m, const uint64_t *words)
{
    return exm_mat_import(m, words, &(exm_layout){sizeof *words, 1, 1, (ptrdiff_t)m->rows, 0, 0});
}

/* Column i of V gets the powers of the point q^(first + i). Each is the last, times the ratios. */
static exm_status fill_powers(exm_mat *v, const progression *g, size_t first)
{
    size_t length = v->rows;
    uint64_t *ratios = xm_malloc(length * (v->cols + 1), sizeof *ratios);
    XM_TRY(xm_allocated(ratios));
    uint64_t *powers = ratios + length;
    uint64_t point = times(g->chirp[first + 1], g->inverse_chirp[first], g);
    for (size_t k = 0; k < length; k++) {
        ratios[k] = k ? times(ratios[k - 1], g->q, g) : 1;
        powers[k] = k ? times(powers[k - 1], point, g) : 1;
    }
    for (size_t i = 1; i < v->cols; i++)
        for (size_t k = 0; k < length; k++)
            powers[i * length + k] = times(powers[(i - 1) * length + k], ratios[k], g);
    exm_status status = import_by_columns(v, powers);
    free(ratios);
    return status;
}

/* Each row of the planes, as a matrix of that shape. */
static xm_members rows_as_members(xm_planes planes, size_t rows, size_t cols)
{
    xm_members members = {planes, planes.row_stride};
    members.first.rows = rows;
    members.first.cols = members.first.row_stride = cols;
    return members;
}

/* Each row holds a system [A | B] of n rows. It becomes det A, and then A^-1 B times that. */
static exm_status solve_rows(exm_mat *values, size_t n, uint64_t p)
{
    size_t count = values->rows, sides = values->cols / n - n;
    XM_MATRIX(dets, xm_mat_blank(values->ctx, values->ring, count, 1));
    XM_MATRIX(x, xm_mat_blank(values->ctx, values->ring, count, n * sides));
    xm_store *store = xm_mat_store(values);
    if (xm_store_is_zero(store))
        return exm_mat_augment(values, &dets, &x);
    XM_MOD_BATCH(batch);
    xm_planes planes;
    xm_batch_solution solution = {0};
    XM_TRY(xm_mod_batch_init(&batch, values->ctx, &p, 0, count));
    XM_TRY(xm_mod_batch_move(&batch, xm_store_place(store)));
    XM_TRY(xm_mod_batch_allocate(&solution.dets, xm_mat_store(&dets), &batch, 1, 1));
    XM_TRY(xm_store_read(&planes, store, batch.place));
    xm_members systems = rows_as_members(planes, n, n + sides);
    if (sides == 0)
        return xm_mat_finish(values, &dets, xm_mod_batch_solve(&batch, &solution, systems, NULL));

    xm_members b = xm_members_window(&systems, 0, n, n, sides);
    XM_TRY(xm_mod_batch_allocate(&solution.x, xm_mat_store(&x), &batch, 1, x.cols));
    solution.x = rows_as_members(solution.x.first, n, sides);
    XM_TRY(xm_mod_batch_solve(&batch, &solution, xm_members_window(&systems, 0, 0, n, n), &b));
    XM_TRY(exm_mat_mul_batch(&x, &dets, &x, count));
    return exm_mat_augment(values, &dets, &x);
}

/* C has a row for each point, as solve_rows leaves it. The points go in groups, and the powers of
 * one group are those of the last, with each row scaled. */
static exm_status find_values(exm_mat *c, const progression *g, const exm_mat *m)
{
    size_t n = m->rows, length;
    XM_MATRIX(flat, xm_mat_blank_like(m));
    XM_TRY(xm_length(&length, m));
    XM_TRY(xm_flatten(&flat, m, length));
    size_t entries = m->ctx->home == XM_GPU ? GPU_ENTRIES : HOST_ENTRIES;
    size_t at_once = xm_div_up(entries, flat.cols + COST_OF_A_POWER * length);
    at_once = xm_min(xm_round_up(at_once, 32 * xm_pool_threads(m->ctx->pool)), g->count);
    XM_MATRIX(all, xm_mat_blank(m->ctx, flat.ring, g->count, 1 + n * (m->cols - n)));
    XM_MATRIX(powers, xm_mat_blank(m->ctx, flat.ring, length, at_once));
    XM_MATRIX(leap, xm_mat_blank(m->ctx, flat.ring, length, 1));
    XM_TRY(fill_powers(&powers, g, 0));
    XM_TRY(at_once < g->count ? fill_powers(&leap, g, at_once) : EXM_OK);
    XM_TASK(task, &m->ctx->progress, g->count);
    for (size_t first = 0; first < g->count; first += at_once) {
        size_t count = xm_min(at_once, g->count - first);
        XM_MATRIX(values, xm_mat_blank_like(&flat));
        XM_TRY(xm_task_step(&task, 0));
        XM_TRY(first ? exm_mat_mul_batch(&powers, &leap, &powers, length) : EXM_OK);
        XM_TRY(exm_mat_get_block(&values, &powers, 0, 0, length, count));
        XM_TRY(exm_mat_transpose(&values, &values));
        XM_TRY(exm_mat_mul(&values, &values, &flat));
        XM_TRY(xm_task_step(&task, (double)count));
        XM_TRY(solve_rows(&values, n, g->p.n));
        XM_TRY(exm_mat_set_block(&all, first, 0, &values));
    }
    return xm_mat_finish(c, &all, EXM_OK);
}

/* ---- Interpolation ---- */

/* Multiplies row k of C by the k-th factor. */
static exm_status scale_rows(exm_mat *c, const uint64_t *factors)
{
    XM_MATRIX(column, xm_mat_blank(c->ctx, c->ring, c->rows, 1));
    XM_TRY(import_by_columns(&column, factors));
    return exm_mat_mul_batch(c, &column, c, c->rows);
}

/* Each column of C holds the coefficients of a polynomial. They are replaced by as many of its
 * product with F, from x^first on. */
static exm_status convolve(exm_mat *c, const exm_ring *ring, const uint64_t *f, size_t length,
                           size_t first)
{
    size_t count = c->rows;
    XM_MATRIX(factor, xm_mat_blank(c->ctx, ring, 1, 1));
    XM_TRY(exm_mat_import_coeffs(&factor, f, &(exm_layout){sizeof *f, 1, 1, 1, 0, 0}, length, 1));
    XM_TRY(xm_from_coefficients(c, ring, 1, c));
    XM_TRY(exm_mat_mul(c, &factor, c));
    return xm_coefficients(c, c, (ptrdiff_t)first, count);
}

static exm_status reverse_rows(exm_mat *c)
{
    XM_ORDER(order, c->rows);
    for (size_t i = 0; i < c->rows; i++)
        order[i] = c->rows - 1 - i;
    return xm_mat_gather(c, c, order, c->rows, NULL, c->cols);
}

/* Replaces the values by S_k, the sum over i of w_i q^(ik), where w_i is the i-th weight of
 * Lagrange's formula. As in Bluestein's transform, that is a middle product with the chirp. */
static exm_status find_power_sums(exm_mat *c, const progression *g, const exm_ring *ring)
{
    size_t n = g->count;
    for (size_t i = 0; i < n; i++) {
        size_t rest = n - 1 - i;
        uint64_t scale = times(g->inverse_factorial[i], g->inverse_factorial[rest], g);
        scale = times(scale, times(g->chirp[rest], g->inverse_chirp[n - 1], g), g);
        g->spare[i] = negated_if(rest % 2, times(scale, g->inverse_chirp[i], g), g);
    }
    XM_TRY(scale_rows(c, g->spare));
    XM_TRY(reverse_rows(c));
    XM_TRY(convolve(c, ring, g->chirp, 2 * n - 1, n - 1));
    return scale_rows(c, g->inverse_chirp);
}

/* Replaces each column of values by the coefficients. The reversed polynomial is the series of
 * those sums times the product of all 1 - q^i x, whose coefficients the q-binomial theorem gives.
 */
static exm_status interpolate(exm_mat *c, const progression *g, const exm_ring *ring)
{
    size_t n = g->count;
    XM_TRY(find_power_sums(c, g, ring));
    for (size_t k = 0; k < n; k++) {
        uint64_t binomial = times(g->inverse_factorial[k], g->inverse_factorial[n - k], g);
        binomial = times(binomial, g->factorial[n], g);
        g->spare[k] = negated_if(k % 2, times(binomial, g->chirp[k], g), g);
    }
    XM_TRY(convolve(c, ring, g->spare, n, 0));
    return reverse_rows(c);
}

/* ---- The whole ---- */

uint64_t xm_word_prime_of(const exm_ring *ring)
{
    return !ring->base->base && mpz_size(ring->n) == 1 ? mpz_get_ui(ring->n) : 0;
}

/* Work is counted in the multiplications of an elimination. Values cost what the longest entry
 * does, so they are not for a few long lines. */
bool xm_prefers_points(const exm_mat *a, size_t length, size_t count, uint64_t p)
{
    double side = (double)a->rows;
    double each = side * side * side + (double)length * (side * side / 16 + 2 * COST_OF_A_POWER);
    double work = (double)count * each * (p >> 32 ? 4 : 1);
    bool on_host = count <= HOST_POINTS && length <= HOST_LENGTH;
    if (a->rows <= 2 || p / 2 <= count)
        return false;
    if (each > GPU_WORK_A_POINT || length > GPU_LENGTH || 2 * count < a->rows * (length - 1))
        return on_host;
    xm_estimate whole =
        xm_estimate_of(1e-9 * xm_pool_shared_time(a->ctx->pool, work / 12), 1e-3 + work * 3e-13);
    return xm_choose_place_of_steps(a->ctx, &whole.job) == XM_GPU || on_host;
}

exm_status xm_cramer_by_points(exm_mat *d, exm_mat *n, const exm_mat *m, size_t count)
{
    size_t side = m->rows, invertible = 0;
    progression g __attribute__((cleanup(progression_clear))) = {0};
    XM_MATRIX(all, xm_mat_blank_like(m));
    XM_MATRIX(dets, xm_mat_blank_like(m));
    XM_TRY(find_progression(&g, xm_word_prime_of(m->ring), count));
    XM_TRY(find_values(&all, &g, m));
    XM_TRY(exm_mat_get_block(&dets, &all, 0, 0, count, 1));
    XM_TRY(n ? exm_mat_nonzeros(&invertible, &dets) : EXM_OK);
    if (invertible < count) {
        XM_TRY(interpolate(&dets, &g, m->ring));
    } else {
        XM_TRY(interpolate(&all, &g, m->ring));
        XM_TRY(exm_mat_get_block(&dets, &all, 0, 0, count, 1));
        XM_TRY(exm_mat_get_block(&all, &all, 0, 1, count, all.cols - 1));
        XM_TRY(xm_unflatten(&all, side, m->cols - side));
        XM_TRY(xm_from_coefficients(n, m->ring, side, &all));
    }
    return xm_from_coefficients(d, m->ring, 1, &dets);
}
