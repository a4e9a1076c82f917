/* The frame of Hopper's products, whether their lines hold bytes or bits.
 *
 * A cluster of two blocks takes one 256 x 256 tile of one output after another. In each block one
 * thread has the copy engine fill a ring of stages, each 128 bytes deep: the block's own 128 lines
 * of the left operand, and half of the 256 right lines, which go to both blocks. Two warpgroups
 * multiply, each 64 left lines by all the right ones.
 */
#ifndef XM_GPU_HOPPER_RING_CUH
#define XM_GPU_HOPPER_RING_CUH

#include <cudaTypedefs.h>

#include "gpu/gpu.cuh"
#include "gpu/hopper-ptx.cuh"

namespace xm::hopper
{

constexpr unsigned CLUSTER = 2, WARPGROUP = 128, THREADS = 3 * WARPGROUP, MULTIPLYING_WARPS = 8;
constexpr unsigned TILE = 256, BOX_LINES = TILE / CLUSTER, DEPTH = XM_GPU_DEPTH_UNIT;
constexpr unsigned BOX_BYTES = BOX_LINES * DEPTH, STAGE_BYTES = 3 * BOX_BYTES, STAGES = 4;
constexpr unsigned SWIZZLE_BYTES = 1024, SHARED_BYTES = STAGES * (STAGE_BYTES + 16) + SWIZZLE_BYTES;
static_assert(DEPTH == 128, "a line of a stage is one row of the swizzle");

/* ---- The order of work ---- */

struct schedule {
    unsigned down, across, tiles; /* of one output of one member */
    unsigned members, items;
};

struct item {
    unsigned output, member, row, col;
};

/* Tiles go down strips of eight, so that those in flight share their lines in the L2 cache. */
__device__ inline item nth_item(const schedule &plan, unsigned index, bool lower)
{
    constexpr unsigned STRIP = 8;
    unsigned tile = index % plan.tiles, i, j;
    if (lower) {
        for (i = unsigned(sqrtf(2.0f * float(tile))) + 1; i * (i + 1) / 2 > tile;)
            i--;
        j = tile - i * (i + 1) / 2;
    } else {
        unsigned top = tile / (STRIP * plan.across) * STRIP, height = min(STRIP, plan.down - top);
        tile -= top * plan.across;
        i = top + tile % height;
        j = tile / height;
    }
    index /= plan.tiles;
    return {index / plan.members, index % plan.members, i * TILE + blockIdx.x % CLUSTER * BOX_LINES,
            j * TILE};
}

/* A position in the ring. A stage is full once its copies have landed, and empty once every
 * multiplying warp of the cluster has read it. */
struct ring {
    uint32_t base;
    unsigned stage = 0, parity = 0;

    __device__ uint32_t left() const
    {
        return base + stage * STAGE_BYTES;
    }
    __device__ uint32_t right() const
    {
        return left() + BOX_BYTES;
    }
    __device__ uint32_t full() const
    {
        return base + STAGES * STAGE_BYTES + 16 * stage;
    }
    __device__ uint32_t empty() const
    {
        return full() + 8;
    }
    __device__ void advance()
    {
        stage = (stage + 1) % STAGES;
        parity ^= stage == 0;
    }
};

/* ---- Copying ---- */

/* Fills a stage once it is empty, with bytes k on of the lines from `row` and `col` on. */
__device__ __forceinline__ void copy_stage(const ring &r, int k, const CUtensorMap &left, int row,
                                           int left_plane, const CUtensorMap &right, int col,
                                           int right_plane)
{
    unsigned half = blockIdx.x % CLUSTER;
    ptx::barrier_wait(r.empty(), r.parity ^ 1);
    ptx::barrier_expect(r.full(), STAGE_BYTES);
    ptx::copy_box(r.left(), left, k, row, left_plane, r.full());
    ptx::copy_box_to_all(r.right() + half * BOX_BYTES, right, k, col + half * BOX_LINES,
                         right_plane, r.full(), (1 << CLUSTER) - 1);
}

/* ---- Multiplying ---- */

using sums = int32_t[128];

__device__ __forceinline__ void free_stage(uint32_t empty)
{
    if (threadIdx.x % WARP < CLUSTER)
        ptx::barrier_arrive_at(empty, threadIdx.x % WARP);
}

/* One stage's products run while the next one's are issued. */
template <ptx::terms TERMS>
__device__ __forceinline__ void multiply_stages(sums &d, ring &r, unsigned stages)
{
    uint32_t own_lines = (threadIdx.x / WARPGROUP - 1) * (BOX_BYTES / 2), previous = 0;
    ptx::pin(d);
    for (unsigned i = 0; i < stages; i++, r.advance()) {
        uint64_t a = ptx::swizzled_lines(r.left() + own_lines), b = ptx::swizzled_lines(r.right());
        ptx::barrier_wait(r.full(), r.parity);
        ptx::wgmma_fence();
#pragma unroll
        for (unsigned k = 0; k < DEPTH; k += 32)
            ptx::wgmma<TERMS>(d, a + k / 16, b + k / 16, i > 0 || k > 0);
        ptx::wgmma_commit();
        ptx::wgmma_wait<1>();
        if (i > 0)
            free_stage(previous);
        previous = r.empty();
    }
    ptx::wgmma_wait<0>();
    ptx::pin(d);
    free_stage(previous);
}

/* A multiplying thread has the sums of this row, and of the one eight below. */
__device__ __forceinline__ size_t first_row(const item &it)
{
    return it.row + (threadIdx.x - WARPGROUP) / WARP * 16 + threadIdx.x % WARP / 4;
}

/* ---- The whole ---- */

/* The body of a kernel. Each of the two is given the start of the ring. */
template <typename Copy, typename Multiply>
__device__ __forceinline__ void run_ring(const Copy &copy, const Multiply &multiply)
{
    extern __shared__ uint8_t shared[];
    const ring start = {(uint32_t(__cvta_generic_to_shared(shared)) + SWIZZLE_BYTES - 1) &
                        -SWIZZLE_BYTES};
    if (threadIdx.x == 0) {
        for (ring r = start; r.parity == 0; r.advance()) {
            ptx::barrier_init(r.full(), 1);
            ptx::barrier_init(r.empty(), CLUSTER * MULTIPLYING_WARPS);
        }
        ptx::publish_barriers();
    }
    __syncwarp();
    ptx::cluster_sync();
    await_predecessor();

    /* Neither block leaves while the other may still signal its barriers. */
    if (threadIdx.x < WARPGROUP) {
        ptx::give_up_registers<40>();
        if (threadIdx.x == 0)
            copy(start);
        __syncwarp();
        ptx::cluster_sync();
    } else {
        ptx::take_registers<232>();
        multiply(start);
        __syncwarp();
        ptx::cluster_sync();
    }
}

/* Sizes are of a line in bytes, and in lines and planes. A box reads zeros past them. */
inline exm_status describe(const call &cuda, CUtensorMap &map, const void *data,
                           const cuuint64_t (&sizes)[3], const cuuint64_t (&strides)[2])
{
    static const auto encode_map =
        PFN_cuTensorMapEncodeTiled_v12000(driver_function("cuTensorMapEncodeTiled"));
    const cuuint32_t box[] = {DEPTH, BOX_LINES, 1}, dense[] = {1, 1, 1};
    if (encode_map && encode_map(&map, CU_TENSOR_MAP_DATA_TYPE_UINT8, 3, const_cast<void *>(data),
                                 sizes, strides, box, dense, CU_TENSOR_MAP_INTERLEAVE_NONE,
                                 CU_TENSOR_MAP_SWIZZLE_128B, CU_TENSOR_MAP_L2_PROMOTION_L2_256B,
                                 CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE) == CUDA_SUCCESS)
        return EXM_OK;
    return cuda.fail("plane products", "the driver refused a tensor map");
}

template <typename Kernel> bool give_shared_memory(Kernel kernel)
{
    return cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                SHARED_BYTES) == cudaSuccess;
}

template <typename Kernel, typename Job>
exm_status launch(const call &cuda, Kernel kernel, const Job &job, const schedule &plan,
                  const CUtensorMap &left, const CUtensorMap &right)
{
    unsigned blocks = CLUSTER * min(plan.items, unsigned(cuda.g.hopper_clusters));
    return cuda.chain<SHARED_BYTES>("plane products", kernel, blocks, THREADS, job, plan, left,
                                    right);
}

} // namespace xm::hopper

#endif
