/* Products of wide integers on the tensor cores, with a warp for each entry.
 *
 * The columns of a schoolbook product of bytes are a Toeplitz matrix of the bytes of a, times the
 * bytes of b. A tile is 64 limbs of the product: limb 8n + g is column n of the instruction's
 * result, and its four bytes are rows g and g + 8 of two instructions. A step takes the Toeplitz
 * block at limb s of a, against the 64 limbs of b that start s below the tile.
 *
 * A block takes neighbouring entries, and moves them through shared memory together, so that it
 * reads and writes whole sectors of each plane. */
#include "gpu/limbs.cuh"

namespace xm
{
namespace
{

constexpr unsigned MOST_WARPS = 8, STEP = 8, TILE = 64, TILES = 4, ROUND = TILES * TILE;

/* "Byte columns": a column of the narrower factor's products fits a signed sum. */
static_assert(4 * (XM_GPU_WARP_PRODUCT / 2) * 255 * 255 < 1u << 31);

/* D (16 x 8) += A (16 x 32 unsigned bytes) B (32 x 8). Lane 4g + t gives eight bytes of rows g and
 * g + 8 of A, and of column g of B. Turing has only a quarter of the instruction. */
__device__ __forceinline__ void mma(uint32_t (&d)[4], uint2 row, uint2 lower_row, uint2 column)
{
#if __CUDA_ARCH__ >= 800
    asm("mma.sync.aligned.m16n8k32.row.col.s32.u8.u8.s32 "
        "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
        : "+r"(d[0]), "+r"(d[1]), "+r"(d[2]), "+r"(d[3])
        : "r"(row.x), "r"(lower_row.x), "r"(row.y), "r"(lower_row.y), "r"(column.x), "r"(column.y));
#else
    asm("mma.sync.aligned.m8n8k16.row.col.s32.u8.u8.s32 {%0, %1}, {%4}, {%8}, {%0, %1};"
        "mma.sync.aligned.m8n8k16.row.col.s32.u8.u8.s32 {%2, %3}, {%5}, {%8}, {%2, %3};"
        "mma.sync.aligned.m8n8k16.row.col.s32.u8.u8.s32 {%0, %1}, {%6}, {%9}, {%0, %1};"
        "mma.sync.aligned.m8n8k16.row.col.s32.u8.u8.s32 {%2, %3}, {%7}, {%9}, {%2, %3};"
        : "+r"(d[0]), "+r"(d[1]), "+r"(d[2]), "+r"(d[3])
        : "r"(row.x), "r"(lower_row.x), "r"(row.y), "r"(lower_row.y), "r"(column.x), "r"(column.y));
#endif
}

/* An entry's part of shared memory, in limbs: a and b between zeros, and a round of the product. */
struct room {
    unsigned a, b, low, high, size;

    explicit room(const xm_map &map)
    {
        a = STEP;
        b = a + unsigned(xm_round_up(map.a.width, STEP)) + TILE;
        low = b + unsigned(xm_round_up(map.b.width, STEP)) + TILE;
        high = low + ROUND;
        size = unsigned(xm_round_up(high + TILE, WARP)) + WARP / MOST_WARPS; /* staggers banks */
    }
};

/* Brings in every 32nd limb of both operands and of the zeros around them, many loads at a time. */
__device__ __forceinline__ void stage(uint32_t *memory, const room &at, const strip &a,
                                      const strip &b, unsigned first)
{
    constexpr unsigned LOADS = 8;
    for (unsigned start = first; start < max(at.b, at.low - at.b); start += LOADS * WARP) {
        uint32_t x[LOADS], y[LOADS];
#pragma unroll
        for (unsigned k = 0, i = start; k < LOADS; k++, i += WARP) {
            x[k] = i - at.a < a.width ? a[i - at.a] : 0;
            y[k] = i < b.width ? b[i] : 0;
        }
#pragma unroll
        for (unsigned k = 0, i = start; k < LOADS; k++, i += WARP) {
            if (i < at.b)
                memory[i] = x[k];
            if (at.b + i < at.low)
                memory[at.b + i] = y[k];
        }
    }
}

/* The byte columns of a round's tiles: [tile][bytes 0 and 1, or 2 and 3][as the instruction has].
 */
using columns = uint32_t[TILES][2][4];

__device__ __forceinline__ void multiply_round(columns &sums, const uint32_t *a, int a_width,
                                               const uint32_t *b, int b_width, int base)
{
    int g = threadIdx.x % WARP / 4, t = threadIdx.x % 4;
    int first = max(base - b_width + int(STEP), 0) / STEP * STEP;
    int end = min(a_width + int(STEP), base + int(ROUND));
    for (int s = first; s < end; s += STEP) {
        /* Byte i of the row for byte e of a limb is byte e - i of a's limb. */
        const uint32_t *x = a + s + g - 2 * t;
        uint32_t x0 = x[0], x1 = x[-1], x2 = x[-2];
        uint2 row[4];
#pragma unroll
        for (unsigned e = 0; e < 4; e++)
            row[e] = {__byte_perm(x1, x0, 0x1234 + 0x1111 * e),
                      __byte_perm(x2, x1, 0x1234 + 0x1111 * e)};
#pragma unroll
        for (int tile = 0; tile < int(TILES); tile++) {
            int from = base + tile * int(TILE) - s;
            if (from + (TILE - 1) < b_width + (TILE - 1)) { /* unsigned */
                uint2 column = *reinterpret_cast<const uint2 *>(b + from + 8 * g + 2 * t);
                mma(sums[tile][0], row[0], row[1], column);
                mma(sums[tile][1], row[2], row[3], column);
            }
        }
    }
}

/* Turns columns into limbs, along an entry. The factors' limbs are worth 2^(32 width) too much
 * where they are negative, so the other factor is taken off at that place. */
struct carrier {
    const uint32_t *a, *b;
    unsigned a_width, b_width;
    uint32_t a_sign, b_sign;
    uint32_t high = 2, carry = 0; /* into the next row; the 2 makes two complements negations */

    /* Limb l of the complement of 2^(32 place) (x & sign). */
    __device__ static uint64_t taken(const uint32_t *x, int width, uint32_t sign, int place, int l)
    {
        return ~(x[max(min(l - place, width), -1)] & sign);
    }

    /* Each lane gives the column of its limb l, which is below 2^57, and gets the limb. */
    __device__ uint32_t limb(uint64_t column, unsigned l)
    {
        column += taken(b, b_width, a_sign, a_width, l) + taken(a, a_width, b_sign, b_width, l) +
                  (l == a_width + b_width ? a_sign & b_sign & 1 : 0);
        uint32_t rotated = __shfl_sync(ALL_LANES, uint32_t(column >> 32), (l - 1) % WARP);
        uint32_t sum = uint32_t(column) + (l % WARP ? rotated : high);
        high = rotated;
        return sum + carry_chain(sum < uint32_t(column), sum == ~0u).resolve(carry);
    }
};

/* Leaves a tile's limbs in `low`. */
__device__ __forceinline__ void finish_tile(uint32_t *low, uint32_t *high, carrier &along,
                                            const uint32_t (&sums)[2][4], unsigned base)
{
    unsigned lane = threadIdx.x % WARP;
#pragma unroll
    for (unsigned n = 0; n < 2; n++) {
        uint64_t column = sums[0][n] + uint64_t(sums[0][n + 2]) * (1 << 8) +
                          uint64_t(sums[1][n]) * (1 << 16) + uint64_t(sums[1][n + 2]) * (1 << 24);
        unsigned l = 8 * (lane % 4 * 2 + n) + lane / 4;
        low[l] = uint32_t(column);
        high[l] = uint32_t(column >> 32);
    }
    __syncwarp();
#pragma unroll
    for (unsigned row = 0, l = lane; row < TILE / WARP; row++, l += WARP)
        low[l] = along.limb(uint64_t(high[l]) << 32 | low[l], base + l);
    __syncwarp();
}

__global__ void __launch_bounds__(MOST_WARPS *WARP, 3)
    multiply_entries(const room at, const __grid_constant__ xm_map map)
{
    extern __shared__ __align__(8) uint32_t memory[];

    /* To move limbs, neighbouring threads take neighbouring entries. Idle ones follow entry 0. */
    unsigned warps = blockDim.x / WARP, first = threadIdx.x / warps;
    size_t entry = size_t(blockIdx.x) * warps + threadIdx.x % warps;
    bool live = entry < map.c.rows * map.c.cols;
    const position where = position_of(map.c, live ? entry : 0);
    const strip c(map.c, where);
    uint32_t *moved = memory + threadIdx.x % warps * at.size;
    stage(moved, at, strip(map.a, where), strip(map.b, where), first);
    __syncthreads();

    uint32_t *own = memory + threadIdx.x / WARP * at.size;
    const uint32_t *a = own + at.a, *b = own + at.b;
    unsigned a_width = unsigned(map.a.width), b_width = unsigned(map.b.width);
    carrier along = {
        a, b, a_width, b_width, xm_sign_of(a[a_width - 1]), xm_sign_of(b[b_width - 1])};
    for (unsigned base = 0; base < c.width; base += ROUND) {
        columns sums = {};
        multiply_round(sums, a, a_width, b, b_width, base);
        if (base > 0)
            __syncthreads();
#pragma unroll
        for (unsigned tile = 0; tile < TILES; tile++)
            if (base + tile * TILE < c.width)
                finish_tile(own + at.low + tile * TILE, own + at.high, along, sums[tile],
                            base + tile * TILE);
        __syncthreads();
#pragma unroll
        for (unsigned row = 0, l = first; row < ROUND / WARP; row++, l += WARP)
            if (live && base + l < c.width)
                c.set(base + l, moved[at.low + l]);
    }
}

} // namespace

exm_status multiply_by_warps(const call &cuda, const xm_map &map)
{
    constexpr const char *what = "a product of entries";
    int most;
    XM_TRY(cuda.check(
        cudaDeviceGetAttribute(&most, cudaDevAttrMaxSharedMemoryPerBlockOptin, cuda.g.device),
        what));
    XM_TRY(cuda.check(
        cudaFuncSetAttribute(multiply_entries, cudaFuncAttributeMaxDynamicSharedMemorySize, most),
        what));

    const room at(map);
    size_t entries = map.c.rows * map.c.cols, bytes = at.size * sizeof(uint32_t);
    unsigned warps = MOST_WARPS;
    while (warps > 1 && (warps * bytes > size_t(most) || warps / 2 >= entries))
        warps /= 2;
    cudaLaunchConfig_t config = {blocks_for(entries, warps), warps * WARP, warps * bytes,
                                 cuda.g.work};
    return cuda.check(cudaLaunchKernelEx(&config, multiply_entries, at, map), what);
}

} // namespace xm
