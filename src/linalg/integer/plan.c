/* The price of each method, supposing that it runs to its bound. Lifting is priced by the planner
 * of products; the other costs were measured on the machine of doc/performance.md. */
#include <math.h>
#include <string.h>

#include "base/phases.h"
#include "gemm/product.h"
#include "kernel/lifting.h"
#include "kernel/members.h"
#include "linalg/integer/methods.h"
#include "linalg/integer/remainders.h"

static size_t bits_of_outliers(const exm_mat *m)
{
    size_t bits = 0;
    XM_EACH_OUTLIER (o, xm_mat_outliers(m))
        bits += xm_magnitude(o->value);
    return bits;
}

exm_status xm_describe_problem(xm_solver_problem *problem, const exm_mat *a, const exm_mat *b)
{
    XM_TRY(xm_store_tighten(xm_mat_store(a)));
    *problem = (xm_solver_problem){
        .n = exm_mat_rows(a), .a_bits = xm_mat_store(a)->bits, .outlier_bits = bits_of_outliers(a)};
    if (!b)
        return EXM_OK;
    XM_TRY(xm_store_tighten(xm_mat_store(b)));
    problem->k = exm_mat_cols(b);
    problem->b_bits = xm_mat_store(b)->bits;
    problem->outlier_bits += bits_of_outliers(b);
    return EXM_OK;
}

/* Of a loop on the host, given the nanoseconds of each item. */
static double shared(const exm_ctx *ctx, double items, double each)
{
    return fmax(xm_pool_shared_time(ctx->pool, items * each), fmin(items, 1) * each);
}

/* ---- Fraction-free elimination ---- */

double xm_fraction_free_time(const exm_ctx *ctx, size_t m, size_t n, size_t rank, double growth)
{
    enum { SAMPLES = 8 };
    size_t steps = xm_min(xm_min(m, n), rank + 1), stride = xm_div_up(steps, SAMPLES);
    double time = 15 * (double)m * (double)n;
    for (size_t i = stride / 2 + 1; i < steps; i += stride) {
        /* The first step has no divisor, and one that ends in zeros has nothing to divide. */
        double bits = growth * (double)i, products = i == 1 || i == rank ? 2.2 : 3.2;
        double each = bits < 64 ? 8 : products * xm_product_time(bits, bits);
        time += (double)stride * shared(ctx, (double)(m - i) * (double)(n - i), each);
    }
    return time;
}

static xm_solver_plan fraction_free(const exm_ctx *ctx, const xm_solver_problem *p)
{
    double n = (double)p->n, det = (double)p->bounds.det;
    double column = n * (n + 3) / 2 * xm_product_time((double)p->bounds.numerators, det / 2);
    double time = xm_fraction_free_time(ctx, p->n, p->n + p->k, p->n, det / n);
    return (xm_solver_plan){XM_FRACTION_FREE, XM_HOST,
                            .seconds = 1e-9 * (time + shared(ctx, (double)p->k, column))};
}

/* ---- Many primes ---- */

/* For results of so many bits. */
static xm_solver_plan many_primes(const exm_ctx *ctx, xm_place place, const xm_solver_problem *p,
                                  size_t bits)
{
    const xm_prime_costs *costs = &xm_target_at(ctx, place)->primes;
    double n = (double)p->n, k = (double)p->k, primes = (double)bits / XM_PRIME_BITS + 1;
    double limbs = n * (double)(p->n * xm_limbs_for(p->a_bits) + p->k * xm_limbs_for(p->b_bits));
    double each = costs->product * n * n * (n / 3 + k) + costs->entry * n * (n + k) +
                  costs->limb * limbs + costs->pivot * n;
    if (place == XM_HOST &&
        XM_MEMBER_GROUP * xm_elimination_bytes(p->n, p->k, XM_THREE_BYTES) > XM_CACHE_PER_THREAD)
        each *= 2;
    double on_host = (double)p->outlier_bits / 128 + (place == XM_GPU ? 0.4 * n * k : 0);

    xm_solver_plan plan = {XM_MANY_PRIMES, place, .delay = place == XM_GPU ? 1e5 + 1000 * n : 1500};
    double time = place == XM_GPU
                      ? primes * each
                      : shared(ctx, ceil(primes / XM_MEMBER_GROUP), XM_MEMBER_GROUP * each);
    time += shared(ctx, primes, on_host);
    double image = xm_image_time((double)bits, primes / 3);
    time += 150 * primes + 3 * image + shared(ctx, n * k, image);
    plan.unit_time = time / primes;
    plan.seconds = 1e-9 * (plan.delay + time);
    return plan;
}

/* ---- Lifting ---- */

xm_solver_problem xm_divisor_problem(const xm_solver_problem *det)
{
    xm_solver_problem system = *det;
    system.k = 1;
    system.b_bits = system.bounds.right = 12;
    system.bounds.numerators = det->bounds.det + system.b_bits + xm_bit_length(det->n);
    return system;
}

bool xm_has_excess(const xm_solver_problem *p)
{
    return p->outlier_bits > 0 || p->b_bits > p->a_bits + xm_bit_length(p->n) + 64;
}

size_t xm_residual_bits(const xm_solver_problem *p, size_t power)
{
    size_t digit = power * XM_LIFTING_PRIME_BITS + 1, n_bits = xm_bit_length(p->n);
    size_t bits = xm_has_excess(p) ? xm_max(p->a_bits, digit) + n_bits + 2
                                   : xm_max(p->a_bits + n_bits + 1, p->b_bits);
    return xm_round_up(bits, 32);
}

static double product_time(const exm_ctx *ctx, xm_place place, size_t n, size_t k, size_t a_bits,
                           size_t b_bits)
{
    xm_problem problem = {1,
                          n,
                          n,
                          k,
                          a_bits,
                          b_bits,
                          .ring = xm_ring_integers(),
                          .prepared = k < n ? 1U << XM_LEFT : 0};
    problem = xm_product_under(ctx, problem);
    xm_plan plan;
    xm_product_plan(&plan, ctx, place, &problem);
    return 1e9 * plan.seconds;
}

/* Nanoseconds for a step by the back end's primitive, or infinity if that does not apply. */
static double fused_step_time(const exm_ctx *ctx, xm_place place, const xm_solver_problem *p,
                              size_t power)
{
    enum { MOST_COLUMNS = 32 };
    size_t w = xm_residual_bits(p, power) / 32, a = xm_limbs_for(p->a_bits), passes = power * power;
    if (power > XM_LIFT_DIGIT_LIMBS || w > XM_LIFT_RESIDUAL_LIMBS || p->k > MOST_COLUMNS ||
        ctx->overrides.lowerings)
        return INFINITY;
    for (size_t l = 0; l < a; l++)
        passes += xm_min(power, w - l);
    double n = (double)p->n, entries = n * (double)p->k;
    if (place == XM_GPU) /* two launches, and the slower of reading the matrices and multiplying */
        return 8e3 + n * fmax(n * (double)(power + a) / 700, entries * (double)passes / 3000);

    const xm_target *target = xm_target_at(ctx, XM_HOST);
    double term = target->has_thin_kernel ? target->products[XM_WORK_THIN_PRODUCT] : 0.6;
    double each = (double)passes * (7 + term * n) + 10 * (double)(power * (power + w));
    return 2 * xm_phase_time(ctx->pool, entries * each / 2);
}

static double general_step_time(const exm_ctx *ctx, xm_place place, const xm_solver_problem *p,
                                size_t power)
{
    size_t q = power * XM_LIFTING_PRIME_BITS, r = xm_residual_bits(p, power);
    double entries = (double)(p->n * p->k), each = 2 * xm_product_time((double)r, (double)r);
    double time = product_time(ctx, place, p->n, p->k, q, xm_min(q, r)) +
                  product_time(ctx, place, p->n, p->k, p->a_bits, xm_min(q, r));
    if (place == XM_GPU)
        return time + 2e4 + entries * each / 500;
    time += 1500 + shared(ctx, entries, each);
    /* Threads are woken several times, and trade the residual between their caches. */
    return xm_pool_threads(ctx->pool) > 2 && time > 2 * XM_THREAD_GRAIN ? time + 1e5 : time;
}

/* To a modulus of so many bits, and then joining `entries` numerators from their digits. */
static xm_solver_plan lift(const exm_ctx *ctx, xm_place place, const xm_solver_problem *p,
                           size_t power, size_t bits, size_t entries)
{
    double q = (double)(power * XM_LIFTING_PRIME_BITS), steps = ceil((double)bits / q);
    double fused = fused_step_time(ctx, place, p, power);
    double general = general_step_time(ctx, place, p, power), step = fmin(fused, general);
    if (p->outlier_bits > 0)
        step += 1000 + 40 * (double)(p->n * p->k) + (place == XM_GPU ? 5e4 : 0) +
                3 * (double)p->k * xm_product_time((double)p->outlier_bits, q);
    double numerator = (double)p->bounds.numerators;
    double image = 2 * xm_image_time(numerator, numerator / q);
    double joining = shared(ctx, (double)entries, image);
    if (place == XM_GPU)
        joining = 1e6 + (double)entries * image / 200 + shared(ctx, (double)entries, numerator / 8);
    double time = steps * step + 15 * (double)bits + 6 * image + joining;
    return (xm_solver_plan){XM_LIFTING,
                            place,
                            power,
                            fused < general,
                            .unit_time = step,
                            .delay = place == XM_GPU ? 2e5 : 1e4,
                            .seconds = 1e-9 * time};
}

xm_solver_plan xm_plan_lifting(const exm_ctx *ctx, xm_place place, const xm_solver_problem *p,
                               size_t power)
{
    size_t n = p->n, whole = xm_fraction_bits(&p->bounds);
    if (p->k == 0) { /* Hadamard's bound is e^(n/2) times the determinant of a random matrix */
        xm_solver_problem system = xm_divisor_problem(p);
        xm_solver_plan plan = lift(ctx, place, &system, power, 2 * p->bounds.det, 0);
        plan.seconds += many_primes(ctx, place, p, 3 * n / 4 + 32).seconds;
        return plan;
    }
    xm_solver_plan plain = lift(ctx, place, p, power, whole, n * p->k);
    if (!p->has_divisor && p->k == 1)
        return plain;
    xm_solver_plan halved = lift(ctx, place, p, power, xm_numerator_bits(&p->bounds), n * p->k);
    halved.column_first = !p->has_divisor;
    if (halved.column_first) {
        xm_solver_problem column = *p;
        column.k = 1;
        halved.seconds += lift(ctx, place, &column, power, whole, n).seconds;
    }
    return halved.seconds < plain.seconds ? halved : plain;
}

/* Wider digits take fewer steps, but a dearer inverse. */
static xm_solver_plan lifting(const exm_ctx *ctx, xm_place place, const xm_solver_problem *p)
{
    enum { PATIENCE = 3 };
    size_t n = p->n, forced = ctx->overrides.digit_power;
    double inverse = 0;
    xm_solver_plan best = {.seconds = INFINITY};
    for (size_t power = 1, worse = 0; worse < PATIENCE; power *= 2) {
        size_t q = power * XM_LIFTING_PRIME_BITS;
        inverse += 2 * product_time(ctx, place, n, n, q, q) + (power == 1 ? 2e3 * (double)n : 0);
        if (power == p->prepared_power)
            inverse = 0;
        if (power < forced)
            continue;
        xm_solver_plan plan = xm_plan_lifting(ctx, place, p, power);
        plan.seconds += 1e-9 * inverse;
        worse = forced ? PATIENCE : plan.seconds < best.seconds ? 0 : worse + 1;
        best = plan.seconds < best.seconds ? plan : best;
    }
    return best;
}

/* ---- The choice ---- */

xm_solver_plan xm_plan_solver(const exm_ctx *ctx, xm_place place, const xm_solver_problem *problem,
                              xm_solver only)
{
    enum { FEW_ROWS = 4 }; /* for which lifting would not repay its planning */
    const double least_for_primes = 3e-6, least_for_lifting = 3e-4;
    xm_solver_plan best = fraction_free(ctx, problem);
    if (only == XM_FRACTION_FREE || (!only && best.seconds < least_for_primes))
        return best;

    size_t bits = xm_max(problem->bounds.det, problem->bounds.numerators);
    bool may_lift = problem->has_prime && (only ? only != XM_MANY_PRIMES : problem->n > FEW_ROWS);
    if ((double)bits < XM_PRIME_SUPPLY && problem->n + problem->k <= INT32_MAX) {
        xm_solver_plan plan = many_primes(ctx, place, problem, bits);
        if (only || plan.seconds < best.seconds)
            best = plan;
    }
    if (may_lift && (only || best.seconds > least_for_lifting)) {
        xm_solver_plan plan = lifting(ctx, place, problem);
        if (only || plan.seconds < best.seconds)
            best = plan;
    }
    return best;
}

/* ---- Before the pivots are known ---- */

/* Nanoseconds to find those of a small matrix mod a prime. */
#define PIVOTS_TIME 15e3

/* Whether fraction-free elimination beats the other methods and their pivots, on any device. */
static bool prefers_fraction_free(const exm_ctx *ctx, const xm_solver_problem *problem)
{
    if (ctx->overrides.solver)
        return ctx->overrides.solver == XM_FRACTION_FREE;
    double seconds = fraction_free(ctx, problem).seconds - 1e-9 * PIVOTS_TIME;
    if (seconds <= 0)
        return true;
    xm_solver_problem without_lifting = *problem; /* which is far quicker to plan */
    without_lifting.has_prime = false;
    if (seconds >= xm_plan_solver(ctx, ctx->home, &without_lifting, XM_ANY_SOLVER).seconds)
        return false;
    bool may_open = xm_gpu_may_repay(ctx, seconds);
    return seconds < xm_plan_solver(ctx, ctx->home, problem, XM_ANY_SOLVER).seconds &&
           (!may_open || xm_plan_solver(ctx, XM_GPU, problem, XM_ANY_SOLVER).place == XM_HOST);
}

/* About as long as elimination mod a prime, so that giving up at most doubles the time. */
double xm_time_for_words(const exm_mat *a, const xm_solver_problem *problem)
{
    double m = (double)a->rows, n = (double)(a->cols + problem->k);
    return 2 * PIVOTS_TIME + xm_pool_shared_time(a->ctx->pool, m * n * (8 + 0.02 * fmin(m, n)));
}

/* The bits that each of so many pivots adds to a minor. */
static size_t growth_of(const xm_solver_problem *problem, size_t rank)
{
    return problem->a_bits + xm_bit_length(rank) / 2 + problem->outlier_bits / xm_max(rank, 1);
}

bool xm_exactly_beats_prime(const exm_mat *a, xm_solver_problem problem, xm_profile_goal goal)
{
    exm_ctx *ctx = a->ctx;
    size_t r = xm_min(a->rows, a->cols), growth = growth_of(&problem, r);
    double time = xm_fraction_free_time(ctx, a->rows, a->cols + problem.k, r, (double)growth);
    problem.n = r, problem.has_prime = true;
    problem.k += goal == XM_ECHELON_FORM ? a->cols - r : 0;
    if (goal != XM_DETERMINANT && problem.k == 0) /* the prime has the answer, and needs no block */
        return time < PIVOTS_TIME / 3;
    if (time < PIVOTS_TIME)
        return true;
    problem.bounds = (xm_bounds){r * growth, problem.k ? r * growth + problem.b_bits : 0, growth,
                                 problem.b_bits};
    double in_block = xm_fraction_free_time(ctx, r, r + problem.k, r, (double)growth);
    return time - in_block < PIVOTS_TIME && prefers_fraction_free(ctx, &problem);
}

/* A certificate for a whole kernel works on every limb of A. A large A is neither fetched from a
 * GPU nor copied where memory is short. */
bool xm_exactly_beats_certificate(const exm_mat *a, const xm_solver_problem *problem,
                                  xm_profile_goal goal, size_t cols, size_t rank)
{
    enum { FEW_ENTRIES = 1024, COPIES = 4 };
    exm_ctx *ctx = a->ctx;
    size_t entries = a->rows * (cols + problem->k), limbs = xm_limbs_for(problem->a_bits);
    if (a->rows * a->cols > FEW_ENTRIES &&
        (xm_store_place(xm_mat_store(a)) == XM_GPU ||
         !xm_device_has_room(&ctx->devices[XM_HOST],
                             xm_size_mul(entries, COPIES * (sizeof(mpz_t) + 4 * limbs)))))
        return false;
    double each_limb = goal == XM_PIVOTS || goal == XM_ECHELON_FORM ? 14 : 0;
    return xm_fraction_free_time(ctx, a->rows, cols + problem->k, rank,
                                 (double)growth_of(problem, rank)) <
           2 * PIVOTS_TIME + shared(ctx, (double)entries, each_limb * (double)limbs);
}
