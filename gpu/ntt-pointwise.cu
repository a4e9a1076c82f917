/* The matrix products at the points of transforms. The y index of every grid is the prime. */
#include "gpu/mma.cuh"
#include "gpu/ntt.cuh"

namespace xm
{
namespace
{

constexpr unsigned THREADS = 256;

__device__ unsigned take_digit(unsigned &number, unsigned radix)
{
    unsigned digit = number % radix;
    number /= radix;
    return digit;
}

/* ---- Small matrices ---- */

/* A lane has one point, and a warp a square of SIDE x SIDE results. Where there are many squares,
 * a block takes 2 x 4 of them, which share their operands through the first-level cache. */
template <unsigned SIDE> struct squares {
    static constexpr unsigned DOWN = SIDE == 4 ? 2 : 1, ACROSS = SIDE == 4 ? 4 : 1;
    static constexpr unsigned POINTS = THREADS / DOWN / ACROSS;
    size_t down, across, runs; /* of blocks */

    __host__ __device__ squares(const xm_ntt &ntt, const xm_pointwise &job)
        : down(xm_div_up(job.m, DOWN * SIDE)), across(xm_div_up(job.n, ACROSS * SIDE)),
          runs((size_t(1) << ntt.levels) / POINTS)
    {
    }
};

/* From below 2^32 4p to below 2^32 2p ("lazy sums"). */
__device__ uint64_t fold(uint64_t sum, uint32_t p)
{
    return uint64_t(lower(uint32_t(sum >> 32), 2 * p)) << 32 | uint32_t(sum);
}

template <unsigned SIDE>
__global__ void __launch_bounds__(THREADS)
    multiply_points(const __grid_constant__ xm_pointwise job, const __grid_constant__ fields f)
{
    using shape = squares<SIDE>;
    const xm_ntt *ntt = &f.ntt;
    shape blocks(*ntt, job);
    unsigned item = blockIdx.x, square = threadIdx.x / shape::POINTS, prime = blockIdx.y;
    size_t col = (take_digit(item, blocks.across) * shape::ACROSS + square % shape::ACROSS) * SIDE;
    size_t row = (take_digit(item, blocks.down) * shape::DOWN + square / shape::ACROSS) * SIDE;
    size_t piece = take_digit(item, job.c.pieces);
    size_t at = take_digit(item, blocks.runs) * shape::POINTS + threadIdx.x % shape::POINTS;
    size_t member = item;
    if (row >= job.m || col >= job.n)
        return;

    uint32_t p = f.p[prime];
    uint64_t sums[SIDE][SIDE] = {};
    size_t a_step = job.a_col_stride * job.a.pieces << ntt->levels;
    size_t b_step = job.n * job.b.pieces << ntt->levels;
    for (size_t i = xm_first_piece(&job, piece); i < xm_end_piece(&job, piece); i++) {
        const uint32_t *a[SIDE], *b[SIDE]; /* lines past the edge repeat the last */
#pragma unroll
        for (unsigned t = 0; t < SIDE; t++) {
            size_t left = member * job.m * job.k + xm_min(row + t, job.m - 1) * job.a_row_stride;
            size_t right = member * job.b_member_stride + xm_min(col + t, job.n - 1);
            a[t] = xm_sequence(ntt, &job.a, prime, left, i) + at;
            b[t] = xm_sequence(ntt, &job.b, prime, right, piece - i) + at;
        }
        for (size_t done = 0; done < job.k; done += XM_NTT_FOLD) {
            unsigned count = xm_min(XM_NTT_FOLD, job.k - done);
#pragma unroll 4
            for (unsigned l = 0; l < count; l++) {
                uint32_t x[SIDE], y[SIDE];
#pragma unroll
                for (unsigned t = 0; t < SIDE; t++) {
                    x[t] = __ldg(a[t]), a[t] += a_step;
                    y[t] = __ldg(b[t]), b[t] += b_step;
                }
#pragma unroll
                for (unsigned t = 0; t < SIDE * SIDE; t++)
                    sums[t / SIDE][t % SIDE] += uint64_t(x[t / SIDE]) * y[t % SIDE];
            }
#pragma unroll
            for (unsigned t = 0; t < SIDE * SIDE; t++)
                sums[t / SIDE][t % SIDE] = fold(sums[t / SIDE][t % SIDE], p);
        }
    }

#pragma unroll
    for (unsigned t = 0; t < SIDE * SIDE; t++) {
        if (row + t / SIDE >= job.m || col + t % SIDE >= job.n)
            continue;
        size_t entry = (member * job.m + row + t / SIDE) * job.n + col + t % SIDE;
        uint32_t *to = xm_sequence(ntt, &job.c, prime, entry, piece) + at;
        uint32_t sum = lower(reduce(sums[t / SIDE][t % SIDE], p, f.inverse[prime]), 2 * p);
        *to = job.accumulate ? lower(sum + *to, 2 * p) : sum;
    }
}

template <unsigned SIDE>
exm_status multiply_by_squares(const call &cuda, const xm_ntt &ntt, const xm_pointwise &job)
{
    squares<SIDE> blocks(ntt, job);
    dim3 grid(job.members * blocks.runs * job.c.pieces * blocks.down * blocks.across, ntt.primes);
    return cuda.launch("pointwise products", multiply_points<SIDE>, grid, THREADS, job,
                       fields(ntt));
}

/* ---- Large matrices, on the tensor cores ("pointwise tiles") ----
 * A block takes a tile at neighbouring points, which fill a sector of memory, and each of its warps
 * one of those points. A word of A is four terms of a product of bytes just as it is. Its byte i
 * meets 256^i times the word of B, mod p, and each byte of those has a sum of its own. */

constexpr unsigned POINTS = THREADS / WARP, SIDE = XM_NTT_TILE_SIDE, TERMS = XM_NTT_TILE_TERMS;
constexpr unsigned LINES_EACH = SIDE / POINTS;    /* that a thread moves */
constexpr unsigned SHARERS = XM_NTT_RUN / POINTS; /* blocks whose points fill a line of the cache */
static_assert(SIDE == 32 && TERMS == 16 && XM_NTT_TILE_DEPTH * 4 * 255 * 255 <= INT32_MAX);

/* For each point, the lines of A and then those of B, or in the end the results. */
using tile_words = uint32_t[POINTS][2 * SIDE * TERMS + 4];

/* 256, 256^2 and 256^3 mod each prime. */
struct byte_weights {
    xm_factor of[XM_NTT_PRIMES][3];

    explicit byte_weights(const xm_ntt &ntt) : of()
    {
        for (unsigned i = 0; i < 3 * ntt.primes; i++) {
            const uint32_t w = 256U << 8 * (i % 3);
            of[i / 3][i % 3] = {w, uint32_t((uint64_t(w) << 32) / ntt.constants->p[i / 3])};
        }
    }
};

/* A thread moves four of the points between memory and the tile, for one place in 16. */
struct mover {
    unsigned line = threadIdx.x / WARP, place = threadIdx.x % WARP / 2, point = threadIdx.x % 2 * 4;

    __device__ void put(tile_words &words, unsigned at, uint4 x) const
    {
        words[point][at] = x.x, words[point + 1][at] = x.y;
        words[point + 2][at] = x.z, words[point + 3][at] = x.w;
    }

    __device__ uint4 get(const tile_words &words, unsigned at) const
    {
        return {words[point][at], words[point + 1][at], words[point + 2][at], words[point + 3][at]};
    }
};

/* A warp's results, as [16 rows][8 columns][byte of B][as the instruction has them]. */
struct tile_sums {
    int32_t d[2][4][4][4] = {};

    __device__ void add(const uint32_t *lines, const xm_factor (&weights)[3], uint32_t p)
    {
        const uint4 *own = reinterpret_cast<const uint4 *>(lines) + threadIdx.x % WARP;
        const uint4 a[4] = {own[0], own[WARP], own[2 * WARP], own[3 * WARP]};
#pragma unroll
        for (unsigned j = 0; j < 4; j++) {
            const uint4 b = own[(4 + j) * WARP];
            uint32_t y[4][4] = {{b.x}, {b.y}, {b.z}, {b.w}};
#pragma unroll
            for (uint32_t(&multiples)[4] : y) {
                for (unsigned i = 1; i < 4; i++)
                    multiples[i] = times(multiples[0], weights[i - 1], p);
                transpose_bytes(multiples);
            }
#pragma unroll
            for (unsigned n = 0; n < 16; n++) {
                const unsigned second = n / 8, i = n / 4 % 2, byte = n % 4;
                auto pair = [&](uint4 x) { return second ? uint2{x.z, x.w} : uint2{x.x, x.y}; };
                mma_unsigned_deep(d[i][j][byte], pair(a[2 * i]), pair(a[2 * i + 1]),
                                  {y[2 * second][byte], y[2 * second + 1][byte]});
            }
        }
    }

    /* The rows are twisted, so that lanes write to different banks. */
    static __device__ unsigned result_at(unsigned row, unsigned col)
    {
        return row * SIDE + (col ^ row % 4 * 8);
    }

    __device__ void store(uint32_t *results, uint32_t p, uint32_t inverse) const
    {
#pragma unroll
        for (unsigned n = 0; n < 32; n++) {
            const unsigned i = n / 16, j = n / 4 % 4, e = n % 4;
            uint64_t sum = 0;
            for (unsigned byte = 0; byte < 4; byte++)
                sum += uint64_t(uint32_t(d[i][j][byte][e])) << 8 * byte;
            const unsigned row = 16 * i + e / 2 * 8 + threadIdx.x % WARP / 4;
            results[result_at(row, 8 * j + threadIdx.x % 4 * 2 + e % 2)] = reduce(sum, p, inverse);
        }
    }
};

__global__ void __launch_bounds__(THREADS, 1)
    multiply_point_tiles(const __grid_constant__ xm_pointwise job, const __grid_constant__ fields f,
                         const __grid_constant__ byte_weights weights)
{
    __shared__ __align__(16) tile_words words;
    const xm_ntt *ntt = &f.ntt;
    const mover own;
    const unsigned prime = blockIdx.y, p = f.p[prime], k = unsigned(job.k);
    unsigned item = blockIdx.x, at = take_digit(item, SHARERS) * POINTS + own.point;
    const size_t col = size_t(take_digit(item, unsigned(xm_div_up(job.n, SIDE)))) * SIDE;
    const size_t row = size_t(take_digit(item, unsigned(xm_div_up(job.m, SIDE)))) * SIDE;
    const size_t piece = take_digit(item, unsigned(job.c.pieces));
    at += take_digit(item, (1U << ntt->levels) / XM_NTT_RUN) * XM_NTT_RUN;
    const size_t member = item;
    const unsigned rows = unsigned(xm_min(job.m - row, SIDE));
    const unsigned cols = unsigned(xm_min(job.n - col, SIDE));

    /* The next terms wait in registers, while the last ones are multiplied. */
    uint4 next[2][LINES_EACH];
    size_t a_piece = xm_first_piece(&job, piece);
    unsigned done = 0;
    auto fetch = [&] {
        const size_t term = done + own.place;
        const size_t left =
            member * job.m * job.k + (row + own.line) * job.a_row_stride + term * job.a_col_stride;
        const size_t right = member * job.b_member_stride + term * job.n + col + own.line;
        const uint32_t *a = xm_sequence(ntt, &job.a, prime, left, a_piece) + at;
        const uint32_t *b = xm_sequence(ntt, &job.b, prime, right, piece - a_piece) + at;
#pragma unroll
        for (unsigned i = 0, line = own.line; i < LINES_EACH; i++, line += POINTS) {
            next[0][i] =
                term < k && line < rows ? __ldg(reinterpret_cast<const uint4 *>(a)) : uint4{};
            next[1][i] =
                term < k && line < cols ? __ldg(reinterpret_cast<const uint4 *>(b)) : uint4{};
            a += POINTS * job.a_row_stride * job.a.pieces << ntt->levels;
            b += POINTS * job.b.pieces << ntt->levels;
        }
    };

    tile_sums sums;
    fetch();
    for (bool more = true; more;) {
#pragma unroll
        for (unsigned i = 0; i < 2 * LINES_EACH; i++)
            own.put(words, (i * POINTS + own.line) * TERMS + own.place,
                    next[i / LINES_EACH][i % LINES_EACH]);
        __syncthreads();
        if ((done += TERMS) >= k)
            done = 0, a_piece++;
        more = a_piece < xm_end_piece(&job, piece);
        if (more)
            fetch();
        sums.add(words[threadIdx.x / WARP], weights.of[prime], p);
        __syncthreads();
    }
    sums.store(words[threadIdx.x / WARP], p, f.inverse[prime]);
    __syncthreads();

#pragma unroll
    for (unsigned i = 0; i < 2 * LINES_EACH; i++) {
        const unsigned r = i / 2 * POINTS + own.line, c = i % 2 * TERMS + own.place;
        if (r >= rows || c >= cols)
            continue;
        const size_t entry = (member * job.m + row + r) * job.n + col + c;
        uint4 *to = reinterpret_cast<uint4 *>(xm_sequence(ntt, &job.c, prime, entry, piece) + at);
        const uint4 x = own.get(words, sums.result_at(r, c)), old = job.accumulate ? *to : uint4{};
        *to = {lower(x.x + old.x, 2 * p), lower(x.y + old.y, 2 * p), lower(x.z + old.z, 2 * p),
               lower(x.w + old.w, 2 * p)};
    }
}

exm_status multiply_by_tiles(const call &cuda, const xm_ntt &ntt, const xm_pointwise &job)
{
    const size_t tiles =
        job.members * job.c.pieces * xm_div_up(job.m, SIDE) * xm_div_up(job.n, SIDE);
    return cuda.launch("pointwise products", multiply_point_tiles,
                       dim3(unsigned((tiles << ntt.levels) / POINTS), ntt.primes), THREADS, job,
                       fields(ntt), byte_weights(ntt));
}

} // namespace

exm_status ntt_multiply(xm_backend *backend, const xm_ntt *ntt, const xm_pointwise *job)
{
    XM_CALL(backend);
    size_t side = xm_min(job->m, job->n), pieces = xm_min(job->a.pieces, job->b.pieces);
    auto multiply = xm_share_by_tiles(job->m, job->k, job->n, pieces) < 1 ? multiply_by_tiles
                    : side >= 7                                           ? multiply_by_squares<4>
                    : side >= 2                                           ? multiply_by_squares<2>
                                                                          : multiply_by_squares<1>;
    return multiply(cuda, *ntt, *job);
}

} // namespace xm
