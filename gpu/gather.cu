/* Gathering entries by lists of rows and columns. */
#include "gpu/gpu.cuh"
#include "kernel/panel.h"

namespace xm
{
namespace
{

constexpr unsigned THREADS = 256, MOST_BLOCKS_DOWN = 32768;

__global__ void gather_entries(const __grid_constant__ xm_gather job)
{
    await_predecessor();
    XM_EACH_THREAD (col, job.c.cols)
        for (size_t row = blockIdx.y * blockDim.y + threadIdx.y; row < job.c.rows;
             row += gridDim.y * blockDim.y)
            xm_gather_entry(&job, row, col);
}

} // namespace

/* A block takes part of a row, or several short rows. */
exm_status gather(xm_backend *backend, const xm_gather *job)
{
    XM_CALL(backend);
    unsigned across = 1U << xm_bit_length(xm_min(job->c.cols, THREADS) - 1),
             down = THREADS / across;
    dim3 grid(blocks_for(job->c.cols, across),
              min(blocks_for(job->c.rows, down), MOST_BLOCKS_DOWN));
    return cuda.chain("gathering entries", gather_entries, grid, dim3(across, down), *job);
}

} // namespace xm
