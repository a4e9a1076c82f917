/* The largest results on both sides of each step in the number of moduli.
 *
 * The steps are not listed here, but found by watching the planner. Cases are ordered by a `size`,
 * which raises the inner dimension through one octave and then adds a bit to an operand. So the
 * last case before a step comes within 1 / OCTAVE of the most that the planner lets its moduli
 * hold. */
#include "harness/product.h"

enum { OCTAVE = 32 };

/* In bits of the two operands together. */
enum { BYTE_MODULI_END = 380, NEAR_16_BIT_PRIMES = 23700, NEAR_THE_END = 94000, SEARCHED = 1000 };

static size_t size_at(size_t bits)
{
    return bits * OCTAVE;
}

static product extreme_case(size_t size, unsigned way)
{
    size_t bits = size / OCTAVE, k = OCTAVE + size % OCTAVE;
    return only(way,
                constant_product(dense_extremes(bits / 2), dense_extremes(bits - bits / 2), k));
}

static xm_report plan_for(size_t size, unsigned way)
{
    size_t kept = kept_count();
    product p = extreme_case(size, way);
    const size_t *zeros = scratch(p.repeat_to.k, sizeof *zeros);
    exm_ctx *ctx = first_context();
    *xm_ctx_overrides(ctx) = (xm_overrides){.lowerings = way, .outliers = XM_OUTLIERS_WIDEN};
    exm_mat *a = upload(ctx, dense_gather(p.a, zeros, 1, zeros, p.repeat_to.k));
    exm_mat *b = upload(ctx, dense_gather(p.b, zeros, p.repeat_to.k, zeros, 1));
    MUST(exm_mat_mul(a, a, b));
    release_down_to(kept);
    return *xm_ctx_report(ctx);
}

typedef long measure(xm_report report);

static long moduli(xm_report report)
{
    return (long)report.moduli;
}

/* A 14-bit prime takes three plane products and a 16-bit one four, so only the latter raise this.
 */
static long fourth_products(xm_report report)
{
    return (long)report.products - 3 * (long)report.moduli;
}

static long is_direct(xm_report report)
{
    return report.lowering == XM_DIRECT;
}

/* Checks both sides of the first rise of the measure in low..high, and returns the upper side. */
static size_t check_step(size_t low, size_t high, measure *of, unsigned way)
{
    long before = of(plan_for(low, way));
    EXPECT_THAT(of(plan_for(high, way)) > before, "no step from %zu to %zu bits", low / OCTAVE,
                high / OCTAVE);
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        *(of(plan_for(middle, way)) > before ? &high : &low) = middle;
    }
    CHECK_PRODUCT(extreme_case(low, way));
    CHECK_PRODUCT(extreme_case(high, way));
    return high;
}

/* No modulus holds more than 16 bits, though the best set of them may reach a little further. */
static size_t check_next_step(size_t size, unsigned way)
{
    return check_step(size, size + size_at(24), moduli, way);
}

/* Every step up to `bits`. A low effort jumps over most of them. */
static void check_steps_up_to(size_t bits, unsigned way)
{
    for (size_t size = size_at(2); size < size_at(bits); size += size_at(8 * (case_stride() - 1)))
        size = check_next_step(size, way);
}

static void every_step_of_the_byte_moduli(void)
{
    check_steps_up_to(BYTE_MODULI_END + 60, CRT);
}

static void first_steps_of_the_14_bit_primes(void)
{
    check_steps_up_to(300, CRT14);
}

static void later_steps_of_the_14_bit_primes(void)
{
    EACH_ROUND (round, 6)
        check_next_step(size_at(BYTE_MODULI_END + random_scale(8000)), round % 2 ? CRT : CRT14);
}

static void change_to_16_bit_primes(void)
{
    if (!affordable("the change to 16-bit primes"))
        return;
    size_t size = check_step(size_at(NEAR_16_BIT_PRIMES - SEARCHED),
                             size_at(NEAR_16_BIT_PRIMES + SEARCHED), fourth_products, CRT);
    check_next_step(size, CRT);
}

static void random_entries_on_16_bit_primes(void)
{
    size_t bits = NEAR_16_BIT_PRIMES / 2 + SEARCHED;
    CHECK_PRODUCT(only(CRT | CRT14, random_product(ring_named("Z"), (shape){3, 5, 2}, bits, bits)));
}

static void end_of_the_primes(void)
{
    if (affordable("the end of the primes"))
        check_step(size_at(NEAR_THE_END - SEARCHED), size_at(NEAR_THE_END + SEARCHED), is_direct,
                   CRT);
}

/* With k = 1 a sum adds no bits, so the fewest moduli of all occur. */
static void shortest_results(void)
{
    EACH_CASE (i, 24) {
        const dense *left = dense_extremes(1 + i / 2), *right = dense_extremes(1 + (i + 1) / 2);
        CHECK_PRODUCT(only(CRT | CRT14, constant_product(left, right, 1)));
    }
}

int main(int argc, char **argv)
{
    static const test tests[] = {
        TEST(shortest_results),
        TEST(every_step_of_the_byte_moduli),
        TEST(first_steps_of_the_14_bit_primes),
        TEST(later_steps_of_the_14_bit_primes),
        TEST(change_to_16_bit_primes),
        TEST(random_entries_on_16_bit_primes),
        TEST(end_of_the_primes),
    };
    return run_on_backends(argc, argv, tests, COUNT(tests));
}
