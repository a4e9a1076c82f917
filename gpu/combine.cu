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

} // namespace

exm_status combine(xm_backend *backend, const xm_combine *job)
{
    constexpr size_t ENOUGH_BLOCKS = 4096; /* to fill any GPU */
    XM_CALL(backend);
    unsigned lanes = unsigned(xm_min(WARP, xm_div_up(job->cols, XM_COMBINE_RUN)));
    size_t strips = xm_div_up(job->cols, size_t(lanes) * XM_COMBINE_RUN);
    dim3 grid = blocks_for(job->rows * strips * lanes, THREADS);
    grid.y = unsigned(xm_min(job->down, xm_div_up(ENOUGH_BLOCKS, grid.x)));
    grid.z = unsigned(xm_min(job->across, xm_div_up(ENOUGH_BLOCKS, size_t(grid.x) * grid.y)));
    return cuda.launch("summing coefficients", combine_strips, grid, THREADS, *job, lanes, strips);
}

} // namespace xm
