/* Decoding: residues or sums to limb planes. The dot products with the table run on the tensor
 * cores, and then each lane carries through one entry. */
#include <type_traits>

#include <cuda_pipeline_primitives.h>

#include "gpu/decode-entry.cuh"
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

/* A centred residue x plus r in 0..n wraps just if x - (bound - n), which is in 0..n-1, reaches
 * n - r. Adding n - r takes r away. Where n = 256, n is 0 in a byte, and wrapping changes nothing.
 */
__global__ void decode_bytes(const __grid_constant__ xm_decode job, size_t per_row, bool aligned)
{
    uint32_t n = (job.modulus.n[0] & 255) * 0x01010101;
    uint32_t least = __vsub4(job.modulus.bound[0] * 0x01010101, n);
    XM_EACH_THREAD (index, job.out.rows * per_row) {
        size_t row = index / per_row, col = index % per_row * 16;
        uint8_t *to = static_cast<uint8_t *>(job.out.data) + output_at(job, row, col);
        bool whole = aligned && col + 16 <= job.out.cols;
        uint4 r = *reinterpret_cast<const uint4 *>(static_cast<uint8_t *>(job.in.data) +
                                                   input_at(job, row, col));
        uint4 old = whole && job.update != XM_ASSIGN ? *reinterpret_cast<uint4 *>(to) : uint4{};
        uint32_t residues[4] = {r.x, r.y, r.z, r.w}, words[4] = {old.x, old.y, old.z, old.w};
        if (!whole && job.update != XM_ASSIGN) {
#pragma unroll
            for (unsigned i = 0; i < 16; i++)
                if (col + i < job.out.cols)
                    words[i / 4] |= uint32_t(to[i]) << i % 4 * 8;
        }
#pragma unroll
        for (unsigned i = 0; i < 4; i++) {
            uint32_t term = job.update == XM_SUBMUL ? __vsub4(n, residues[i]) : residues[i];
            uint32_t wraps = __vcmpgeu4(__vsub4(words[i], least), __vsub4(n, term));
            words[i] = __vsub4(__vadd4(words[i], term), wraps & n);
        }

        if (whole) {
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
        int64_t carry = 0, sign = job.update == XM_SUBMUL ? -1 : 1;
#pragma unroll 4
        for (size_t l = 0; l < out.width; l++, to += out.plane_stride, carry >>= 32) {
            for (unsigned j = 0; j < 4; j++)
                if (4 * l + j < job.planes)
                    carry +=
                        __ldg(sums + (4 * l + j) * job.in.plane_stride) * (sign * (1 << 8 * j));
            if (job.update != XM_ASSIGN)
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

/* A step is 16 planes of residues, of which lane t takes four from 4t on. */
constexpr unsigned STEP_PLANES = 16;

static_assert(XM_TABLE_UNIT == 4 && XM_COLUMN_UNIT % WARP == 0);

/* The lane's weights for rows 0 to 3 and step 0. A step on is 8 further, and a row 2 table.words.
 */
__device__ __forceinline__ const uint2 *first_weights(const xm_decode_table &table)
{
    unsigned g = threadIdx.x % WARP / 4, t = threadIdx.x % 4;
    return reinterpret_cast<const uint2 *>(table.weights) +
           2 * (g / 2 * unsigned(table.words) + t) + g % 2;
}

__device__ __forceinline__ void multiply_step(columns &d, const entry_words &x, uint2 weights)
{
    for (unsigned pair = 0; pair < 2; pair++) {
        mma_unsigned_by_signed(d[pair][0], x[2 * pair], x[2 * pair + 1], weights.x, d[pair][0]);
        mma_unsigned_by_signed(d[pair][1], x[2 * pair], x[2 * pair + 1], weights.y, d[pair][1]);
    }
}

/* Turns one row for four entries, in each lane, into four rows for one. */
struct exchange {
    __align__(16) int64_t sums[4][WARP + 2];

    /* Up to 256 inputs, two columns add up within 32 bits ("column bound"). */
    template <typename TwoColumns> __device__ void put(const columns &d)
    {
        unsigned g = threadIdx.x % WARP / 4, t = threadIdx.x % 4;
        __syncwarp();
        for (unsigned pair = 0; pair < 2; pair++) {
            auto two = [&](unsigned c) { return d[pair][0][c] + TwoColumns(d[pair][1][c]) * 256; };
            *reinterpret_cast<longlong2 *>(&sums[t][4 * g + 2 * pair]) = {
                two(0) + two(1) * 65536LL, two(2) + two(3) * 65536LL};
        }
        __syncwarp();
    }

    __device__ int64_t get(unsigned row) const
    {
        return sums[row][threadIdx.x % WARP];
    }
};

/* Asks the L2 cache for all the limbs of a warp's entries of the output. */
__device__ __forceinline__ void prefetch_output(const xm_decode &job, unsigned row, unsigned col)
{
    const unsigned lane = threadIdx.x % WARP;
    const uint32_t *sector = static_cast<uint32_t *>(job.out.data) +
                             output_at(job, row, xm_min(col + lane % 4 * 8, job.out.cols - 1));
#pragma unroll 1
    for (unsigned l = lane / 4; l < unsigned(job.out.width); l += WARP / 4)
        prefetch_far(sector + l * job.out.plane_stride);
}

/* A warp's residues for its next few rows, on their way to shared memory. Two lanes copy the 32
 * bytes of a plane, and plane 4t + j lands at place 4j + t, so that lanes read different banks.
 * Past the last plane any bytes will do: their weights are zero. */
template <unsigned STEPS> class row_queue
{
  public:
    static constexpr unsigned ROWS = STEPS < 3 ? 4 : 3;
    struct __align__(16) storage
    {
        uint32_t words[ROWS][STEPS][4][WARP];
    };

    __device__ row_queue(storage &shared, const xm_decode &job_, unsigned row, unsigned col,
                         unsigned rows)
        : s(shared), job(job_), rows_left(int(rows)),
          next(static_cast<uint8_t *>(job.in.data) + input_at(job, row, col + lane % 2 * 16) +
               plane * job.in.plane_stride)
    {
#pragma unroll
        for (unsigned i = 0; i < ROWS; i++)
            request(i);
    }

    __device__ void pop(entry_words (&x)[STEPS])
    {
        __pipeline_wait_prior(ROWS - 1);
        __syncwarp();
#pragma unroll
        for (unsigned step = 0; step < STEPS; step++) {
            for (unsigned j = 0; j < 4; j++)
                x[step][j] = s.words[head][step][j][lane % 4 * 8 + lane / 4];
            transpose_bytes(x[step]);
        }
        __syncwarp();
        request(head);
        head = (head + 1) % ROWS;
    }

  private:
    /* Past the last row, a request is empty but still counts. */
    __device__ void request(unsigned place)
    {
#pragma unroll
        for (unsigned step = 0; step < STEPS; step++)
            if (rows_left > 0 && STEP_PLANES * step + plane < unsigned(job.table.inputs))
                __pipeline_memcpy_async(&s.words[place][step][lane / 8][lane % 8 * 4],
                                        next + STEP_PLANES * step * job.in.plane_stride, 16);
        __pipeline_commit();
        next += job.in.row_stride, rows_left--;
    }

    const unsigned lane = threadIdx.x % WARP, plane = lane / 2 % 4 * 4 + lane / 8;
    storage &s;
    const xm_decode &job;
    int rows_left;
    unsigned head = 0;
    const uint8_t *next;
};

/* For up to 16 STEPS inputs. The table stays in registers while a warp goes down `height` rows. */
template <unsigned STEPS, bool MODULAR, bool UPDATES>
__global__ void __launch_bounds__(THREADS, STEPS == 1 ? 4 : 3)
    decode_narrow(const __grid_constant__ xm_decode job, unsigned across, unsigned height)
{
    constexpr unsigned CHUNKS = STEPS + 1;
    __shared__ exchange exchanges[WARPS];
    __shared__ typename row_queue<STEPS>::storage queued[WARPS];
    __shared__ uint2 factors[4 * CHUNKS];
    exchange &own = exchanges[threadIdx.x / WARP];
    await_predecessor();

    unsigned warp = blockIdx.x * WARPS + threadIdx.x / WARP, lane = threadIdx.x % WARP;
    unsigned top = warp / across * height, col = warp % across * WARP;
    unsigned end = unsigned(xm_min(top + height, job.out.rows));
    unsigned rows = top >= end || (job.lower && col >= end) ? 0 : end - top;
    row_queue<STEPS> queue(queued[threadIdx.x / WARP], job, top, col, rows);

    uint2 weights[CHUNKS][STEPS];
#pragma unroll
    for (unsigned step = 0; step < STEPS; step++)
        for (unsigned c = 0; c < CHUNKS; c++)
            weights[c][step] = __ldg(first_weights(job.table) + 32 * STEPS * c + 8 * step);
    unsigned table_rows = XM_ROW_LIMBS + unsigned(job.out.width);
    if (threadIdx.x < table_rows)
        factors[threadIdx.x] = factors_of<MODULAR>(job, threadIdx.x);
    __syncthreads();

    size_t at = output_at(job, top, col + lane);
    for (unsigned i = 0; i < rows; i++, at += job.out.row_stride) {
        entry_words x[STEPS];
        decoded_entry<MODULAR, UPDATES> e = {job, at, col + lane < job.out.cols};
        if (UPDATES && i + 1 < rows)
            prefetch_output(job, top + i + 1, col);
        e.expect(0);
        queue.pop(x);
#pragma unroll
        for (unsigned c = 0; c < CHUNKS && 4 * c < table_rows; c++) {
            if (c > 0)
                e.expect(4 * c);
            columns d = {};
            for (unsigned step = 0; step < STEPS; step++)
                multiply_step(d, x[step], weights[c][step]);
            own.put<int32_t>(d);
#pragma unroll
            for (unsigned r = 4 * c; r < 4 * c + 4 && r < table_rows; r++)
                e.take(r, r % 4, own.get(r % 4), factors[r]);
        }
        e.finish();
    }
}

/* A piece of the table in shared memory. The padding keeps the lanes of a load in different banks.
 */
template <unsigned STEPS, unsigned CHUNKS> struct table_piece {
    static_assert(STEPS % 2 == 0 && 4 * CHUNKS <= XM_TABLE_SLACK);
    uint4 words[4 * CHUNKS][4 * STEPS + 4];

    /* The whole block starts to copy it. */
    __device__ void request(const xm_decode_table &table, unsigned first_row, unsigned first_step)
    {
        const uint4 *from = reinterpret_cast<const uint4 *>(table.weights);
#pragma unroll
        for (unsigned done = 0; done < 16 * CHUNKS * STEPS; done += THREADS) {
            const unsigned i = done + threadIdx.x, row = i / (4 * STEPS), word = i % (4 * STEPS);
            const unsigned at = 4 * first_step + word;
            if (row < 4 * CHUNKS && at < unsigned(table.words))
                __pipeline_memcpy_async(&words[row][word],
                                        from + (first_row + row) * table.words + at, sizeof *from);
        }
        __pipeline_commit();
    }

    __device__ uint2 weights(unsigned chunk, unsigned step) const
    {
        const unsigned g = threadIdx.x % WARP / 4, t = threadIdx.x % 4;
        return reinterpret_cast<const uint2 *>(&words[4 * chunk + g / 2][4 * step + t])[g % 2];
    }
};

/* The lane's residues for some steps. Past the last plane they are zero, so any weights will do. */
template <unsigned STEPS>
__device__ __forceinline__ void load_steps(entry_words (&x)[STEPS], const xm_decode &job,
                                           const uint8_t *residues, unsigned first_step)
{
    const unsigned plane = STEP_PLANES * first_step + threadIdx.x % 4 * 4;
    const uint8_t *from = residues + plane * job.in.plane_stride;
    const int left = int(unsigned(job.table.inputs) - plane);
#pragma unroll
    for (int i = 0; i < int(4 * STEPS); i++) {
        const uint32_t *word = reinterpret_cast<const uint32_t *>(from);
        x[i / 4][i % 4] = i / 4 * int(STEP_PLANES) + i % 4 < left ? __ldg(word) : 0;
        from += (i % 4 < 3 ? 1 : STEP_PLANES - 3) * job.in.plane_stride;
    }
#pragma unroll
    for (entry_words &four : x)
        transpose_bytes(four);
}

/* For any number of inputs, while the table goes by in pieces. With one chunk in a piece, all the
 * residues stay in registers. With more, they are read again for each CHUNKS chunks. */
template <unsigned STEPS, unsigned CHUNKS, bool MODULAR, bool UPDATES>
__global__ void __launch_bounds__(THREADS, STEPS + 4 * CHUNKS <= 10 ? 3 : 2)
    decode_wide(const __grid_constant__ xm_decode job, unsigned across)
{
    constexpr bool HELD = CHUNKS == 1;
    using two_columns = std::conditional_t<HELD && STEP_PLANES * STEPS <= 256, int32_t, int64_t>;
    __shared__ exchange exchanges[WARPS];
    __shared__ table_piece<STEPS, CHUNKS> pieces[2];
    exchange &own = exchanges[threadIdx.x / WARP];
    pieces[0].request(job.table, 0, 0);

    const unsigned warp = blockIdx.x * WARPS + threadIdx.x / WARP, lane = threadIdx.x % WARP;
    const unsigned row = warp / across, col = warp % across * WARP;
    const bool has_work = row < job.out.rows && !(job.lower && col > row);
    const unsigned steps = HELD ? STEPS : unsigned(job.table.words) / 4;
    const unsigned table_rows = XM_ROW_LIMBS + unsigned(job.out.width);
    const uint8_t *residues = static_cast<uint8_t *>(job.in.data) +
                              (has_work ? input_at(job, row, col + lane / 4 * 4) : 0);
    if (UPDATES && has_work)
        prefetch_output(job, row, col);
    entry_words x[STEPS];
    if (HELD)
        load_steps(x, job, residues, 0);

    decoded_entry<MODULAR, UPDATES> e = {job, output_at(job, row, col + lane),
                                         has_work && col + lane < job.out.cols};
    for (unsigned first = 0, turn = 0; first < table_rows; first += 4 * CHUNKS) {
        columns d[CHUNKS] = {};
        e.expect(first);
        for (unsigned done = 0; done < steps; done += STEPS, turn ^= 1) {
            if (!HELD)
                load_steps(x, job, residues, done);
            __pipeline_wait_prior(0);
            __syncthreads();
            if (done + STEPS < steps)
                pieces[turn ^ 1].request(job.table, first, done + STEPS);
            else if (first + 4 * CHUNKS < table_rows)
                pieces[turn ^ 1].request(job.table, first + 4 * CHUNKS, 0);
#pragma unroll
            for (unsigned i = 0; i < STEPS * CHUNKS && has_work; i++)
                multiply_step(d[i % CHUNKS], x[i / CHUNKS],
                              pieces[turn].weights(i % CHUNKS, i / CHUNKS));
        }
#pragma unroll
        for (unsigned c = 0; c < CHUNKS && first + 4 * c < table_rows && has_work; c++) {
            if (c > 0)
                e.expect(first + 4 * c);
            uint2 factors[4];
            for (unsigned i = 0; i < 4; i++)
                factors[i] = factors_of<MODULAR>(job, min(first + 4 * c + i, table_rows - 1));
            own.put<two_columns>(d[c]);
            const int64_t sums[4] = {own.get(0), own.get(1), own.get(2), own.get(3)};
#pragma unroll
            for (unsigned i = 0; i < 4; i++)
                if (unsigned r = first + 4 * c + i; r < table_rows)
                    e.take(r, i, sums[i], factors[i]);
        }
    }
    e.finish();
}

dim3 grid_for(const xm_decode &job, size_t count, unsigned per_block)
{
    return {blocks_for(count, per_block), 1, unsigned(job.members)};
}

template <bool MODULAR, bool UPDATES>
exm_status decode_residues(const call &cuda, const xm_decode &job)
{
    constexpr size_t MOST_STEPS = 3, ENOUGH_WARPS = 8192, STEPS_FOR_A_WARP = 32;
    const size_t across = xm_div_up(job.out.cols, WARP), steps = job.table.words / 4;
    if (steps > MOST_STEPS || XM_ROW_LIMBS + job.out.width > 4 * (steps + 1)) {
        auto kernel = steps <= 6    ? decode_wide<6, 1, MODULAR, UPDATES>
                      : steps <= 12 ? decode_wide<12, 1, MODULAR, UPDATES>
                      : steps <= 20 ? decode_wide<20, 1, MODULAR, UPDATES>
                                    : decode_wide<6, 4, MODULAR, UPDATES>;
        return cuda.launch("decoding", kernel, grid_for(job, job.out.rows * across, WARPS), THREADS,
                           job, unsigned(across));
    }
    auto kernel = steps == 1   ? decode_narrow<1, MODULAR, UPDATES>
                  : steps == 2 ? decode_narrow<2, MODULAR, UPDATES>
                               : decode_narrow<3, MODULAR, UPDATES>;
    const size_t height = xm_min(xm_div_up(job.members * job.out.rows * across, ENOUGH_WARPS),
                                 STEPS_FOR_A_WARP / steps);
    return cuda.chain("decoding", kernel,
                      grid_for(job, xm_div_up(job.out.rows, height) * across, WARPS), THREADS, job,
                      unsigned(across), unsigned(height));
}

} // namespace

exm_status decode(xm_backend *backend, const xm_decode *job)
{
    XM_CALL(backend);
    const xm_planes &out = job->out;
    constexpr decltype(&decode_residues<true, true>) kinds[2][2] = {
        {decode_residues<false, false>, decode_residues<false, true>},
        {decode_residues<true, false>, decode_residues<true, true>}};
    if (job->table.weights)
        return kinds[job->modulus.width > 0][job->update != XM_ASSIGN](cuda, *job);
    if (out.limb_size > 1)
        return cuda.launch("decoding", decode_digits, grid_for(*job, out.rows * out.cols, THREADS),
                           THREADS, *job);
    size_t per_row = xm_div_up(out.cols, 16);
    return cuda.launch("decoding", decode_bytes, grid_for(*job, out.rows * per_row, THREADS),
                       THREADS, *job, per_row, is_aligned(out, 16));
}

} // namespace xm
