/* Putting many integers over one denominator d into lowest terms, without a gcd for each.
 *
 * Let g = gcd(d, the product of a run of nonzero numerators). Then gcd(n, d) = gcd(n, g) for each
 * of them, since gcd(n, d) divides g and g divides d; and g is usually tiny. So the work is one
 * product mod d for each entry, which a GPU can take. */
#include "bigint/arithmetic.h"
#include "bigint/reduce.h"
#include "gemm/costs.h"
#include "mat/rational/rational.h"

/* The entries in a run, which is a power of 2; and the limbs of d from which runs pay. */
enum { RUN = 32, LONG_DENOMINATOR = 4 };

static void multiply_run(mpz_t product, mpq_srcptr values, size_t count, size_t stride,
                         const mpz_t denominator)
{
    bool is_long = mpz_size(denominator) >= LONG_DENOMINATOR;
    mpz_set_ui(product, is_long);
    for (size_t i = 0; is_long && i < count; i++) {
        if (mpq_sgn(values + i * stride) != 0) {
            mpz_mul(product, product, mpq_numref(values + i * stride));
            mpz_tdiv_r(product, product, denominator);
        }
    }
}

/* Divides an integer by d, if each has one limb. */
static bool divide_words(mpq_t value, const mpz_t denominator)
{
    mpz_ptr numerator = mpq_numref(value);
    if (mpz_size(numerator) != 1 || mpz_size(denominator) != 1 ||
        mpz_cmp_ui(mpq_denref(value), 1) != 0)
        return false;
    mp_limb_t d = mpz_getlimbn(denominator, 0), common = mpn_gcd_1(numerator->_mp_d, 1, d);
    numerator->_mp_d[0] /= common;
    numerator->_mp_size *= mpz_sgn(denominator);
    mpz_set_ui(mpq_denref(value), d / common);
    return true;
}

/* Divides fractions by d, given the product of their numerators, which this uses up. */
static void divide_run(mpq_ptr values, size_t count, size_t stride, const mpz_t denominator,
                       mpz_t product, mpz_t own)
{
    mpz_gcd(product, product, denominator);
    for (size_t i = 0; i < count; i++) {
        mpq_ptr value = values + i * stride;
        if (mpq_sgn(value) == 0 || divide_words(value, denominator))
            continue;
        mpz_gcd(own, mpq_numref(value), product);
        if (mpz_sgn(denominator) < 0)
            mpz_neg(own, own);
        if (mpz_cmp_ui(own, 1) == 0) {
            mpz_mul(mpq_denref(value), mpq_denref(value), denominator);
            continue;
        }
        mpz_divexact(mpq_numref(value), mpq_numref(value), own);
        mpz_divexact(own, denominator, own);
        mpz_mul(mpq_denref(value), mpq_denref(value), own);
    }
}

void xm_divide_integers(mpq_ptr values, size_t count, size_t stride, const mpz_t denominator)
{
    mpz_t product, own;
    mpz_inits(product, own, NULL);
    for (size_t i = 0; i < count && mpz_cmp_ui(denominator, 1) != 0; i += RUN) {
        size_t length = xm_min(RUN, count - i);
        multiply_run(product, values + i * stride, length, stride, denominator);
        divide_run(values + i * stride, length, stride, denominator, product, own);
    }
    mpz_clears(product, own, NULL);
}

static double run_nanoseconds(size_t denominator_bits)
{
    double bits = (double)denominator_bits;
    return RUN * (200 + 3 * xm_product_time(bits, bits)) + xm_gcd_time(bits);
}

/* ---- One denominator for a whole matrix ---- */

typedef struct {
    const exm_mat *c;
    xm_source numerators;
    mpz_srcptr denominator;
    size_t first_run;
    const xm_reader *products; /* a row, with one for each run from the first on; or NULL */
} division;

static void divide_runs(const void *argument, size_t begin, size_t end, void *scratch)
{
    (void)scratch;
    const division *job = argument;
    size_t cols = exm_mat_cols(job->c), count = xm_fractions_of(job->c)->count;
    mpq_ptr values = xm_fractions_of(job->c)->values;
    mpz_t product, own;
    mpz_inits(product, own, NULL);
    for (size_t run = begin; run < end; run++) {
        size_t first = (job->first_run + run) * RUN, length = xm_min(RUN, count - first);
        for (size_t i = first; i < first + length; i++) {
            mpz_srcptr n = job->numerators.get(own, job->numerators.argument, i / cols, i % cols);
            if (mpz_sgn(n) != 0)
                mpz_set(mpq_numref(xm_own_fraction(values + i)), n);
        }
        if (mpz_cmp_ui(job->denominator, 1) == 0)
            continue;
        if (job->products)
            mpz_set(product, xm_read(product, job->products, 0, run));
        else
            multiply_run(product, values + first, length, 1, job->denominator);
        divide_run(values + first, length, 1, job->denominator, product, own);
    }
    mpz_clears(product, own, NULL);
}

/* Each run is a column. A numerator that is zero, or past the last, counts as 1. */
static mpz_srcptr factor_of_run(mpz_t spare, const void *argument, size_t row, size_t col)
{
    const division *job = argument;
    size_t i = (job->first_run + col) * RUN + row, cols = exm_mat_cols(job->c);
    if (i < xm_fractions_of(job->c)->count) {
        mpz_srcptr n = job->numerators.get(spare, job->numerators.argument, i / cols, i % cols);
        if (mpz_sgn(n) != 0)
            return n;
    }
    mpz_set_ui(spare, 1);
    return spare;
}

/* Replaces a matrix over Z/d by the row of its columns' products, by halves. */
static exm_status multiply_columns_on_gpu(exm_mat *m)
{
    XM_TRY(xm_mat_take_in_outliers(m));
    xm_store *rows = xm_mat_store(m);
    for (size_t half = RUN / 2; half > 0 && !xm_store_is_zero(rows); half /= 2) {
        xm_planes all;
        XM_TRY(xm_store_read(&all, rows, XM_GPU));
        xm_planes top = xm_window(&all, 0, 0, half, all.cols);
        xm_planes bottom = xm_window(&all, half, 0, half, all.cols);
        xm_store x = xm_store_borrow(m->ctx, XM_GPU, &top, rows->bits);
        xm_store y = xm_store_borrow(m->ctx, XM_GPU, &bottom, rows->bits);
        XM_TEMPORARY(products, m->ctx);
        XM_TRY(xm_store_mul(&products, 2 * rows->bits, &x, &y));
        XM_MATRIX(reduced, xm_mat_blank(m->ctx, m->ring, half, all.cols));
        XM_TRY(xm_mat_finish(m, &reduced,
                             xm_store_reduce(xm_mat_store(&reduced), &products, m->ring)));
    }
    return EXM_OK;
}

static exm_status divide_band(division job, size_t runs, const exm_ring *ring)
{
    exm_ctx *ctx = job.c->ctx;
    xm_reader products;
    XM_MATRIX(factors, xm_mat_blank(ctx, ring, RUN, runs));
    XM_TRY(xm_mat_fill(&factors, (xm_source){factor_of_run, &job}));
    XM_TRY(multiply_columns_on_gpu(&factors));
    XM_TRY(xm_mat_reader(&products, &factors));
    job.products = &products;
    return xm_pool_run_long(ctx->pool, runs, xm_gcd_time((double)ring->bits), divide_runs, &job);
}

static exm_status divide_with_gpu(division job, size_t runs)
{
    enum { BAND_BYTES = 128 << 20 };
    size_t band = BAND_BYTES / (RUN * mpz_size(job.denominator) * sizeof(mp_limb_t)) + 1;
    exm_ring *ring;
    mpz_t magnitude;
    mpz_roinit_n(magnitude, mpz_limbs_read(job.denominator), (mp_size_t)mpz_size(job.denominator));
    XM_TRY(exm_ring_new_mod(&ring, magnitude));
    XM_TASK(task, &job.c->ctx->progress, runs);
    exm_status status = EXM_OK;
    for (; job.first_run < runs && status == EXM_OK; job.first_run += band) {
        size_t count = xm_min(band, runs - job.first_run);
        status = xm_task_step(&task, (double)count);
        if (status == EXM_OK)
            status = divide_band(job, count, ring);
    }
    exm_ring_free(ring);
    return status;
}

/* A GPU needs a few milliseconds for its launches and tables, and then does the work of about a
 * hundred threads. Narrow products cost the host less than sending their factors would. */
static xm_place place_for(exm_ctx *ctx, size_t bits, double nanoseconds)
{
    enum { LEAST_BITS = 4096 };
    double on_host = 1e-9 * xm_pool_shared_time(ctx->pool, nanoseconds);
    double on_gpu = 3e-3 + 1e-9 * nanoseconds / 100;
    if (bits < LEAST_BITS || on_host < on_gpu)
        return XM_HOST;
    xm_estimate estimate = xm_estimate_of(on_host, on_gpu);
    return xm_choose_place(ctx, &estimate.job);
}

exm_status xm_rational_over(exm_mat *c, xm_source numerators, const mpz_t denominator)
{
    XM_TRY(xm_rational_edit_nonzeros(c));
    size_t bits = mpz_sizeinbase(denominator, 2), count = xm_fractions_of(c)->count;
    size_t runs = xm_div_up(count, RUN);
    double each = 3 * xm_product_time((double)bits, (double)bits);
    division job = {c, numerators, denominator, .first_run = 0};
    XM_TRY(place_for(c->ctx, bits, (double)count * each) == XM_GPU
               ? divide_with_gpu(job, runs)
               : xm_pool_run_long(c->ctx->pool, runs, run_nanoseconds(bits), divide_runs, &job));
    return xm_rational_recount(c);
}

/* ---- A denominator for each line ---- */

typedef struct {
    const xm_denominators *d;
    const exm_mat *a;
} by_lines;

/* An item is one run in one line. Neighbouring items lie in neighbouring lines, so that those of
 * columns share their cache lines. */
static void divide_lines(const void *argument, size_t begin, size_t end, void *scratch)
{
    (void)scratch;
    const by_lines *s = argument;
    const xm_fractions *f = xm_fractions_of(s->a);
    size_t lines = s->d->count, length = f->count / lines;
    bool down = s->d->scope == XM_OF_COLUMNS;
    size_t stride = down ? lines : 1;
    for (size_t item = begin; item < end; item++) {
        size_t line = item % lines, first = item / lines * RUN;
        xm_divide_integers(f->values + (down ? line : line * length) + first * stride,
                           xm_min(RUN, length - first), stride, s->d->values + line);
    }
}

exm_status xm_rational_divide(exm_mat *m, const xm_denominators *d)
{
    size_t bits = xm_denominators_bits(d), count = xm_fractions_of(m)->count;
    if (bits == 1 || count == 0)
        return EXM_OK;
    XM_TRY(xm_pool_run_long(m->ctx->pool, d->count * xm_div_up(count / d->count, RUN),
                            run_nanoseconds(bits), divide_lines, &(by_lines){d, m}));
    return xm_rational_recount(m);
}
