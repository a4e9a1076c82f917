/* The products and divisions of core/lanes.h, with a thread for each entry. */
#include "gpu/limbs.cuh"

#define LANES_INLINE static __device__ __forceinline__
#define LANES_UNROLL _Pragma("unroll")
#define LANES_UNROLL_ROWS _Pragma("unroll 4")

namespace xm
{
namespace
{

using lane = uint64_t;
using real = double;
using cell = uint32_t;

LANES_INLINE lane get(const strip *s, unsigned l)
{
    return (*s)[l];
}

LANES_INLINE void put(const strip *s, unsigned l, lane x)
{
    s->set(l, uint32_t(x));
}

LANES_INLINE lane times(lane x, lane y)
{
    return lane(uint32_t(x)) * uint32_t(y);
}

LANES_INLINE bool any(lane x)
{
    return x != 0;
}

LANES_INLINE real to_real(lane x)
{
    return real(uint32_t(x));
}

LANES_INLINE lane floor_of(real x)
{
    return lane(x);
}

#include "core/lanes.h"

constexpr unsigned THREADS = 128;

template <unsigned WIDTH>
__global__ void __launch_bounds__(THREADS) multiply_entries(const __grid_constant__ xm_map map)
{
    XM_EACH_THREAD (index, map.c.rows * map.c.cols) {
        const position at = position_of(map.c, index);
        const strip c(map.c, at), a(map.a, at), b(map.b, at);
        lane factor[WIDTH], sum[WIDTH];
        multiply_lanes(&c, &a, &b, factor, sum, WIDTH);
    }
}

/* Each thread has an odd number of cells, so that a warp's fall into different banks. */
__global__ void __launch_bounds__(THREADS) divide_entries(unsigned long long *zero, unsigned cells,
                                                          const __grid_constant__ xm_division job)
{
    extern __shared__ cell memory[];
    XM_EACH_THREAD (index, job.r.rows * job.r.cols) {
        const position at = position_of(job.r, index);
        const strip q(job.q, at), r(job.r, at), a(job.a, at), b(job.b, at);
        if (divide_lanes(&q, &r, &a, &b, job.rounding, memory + threadIdx.x * cells))
            atomicMin(zero, index);
    }
}

} // namespace

exm_status multiply_by_threads(const call &cuda, const xm_map &map)
{
    size_t width = map.b.width;
    auto kernel = width <= 2    ? multiply_entries<2>
                  : width <= 4  ? multiply_entries<4>
                  : width <= 8  ? multiply_entries<8>
                  : width <= 12 ? multiply_entries<12>
                  : width <= 16 ? multiply_entries<16>
                  : width <= 24 ? multiply_entries<24>
                                : multiply_entries<XM_GPU_THREAD_FACTOR>;
    return cuda.launch("a product of entries", kernel, blocks_for(map.c.rows * map.c.cols, THREADS),
                       THREADS, map);
}

exm_status divide_by_threads(const call &cuda, unsigned long long *zero, const xm_division &job)
{
    constexpr size_t SMALL_BLOCK = 16 << 10; /* bytes: many such fit a multiprocessor */
    static_assert((XM_GPU_THREAD_DIVISION + 2 * GUARD_CELLS + 2) * sizeof(cell) * WARP <= 48 << 10);
    unsigned cells = unsigned(division_cells(job.a.width, job.b.width)) | 1, threads = THREADS;
    while (threads > WARP && threads * cells * sizeof(cell) > SMALL_BLOCK)
        threads /= 2;
    cudaLaunchConfig_t config = {blocks_for(job.r.rows * job.r.cols, threads), threads,
                                 threads * cells * sizeof(cell), cuda.g.work};
    return cuda.check(cudaLaunchKernelEx(&config, divide_entries, zero, cells, job), "a division");
}

} // namespace xm
