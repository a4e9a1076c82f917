/* The schoolbook product of polynomial matrices, on the classical limb kernels.
 *
 * B's coefficients lie one below the other. With A's laid side by side, the highest first, the sum
 * of all A_i B_j with i + j = s is one product: of a run of A's columns by a run of B's rows.
 */
#include "mat/schoolbook.h"

#include "mat/product.h"

typedef struct {
    xm_store *a, *b;
    size_t a_length, b_length;
    size_t m, k, n;
    xm_place place;
    xm_device *device;
} convolution;

static exm_status lay_side_by_side(xm_planes *row, xm_store *owner, const convolution *p)
{
    xm_planes stack;
    XM_TRY(xm_store_read(&stack, p->a, p->place));
    XM_TRY(xm_store_allocate(row, owner, p->place, p->a->bits));
    for (size_t i = 0; i < p->a_length; i++) {
        xm_map copy = {.operation = XM_COPY,
                       .c = xm_window(row, 0, (p->a_length - 1 - i) * p->k, p->m, p->k),
                       .a = xm_window(&stack, i * p->m, 0, p->m, p->k)};
        XM_TRY(XM_RUN(p->device, map, &copy));
    }
    return EXM_OK;
}

/* The product over Z. Each coefficient has k min(lengths) terms at most ("result bound"). */
static exm_status convolve(xm_store *exact, const xm_planes *a, const convolution *p)
{
    size_t terms = p->k * xm_min(p->a_length, p->b_length);
    xm_planes b, c;
    XM_TRY(xm_store_read(&b, p->b, p->place));
    XM_TRY(
        xm_store_allocate(&c, exact, p->place, p->a->bits + p->b->bits - 1 + xm_bit_length(terms)));
    for (size_t s = 0; s + 1 < p->a_length + p->b_length; s++) {
        size_t highest = xm_min(s, p->a_length - 1), first = s - highest;
        size_t depth = (xm_min(s + 1, p->b_length) - first) * p->k;
        xm_planes c_s = xm_window(&c, s * p->m, 0, p->m, p->n);
        xm_planes left = xm_window(a, 0, (p->a_length - 1 - highest) * p->k, p->m, depth);
        xm_planes right = xm_window(&b, first * p->k, 0, depth, p->n);
        XM_TRY(xm_limb_product(exact->ctx, p->place, &c_s, &left, &right));
    }
    return EXM_OK;
}

exm_status xm_schoolbook_product(xm_store *c, xm_store *a, size_t a_length, xm_store *b,
                                 size_t b_length, const exm_ring *base)
{
    exm_ctx *ctx = c->ctx;
    XM_TRY(xm_store_tighten(a));
    XM_TRY(xm_store_tighten(b));
    xm_place place = xm_store_place(a) == XM_GPU ? XM_GPU : xm_store_place(b);
    convolution p = {a,
                     b,
                     a_length,
                     b_length,
                     .m = a->layout.rows / a_length,
                     .k = a->layout.cols,
                     .n = b->layout.cols,
                     .place = place,
                     .device = xm_store_device(c, place)};

    size_t rows = xm_size_mul(a_length + b_length - 1, p.m);
    xm_store row = xm_store_zero(ctx, p.m, a_length * p.k, a->layout.limb_size);
    xm_store exact = xm_store_zero(ctx, rows, p.n, 4);
    xm_store result = xm_store_zero(ctx, rows, p.n, base->limb_size);
    xm_planes side_by_side;
    exm_status status = lay_side_by_side(&side_by_side, &row, &p);
    if (status == EXM_OK)
        status = convolve(&exact, &side_by_side, &p);
    xm_store_clear(&row);
    if (status == EXM_OK)
        status = xm_store_reduce(&result, &exact, base);
    xm_store_clear(&exact);
    if (status == EXM_OK) {
        xm_store_move(c, &result);
        ctx->report = (xm_report){.on_gpu = place == XM_GPU, .kernels = p.device->backend->kernels};
    }
    return status;
}
