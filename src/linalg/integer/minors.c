/* The minors that make up L and U over Z ("bordered minors"): by Bareiss's elimination for a few
 * wide entries, and else from one PLUQ for each of many primes.
 *
 * Level k is row k from the diagonal on, and then column k below it. Its minors have side k + 1.
 */
#include <math.h>
#include <stdlib.h>

#include "linalg/field/pluq.h"
#include "linalg/integer/methods.h"
#include "linalg/integer/remainders.h"
#include "linalg/integer/triangles.h"

/* Only the primes above 2^USABLE_BITS are taken. There are half a million. */
enum { USABLE_BITS = XM_PRIME_BITS - 1, MOST_PRIMES = 100000 };

typedef struct {
    size_t bits;   /* its minors are below 2^bits in magnitude */
    size_t primes; /* that cover them and their signs */
    size_t first;  /* of its residues, which lie prime by prime */
} level;

typedef struct {
    exm_ctx *ctx;
    xm_mpz_matrix *minors; /* A, until they replace it */
    size_t rank;
    level *levels;
    size_t k; /* the level in hand */

    uint32_t *primes, *residues;
    xm_remainders tree;
} job;

static size_t length_of(const job *j, size_t k)
{
    return j->minors->rows + j->minors->cols - 2 * k - 1;
}

static size_t position_of(const job *j, size_t k, size_t index, size_t row_stride)
{
    size_t along = j->minors->cols - k;
    return k * row_stride + k + (index < along ? index : (index - along + 1) * row_stride);
}

/* ---- Bounds ---- */

/* Lowers each level's bits to Hadamard's bound by rows, or by columns. A minor of level k has the
 * first k lines and one other, and k + 1 entries below 2^w have a norm below 2^w sqrt(k + 1). */
static exm_status bound_levels(const job *j, bool by_rows)
{
    const xm_mpz_matrix *a = j->minors;
    size_t *widths = xm_calloc(by_rows ? a->rows : a->cols, sizeof *widths);
    XM_TRY(xm_allocated(widths));
    for (size_t at = 0; at < a->rows * a->cols; at++) {
        size_t *width = &widths[by_rows ? at / a->cols : at % a->cols];
        *width = xm_max(*width, xm_magnitude(a->values + at));
    }
    size_t widest = 0, leading = 0;
    for (size_t line = 0; line < (by_rows ? a->rows : a->cols); line++)
        widest = xm_max(widest, widths[line]);
    for (size_t k = 0; k < j->rank; leading += widths[k++]) {
        size_t norms = (size_t)((double)(k + 1) * log2((double)(k + 1)) / 2) + 2;
        size_t bits = leading + widest + norms;
        j->levels[k].bits = by_rows ? bits : xm_min(bits, j->levels[k].bits);
    }
    free(widths);
    return EXM_OK;
}

/* ---- Bareiss ---- */

static double bareiss_time(const job *j)
{
    double growth = (double)j->levels[j->rank - 1].bits / (double)j->rank;
    double share = (double)j->rank / (double)xm_min(j->minors->rows, j->minors->cols);
    return share *
           xm_fraction_free_time(j->ctx, j->minors->rows, j->minors->cols, j->minors->rows, growth);
}

static exm_status by_bareiss(job *j)
{
    xm_linalg_report(j->ctx, XM_HOST, XM_FRACTION_FREE_NAME);
    return xm_fraction_free_minors(j->minors, j->ctx);
}

/* ---- Many primes ---- */

/* Row k of U times d_k, and column k of L times d_(k+1), for the levels that need this prime. */
static void keep_residues(const job *j, const xm_planes *packed, size_t index)
{
    const xm_prime prime = xm_prime_of(j->primes[index]);
    uint32_t leading = 1;
    for (size_t k = 0; k < j->rank; k++) {
        uint32_t pivot = xm_limb(packed, xm_at(packed, k, k), 0) + prime.p;
        uint32_t next = xm_prime_mul(leading, pivot, &prime);
        size_t length = index < j->levels[k].primes ? length_of(j, k) : 0;
        uint32_t *to = j->residues + j->levels[k].first + index * length;
        for (size_t i = 0; i < length; i++) {
            uint32_t entry = xm_limb(packed, position_of(j, k, i, packed->row_stride), 0) + prime.p;
            to[i] = xm_prime_mul(entry, i < packed->cols - k ? leading : next, &prime);
        }
        leading = next;
    }
}

/* A prime that divides a leading minor shows it by pivoting, and is not counted. */
static exm_status try_prime(const job *j, size_t *count, const exm_mat *a)
{
    XM_MATRIX(image, xm_mat_blank_like(a));
    XM_PLUQ(f);
    XM_MPZ(p);
    mpz_set_ui(p, j->primes[*count]);
    XM_TRY(xm_mat_reduce(&image, a, p));
    XM_TRY(xm_pluq_factor(&f, &image));
    for (size_t k = 0; k < j->rank; k++)
        if (k == f.rank || f.rows[k] != k || f.cols[k] != k)
            return EXM_OK;
    xm_planes packed;
    XM_TRY(xm_store_read(&packed, xm_mat_store(&f.packed), XM_HOST));
    keep_residues(j, &packed, (*count)++);
    return EXM_OK;
}

static void join_level(const void *argument, size_t begin, size_t end, void *scratch)
{
    (void)scratch;
    const job *j = argument;
    mpz_t sum, spares[XM_SPARES];
    mpz_init(sum);
    for (size_t i = 0; i < XM_SPARES; i++)
        mpz_init(spares[i]);
    for (size_t i = begin; i < end; i++) {
        xm_remainders_join(sum, &j->tree, j->residues + j->levels[j->k].first + i,
                           length_of(j, j->k), spares[0]);
        xm_centre(sum, j->tree.products.values, spares[0]);
        mpz_set(j->minors->values + position_of(j, j->k, i, j->minors->cols), sum);
    }
    mpz_clear(sum);
    for (size_t i = 0; i < XM_SPARES; i++)
        mpz_clear(spares[i]);
}

static double join_time(const job *j, size_t k)
{
    return xm_image_time((double)j->levels[k].bits, (double)j->levels[k].primes);
}

static double primes_time(const job *j)
{
    const level *last = &j->levels[j->rank - 1];
    double entries = (double)j->minors->rows * (double)j->minors->cols, shared = 0;
    for (size_t k = 0; k < j->rank; k++)
        shared += (double)length_of(j, k) * join_time(j, k);
    shared +=
        (double)last->primes * entries * ((double)j->levels[0].bits / 32 + (double)j->rank / 50);
    return xm_pool_shared_time(j->ctx->pool, shared) + (double)last->primes * (4e4 + 30 * entries);
}

static exm_status by_primes(job *j, const exm_mat *a)
{
    size_t total = 0, wanted = j->levels[j->rank - 1].primes, count = 0;
    for (size_t k = 0; k < j->rank; k++) {
        j->levels[k].first = total;
        total += xm_min(xm_size_mul(j->levels[k].primes, length_of(j, k)), XM_MAX_BYTES);
        total = xm_min(total, XM_MAX_BYTES);
    }
    XM_TRY(xm_allocated(j->residues = xm_malloc(total, sizeof *j->residues)));
    XM_TRY(xm_allocated(j->primes = xm_malloc(wanted, sizeof *j->primes)));

    XM_TASK(task, &j->ctx->progress, 2);
    for (uint32_t below = 1 << XM_PRIME_BITS; count < wanted;) {
        size_t found = xm_primes_below(j->primes + count, wanted - count, below);
        for (size_t next = count, end = count + found; next < end; next++) {
            below = j->primes[count] = j->primes[next];
            if (below >> USABLE_BITS == 0)
                return by_bareiss(j);
            XM_TRY(xm_task_step(&task, 1 / (double)wanted));
            XM_TRY(try_prime(j, &count, a));
        }
    }
    for (j->k = 0; j->k < j->rank; j->k++) {
        XM_TRY(xm_task_step(&task, 1 / (double)j->rank));
        XM_TRY(xm_remainders_build(&j->tree, j->primes, j->levels[j->k].primes));
        XM_TRY(
            xm_pool_run_long(j->ctx->pool, length_of(j, j->k), join_time(j, j->k), join_level, j));
    }
    xm_linalg_report(j->ctx, j->ctx->report.on_gpu ? XM_GPU : XM_HOST, "PLUQ modulo many primes");
    return EXM_OK;
}

/* ---- Choosing ---- */

static exm_status find(job *j, const exm_mat *a)
{
    XM_TRY(exm_mat_export_mpz(j->minors->values, j->minors->cols, a));
    XM_TRY(bound_levels(j, true));
    XM_TRY(bound_levels(j, false));
    for (size_t k = 0; k < j->rank; k++)
        j->levels[k].primes = xm_div_up(j->levels[k].bits + 1, USABLE_BITS);

    xm_solver only = j->ctx->overrides.solver;
    bool modular = only ? only != XM_FRACTION_FREE : primes_time(j) < bareiss_time(j);
    return modular && j->levels[j->rank - 1].primes <= MOST_PRIMES ? by_primes(j, a)
                                                                   : by_bareiss(j);
}

exm_status xm_bordered_minors(xm_mpz_matrix *minors, const exm_mat *a, size_t rank)
{
    XM_TRY(xm_mpz_matrix_reset(minors, exm_mat_rows(a), exm_mat_cols(a)));
    job j = {a->ctx, minors, rank, .levels = xm_calloc(rank, sizeof(level))};
    exm_status status = j.levels ? find(&j, a) : EXM_NO_MEMORY;
    xm_remainders_clear(&j.tree);
    free(j.levels);
    free(j.primes);
    free(j.residues);
    return status;
}
