/* Products by transforms below the matrix type: polynomials, batches, and plans made to order. */
#include <fenv.h>

#include "bigint/arithmetic.h"
#include "bigint/ntt-tables.h"
#include "bigint/ntt.h"
#include "bigint/reduce.h"
#include "harness/backends.h"
#include "harness/dense.h"
#include "kernel/convert.h"
#include "mat/integer/entries.h"

/* Where a plan is not left to the planner. */
typedef struct {
    size_t chunk;
    unsigned levels;
} cut;

static dense *random_operand(const xm_ntt_problem *p, bool right)
{
    size_t members = right && p->shared_b ? 1 : p->members;
    return right ? dense_random(p->ring, p->b_length * members * p->k, p->n, p->b_bits)
                 : dense_random(p->ring, p->a_length * members * p->m, p->k, p->a_bits);
}

static dense *filled(dense *d, mpz_srcptr value)
{
    for (size_t i = 0; i < d->rows * d->cols; i++)
        mpz_set(d->entries + i, value);
    return d;
}

static dense *schoolbook(const xm_ntt_problem *p, const dense *a, const dense *b)
{
    size_t rows = p->members * p->m, b_rows = b->rows / p->b_length;
    dense *c = dense_zero(p->ring, (p->a_length + p->b_length - 1) * rows, p->n);
    for (size_t i = 0; i < a->rows; i++) {
        size_t first = i % rows / p->m * p->k % b_rows;
        for (size_t t = 0; t < p->b_length; t++)
            for (size_t l = 0; l < p->k; l++)
                for (size_t j = 0; j < p->n; j++)
                    mpz_addmul(entry(c, i + t * rows, j), entry(a, i, l),
                               entry(b, t * b_rows + first + l, j));
    }
    return dense_reduce(c);
}

/* Plans and runs the product, and reduces it into the zero store C. */
static exm_status multiply(xm_store *c, xm_store *a, xm_store *b, const xm_ntt_problem *problem,
                           xm_place place)
{
    xm_ntt_plan plan;
    xm_ntt_plan_product(&plan, problem, xm_store_device(a, place)->backend->target);
    XM_TEMPORARY(joined, a->ctx);
    joined = xm_store_zero(a->ctx, c->layout.rows, c->layout.cols, 4);
    xm_planes left, right, result;
    XM_TRY(xm_store_read(&left, a, place));
    XM_TRY(xm_store_read(&right, b, place));
    XM_TRY(xm_store_allocate(&result, &joined, place, plan.joined_bits));
    joined.loose = true;
    XM_TRY(xm_ntt_run(a->ctx, place, &plan, problem, &result, &left, &right));
    return xm_store_reduce(c, &joined, problem->ring);
}

static void check_operands(xm_ntt_problem p, const dense *a, const dense *b, cut asked)
{
    const dense *want = schoolbook(&p, a, b);
    note(NOTE_CASE, "%zu of %zu x %zu x %zu, lengths %zu, %zu, bits %zu, %zu, cut %zu, %u, over %s",
         p.members, p.m, p.k, p.n, p.a_length, p.b_length, p.a_bits, p.b_bits, asked.chunk,
         asked.levels, exm_ring_name(p.ring));
    EACH_BACKEND (be) {
        exm_mat *x = upload_planes(be->ctx, a), *y = a == b ? x : upload_planes(be->ctx, b);
        exm_mat *c = matrix(be->ctx, exm_mat_ring(x), want->rows, want->cols);
        if (xm_store_is_zero(xm_mat_store(x)) || xm_store_is_zero(xm_mat_store(y)))
            continue;
        p.a_bits = xm_mat_store(x)->bits;
        p.b_bits = xm_mat_store(y)->bits;
        p.threads = (unsigned)be->threads;
        p.chunk = asked.chunk;
        p.levels = asked.levels;
        if (OK(multiply(xm_mat_store(c), xm_mat_store(x), xm_mat_store(y), &p,
                        be->is_gpu ? XM_GPU : XM_HOST)))
            EXPECT_MATRIX(c, want);
    }
}

static void check_random(xm_ntt_problem p, cut asked)
{
    const dense *a = random_operand(&p, false);
    check_operands(p, a, random_operand(&p, true), asked);
}

static xm_ntt_problem numbers(size_t members, size_t a_bits, size_t b_bits)
{
    return xm_ntt_entrywise_problem(first_context(), members, a_bits, b_bits, false);
}

static void primes_cover_their_capacity(void)
{
    mpz_ptr product = integer(1);
    EACH (i, XM_NTT_PRIMES) {
        xm_ntt ntt = {.primes = (unsigned)i + 1, .levels = XM_NTT_MIN_LEVELS};
        MUST(xm_get_ntt_tables(&ntt, first_context(), XM_HOST, NULL));
        uint32_t p = ntt.constants->p[i];
        EXPECT(p < 1U << 30 && p % (1U << XM_NTT_MAX_LEVELS) == 1);
        EXPECT(mpz_probab_prime_p(integer(p), 25) && mpz_fdiv_ui(product, p) != 0);
        mpz_mul_ui(product, product, p);
        EXPECT(mpz_cmp(product, power_of_two(xm_ntt_capacity(i + 1) + 2, 0)) >= 0);
    }
}

/* A point of 2^capacity, or of twice or four times that, with either sign, for each number of
 * primes. */
static void points_at_capacity(void)
{
    EACH_CASE (i, 3 * XM_NTT_PRIMES) {
        size_t bits = xm_ntt_capacity(i / 3 + 1) + i % 3 - 4;
        xm_ntt_problem p = numbers(1, bits / 2 + 1, bits - bits / 2 + 1);
        p.k = p.a_length = p.b_length = 4;
        p.n = 2;
        dense *a = filled(random_operand(&p, false), dense_extremes(p.a_bits)->entries);
        dense *b = random_operand(&p, true);
        const dense *extremes = dense_extremes(p.b_bits);
        EACH (row, b->rows)
            dense_set_block(b, row, 0, extremes);
        check_operands(p, a, b, (cut){xm_limbs_for(p.b_bits), 0});
    }
}

/* Every size of chunk, against a factor that is narrow enough to leave room for it. */
static void every_chunk(void)
{
    EACH_CASE (i, XM_NTT_LIMBS) {
        check_random(numbers(3, 20000, i < 5 ? 9000 : 20), (cut){i + 1, 0});
        check_random(numbers(2, i < 5 ? 9000 : 20, 32 * 40 * (i + 1) + 1), (cut){i + 1, 8});
    }
}

/* The longest product that each length holds whole, and one of a point more. Factors that fill
 * half a transform or less take a short cut through its top levels. */
static void every_length(void)
{
    EACH_CASE (i, XM_NTT_MAX_LEVELS - XM_NTT_MIN_LEVELS + 1) {
        unsigned levels = XM_NTT_MIN_LEVELS + (unsigned)i;
        size_t half = (size_t)32 << (levels < 14 ? levels - 1 : 13);
        check_random(numbers(1, half + 32, half), (cut){1, levels});
        if (levels < 14) {
            check_random(numbers(1, half + 32, half + 32), (cut){1, levels});
            check_random(numbers(1, 2 * half - 64, 96), (cut){1, levels});
        }
    }
}

/* The CPU truncates a transform to the product's length. These reach each multiple of 32 points,
 * with factors of equal and of very unequal lengths. */
static void truncated_transforms(void)
{
    EACH_CASE (i, 2 * 32) {
        size_t points = 32 * (i / 2 + 2), shorter = i % 2 ? 32 : points / 64 * 32;
        check_random(numbers(2, 32 * (points - shorter), 32 * shorter), (cut){1, 10});
    }
}

static void pieces(void)
{
    EACH_ROUND (round, 12) {
        xm_ntt_problem p = numbers(random_between(1, 2), random_scale(50000), random_scale(50000));
        p.m = random_between(1, 3);
        p.k = random_between(1, 3);
        check_random(p, (cut){random_between(1, 2), (unsigned)random_between(8, 9)});
    }
    check_random(numbers(1, 400000, 300000), (cut){1, 13});
}

/* Both sides of the edges of a GPU's tiles, with members, pieces, and cuts of each side. */
static void tiles(void)
{
    static const size_t sides[] = {31, 32, 63, 129}, inner[] = {64, 65, 80, 95};
    EACH_CASE (i, 8) {
        xm_ntt_problem p = numbers(1 + i % 2, 40, 70);
        p.m = sides[i % 4];
        p.n = sides[(i + i / 4 + 1) % 4];
        p.k = inner[i / 2];
        p.shared_b = i == 3;
        p.workspace = i == 4 ? 8 << 20 : 0;
        if (i == 5)
            p.a_bits = p.b_bits = 5000;
        EXPECT(xm_share_by_tiles(p.m, p.k, p.n, 2) < 1);
        check_random(p, (cut){1, XM_NTT_MIN_LEVELS});
    }
}

/* The longest sum that a tile takes, and one of a term more. The transform of -1 is p - 1. */
static void depth_of_tiles(void)
{
    for (size_t more = 0; more < 2 && affordable("sums of 8192 transforms"); more++) {
        xm_ntt_problem p = numbers(1, 1, 1);
        p.m = p.n = 24;
        p.k = XM_NTT_TILE_DEPTH + more;
        p.workspace = (size_t)1 << 30;
        EXPECT((xm_share_by_tiles(p.m, p.k, p.n, 1) < 1) == !more);
        check_operands(p, filled(random_operand(&p, false), integer(-1)),
                       filled(random_operand(&p, true), integer(-1)), (cut){1, XM_NTT_MIN_LEVELS});
    }
}

/* (x, x, e) times (y, -y, f) is e f, out of points that are not small. Then the carry into every
 * segment is in doubt, and a wrong estimate runs through all that follow. */
static void seams(void)
{
    enum { BITS = 40000 };
    mpz_srcptr ends[] = {integer(0),
                         integer(1),
                         integer(-1),
                         power_of_two(BITS - 2, -1),
                         power_of_two(8192, 0),
                         power_of_two(8192, -1)};
    EACH_CASE (i, 4) {
        xm_ntt_problem p = numbers(1, BITS, BITS);
        p.m = p.n = COUNT(ends);
        p.k = 3;
        dense *a = random_operand(&p, false), *b = random_operand(&p, true);
        mpz_srcptr x = random_integer(BITS - 1), y = random_integer(BITS - 1);
        EACH (j, COUNT(ends)) {
            mpz_set(entry(a, j, 0), x);
            mpz_neg(entry(a, j, 1), x);
            mpz_set(entry(a, j, 2), ends[j]);
            mpz_set(entry(b, 0, j), y);
            mpz_set(entry(b, 1, j), y);
            mpz_set(entry(b, 2, j), ends[j]);
        }
        check_operands(p, a, b, (cut){i + 1, 0});
    }
}

static void polynomials(void)
{
    static const char *const specs[] = {"Z",       "Z/2",    "Z/251",      "Z/256",
                                        "Z/65537", "Z/2^64", "Z/(2^61-1)", "Z/(2^521-1)"};
    EACH_ROUND (round, 32) {
        xm_ntt_problem p = numbers(random_scale(3), random_scale(700), random_scale(700));
        p.ring = ring_named(round % 2 ? "Z" : specs[round / 2 % COUNT(specs)]);
        p.m = random_scale(4);
        p.k = random_scale(4);
        p.n = random_scale(4);
        p.a_length = random_scale(round % 4 < 2 ? 400 : 40);
        p.b_length = random_scale(round % 4 < 2 ? 40 : 400);
        p.workspace = round % 3 ? 0 : random_scale(1 << 18);
        check_random(p, (cut){0, round % 5 ? 0 : XM_NTT_MIN_LEVELS});
    }
}

/* The least and the greatest odd modulus of each length from 65 to 96 bits. A result that is some
 * bits wider than the modulus then ends at every place in a limb. */
enum { MODULI = 64 };

static const exm_ring *nth_modulus(size_t i)
{
    char spec[32];
    snprintf(spec, sizeof spec, "Z/(2^%zu%+d)", 64 + (i + 1) / 2, i % 2 ? -1 : 1);
    return ring_named(spec);
}

static void weights_mod_n(void)
{
    EACH_CASE (i, MODULI) {
        const exm_ring *ring = nth_modulus(i);
        xm_ntt_problem p = numbers(1, ring->bits, ring->bits);
        p.ring = ring;
        p.a_length = p.b_length = 50;
        check_random(p, (cut){3, 0});
    }
}

/* Coefficients of many chunks, which start and end anywhere in the segments. */
static void wide_coefficients(void)
{
    EACH_ROUND (round, 6) {
        xm_ntt_problem p = numbers(1, random_between(500, 12000), random_scale(12000));
        p.a_length = random_between(2, 9);
        p.b_length = random_between(1, 9);
        p.k = 2;
        check_random(p, (cut){0, 0});
    }
}

static void batches(void)
{
    static const size_t counts[] = {1, 2, 33, 70};
    EACH_CASE (i, 3 * COUNT(counts)) {
        xm_ntt_problem p = numbers(counts[i / 3], 32768, i % 2 ? 32769 : 9000);
        p.shared_b = i % 3 == 1;
        p.workspace = i % 4 == 3 ? 1 << 20 : 0;
        const dense *a = random_operand(&p, false);
        check_operands(p, a, i % 3 == 2 ? a : random_operand(&p, true), (cut){0, 0});
    }
}

/* Multiples of n up to the widest, plus the residues at which a quotient or its centring turns. */
static dense *dividends(mpz_srcptr n, size_t bits)
{
    enum { MULTIPLES = 8, OFFSETS = 6 };
    dense *a = dense_random(ring_named("Z"), MULTIPLES + 1, OFFSETS, bits);
    dense_set_block(a, MULTIPLES, 0, dense_extremes(bits));
    mpz_ptr half = integer(0), multiple = integer(0);
    mpz_fdiv_q_2exp(half, n, 1);
    for (size_t i = 0; i < MULTIPLES; i++) {
        mpz_tdiv_q(multiple, i < 2 ? entry(a, MULTIPLES, i) : entry(a, i, 0), n);
        mpz_mul(multiple, multiple, n);
        for (size_t j = 0; j < OFFSETS; j++) {
            mpz_ptr x = entry(a, i, j);
            mpz_add(x, multiple, integer((long)j % 3 - 1));
            if (j >= 3)
                mpz_add(x, x, half);
            while (mpz_sizeinbase(x, 2) >= bits)
                (mpz_sgn(x) > 0 ? mpz_sub : mpz_add)(x, x, n);
        }
    }
    return a;
}

/* Exports do not show whether n/2 is held with the right sign, but the bounds rest on it. */
static void expect_centred(xm_store *c, const exm_ring *ring)
{
    xm_planes planes;
    MUST(xm_store_read(&planes, c, XM_HOST));
    mpz_ptr x = integer(0);
    size_t outside = 0;
    for (size_t i = 0; i < planes.rows * planes.cols; i++) {
        xm_entry_get_mpz(x, &planes, xm_at(&planes, i / planes.cols, i % planes.cols));
        mpz_sub(x, ring->bound, x);
        outside += mpz_sgn(x) <= 0 || mpz_cmp(x, ring->n) > 0;
    }
    EXPECT_SIZE(outside, 0);
}

static void check_reduction(const exm_ring *ring, size_t bits)
{
    const dense *a = dividends(modulus_of(ring), bits), *want = dense_over(ring, a);
    note(NOTE_CASE, "%zu bits over %s", bits, exm_ring_name(ring));
    EACH_BACKEND (be) {
        xm_place place = be->is_gpu ? XM_GPU : XM_HOST;
        exm_mat *x = upload_planes(be->ctx, a);
        EACH (by_products, ring->bits > 8 ? 2 : 1) {
            exm_mat *c = matrix(be->ctx, ring, a->rows, a->cols);
            xm_planes from, to;
            MUST(xm_store_read(&from, xm_mat_store(x), place));
            MUST(xm_store_allocate(&to, xm_mat_store(c), place, ring->bits));
            xm_mat_store(c)->loose = true;
            OK((by_products ? xm_reduce_by_products : xm_reduce)(be->ctx, place, &to, &from, ring));
            EXPECT_MATRIX(c, want);
            expect_centred(xm_mat_store(c), ring);
        }
    }
}

static void reductions(void)
{
    static const char *const specs[] = {"Z/257",        "Z/(2^64-1)",   "Z/(2^95+1)",
                                        "Z/(2^96-2)",   "Z/(2^8191+2)", "Z/(2^8192-1)",
                                        "Z/(3*2^9000)", "Z/3^20000"};
    EACH_CASE (i, 3 * COUNT(specs)) {
        const exm_ring *ring = ring_named(specs[i / 3]);
        check_reduction(ring, xm_round_up(ring->bits * (1 + i % 3), 32));
    }
    EACH_CASE (i, MODULI)
        check_reduction(nth_modulus(i), 192);
}

/* The CPU's first step takes a second limb from n > 2^18 on, and a third from n > 2^50. It leaves
 * entries of over 8 limbs to long division if they are as few as here. Up to 4 limbs are
 * reduced in lanes of 32 bits if n < 2^31. */
static void reductions_mod_a_word(void)
{
    static const int modes[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    static const size_t widths[] = {3, 8, 18, 31, 32, 33, 50, 62, 63, 64};
    static const size_t limbs[] = {1, 2, 3, 4, 5, 8, 9};
    static const int offsets[] = {-2, -1, 1};
    EACH_CASE (i, COUNT(widths) * COUNT(offsets)) {
        char spec[32];
        snprintf(spec, sizeof spec, "Z/(2^%zu%+d)", widths[i / COUNT(offsets)],
                 offsets[i % COUNT(offsets)]);
        const exm_ring *ring = ring_named(spec);
        EACH (j, COUNT(limbs) * COUNT(modes)) {
            fesetround(modes[j % COUNT(modes)]);
            if (32 * limbs[j / COUNT(modes)] >= ring->bits)
                check_reduction(ring, 32 * limbs[j / COUNT(modes)]);
        }
        fesetround(FE_TONEAREST);
    }
}

int main(int argc, char **argv)
{
    static const test tests[] = {
        TEST(primes_cover_their_capacity),
        TEST(points_at_capacity),
        TEST(every_chunk),
        TEST(every_length),
        TEST(truncated_transforms),
        TEST(pieces),
        TEST(tiles),
        TEST(depth_of_tiles),
        TEST(seams),
        TEST(polynomials),
        TEST(weights_mod_n),
        TEST(wide_coefficients),
        TEST(batches),
        TEST(reductions),
        TEST(reductions_mod_a_word),
    };
    return run_on_backends(argc, argv, tests, COUNT(tests));
}
