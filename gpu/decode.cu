/* Decoding: residues or sums to limb planes. The dot products with the table run on the tensor
 * cores, and then each lane carries through one entry. */
#include "gpu/gpu.cuh"
#include "gpu/mma.cuh"

namespace xm
{
namespace
{

constexpr unsigned WARPS = 8, THREADS = WARPS * WARP;

/* Where an entry of the block's member lies in the input and in the output. */
__device__ size_t input_at(const xm_decode &job, size_t row, size_t col)
{
    return blockIdx.z * job.in.member_stride + row * job.in.row_stride + col;
}

__device__ size_t output_at(const xm_decode &job, size_t row, size_t col)
{
    return blockIdx.z * job.out_step + xm_at(&job.out, row, col);
}

/* ---- The ring's own residues: a thread centres 16 ---- */

__global__ void decode_bytes(const __grid_constant__ xm_decode job, size_t per_row, bool aligned)
{
    uint32_t bound = job.modulus.bound[0] * 0x01010101, n = (job.modulus.n[0] & 255) * 0x01010101;
    XM_EACH_THREAD (index, job.out.rows * per_row) {
        size_t row = index / per_row, col = index % per_row * 16;
        uint4 r = *reinterpret_cast<const uint4 *>(static_cast<uint8_t *>(job.in.data) +
                                                   input_at(job, row, col));
        uint32_t words[4] = {r.x, r.y, r.z, r.w};
        for (uint32_t &word : words)
            word = __vsub4(word, __vcmpgeu4(word, bound) & n);

        uint8_t *to = static_cast<uint8_t *>(job.out.data) + output_at(job, row, col);
        if (aligned && col + 16 <= job.out.cols) {
            *reinterpret_cast<uint4 *>(to) = {words[0], words[1], words[2], words[3]};
            continue;
        }
#pragma unroll
        for (unsigned i = 0; i < 16; i++)
            if (col + i < job.out.cols)
                to[i] = uint8_t(words[i / 4] >> i % 4 * 8);
    }
}

/* ---- Sums of digits: a thread takes an entry ---- */

__global__ void decode_digits(const __grid_constant__ xm_decode job)
{
    const xm_planes &out = job.out;
    XM_EACH_THREAD (index, out.rows * out.cols) {
        size_t row = index / out.cols, col = index % out.cols;
        if (job.lower && col > row)
            continue;
        const int32_t *sums = static_cast<int32_t *>(job.in.data) + input_at(job, row, col);
        uint32_t *to = static_cast<uint32_t *>(out.data) + output_at(job, row, col);
        int64_t carry = 0;
#pragma unroll 4
        for (size_t l = 0; l < out.width; l++, to += out.plane_stride, carry >>= 32) {
            for (unsigned j = 0; j < 4; j++)
                if (4 * l + j < job.planes)
                    carry +=
                        __ldg(sums + (4 * l + j) * job.in.plane_stride) * (int64_t(1) << 8 * j);
            if (job.accumulate)
                carry += *to;
            bool wraps = l + 1 == out.width && job.modulus.width;
            *to = wraps ? xm_sign_extend(uint32_t(carry), job.modulus.bits) : uint32_t(carry);
        }
    }
}

/* ---- Residues: a warp takes 32 entries of a row ----
 * The entries are the A of two products, and lane 4g + t supplies word t of entries 4g to 4g + 3.
 * Two Bs hold the 16 columns of four rows of the table, in such an order that the lane ends with
 * all four columns of row t for those same entries. */

using entry_words = uint32_t[4];
using columns = int32_t[2][2][4]; /* [pair of entries][B][as the instruction has them] */

/* One step is 16 planes of residues. Past the last plane any bytes will do: their weights are 0. */
__device__ __forceinline__ void load_step(entry_words &x, const xm_decode &job,
                                          const uint8_t *residues, unsigned step)
{
    unsigned last = unsigned(job.table.inputs) - 1;
    for (unsigned j = 0; j < 4; j++) {
        size_t plane = min(16 * step + 4 * (threadIdx.x % 4) + j, last);
        x[j] = __ldg(reinterpret_cast<const uint32_t *>(residues + plane * job.in.plane_stride));
    }
}

__device__ __forceinline__ void multiply_step(columns &d, const entry_words &x,
                                              const xm_decode_table &table, unsigned first_row,
                                              unsigned step)
{
    unsigned g = threadIdx.x % WARP / 4, t = threadIdx.x % 4;
    unsigned word = (first_row + g / 2) * unsigned(table.words) + 4 * step + t;
    uint2 weights = __ldg(reinterpret_cast<const uint2 *>(table.weights) + 2 * word + g % 2);
    for (unsigned pair = 0; pair < 2; pair++) {
        mma_unsigned_by_signed(d[pair][0], x[2 * pair], x[2 * pair + 1], weights.x);
        mma_unsigned_by_signed(d[pair][1], x[2 * pair], x[2 * pair + 1], weights.y);
    }
}

/* Turns four rows for four entries, in each lane, into the same rows for one. */
struct exchange {
    __align__(16) int64_t sums[4][WARP + 2];

    __device__ void put(const columns &d)
    {
        unsigned g = threadIdx.x % WARP / 4, t = threadIdx.x % 4;
        __syncwarp();
        for (unsigned pair = 0; pair < 2; pair++) {
            long long sum[2];
            for (unsigned i = 0; i < 2; i++)
                sum[i] = d[pair][0][2 * i] + d[pair][1][2 * i] * 0x100LL +
                         d[pair][0][2 * i + 1] * 0x10000LL + d[pair][1][2 * i + 1] * 0x1000000LL;
            *reinterpret_cast<longlong2 *>(&sums[t][4 * g + 2 * pair]) = {sum[0], sum[1]};
        }
        __syncwarp();
    }

    __device__ int64_t get(unsigned row) const
    {
        return sums[row][threadIdx.x % WARP];
    }
};

/* One entry, as the rows of the table go by. */
struct entry {
    uint32_t *to; /* its next limb, or null if the lane has no entry */
    uint32_t crt_quotient = 0, ring_quotient = 0;
    bool doubtful = false;
    int64_t carry = 0;

    __device__ void take_fractions(const xm_decode &job, int64_t crt, int64_t ring)
    {
        crt_quotient = uint32_t((crt + (1 << (XM_FRACTION_BITS - 1))) >> XM_FRACTION_BITS);
        if (job.modulus.width) {
            ring += int64_t(uint64_t(crt_quotient) * __ldg(job.table.wrap + XM_ROW_RING)) +
                    job.table.half;
            ring_quotient = uint32_t(ring >> XM_FRACTION_BITS);
            doubtful = (uint32_t(ring) & ((1U << XM_FRACTION_BITS) - 1)) >= job.table.doubt;
        }
    }

    __device__ void take_limb(const xm_decode &job, unsigned row, int64_t sum)
    {
        carry += sum + int64_t(uint64_t(crt_quotient) * __ldg(job.table.wrap + row));
        if (job.modulus.width)
            carry -= int64_t(uint64_t(ring_quotient) * __ldg(job.modulus.n + row - XM_ROW_LIMBS));
        if (to) {
            *to = uint32_t(carry);
            to += job.out.plane_stride;
        }
        carry >>= 32;
    }
};

/* Takes 4 CHUNKS rows of the table at once. With HELD > 0 the residues fit in that many steps, and
 * stay in registers; otherwise they are read again for each set of rows. */
template <unsigned CHUNKS, unsigned HELD>
__global__ void __launch_bounds__(THREADS, HELD ? 4 : 2)
    decode_residues(const __grid_constant__ xm_decode job, unsigned per_row)
{
    static_assert(4 * CHUNKS <= XM_TABLE_SLACK && XM_TABLE_UNIT == 4 && XM_COLUMN_UNIT % WARP == 0);
    __shared__ exchange exchanges[WARPS];
    exchange &own = exchanges[threadIdx.x / WARP];
    unsigned warp = blockIdx.x * WARPS + threadIdx.x / WARP, lane = threadIdx.x % WARP;
    size_t row = warp / per_row, col = size_t(warp % per_row) * WARP;
    if (row >= job.out.rows || (job.lower && col > row))
        return;

    const uint8_t *residues =
        static_cast<uint8_t *>(job.in.data) + input_at(job, row, col) + lane / 4 * 4;
    unsigned steps = unsigned(job.table.words) / 4, rows = XM_ROW_LIMBS + unsigned(job.out.width);
    size_t at = output_at(job, row, col + lane);
    entry e = {col + lane < job.out.cols ? static_cast<uint32_t *>(job.out.data) + at : nullptr};

    entry_words held[HELD + 1];
#pragma unroll
    for (unsigned step = 0; step != HELD; step++)
        if (step < steps)
            load_step(held[step], job, residues, step);
#pragma unroll
    for (unsigned step = 0; step != HELD; step++)
        if (step < steps)
            transpose_bytes(held[step]);

    for (unsigned first = 0; first < rows; first += 4 * CHUNKS) {
        columns d[CHUNKS] = {};
#pragma unroll(HELD ? HELD : 2)
        for (unsigned step = 0; step < (HELD ? HELD : steps); step++) {
            entry_words &x = held[HELD ? step : 0];
            if (!HELD) {
                load_step(x, job, residues, step);
                transpose_bytes(x);
            }
#pragma unroll
            for (unsigned c = 0; c < CHUNKS; c++)
                if (!HELD || step < steps)
                    multiply_step(d[c], x, job.table, first + 4 * c, step);
        }

#pragma unroll
        for (unsigned c = 0; c < CHUNKS && first + 4 * c < rows; c++) {
            own.put(d[c]);
            if (first + c == 0)
                e.take_fractions(job, own.get(XM_ROW_CRT), own.get(XM_ROW_RING));
#pragma unroll
            for (unsigned i = 0; i < 4; i++)
                if (unsigned r = first + 4 * c + i; r >= XM_ROW_LIMBS && r < rows)
                    e.take_limb(job, r, own.get(i));
        }
    }
    if (e.doubtful && e.to)
        xm_settle(&job.out, at, &job.modulus);
}

} // namespace

exm_status decode(xm_backend *backend, const xm_decode *job)
{
    constexpr unsigned HELD = 3;
    XM_CALL(backend);
    const xm_planes &out = job->out;
    auto grid = [&](size_t count, unsigned per_block) {
        return dim3(blocks_for(count, per_block), 1, unsigned(job->members));
    };
    if (out.limb_size == 1) {
        size_t per_row = xm_div_up(out.cols, 16);
        return cuda.launch("decoding", decode_bytes, grid(out.rows * per_row, THREADS), THREADS,
                           *job, per_row, is_aligned(out, 16));
    }
    if (!job->table.weights)
        return cuda.launch("decoding", decode_digits, grid(out.rows * out.cols, THREADS), THREADS,
                           *job);
    unsigned per_row = unsigned(xm_div_up(out.cols, WARP));
    return cuda.launch(
        "decoding", job->table.words <= 4 * HELD ? decode_residues<1, HELD> : decode_residues<4, 0>,
        grid(out.rows * per_row, WARPS), THREADS, *job, per_row);
}

} // namespace xm
