/* Number-theoretic transforms.
 *
 * A thread does up to four levels in its registers. The last twelve levels belong to a block, which
 * passes its tile through shared memory between them; any before those pass through global memory.
 * The y index of every grid is the prime.
 */
#include "gpu/ntt.cuh"

namespace xm
{
namespace
{

constexpr unsigned THREADS = 256, RADIX_LEVELS = 4, RADIX = 1 << RADIX_LEVELS;
constexpr unsigned TILE = THREADS * RADIX;
static_assert(TILE == 1 << XM_NTT_TILE_LEVELS && THREADS == RADIX * RADIX &&
              THREADS == 1 << XM_NTT_MIN_LEVELS);

/* ---- In registers ---- */

template <unsigned COUNT> struct alignas(COUNT < 4 ? 4 * COUNT : 16) words {
    uint32_t word[COUNT];
};

/* Harvey's lazy butterflies: forward, all is below 4p; backward, below 2p. */
template <bool INVERSE> __device__ void butterfly(uint32_t &x, uint32_t &y, xm_factor f, uint32_t p)
{
    uint32_t u = INVERSE ? x : lower(x, 2 * p), v = INVERSE ? y : times(y, f, p);
    x = INVERSE ? lower(u + v, 2 * p) : u + v;
    y = INVERSE ? times(u + 2 * p - v, f, p) : u + 2 * p - v;
}

/* Levels LEVEL..LEVELS-1 of block j, which splits into blocks 2j and 2j + 1, on one point from
 * each of its parts. Further groups of 2^LEVELS points are the same block of other sequences. */
template <bool INVERSE, unsigned LEVELS, unsigned LEVEL = 0, unsigned COUNT>
__device__ __forceinline__ void radix(uint32_t (&x)[COUNT], unsigned j, xm_roots roots, uint32_t p)
{
    if constexpr (LEVEL < LEVELS) {
        constexpr unsigned BLOCKS = 1 << LEVEL, HALF = 1 << (LEVELS - 1 - LEVEL);
        if (INVERSE)
            radix<INVERSE, LEVELS, LEVEL + 1>(x, j, roots, p);
        __builtin_assume(__isGlobal(roots.w) && __isGlobal(roots.quotient));
        auto w = reinterpret_cast<const words<BLOCKS> *>(roots.w)[j];
        auto quotient = reinterpret_cast<const words<BLOCKS> *>(roots.quotient)[j];
#pragma unroll
        for (unsigned i = 0; i < COUNT / 2; i++) {
            unsigned at = i + i / HALF * HALF, block = i / HALF % BLOCKS;
            butterfly<INVERSE>(x[at], x[at + HALF], {w.word[block], quotient.word[block]}, p);
        }
        if (!INVERSE)
            radix<INVERSE, LEVELS, LEVEL + 1>(x, j, roots, p);
    }
}

/* ---- In a block ---- */

/* A half-warp owns a row of the tile, as a square of 16 x 16 that it transposes. */
using tile_rows = uint32_t[RADIX][RADIX * (RADIX + 1)];

__device__ __forceinline__ void transpose_square(uint32_t (&x)[RADIX], tile_rows &rows)
{
    uint32_t *square = rows[threadIdx.x / RADIX];
    unsigned lane = threadIdx.x % RADIX;
    __syncwarp();
#pragma unroll
    for (unsigned r = 0; r < RADIX; r++)
        square[r * (RADIX + 1) + lane] = x[r];
    __syncwarp();
#pragma unroll
    for (unsigned r = 0; r < RADIX; r++)
        x[r] = square[lane * (RADIX + 1) + r];
    __syncwarp();
}

/* Within its sequence, the number of this thread's block of 2^levels points in the last round. */
__device__ unsigned block_number(const xm_ntt &ntt, unsigned levels)
{
    unsigned point = blockIdx.x * TILE + threadIdx.x * RADIX;
    return (point & ((1 << ntt.levels) - 1)) >> levels;
}

__device__ uint32_t *tile_of(const xm_sequences &s)
{
    return s.data + blockIdx.y * s.prime_stride + size_t(blockIdx.x) * TILE;
}

/* Reads a tile and does its last LEVELS levels, which leaves points 16t..16t+15 with thread t. */
template <unsigned LEVELS>
__device__ __forceinline__ void forward_tile(uint32_t (&x)[RADIX], tile_rows &rows,
                                             const xm_sequences &s, const fields &f)
{
    uint32_t p = f.p[blockIdx.y];
    xm_roots roots = xm_roots_of(&f.ntt, blockIdx.y, false);
    const uint32_t *tile = tile_of(s);
#pragma unroll
    for (unsigned r = 0; r < RADIX; r++) {
        unsigned point = r * THREADS % (1 << LEVELS) + threadIdx.x;
        x[r] = point < unsigned(s.filled) ? tile[r * THREADS + threadIdx.x] : 0;
    }
    radix<false, LEVELS - 2 * RADIX_LEVELS>(x, block_number(f.ntt, LEVELS), roots, p);
#pragma unroll
    for (unsigned r = 0; r < RADIX; r++)
        rows[r][threadIdx.x] = x[r];
    __syncthreads();
#pragma unroll
    for (unsigned r = 0; r < RADIX; r++)
        x[r] = rows[threadIdx.x / RADIX][r * RADIX + threadIdx.x % RADIX];
    radix<false, RADIX_LEVELS>(x, block_number(f.ntt, 2 * RADIX_LEVELS), roots, p);
    transpose_square(x, rows);
    radix<false, RADIX_LEVELS>(x, block_number(f.ntt, RADIX_LEVELS), roots, p);
}

template <unsigned LEVELS>
__device__ __forceinline__ void inverse_tile(uint32_t (&x)[RADIX], tile_rows &rows,
                                             const xm_sequences &s, const fields &f)
{
    uint32_t p = f.p[blockIdx.y];
    xm_roots roots = xm_roots_of(&f.ntt, blockIdx.y, true);
    radix<true, RADIX_LEVELS>(x, block_number(f.ntt, RADIX_LEVELS), roots, p);
    transpose_square(x, rows);
    radix<true, RADIX_LEVELS>(x, block_number(f.ntt, 2 * RADIX_LEVELS), roots, p);
#pragma unroll
    for (unsigned r = 0; r < RADIX; r++)
        rows[threadIdx.x / RADIX][r * RADIX + threadIdx.x % RADIX] = x[r];
    __syncthreads();
#pragma unroll
    for (unsigned r = 0; r < RADIX; r++)
        x[r] = rows[r][threadIdx.x];
    radix<true, LEVELS - 2 * RADIX_LEVELS>(x, block_number(f.ntt, LEVELS), roots, p);
    uint32_t *tile = tile_of(s);
#pragma unroll
    for (unsigned r = 0; r < RADIX; r++)
        tile[r * THREADS + threadIdx.x] = x[r];
}

/* Transformed points stay within their row, in an order that makes for whole vectors. */
template <unsigned LEVELS, bool INVERSE>
__global__ void __launch_bounds__(THREADS)
    transform_tiles(const __grid_constant__ xm_sequences s, const __grid_constant__ fields f)
{
    __shared__ tile_rows rows;
    uint32_t x[RADIX], p = f.p[blockIdx.y];
    uint4 *own =
        reinterpret_cast<uint4 *>(tile_of(s) + threadIdx.x / RADIX * THREADS) + threadIdx.x % RADIX;
    if constexpr (INVERSE) {
#pragma unroll
        for (unsigned r = 0; r < RADIX; r += 4) {
            uint4 v = own[r / 4 * RADIX];
            x[r] = v.x, x[r + 1] = v.y, x[r + 2] = v.z, x[r + 3] = v.w;
        }
        inverse_tile<LEVELS>(x, rows, s, f);
    } else {
        forward_tile<LEVELS>(x, rows, s, f);
#pragma unroll
        for (uint32_t &residue : x)
            residue = lower(lower(residue, 2 * p), p);
#pragma unroll
        for (unsigned r = 0; r < RADIX; r += 4)
            own[r / 4 * RADIX] = {x[r], x[r + 1], x[r + 2], x[r + 3]};
    }
}

template <unsigned LEVELS>
__global__ void __launch_bounds__(THREADS, 4)
    convolve_tiles(const __grid_constant__ xm_sequences a, const __grid_constant__ xm_sequences b,
                   const __grid_constant__ fields f)
{
    __shared__ tile_rows rows[2];
    uint32_t x[RADIX], y[RADIX], p = f.p[blockIdx.y];
    forward_tile<LEVELS>(x, rows[0], a, f);
    forward_tile<LEVELS>(y, rows[1], b, f);
#pragma unroll
    for (unsigned r = 0; r < RADIX; r++)
        x[r] = reduce(uint64_t(lower(x[r], 2 * p)) * lower(y[r], 2 * p), p, f.inverse[blockIdx.y]);
    inverse_tile<LEVELS>(x, rows[0], a, f);
}

/* ---- In global memory ---- */

/* LEVELS levels of the blocks of 2^top points. */
template <unsigned LEVELS, bool INVERSE>
__global__ void __launch_bounds__(THREADS)
    transform_across(const __grid_constant__ xm_sequences s, const __grid_constant__ fields f,
                     unsigned top)
{
    size_t index = size_t(blockIdx.x) * THREADS + threadIdx.x;
    unsigned stride = 1 << (top - LEVELS);
    size_t first = (index >> (top - LEVELS) << top) + (index & (stride - 1));
    unsigned point = first & ((1 << f.ntt.levels) - 1);
    uint32_t x[1 << LEVELS], *data = s.data + blockIdx.y * s.prime_stride + first;
#pragma unroll
    for (unsigned r = 0; r < 1 << LEVELS; r++)
        x[r] = point + r * stride < unsigned(s.filled) ? data[r * stride] : 0;
    radix<INVERSE, LEVELS>(x, point >> top, xm_roots_of(&f.ntt, blockIdx.y, INVERSE),
                           f.p[blockIdx.y]);
#pragma unroll
    for (unsigned r = 0; r < 1 << LEVELS; r++)
        data[r * stride] = x[r];
}

size_t points_in(const xm_ntt &ntt, const xm_sequences &s)
{
    return s.entries * s.pieces << ntt.levels;
}

dim3 tiles_of(const xm_ntt &ntt, const xm_sequences &s)
{
    return dim3(blocks_for(points_in(ntt, s), TILE), ntt.primes);
}

/* Does the levels of the blocks of 2^top points and below, in the order of the direction. */
template <bool INVERSE>
exm_status transform_below(const call &cuda, const fields &f, xm_sequences s, unsigned top)
{
    if (top <= XM_NTT_TILE_LEVELS) {
        auto kernel = with_constant<XM_NTT_MIN_LEVELS, XM_NTT_TILE_LEVELS>(
            top, [](auto levels) { return transform_tiles<levels(), INVERSE>; });
        return cuda.launch("a transform", kernel, tiles_of(f.ntt, s), THREADS, s, f);
    }
    unsigned levels = min(RADIX_LEVELS, top - XM_NTT_TILE_LEVELS);
    auto kernel = with_constant<1, RADIX_LEVELS>(
        levels, [](auto count) { return transform_across<count(), INVERSE>; });
    dim3 grid(blocks_for(points_in(f.ntt, s) >> levels, THREADS), f.ntt.primes);
    if (!INVERSE)
        XM_TRY(cuda.launch("a transform", kernel, grid, THREADS, s, f, top));
    s.filled = size_t(1) << f.ntt.levels;
    XM_TRY(transform_below<INVERSE>(cuda, f, s, top - levels));
    return INVERSE ? cuda.launch("a transform", kernel, grid, THREADS, s, f, top) : EXM_OK;
}

exm_status transform(xm_backend *backend, const xm_ntt *ntt, const xm_sequences *s, bool inverse)
{
    XM_CALL(backend);
    auto below = inverse ? transform_below<true> : transform_below<false>;
    return below(cuda, fields(*ntt), *s, ntt->levels);
}

exm_status convolve(xm_backend *backend, const xm_ntt *ntt, const xm_sequences *a,
                    const xm_sequences *b)
{
    XM_CALL(backend);
    auto kernel = with_constant<XM_NTT_MIN_LEVELS, XM_NTT_TILE_LEVELS>(
        ntt->levels, [](auto levels) { return convolve_tiles<levels()>; });
    return cuda.launch("a convolution", kernel, tiles_of(*ntt, *a), THREADS, *a, *b, fields(*ntt));
}

} // namespace

const xm_ntt_primitives ntt_primitives = {ntt_split, transform, ntt_multiply, convolve, ntt_join};

} // namespace xm
