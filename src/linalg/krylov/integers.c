/* The characteristic and the minimal polynomial over Z and Q, from their images mod enough primes
 * for a proved bound ("coefficients of the characteristic polynomial", "minimal polynomial over
 * Z").
 */
#include <math.h>
#include <stdlib.h>

#include "linalg/batch/mod-batch.h"
#include "linalg/integer/remainders.h"
#include "linalg/krylov/many-primes.h"
#include "mat/rational/rational.h"

/* ---- Bounds ---- */

/* Sets the sums of the magnitudes and of the squares in a row. */
static void sum_row(mpz_t sum, mpz_t squares, const xm_reader *b, size_t row)
{
    XM_MPZ(spare);
    mpz_set_ui(sum, 0);
    mpz_set_ui(squares, 0);
    if (b->planes.width <= 1) {
        unsigned __int128 sums[2] = {0};
        for (size_t col = 0; col < b->planes.cols; col++) {
            int64_t x = (int32_t)xm_limb(&b->planes, xm_at(&b->planes, row, col), 0);
            sums[0] += (uint64_t)(x < 0 ? -x : x);
            sums[1] += (uint64_t)(x * x);
        }
        mpz_import(sum, 1, -1, sizeof *sums, 0, 0, &sums[0]);
        mpz_import(squares, 1, -1, sizeof *sums, 0, 0, &sums[1]);
        return;
    }
    for (size_t col = 0; col < b->planes.cols; col++) {
        mpz_srcptr x = xm_read(spare, b, row, col);
        (mpz_sgn(x) < 0 ? mpz_sub : mpz_add)(sum, sum, x);
        mpz_addmul(squares, x, x);
    }
}

/* A little above the logarithm of a positive number. */
static double log2_above(const mpz_t x)
{
    long exponent;
    double mantissa = mpz_get_d_2exp(&exponent, x);
    return (double)exponent + log2(mantissa) + 0x1p-16;
}

/* The product over the rows of d + |row| is below 2^bits, where d is the row's denominator. The
 * radius is the largest sum of the magnitudes in a row, or the Frobenius norm if that is less. */
static exm_status bound_by_rows(double *bits, mpz_t radius, const exm_mat *b,
                                mpz_srcptr denominators)
{
    enum { FRACTION_BITS = 8 };
    xm_reader reader;
    XM_TRY(xm_mat_reader(&reader, b));
    XM_MPZ(sum);
    XM_MPZ(norm);
    XM_MPZ(all_squares);
    mpz_set_ui(radius, 1);
    *bits = 0;
    for (size_t row = 0; row < b->rows; row++) {
        sum_row(sum, norm, &reader, row);
        mpz_add(all_squares, all_squares, norm);
        if (mpz_cmp(sum, radius) > 0)
            mpz_set(radius, sum);
        mpz_mul_2exp(norm, norm, (mp_bitcnt_t)2 * FRACTION_BITS);
        mpz_sqrt(norm, norm);
        mpz_add_ui(norm, norm, 1);
        mpz_addmul_ui(norm, denominators ? denominators + row : xm_one(), 1 << FRACTION_BITS);
        *bits += log2_above(norm) - FRACTION_BITS;
    }
    mpz_sqrt(norm, all_squares);
    mpz_add_ui(norm, norm, 1);
    if (mpz_cmp(norm, radius) < 0)
        mpz_set(radius, norm);
    return EXM_OK;
}

/* ---- The matrix ---- */

/* A or its transpose, as integers over a denominator for each row. */
typedef struct {
    exm_mat integers;
    xm_denominators denominators; /* none over Z */
    mpz_t product, common;        /* of those, and their least common multiple */
    double charpoly_bits;         /* bound the product times any coefficient */
    mpz_t radius;                 /* no entry of (common A)^k exceeds its k-th power */
} problem;

static void problem_clear(problem *p)
{
    xm_mat_clear(&p->integers);
    xm_denominators_clear(&p->denominators);
    mpz_clears(p->product, p->common, p->radius, NULL);
}

static exm_status clear_rows(problem *p, const exm_mat *a)
{
    XM_MATRIX(cleared, xm_integer_blank(a->ctx, a->rows, a->cols));
    xm_denominators *d = &p->denominators;
    XM_TRY(xm_denominators_choose(d, a));
    XM_TRY(xm_rational_clear(&cleared, a, d));
    if (d->scope == XM_OF_COLUMNS)
        XM_TRY(exm_mat_transpose(&cleared, &cleared));
    XM_TRY(xm_mat_widen(&p->integers, &cleared));
    XM_TRY(bound_by_rows(&p->charpoly_bits, p->radius, &p->integers, d->values));
    XM_MPZ(least);
    mpz_set(least, d->values);
    for (size_t i = 0; i < d->count; i++) {
        mpz_mul(p->product, p->product, d->values + i);
        mpz_lcm(p->common, p->common, d->values + i);
        if (mpz_cmp(d->values + i, least) < 0)
            mpz_set(least, d->values + i);
    }
    mpz_divexact(least, p->common, least);
    mpz_mul(p->radius, p->radius, least);
    return EXM_OK;
}

static exm_status problem_init(problem *p, const exm_mat *a)
{
    p->integers = xm_integer_blank(a->ctx, a->rows, a->cols);
    mpz_init_set_ui(p->product, 1);
    mpz_init_set_ui(p->common, 1);
    mpz_init(p->radius);
    if (a->ring->fractions)
        return clear_rows(p, a);

    XM_MATRIX(transposed, xm_mat_blank_like(a));
    XM_MPZ(radius);
    double bits;
    XM_TRY(xm_mat_widen(&p->integers, a));
    XM_TRY(exm_mat_transpose(&transposed, &p->integers));
    XM_TRY(bound_by_rows(&p->charpoly_bits, p->radius, &p->integers, NULL));
    XM_TRY(bound_by_rows(&bits, radius, &transposed, NULL));
    p->charpoly_bits = fmin(p->charpoly_bits, bits);
    if (mpz_cmp(radius, p->radius) < 0)
        mpz_set(p->radius, radius);
    return EXM_OK;
}

/* ---- Images ---- */

typedef struct {
    const exm_mat *a;
    const problem *problem;
    xm_replay replay; /* its length is 0 until there is a script */
    xm_script script;
    uint32_t below; /* the last prime tried */

    size_t count;     /* of the primes that served */
    double bits;      /* no more than the logarithm of their product */
    uint32_t *primes; /* they, and then the batch in hand */
    uint32_t *residues;
} images;

static void images_clear(images *m)
{
    xm_script_clear(&m->script);
    free(m->primes);
    free(m->residues);
}

static bool is_charpoly(const images *m)
{
    return m->replay.length == m->a->rows + 1;
}

/* The bits that the product of the primes needs, unless all of them are unlucky. */
static double bits_needed(const images *m)
{
    double degree = (double)m->replay.length - 1;
    return 1 + (is_charpoly(m) ? m->problem->charpoly_bits
                               : degree * (1 + log2_above(m->problem->radius)));
}

static exm_status fail_for_size(void)
{
    return xm_fail(EXM_UNSUPPORTED, "proving this polynomial would take numbers of more than 24 "
                                    "million bits, which is more than is supported");
}

/* Lists the next primes that divide no denominator: at least one, and at most *count. */
static exm_status next_primes(size_t *count, images *m)
{
    uint32_t *longer = xm_realloc(m->primes, m->count + *count, sizeof *longer);
    XM_TRY(xm_allocated(longer));
    m->primes = longer;
    uint32_t *next = m->primes + m->count;
    size_t kept = 0;
    while (kept == 0) {
        size_t found = xm_primes_below(next, *count, m->below);
        if (found == 0)
            return fail_for_size();
        m->below = next[found - 1];
        for (size_t i = 0; i < found; i++)
            if (!mpz_divisible_ui_p(m->problem->common, next[i]))
                next[kept++] = next[i];
    }
    *count = kept;
    return EXM_OK;
}

/* Takes the script from one more prime. A minimal polynomial of a lower degree than the last shows
 * that this prime is unlucky, and one of a higher degree that all those before it were. */
static exm_status write_script(images *m)
{
    size_t one = 1;
    XM_TRY(next_primes(&one, m));
    exm_ring *field;
    XM_TRY(xm_word_ring_new(&field, m->primes[m->count]));
    XM_MATRIX(f, xm_mat_blank(m->a->ctx, field, 0, 0));
    exm_ring_free(field);
    XM_TRY(exm_mat_change_ring(&f, m->a, f.ring));
    if (m->problem->denominators.scope == XM_OF_COLUMNS)
        XM_TRY(exm_mat_transpose(&f, &f));
    XM_SCRIPT(script);
    XM_TRY(xm_field_invariant(&f, m->replay.which, &f, &script));
    if (f.cols < m->replay.length)
        return EXM_OK;
    if (f.cols > m->replay.length)
        m->bits = 0, m->count = 0;
    m->replay.length = f.cols;
    xm_script_clear(&m->script);
    m->script = script;
    script = (xm_script){0};
    return EXM_OK;
}

/* The CPU takes a group for each thread, or more if they are small, and a GPU what fills it. */
static size_t batch_size(const images *m, size_t wanted)
{
    const size_t host_bytes = 8 << 20, gpu_bytes = (size_t)16 << 30;
    exm_ctx *ctx = m->a->ctx;
    size_t each = xm_replay_bytes(m->a->rows), group = XM_MEMBER_GROUP * xm_pool_threads(ctx->pool);
    size_t most = m->replay.place == XM_HOST ? xm_round_up(host_bytes / each + 1, group)
                                             : xm_min(gpu_bytes / each + 1, XM_MOST_ROOM);
    most = xm_min(most, wanted);
    while (most > 1 && !xm_device_has_room(&ctx->devices[m->replay.place], most * each))
        most = xm_div_up(most, 2);
    return most;
}

/* Keeps the primes of one batch for which the script is true, and sets *mostly if most are. */
static exm_status add_batch(bool *mostly, images *m, xm_task *task, double bits)
{
    size_t length = m->replay.length, first = m->count;
    size_t count = batch_size(m, (size_t)((bits - m->bits) / (log2(m->below) - 0.02)) + 1);
    XM_TRY(next_primes(&count, m));
    uint32_t *longer = xm_realloc(m->residues, first + count, length * sizeof *longer);
    XM_TRY(xm_allocated(longer));
    m->residues = longer;
    XM_TRY(xm_task_step(task, (double)(count * XM_PRIME_BITS) / bits));
    XM_TRY(xm_replay_mod_primes(longer + first * length, &m->replay, m->primes + first, count));
    for (size_t i = first; i < first + count; i++) {
        if (longer[(i + 1) * length - 1] == 0)
            continue;
        memmove(longer + m->count * length, longer + i * length, length * sizeof *longer);
        m->bits += log2(m->primes[i]) - 0x1p-20;
        m->primes[m->count++] = m->primes[i];
    }
    *mostly = 2 * (m->count - first) > count;
    return EXM_OK;
}

/* ---- The polynomial ---- */

/* Sets F to the integers of least magnitude that are the images, scaled as follows. That of a
 * characteristic polynomial is times the product of the denominators. Any other becomes that of the
 * common denominator times A. */
static exm_status join(xm_mpz_matrix *f, mpz_t modulus, const images *m)
{
    size_t length = m->replay.length;
    XM_REMAINDERS(tree);
    XM_MPZ_MATRIX(spares);
    XM_TRY(xm_remainders_build(&tree, m->primes, m->count));
    mpz_set(modulus, tree.products.values);
    XM_TRY(xm_check_room_for_numbers(m->a->ctx, length, modulus));
    XM_TRY(xm_mpz_matrix_reset(f, 1, length));
    XM_TRY(xm_mpz_matrix_reset(&spares, 1, XM_SPARES));
    mpz_srcptr scale = is_charpoly(m) ? m->problem->product : m->problem->common;
    for (size_t power = length; power-- > 0;) {
        bool scales = mpz_cmp_ui(scale, 1) != 0 && is_charpoly(m) == (power == length - 1);
        for (size_t i = 0; scales && i < m->count; i++) {
            const xm_prime *p = &tree.primes[i];
            tree.weights[i] = xm_prime_mul(tree.weights[i], (uint32_t)mpz_fdiv_ui(scale, p->p), p);
        }
        xm_remainders_join(f->values + power, &tree, m->residues + power, length, spares.values);
        xm_centre(f->values + power, modulus, spares.values);
    }
    return EXM_OK;
}

/* Whether f(B), which is 0 mod M, is too small to be anything but 0. */
static bool must_vanish(const xm_mpz_matrix *f, const mpz_t radius, const mpz_t modulus)
{
    XM_MPZ(bound);
    for (size_t power = f->cols; power-- > 0;) {
        mpz_mul(bound, bound, radius);
        (mpz_sgn(f->values + power) < 0 ? mpz_sub : mpz_add)(bound, bound, f->values + power);
    }
    return mpz_cmp(bound, modulus) < 0;
}

/* Undoes the scaling of `join`. */
static exm_status make_monic(exm_mat *c, xm_mpz_matrix *f, const images *m)
{
    XM_MPZ(scale);
    mpz_set_ui(scale, 1);
    for (size_t power = 1; !is_charpoly(m) && power < f->cols; power++) {
        mpz_mul(scale, scale, m->problem->common);
        mpz_mul(f->values + power, f->values + power, scale);
    }
    exm_mat result = xm_mat_blank(m->a->ctx, m->a->ring, 1, f->cols);
    xm_source source = xm_mpz_matrix_source(f);
    return xm_mat_finish(c, &result,
                         result.ring->fractions
                             ? xm_rational_over(&result, source, f->values + f->cols - 1)
                             : xm_mat_fill(&result, source));
}

static xm_place choose_place(const exm_mat *a, const problem *p)
{
    const double seconds[XM_PLACES] = {[XM_HOST] = 1e-10, [XM_GPU] = 2e-13}; /* a multiplication */
    const double gpu_step = 2e-5;
    double work = xm_krylov_multiplications(a->rows) * p->charpoly_bits / XM_PRIME_BITS;
    xm_estimate estimate =
        xm_estimate_of(1e-9 * xm_pool_shared_time(a->ctx->pool, 1e9 * seconds[XM_HOST] * work),
                       seconds[XM_GPU] * work + gpu_step * (double)(a->rows + 100));
    return xm_choose_place_of_steps(a->ctx, &estimate.job);
}

/* Reducing the entries mod each prime takes time quadratic in their length, which a few products of
 * a small matrix do not. */
static bool suits_traces(const exm_mat *a, const problem *p)
{
    double n = (double)a->rows;
    return n <= 3 || n * n < sqrt(p->charpoly_bits / n) || p->charpoly_bits > XM_PRIME_SUPPLY / 2;
}

exm_status xm_rational_invariant(exm_mat *f, xm_invariant which, const exm_mat *a)
{
    problem p __attribute__((cleanup(problem_clear))) = {0};
    XM_TRY(problem_init(&p, a));
    if (which == XM_CHARPOLY && suits_traces(a, &p))
        return xm_charpoly_by_traces(f, a);
    images m __attribute__((cleanup(images_clear))) = {
        a,
        &p,
        {which, &p.integers, p.denominators.values, &m.script, 0, choose_place(a, &p)},
        .below = 1 << XM_PRIME_BITS};
    XM_TASK(task, &a->ctx->progress, 1);
    XM_TRY(xm_task_step(&task, fmin(XM_PRIME_BITS / p.charpoly_bits, 0.1)));
    XM_TRY(write_script(&m));
    if (is_charpoly(&m) && suits_traces(a, &p))
        return xm_charpoly_by_traces(f, a);

    XM_MPZ_MATRIX(found);
    XM_MPZ(modulus);
    for (bool proved = false, script_serves = true; !proved;) {
        if (!script_serves)
            XM_TRY(write_script(&m));
        if (bits_needed(&m) > XM_PRIME_SUPPLY)
            return fail_for_size();
        XM_TRY(add_batch(&script_serves, &m, &task, fmax(bits_needed(&m), m.bits + 1)));
        if (m.bits <= bits_needed(&m))
            continue;
        XM_TRY(join(&found, modulus, &m));
        proved = is_charpoly(&m) || must_vanish(&found, p.radius, modulus);
        script_serves = false;
    }
    XM_TRY(make_monic(f, &found, &m));
    xm_linalg_report(a->ctx, m.replay.place, "block Krylov on shifted forms, mod many primes");
    return EXM_OK;
}
