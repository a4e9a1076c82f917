/* The largest results on both sides of each step in the number of moduli.
 *
 * The steps are not listed here, but found by asking the planner. Cases are ordered by a `size`,
 * which raises k through one octave and then adds a bit to an operand. So the last case before a
 * step comes within 1 / OCTAVE of the most that the planner lets its moduli hold. */
#include "gemm/plan.h"

#include "harness/product.h"

enum { OCTAVE = 256 };

/* In bits of the two operands together. */
enum { PAST_BYTE_MODULI = 440, NEAR_16_BIT_PRIMES = 23700, NEAR_THE_END = 94000, SEARCHED = 1000 };

static size_t size_at(size_t bits)
{
    return bits * OCTAVE;
}

/* A long sum of wide entries is slow, so those trade the low bits of k for bits of width. */
static xm_problem problem_at(size_t size, unsigned way)
{
    size_t traded = size > size_at(PAST_BYTE_MODULI) ? 5 : 0, bits = size / OCTAVE + traded;
    return (xm_problem){.members = 1,
                        .m = 2,
                        .k = (OCTAVE + size % OCTAVE) >> traded,
                        .n = 2,
                        .a_bits = bits / 2,
                        .b_bits = bits - bits / 2,
                        .ring = ring_named("Z"),
                        .threads = 1,
                        .lowerings = way};
}

static xm_plan plan_at(size_t size, unsigned way)
{
    xm_problem problem = problem_at(size, way);
    xm_plan plan;
    xm_plan_product(&plan, &problem, &xm_cublas_target);
    return plan;
}

static void check_extremes(size_t size, unsigned way)
{
    xm_problem at = problem_at(size, way);
    product p = constant_product(dense_extremes(at.a_bits), dense_extremes(at.b_bits), at.k);
    p.is_heavy = size > size_at(NEAR_16_BIT_PRIMES - SEARCHED);
    CHECK_PRODUCT(only(way, p));
    /* Past the last prime the planner is free, and each target has its own choice. */
    xm_plan plan = plan_at(size, way);
    bool fits = 1U << plan.lowering == way;
    EACH_BACKEND (be) {
        const xm_report *report = xm_ctx_report(be->ctx);
        if (!p.is_heavy || be->threads > 1)
            EXPECT(fits ? report->moduli == plan.basis.count : 1U << report->lowering != way);
    }
}

typedef long measure(xm_plan plan);

static long moduli(xm_plan plan)
{
    return (long)plan.basis.count;
}

/* A 14-bit prime takes three plane products and a 16-bit one four: only the latter raise this. */
static long fourth_products(xm_plan plan)
{
    return (long)plan.products - 3 * moduli(plan);
}

static long is_not_crt(xm_plan plan)
{
    return plan.lowering != XM_CRT;
}

/* Checks both sides of the first rise of the measure in low..high, and returns the upper side. */
static size_t check_step(size_t low, size_t high, measure *of, unsigned way)
{
    long before = of(plan_at(low, way));
    EXPECT_THAT(of(plan_at(high, way)) > before, "no step from %zu to %zu bits", low / OCTAVE,
                high / OCTAVE);
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        *(of(plan_at(middle, way)) > before ? &high : &low) = middle;
    }
    check_extremes(low, way);
    check_extremes(high, way);
    return high;
}

static size_t check_next_step(size_t size, unsigned way)
{
    return check_step(size, size + size_at(16), moduli, way);
}

/* Every step up to `bits`. A low effort jumps over most of them. */
static void check_steps_up_to(size_t bits, unsigned way)
{
    for (size_t size = size_at(2); size < size_at(bits); size += size_at(8 * (case_stride() - 1)))
        size = check_next_step(size, way);
}

/* With k = 1 a sum adds no bits, so the fewest moduli of all occur. */
static void shortest_results(void)
{
    EACH_CASE (i, 32) {
        const dense *left = dense_extremes(1 + i / 2), *right = dense_extremes(1 + (i + 1) / 2);
        CHECK_PRODUCT(only(CRT | CRT14, constant_product(left, right, 1)));
    }
}

static void every_step_of_the_byte_moduli(void)
{
    check_steps_up_to(PAST_BYTE_MODULI, CRT);
}

static void first_steps_of_the_14_bit_primes(void)
{
    check_steps_up_to(300, CRT14);
}

static void later_steps_of_the_14_bit_primes(void)
{
    EACH_ROUND (round, 12)
        check_next_step(size_at(PAST_BYTE_MODULI + random_scale(8000)), round % 2 ? CRT : CRT14);
}

/* A GPU has decoders for up to 96, 192 and 320 bytes of residues, and one for more. */
static void edges_of_the_decoders(void)
{
    static const size_t bits[] = {672, 1344, 2240}; /* that so many bytes of 14-bit primes cover */
    EACH_CASE (i, COUNT(bits))
        for (size_t size = size_at(bits[i] - 28); size < size_at(bits[i]);)
            size = check_next_step(size, CRT14);
}

static void change_to_16_bit_primes(void)
{
    if (affordable("the change to 16-bit primes"))
        check_step(size_at(NEAR_16_BIT_PRIMES - SEARCHED), size_at(NEAR_16_BIT_PRIMES + SEARCHED),
                   fourth_products, CRT);
}

static void random_entries_on_16_bit_primes(void)
{
    size_t bits = (NEAR_16_BIT_PRIMES + SEARCHED) / 2;
    product p = random_product(ring_named("Z"), (shape){3, 5, 2}, bits, bits);
    CHECK_PRODUCT(heavy(only(CRT14, p)));
}

static void end_of_the_primes(void)
{
    if (affordable("the end of the primes"))
        check_step(size_at(NEAR_THE_END - SEARCHED), size_at(NEAR_THE_END + SEARCHED), is_not_crt,
                   CRT);
}

int main(int argc, char **argv)
{
    static const test tests[] = {
        TEST(shortest_results),
        TEST(every_step_of_the_byte_moduli),
        TEST(first_steps_of_the_14_bit_primes),
        TEST(later_steps_of_the_14_bit_primes),
        TEST(edges_of_the_decoders),
        TEST(change_to_16_bit_primes),
        TEST(random_entries_on_16_bit_primes),
        TEST(end_of_the_primes),
    };
    return run_on_backends(argc, argv, tests, COUNT(tests));
}
