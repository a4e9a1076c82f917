/* Steps of p-adic lifting, as two kernels each. A warp takes a row of a matrix times one column,
 * and its first lane then finishes the entry. */
#include "gpu/limbs.cuh"
#include "kernel/lifting.h"

namespace xm
{
namespace
{

/* A step is bound by the latency of memory, so many warps run at once, each with many loads in
 * flight. */
constexpr unsigned THREADS = 128, BLOCKS_AT_ONCE = 8, LOADS = 20;

/* A sum of fewer than 2^32 products of unsigned limbs. */
struct dot_product {
    uint32_t low = 0, middle = 0, high = 0;

    __device__ void add(uint32_t x, uint32_t y)
    {
        asm("mad.lo.cc.u32 %0, %3, %4, %0;\n\t"
            "madc.hi.cc.u32 %1, %3, %4, %1;\n\t"
            "addc.u32 %2, %2, 0;"
            : "+r"(low), "+r"(middle), "+r"(high)
            : "r"(x), "r"(y));
    }

    __device__ __int128 over_the_warp() const
    {
        return warp_total(__int128(high) << 64 | (uint64_t(middle) << 32 | low));
    }
};

/* The entry of the residual that this warp has; its row may be past the last. */
__device__ position entry_of_warp(const xm_lifting &job)
{
    size_t index = (size_t(blockIdx.x) * THREADS + threadIdx.x) / WARP;
    return {index / job.residual.cols, index % job.residual.cols};
}

/* A lane's share of a row or a column: every 32nd entry, with its first LIMBS limbs. */
template <unsigned LIMBS> struct cursor {
    const uint32_t *next;
    size_t step, plane_stride;
    unsigned width;

    __device__ cursor(const xm_planes &p, size_t first, size_t stride)
        : next(static_cast<const uint32_t *>(p.data) + first + threadIdx.x % WARP * stride),
          step(WARP * stride), plane_stride(p.plane_stride), width(unsigned(p.width))
    {
    }

    /* Past the width, the top limb is repeated. */
    __device__ void take(uint32_t (&x)[LIMBS], bool exists)
    {
        XM_EACH_LIMB (l, LIMBS)
            x[l] = exists ? next[min(unsigned(l), width - 1) * plane_stride] : 0;
        next += step;
    }
};

/* Calls `add` on each of the lane's terms, and on some zeros. A batch is loaded before any of it is
 * used, since no load is moved above a loop's test. */
template <unsigned X, unsigned Y, typename Add>
__device__ __forceinline__ void each_term(size_t terms, cursor<X> row, cursor<Y> col, Add add)
{
    constexpr int BATCH = LOADS / (X + Y);
#pragma unroll 1
    for (int left = int(terms - threadIdx.x % WARP); left > 0; left -= BATCH * int(WARP)) {
        uint32_t x[BATCH][X], y[BATCH][Y];
#pragma unroll
        for (int i = 0; i < BATCH; i++) {
            row.take(x[i], i * int(WARP) < left);
            col.take(y[i], i * int(WARP) < left);
        }
#pragma unroll
        for (int i = 0; i < BATCH; i++)
            add(x[i], y[i]);
    }
}

/* A negative entry of the inverse gains q, so that all products are unsigned. */
template <unsigned D>
__global__ void __launch_bounds__(THREADS, BLOCKS_AT_ONCE)
    find_digits(const __grid_constant__ xm_lifting job, size_t step)
{
    await_predecessor();
    const position at = entry_of_warp(job);
    if (at.row >= job.a.rows)
        return;
    dot_product parts[2 * D - 1];
    cursor<D> row(job.inverse, xm_at(&job.inverse, at.row, 0), 1);
    cursor<D> col(job.reduced, at.col, job.reduced.row_stride);
    each_term(job.a.rows, row, col, [&](const uint32_t(&x)[D], const uint32_t(&y)[D]) {
        uint32_t negative = xm_sign_of(x[D - 1]);
        uint64_t carry = 0;
        XM_EACH_LIMB (l, D) {
            carry = (carry >> 32) + x[l] + (job.q[l] & negative);
            XM_EACH_LIMB (m, D)
                parts[l + m].add(uint32_t(carry), y[m]);
        }
    });
    __int128 sums[2 * D - 1];
    XM_EACH_LIMB (s, 2 * D - 1)
        sums[s] = parts[s].over_the_warp();
    if (threadIdx.x % WARP == 0)
        xm_lifting_set_digit(&job, step, at.row, at.col, sums, D);
}

/* Only the product mod 2^(32 W) is needed, so A's sign is extended to W unsigned limbs. Given
 * digits without rows, this only reduces the residual. */
template <unsigned D, unsigned W>
__global__ void __launch_bounds__(THREADS, BLOCKS_AT_ONCE)
    update_residual(const __grid_constant__ xm_lifting job,
                    const __grid_constant__ xm_planes digits)
{
    await_predecessor();
    const position at = entry_of_warp(job);
    if (at.row >= job.a.rows)
        return;
    dot_product parts[W];
    constexpr unsigned Y = D < W ? D : W;
    cursor<W> row(job.a, xm_at(&job.a, at.row, 0), 1);
    cursor<Y> col(digits, at.col, digits.row_stride);
    each_term(digits.rows, row, col, [&](const uint32_t(&x)[W], const uint32_t(&y)[Y]) {
        XM_EACH_LIMB (l, W)
            XM_EACH_LIMB (m, Y)
                if (l + m < W)
                    parts[l + m].add(l < job.a.width ? x[l] : xm_sign_of(x[l]), y[m]);
    });
    __int128 sums[W];
    XM_EACH_LIMB (s, W)
        sums[s] = parts[s].over_the_warp();
    if (threadIdx.x % WARP != 0)
        return;
    if (digits.rows > 0)
        xm_lifting_divide(&job, at.row, at.col, sums, D, W);
    xm_lifting_reduce(&job, at.row, at.col, D, W);
}

template <unsigned D> exm_status take_steps(const call &cuda, const xm_lifting &job)
{
    static_assert(XM_LIFT_RESIDUAL_LIMBS == 5, "there is a kernel for each width");
    void (*const updates[])(xm_lifting, xm_planes) = {update_residual<D, 1>, update_residual<D, 2>,
                                                      update_residual<D, 3>, update_residual<D, 4>,
                                                      update_residual<D, 5>};
    const auto update = updates[job.residual.width - 1];
    size_t n = job.residual.rows, k = job.residual.cols;
    unsigned blocks = blocks_for(n * k * WARP, THREADS);
    XM_TRY(cuda.chain("lifting", update, blocks, THREADS, job, xm_planes{}));
    for (size_t step = 0; step < job.digits.rows; step++) {
        XM_TRY(cuda.chain("lifting", find_digits<D>, blocks, THREADS, job, step));
        XM_TRY(cuda.chain("lifting", update, blocks, THREADS, job,
                          xm_digits_of_step(&job.digits, step, n, k)));
    }
    return EXM_OK;
}

} // namespace

exm_status lift(xm_backend *backend, const xm_lifting *job)
{
    XM_CALL(backend);
    size_t d = job->inverse.width;
    return (d == 1 ? take_steps<1> : d == 2 ? take_steps<2> : take_steps<4>)(cuda, *job);
}

} // namespace xm
