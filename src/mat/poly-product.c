/* From stacked stores to a plan, on the device that will be quicker, and then into the ring. */
#include "mat/poly-product.h"

#include "mat/poly-methods.h"
#include "mat/poly-remainder.h"
#include "mat/schoolbook.h"
#include "poly/sums.h"

static size_t length_in(const exm_ring *ring, size_t length)
{
    return ring->degree ? xm_min(length, ring->degree) : length;
}

/* Takes a matrix into the ring: from over Z if it is lifted, and else from over the base. */
static exm_status settle(xm_store *a, size_t length, bool lifted, const exm_ring *ring,
                         xm_place place)
{
    bool too_long = length_in(ring, length) < length;
    if (too_long && ring->wrap)
        return xm_poly_fold(a, length, ring, place);
    if (lifted)
        XM_TRY(xm_reduce_coefficients(a, ring->stacked, place));
    return too_long ? xm_poly_remainder(a, length, ring, place) : EXM_OK;
}

exm_status xm_poly_reduce(xm_store *a, size_t *length, const exm_ring *ring)
{
    size_t reduced = length_in(ring, *length);
    if (xm_store_is_zero(a))
        a->layout.rows = a->layout.rows / xm_max(*length, 1) * reduced;
    else
        XM_TRY(settle(a, *length, false, ring, xm_store_place(a)));
    *length = reduced;
    return EXM_OK;
}

static xm_place choose(xm_poly_plan *plan, const xm_poly_problem *p, xm_store *a, xm_store *b)
{
    exm_ctx *ctx = a->ctx;
    xm_poly_plan_product(plan, ctx, ctx->home, p);
    if (!xm_gpu_may_pay(a, b, plan->seconds))
        return ctx->home;

    xm_poly_plan gpu;
    xm_poly_plan_product(&gpu, ctx, XM_GPU, p);
    xm_poly_plan_clear(&gpu);
    double entries = (double)length_in(p->ring, gpu.length) * (double)p->m * (double)p->n;
    size_t bits = xm_bits_in_ring(p->ring, p->a_bits + p->b_bits + xm_bit_length(p->k));
    if (!xm_gpu_pays(a, b, plan->seconds, gpu.seconds, entries * (double)bits / 8))
        return XM_HOST;
    xm_poly_plan_clear(plan);
    xm_poly_plan_product(plan, ctx, XM_GPU, p); /* its kernels are known only now */
    return XM_GPU;
}

static xm_report report_of(const xm_poly_plan *plan, const exm_ctx *ctx, xm_place place)
{
    xm_report report = {.on_gpu = place == XM_GPU, .kernels = ctx->devices[place].backend->kernels};
    if (plan->main.problem.members)
        report = xm_report_of(&plan->main.plan, place);
    report.poly_method = plan->method;
    report.poly_products = plan->main.problem.members;
    report.predicted = plan->seconds;
    return report;
}

/* Clears the plan. */
static exm_status run_at(xm_store *c, xm_store *a, xm_store *b, const xm_poly_problem *p,
                         xm_poly_plan *plan, xm_place place)
{
    xm_store result = xm_store_zero(c->ctx, 0, 0, p->ring->limb_size);
    exm_status status = xm_poly_run(&result, a, b, p, plan, place);
    if (status == EXM_OK)
        status = settle(&result, plan->length, plan->lifted, p->ring, place);
    if (status == EXM_OK) {
        xm_store_move(c, &result);
        c->ctx->report = report_of(plan, c->ctx, place);
    }
    xm_store_clear(&result);
    xm_poly_plan_clear(plan);
    return status;
}

static exm_status multiply_classically(xm_store *c, xm_store *a, xm_store *b,
                                       const xm_poly_problem *p)
{
    xm_place place = xm_store_place(a) == XM_GPU ? XM_GPU : xm_store_place(b);
    xm_store result = xm_store_zero(c->ctx, 0, 0, 4);
    exm_status status = xm_schoolbook_product(&result, a, b, p, place);
    if (status == EXM_OK)
        status = settle(&result, p->a_length + p->b_length - 1, true, p->ring, place);
    if (status == EXM_OK) {
        xm_store_move(c, &result);
        c->ctx->report = (xm_report){.on_gpu = place == XM_GPU,
                                     .kernels = xm_store_device(c, place)->backend->kernels};
    }
    xm_store_clear(&result);
    return status;
}

static exm_status multiply(xm_store *c, xm_store *a, xm_store *b, const xm_poly_problem *p)
{
    if (xm_is_classical(c->ctx->algorithm))
        return multiply_classically(c, a, b, p);
    xm_poly_plan plan;
    xm_place place = choose(&plan, p, a, b);
    exm_status status = run_at(c, a, b, p, &plan, place);
    if (status == EXM_NO_MEMORY && place != c->ctx->home) { /* the GPU was only our own idea */
        xm_poly_plan_product(&plan, c->ctx, XM_HOST, p);
        status = run_at(c, a, b, p, &plan, XM_HOST);
    }
    return status;
}

exm_status xm_poly_product(xm_store *c, size_t *c_length, xm_store *a, size_t a_length, xm_store *b,
                           size_t b_length, const exm_ring *ring)
{
    exm_ctx *ctx = c->ctx;
    XM_TRY(xm_store_tighten(a));
    XM_TRY(xm_store_tighten(b));
    xm_poly_problem p = {.m = a->layout.rows / a_length,
                         .k = a->layout.cols,
                         .n = b->layout.cols,
                         .a_length = a_length,
                         .b_length = b_length,
                         .a_bits = a->bits,
                         .b_bits = b->bits,
                         .ring = ring};
    size_t length = a_length + b_length - 1;
    if (xm_size_mul(length, p.m) >= XM_MAX_DIMENSION)
        return xm_fail(EXM_BAD_ARGUMENT, "the product's rows times its length would reach 2^40");
    length = length_in(ring, length);
    if (xm_store_is_zero(a) || xm_store_is_zero(b)) {
        xm_store zero = xm_store_zero(ctx, length * p.m, p.n, ring->limb_size);
        xm_store_move(c, &zero);
        ctx->report = (xm_report){.on_gpu = ctx->home == XM_GPU,
                                  .kernels = ctx->devices[ctx->home].backend->kernels};
    } else {
        XM_TRY(multiply(c, a, b, &p));
    }
    *c_length = length;
    return EXM_OK;
}
