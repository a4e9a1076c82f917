/* The GPU's sums of coefficients. */
#include "gpu/gpu.cuh"

namespace xm
{
namespace
{

constexpr unsigned THREADS = 128;

/* A row is cut into strips, each shared by `lanes` neighbouring threads. A thread takes its
 * entries in one block of C after another, and so finds those of A in cache. */
__global__ void combine_strips(const __grid_constant__ xm_combine job, unsigned lanes,
                               size_t strips)
{
    XM_EACH_THREAD (index, job.rows * strips * lanes) {
        size_t strip = index / lanes, row = job.rows > 1 ? strip / strips : 0;
        size_t col = (strip - row * strips) * lanes * XM_COMBINE_RUN + index % lanes;
        if (col >= job.cols)
            continue;
        unsigned count = unsigned(xm_min(XM_COMBINE_RUN, xm_div_up(job.cols - col, lanes)));
        for (size_t i = blockIdx.y; i < job.down; i += gridDim.y)
            for (size_t j = blockIdx.z; j < job.across; j += gridDim.z)
                xm_combine_entries(&job, i, j, row, col, count, lanes);
    }
}

/* Weighted sums of one long row of narrow entries, which are read once and kept in registers. */
template <bool TWO_LIMBS> __global__ void weigh_entries(const __grid_constant__ xm_combine job)
{
    const uint32_t *a = static_cast<const uint32_t *>(job.a.data);
    uint32_t *c = static_cast<uint32_t *>(job.c.data);
    XM_EACH_THREAD (index, job.cols) {
        uint32_t low[XM_COMBINE_WEIGHTS] = {};
        int32_t top[XM_COMBINE_WEIGHTS] = {};
#pragma unroll
        for (size_t s = 0; s < XM_COMBINE_WEIGHTS && s < job.length; s++) {
            low[s] = a[s * job.a_step + index];
            top[s] = int32_t(TWO_LIMBS ? a[job.a.plane_stride + s * job.a_step + index] : low[s]);
        }
#pragma unroll
        for (size_t i = 0; i < XM_COMBINE_WEIGHTS && i < job.down; i++) {
            int64_t lows = 0, tops = 0, r;
#pragma unroll
            for (size_t s = 0; s < XM_COMBINE_WEIGHTS; s++) {
                lows += int64_t(job.weights[i][s]) * low[s];
                tops += int64_t(job.weights[i][s]) * top[s];
            }
            if (job.modulus) {
                r = xm_rough_remainder(&job, 0, tops);
                r = xm_centre_remainder(TWO_LIMBS ? xm_rough_remainder(&job, r, lows) : r,
                                        job.modulus);
                for (unsigned h = 0; h < job.halvings; h++)
                    r = xm_halve_remainder(r, job.modulus);
            } else if (TWO_LIMBS) {
                r = int64_t((uint64_t(tops) << (32 - job.halvings)) +
                            uint64_t(lows >> job.halvings));
            } else {
                r = tops >> job.halvings;
            }
            c[i * job.c.row_stride + index] = uint32_t(r);
            if (job.c.width == 2)
                c[job.c.plane_stride + i * job.c.row_stride + index] = uint32_t(r >> 32);
        }
    }
}

bool is_narrow(const xm_planes &p)
{
    return p.limb_size == 4 && p.width <= 2;
}

} // namespace

exm_status combine(xm_backend *backend, const xm_combine *job)
{
    constexpr size_t ENOUGH_BLOCKS = 4096; /* to fill any GPU */
    XM_CALL(backend);
    if (job->weighted && job->rows == 1 && is_narrow(job->a) && is_narrow(job->c))
        return cuda.launch("summing coefficients",
                           job->a.width == 2 ? weigh_entries<true> : weigh_entries<false>,
                           blocks_for(job->cols, 2 * THREADS), 2 * THREADS, *job);

    unsigned lanes = unsigned(xm_min(WARP, xm_div_up(job->cols, XM_COMBINE_RUN)));
    size_t strips = xm_div_up(job->cols, size_t(lanes) * XM_COMBINE_RUN);
    dim3 grid = blocks_for(job->rows * strips * lanes, THREADS);
    grid.y = unsigned(xm_min(job->down, xm_div_up(ENOUGH_BLOCKS, grid.x)));
    grid.z = unsigned(xm_min(job->across, xm_div_up(ENOUGH_BLOCKS, size_t(grid.x) * grid.y)));
    return cuda.launch("summing coefficients", combine_strips, grid, THREADS, *job, lanes, strips);
}

} // namespace xm
