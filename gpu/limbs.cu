/* The GPU's primitives that take each entry by itself: maps, measuring and transposition. */
#include "gpu/gpu.cuh"

namespace xm
{
namespace
{

constexpr unsigned THREADS = 256;

__global__ void map_entries(const __grid_constant__ xm_map map)
{
    XM_EACH_THREAD (index, map.c.rows * map.c.cols)
        xm_map_entry(&map, index / map.c.cols, index % map.c.cols);
}

struct found {
    unsigned long long bits;
    unsigned negative;
};

__global__ void measure_entries(found *result, const __grid_constant__ xm_planes a)
{
    unsigned long long bits = 1;
    bool negative = false;
    XM_EACH_THREAD (index, a.rows * a.cols) {
        size_t at = xm_at(&a, index / a.cols, index % a.cols);
        bits = xm_max(bits, xm_entry_length(&a, at, 0, a.width) + size_t(1));
        negative |= xm_limb(&a, at, a.width) != 0;
    }
    for (unsigned distance = WARP / 2; distance > 0; distance /= 2)
        bits = xm_max(bits, __shfl_xor_sync(ALL_LANES, bits, distance));
    negative = __any_sync(ALL_LANES, negative);
    if (threadIdx.x % WARP == 0) {
        atomicMax(&result->bits, bits);
        atomicOr(&result->negative, negative);
    }
}

/* A block takes squares of 32 x 32 limbs. In place, it reads below the diagonal and writes above.
 */
__global__ void transpose_squares(const __grid_constant__ xm_planes c,
                                  const __grid_constant__ xm_planes a, size_t across, size_t down)
{
    __shared__ uint32_t square[WARP][WARP + 1];
    bool in_place = c.data == a.data;
    unsigned x = threadIdx.x % WARP;
    for (size_t item = blockIdx.x; item < c.width * down * across; item += gridDim.x) {
        size_t l = item / across / down, top = item / across % down * WARP,
               left = item % across * WARP;
        if (in_place && left < top)
            continue;
        for (unsigned y = threadIdx.x / WARP; y < WARP; y += THREADS / WARP)
            if (left + y < a.rows && top + x < a.cols && (!in_place || top + x < left + y))
                square[y][x] = xm_stored_limb(&a, xm_at(&a, left + y, top + x), l);
        __syncthreads();
        for (unsigned y = threadIdx.x / WARP; y < WARP; y += THREADS / WARP)
            if (top + y < c.rows && left + x < c.cols && (!in_place || top + y < left + x))
                xm_set_limb(&c, xm_at(&c, top + y, left + x), l, square[x][y]);
        __syncthreads();
    }
}

} // namespace

exm_status map(xm_backend *backend, const xm_map *map)
{
    if (map->c.limb_size > 4)
        return copy_machine(backend, &map->c, &map->a);
    XM_CALL(backend);
    return cuda.launch("limb arithmetic", map_entries,
                       blocks_for(map->c.rows * map->c.cols, THREADS), THREADS, *map);
}

exm_status measure(xm_backend *backend, xm_extent *extent, const xm_planes *a)
{
    constexpr unsigned MOST_BLOCKS = 2048; /* so that the atomics are few */
    XM_CALL(backend);
    XM_TRY(cuda.need_scratch());
    found result, *on_device = static_cast<found *>(cuda.g.scratch);
    cudaStream_t work = cuda.g.work;
    XM_TRY(cuda.check(cudaMemsetAsync(on_device, 0, sizeof result, work), "measuring"));
    XM_TRY(cuda.launch("measuring", measure_entries,
                       min(blocks_for(a->rows * a->cols, THREADS), MOST_BLOCKS), THREADS, on_device,
                       *a));
    XM_TRY(
        cuda.check(cudaMemcpyAsync(&result, on_device, sizeof result, cudaMemcpyDeviceToHost, work),
                   "queued work"));
    XM_TRY(cuda.check(cudaStreamSynchronize(work), "queued work"));
    *extent = {result.bits, result.negative != 0};
    return EXM_OK;
}

exm_status transpose(xm_backend *backend, const xm_planes *c, const xm_planes *a)
{
    if (c->limb_size > 4)
        return transpose_machine(backend, c, a);
    XM_CALL(backend);
    size_t across = xm_div_up(c->cols, WARP), down = xm_div_up(c->rows, WARP);
    return cuda.launch("transposing", transpose_squares, blocks_for(c->width * down * across, 1),
                       THREADS, *c, *a, across, down);
}

} // namespace xm
