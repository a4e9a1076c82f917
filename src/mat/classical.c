/* Products by the classical algorithms: how deep each recurses, over any ring. */
#include "mat/classical.h"

#include "mat/family.h"
#include "mat/recursive.h"

size_t xm_cutoff(const exm_mat *a, const exm_mat *b)
{
    const exm_ctx *ctx = xm_mat_ctx(a);
    (void)b;
    if (ctx->algorithm == XM_NAIVE || ctx->algorithm == XM_TILED || ctx->algorithm == XM_RESIDUE)
        return SIZE_MAX;
    if (ctx->overrides.cutoff)
        return xm_max(ctx->overrides.cutoff, 2);
    if (ctx->algorithm == XM_AUTO)
        return SIZE_MAX;
    return ctx->home == XM_GPU ? 2048 : 128;
}

static size_t levels_for(const exm_mat *a, const exm_mat *b)
{
    size_t side = xm_min(xm_min(exm_mat_rows(a), exm_mat_cols(a)), exm_mat_cols(b));
    return xm_bit_length(side / xm_cutoff(a, b));
}

static exm_status multiply(exm_mat *c, const exm_mat *a, const exm_mat *b)
{
    exm_ctx *ctx = xm_mat_ctx(a);
    size_t levels = levels_for(a, b);
    xm_algorithm algorithm = levels && ctx->algorithm == XM_AUTO ? XM_WINOGRAD : ctx->algorithm;
    XM_TRY(xm_recursive_product(c, a, b, algorithm, levels));
    ctx->report.algorithm = xm_is_classical(algorithm) ? xm_algorithm_name(algorithm) : NULL;
    ctx->report.levels = levels;
    return EXM_OK;
}

exm_status xm_multiply_by_algorithm(exm_mat *c, const exm_mat *a, const exm_mat *b)
{
    if (b)
        return multiply(c, a, b);
    if (!xm_is_classical(xm_mat_ctx(a)->algorithm))
        return xm_family_of(a->ring)->mul(c, a, NULL);
    exm_mat transposed = xm_mat_blank_like(a);
    exm_status status = exm_mat_transpose(&transposed, a);
    if (status == EXM_OK)
        status = multiply(c, &transposed, a);
    xm_mat_clear(&transposed);
    return status;
}
