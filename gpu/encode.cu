/* Encoding: limb planes to byte planes. The dot products with the table run on the tensor cores.
 *
 * A quad is four entries that are neighbours along k, and so make one word of each plane. A warp
 * takes 32 quads: 128 entries of a row of A, or four rows by 32 columns of B. The block's words
 * pass through shared memory, which transposes B and makes every store whole sectors.
 */
#include "gpu/gpu.cuh"
#include "gpu/mma.cuh"

namespace xm
{
namespace
{

constexpr unsigned WARPS = 8, THREADS = WARPS * WARP;

/* Each round stages the planes of 16 rows of the table, or of 16 digits. The padding keeps both
 * the stores and the loads clear of bank conflicts. */
constexpr unsigned ROUND_ROWS = 16, WARP_STRIDE = WARP + 4, PLANE_STRIDE = WARPS * WARP_STRIDE + 4;

template <bool BY_COLUMNS> struct block_tile {
    static constexpr unsigned LINES = BY_COLUMNS ? WARP : WARPS;
    static constexpr unsigned DEPTH = 4 * THREADS / LINES;

    const xm_encode &job;
    size_t line, k, member_at;
    bool whole; /* inside the operand, and aligned for vector loads */

    __device__ block_tile(const xm_encode &encoding, bool aligned) : job(encoding)
    {
        unsigned along_k = unsigned(job.out.depth / DEPTH);
        line = size_t(blockIdx.x / along_k) * LINES;
        k = blockIdx.x % along_k * DEPTH;
        member_at = blockIdx.z * job.in_step;
        whole = aligned && line + LINES <= (BY_COLUMNS ? job.in.cols : job.in.rows) &&
                k + DEPTH <= (BY_COLUMNS ? job.in.rows : job.in.cols);
    }

    /* Entries outside the operand are zero. */
    __device__ uint32_t limb(size_t row, size_t col, size_t l) const
    {
        const xm_planes &in = job.in;
        return row < in.rows && col < in.cols
                   ? xm_stored_limb(&in, member_at + xm_at(&in, row, col), l)
                   : 0;
    }

    __device__ void four_limbs(uint32_t (&x)[4], size_t row, size_t col, size_t l) const
    {
        const xm_planes &in = job.in;
        size_t at = l * in.plane_stride + member_at + xm_at(&in, row, col);
        if (whole && in.limb_size == 4) {
            uint4 v = __ldg(reinterpret_cast<const uint4 *>(static_cast<uint32_t *>(in.data) + at));
            x[0] = v.x, x[1] = v.y, x[2] = v.z, x[3] = v.w;
        } else {
            for (unsigned e = 0; e < 4; e++)
                x[e] = limb(row, col + e, l);
        }
    }

    /* Where a warp stages quad `index` of its row of A, or of its 32 columns of B. */
    __device__ static unsigned place_of(unsigned index)
    {
        return BY_COLUMNS ? index : index % 8 * 4 + index / 8;
    }

    /* Writes `count` staged planes, each byte lowered by 128, as those from `first` on. */
    __device__ void write_planes(const uint32_t *staged, size_t first, unsigned count) const
    {
        constexpr unsigned PER_PLANE = THREADS / 4, PER_LINE = DEPTH / 16;
        unsigned own_line = threadIdx.x % PER_PLANE / PER_LINE, piece = threadIdx.x % PER_LINE;
        unsigned plane = threadIdx.x / PER_PLANE, step = BY_COLUMNS ? WARP_STRIDE : 4;
        const uint32_t *from = staged + plane * PLANE_STRIDE +
                               (BY_COLUMNS ? 4 * piece * WARP_STRIDE + own_line
                                           : own_line * WARP_STRIDE + place_of(4 * piece));
        int8_t *to = job.out.data + (first + plane) * job.out.plane_stride +
                     (blockIdx.z * job.out.lines + line + own_line) * job.out.depth + k +
                     16 * piece;
        __syncthreads();
        for (; plane < count && line + own_line < job.out.lines; plane += 4) {
            *reinterpret_cast<uint4 *>(to) = {from[0] ^ 0x80808080, from[step] ^ 0x80808080,
                                              from[2 * step] ^ 0x80808080,
                                              from[3 * step] ^ 0x80808080};
            from += 4 * PLANE_STRIDE;
            to += 4 * job.out.plane_stride;
        }
        __syncthreads();
    }
};

/* ---- Digits: a thread takes a quad. Adding 128 to every byte leaves each digit plus 128. ---- */

template <bool BY_COLUMNS>
__global__ void __launch_bounds__(THREADS)
    encode_digits(const __grid_constant__ xm_encode job, bool aligned)
{
    __shared__ uint32_t staged[ROUND_ROWS * PLANE_STRIDE];
    const block_tile<BY_COLUMNS> tile(job, aligned);
    unsigned warp = threadIdx.x / WARP, lane = threadIdx.x % WARP;
    uint32_t *own = staged + warp * WARP_STRIDE + tile.place_of(lane);
    uint32_t sign[4] = {}, carry[4] = {};

    for (size_t first = 0; first < job.planes; first += ROUND_ROWS) {
        unsigned count = unsigned(xm_min(ROUND_ROWS, job.planes - first));
        uint32_t x[4][4];
#pragma unroll
        for (unsigned i = 0; i < 4; i++) {
            size_t l = first / 4 + i;
            if (l < job.in.width && BY_COLUMNS)
                for (unsigned e = 0; e < 4; e++)
                    x[i][e] = tile.limb(tile.k + 4 * warp + e, tile.line + lane, l);
            else if (l < job.in.width)
                tile.four_limbs(x[i], tile.line + warp, tile.k + 4 * lane, l);
        }
#pragma unroll
        for (unsigned i = 0; i < 4 && 4 * i < count; i++) {
            for (unsigned e = 0; e < 4; e++) {
                uint32_t limb = first / 4 + i < job.in.width ? x[i][e] : sign[e];
                sign[e] = xm_sign_of(limb);
                x[i][e] = limb + 0x80808080 + carry[e];
                carry[e] = x[i][e] < limb;
            }
            transpose_bytes(x[i]);
            for (unsigned j = 0; j < 4; j++)
                own[(4 * i + j) * PLANE_STRIDE] = x[i][j];
        }
        tile.write_planes(staged, first, count);
    }
}

/* ---- Residues ----
 * The table is the A of 16 products at once, and their Bs are the warp's 128 entries. Product
 * [u][e] has, as its column g, element e of the quad that is staged at 4g + u. */

using fragments = uint32_t[4][4];

/* Lane 4g + t takes limb first + t. */
template <bool BY_COLUMNS>
__device__ __forceinline__ void load_fragments(fragments &x, const block_tile<BY_COLUMNS> &tile,
                                               size_t first)
{
    unsigned warp = threadIdx.x / WARP, g = threadIdx.x % WARP / 4;
    size_t width = tile.job.in.width,
           l = xm_min(first + threadIdx.x % 4, width - 1); /* or weight 0 */
    uint32_t flip = l + 1 == width ? 1U << 31 : 0;
#pragma unroll
    for (unsigned i = 0; i < 4; i++) {
        uint32_t v[4];
        if (BY_COLUMNS)
            tile.four_limbs(v, tile.k + 4 * warp + i, tile.line + 4 * g, l);
        else
            tile.four_limbs(v, tile.line + warp, tile.k + 32 * i + 4 * g, l);
        for (unsigned j = 0; j < 4; j++)
            (BY_COLUMNS ? x[j][i] : x[i][j]) = v[j] ^ flip;
    }
}

/* The two rows of the table that a lane supplies to the products, and whose sums it gets. */
struct table_rows {
    const uint32_t *weights[2];
    int32_t offset[2];

    __device__ table_rows(const xm_encode_table &table, unsigned first, unsigned apart)
    {
        for (unsigned h = 0, row = first; h < 2; h++, row += apart) {
            weights[h] = table.weights + row * unsigned(table.row_stride) + threadIdx.x % 4;
            offset[h] = __ldg(table.offsets + row);
        }
    }

    __device__ void start(int32_t (&d)[4][4]) const
    {
        for (unsigned i = 0; i < 16; i++)
            d[i / 4][i % 4] = offset[i % 4 / 2];
    }
};

/* Where a lane stages its eight quads of modulus g. */
__device__ __forceinline__ uint32_t *place_in(uint32_t *staged, unsigned planes_per_modulus)
{
    return staged + threadIdx.x % WARP / 4 * planes_per_modulus * PLANE_STRIDE +
           threadIdx.x / WARP * WARP_STRIDE + threadIdx.x % 4 * 8;
}

/* Stages words[c][u], for c as the instruction numbers its results. */
__device__ __forceinline__ void stage(uint32_t *to, const uint32_t (*words)[4])
{
    for (unsigned c = 0; c < 2; c++)
        reinterpret_cast<uint4 *>(to)[c] = {words[c][0], words[c][1], words[c][2], words[c][3]};
}

/* ---- Byte moduli, for entries of up to four limbs: these stay in registers ---- */

/* x mod m for x below 2^20, in two instructions. Read as a float, x is a subnormal number, and
 * products of those round to integers ("subnormal quotient"). */
struct subnormal_mod {
    float inverse, negated;

    __device__ explicit subnormal_mod(const xm_small_modulus &modulus)
    {
        inverse = __uint2float_ru(modulus.reciprocal + 1) * 0x1p-32f;
        negated = -float(modulus.m);
    }

    __device__ uint32_t operator()(uint32_t x) const
    {
        float value = __uint_as_float(x), r;
        asm("mul.rm.f32 %0, %1, %2;" : "=f"(r) : "f"(value), "f"(inverse));
        asm("fma.rn.f32 %0, %0, %1, %2;" : "+f"(r) : "f"(negated), "f"(value));
        return __float_as_uint(r);
    }
};

/* A round of 8 HALVES moduli. */
template <unsigned HALVES>
__device__ __forceinline__ void narrow_round(uint32_t *own, const fragments &x,
                                             const xm_encode &job, unsigned first)
{
    unsigned row = first + threadIdx.x % WARP / 4;
    const table_rows rows(job.table, row, 8);
    const subnormal_mod mods[] = {subnormal_mod(job.group.moduli[row]),
                                  subnormal_mod(job.group.moduli[row + 8])};
    uint32_t a0 = __ldg(rows.weights[0]), a1 = __ldg(rows.weights[1]), words[4][4];
#pragma unroll
    for (unsigned u = 0; u < 4; u++) {
        int32_t d[4][4];
        rows.start(d);
        for (unsigned e = 0; e < 4; e++)
            mma_signed_by_unsigned(d[e], a0, a1, x[u][e]);
        for (unsigned c = 0; c < 2 * HALVES; c++) {
            const subnormal_mod &mod = mods[c / 2];
            words[c][u] = pack(mod(d[0][c]), mod(d[1][c]), mod(d[2][c]), mod(d[3][c]));
        }
    }
    for (unsigned h = 0; h < HALVES; h++)
        stage(own + 8 * h * PLANE_STRIDE, words + 2 * h);
}

template <bool BY_COLUMNS>
__global__ void __launch_bounds__(THREADS, 3)
    encode_narrow(const __grid_constant__ xm_encode job, bool aligned)
{
    __shared__ __align__(16) uint32_t staged[ROUND_ROWS * PLANE_STRIDE];
    const block_tile<BY_COLUMNS> tile(job, aligned);
    fragments x;
    load_fragments(x, tile, 0);
    for (unsigned first = 0, outputs = unsigned(job.group.outputs); first < outputs;
         first += ROUND_ROWS) {
        unsigned count = min(ROUND_ROWS, outputs - first);
        if (count > 8)
            narrow_round<2>(place_in(staged, 1), x, job, first);
        else
            narrow_round<1>(place_in(staged, 1), x, job, first);
        tile.write_planes(staged, first, count);
    }
}

/* ---- Any moduli and any width: the limbs are read again for each round ---- */

using sums = int32_t[4][4][4];

/* Each half of the rows belongs to a modulus of its own. */
__device__ __forceinline__ void stage_bytes(uint32_t *own, const sums &d,
                                            const xm_small_modulus *moduli)
{
#pragma unroll
    for (unsigned h = 0; h < 2; h++) {
        const xm_small_modulus modulus = moduli[8 * h];
        uint32_t words[2][4];
#pragma unroll
        for (unsigned i = 0; i < 8; i++) {
            auto mod = [&](unsigned e) {
                return xm_small_mod(d[i % 4][e][2 * h + i / 4], &modulus);
            };
            words[i / 4][i % 4] = pack(mod(0), mod(1), mod(2), mod(3));
        }
        stage(own + 8 * h * PLANE_STRIDE, words);
    }
}

/* The halves are the low and the high row of one modulus. */
template <xm_kind KIND>
__device__ __forceinline__ void stage_digit_pairs(uint32_t *own, const sums &d,
                                                  const xm_small_modulus modulus, bool is_short)
{
    uint32_t lift = xm_encode_lift(KIND, modulus.m), planes[3][2][4];
#pragma unroll
    for (unsigned i = 0; i < 8; i++) {
        unsigned c = i / 4, u = i % 4;
        uint32_t r[4];
        for (unsigned e = 0; e < 4; e++) {
            uint32_t high = is_short ? d[u][e][2 + c] : xm_small_mod(d[u][e][2 + c], &modulus);
            r[e] = xm_small_mod((high << 8) + d[u][e][c], &modulus) + lift;
        }
        uint32_t low = pack<0>(r[0], r[1], r[2], r[3]), high = pack<1>(r[0], r[1], r[2], r[3]);
        if (KIND == XM_KIND_14) { /* digits plus 64; no byte carries ("Karatsuba digits") */
            high = 2 * high + (low >> 7 & 0x01010101);
            low &= 0x7f7f7f7f;
        }
        planes[0][c][u] = KIND == XM_KIND_14 ? low + 0x40404040 : low;
        planes[1][c][u] = KIND == XM_KIND_14 ? high + 0x40404040 : high;
        planes[2][c][u] = low + high;
    }
    for (unsigned p = 0; p < xm_operand_planes(KIND); p++)
        stage(own + p * PLANE_STRIDE, planes[p]);
}

/* Blocks with the same blockIdx.x share out the rounds. */
template <xm_kind KIND, bool BY_COLUMNS>
__global__ void __launch_bounds__(THREADS, 2)
    encode_residues(const __grid_constant__ xm_encode job, bool aligned)
{
    constexpr bool BYTES = KIND == XM_KIND_8;
    constexpr unsigned MODULI = BYTES ? ROUND_ROWS : ROUND_ROWS / 2;
    constexpr unsigned PLANES = KIND == XM_KIND_14 ? 3 : BYTES ? 1 : 2;
    __shared__ __align__(16) uint32_t staged[MODULI * PLANES * PLANE_STRIDE];
    const block_tile<BY_COLUMNS> tile(job, aligned);
    unsigned outputs = unsigned(job.group.outputs);

    for (unsigned first = blockIdx.y * MODULI; first < outputs; first += gridDim.y * MODULI) {
        unsigned index = first + threadIdx.x % WARP / 4;
        const table_rows rows(job.table, BYTES ? index : 2 * index, BYTES ? 8 : 1);
        sums d;
        for (auto &products : d)
            rows.start(products);
        for (unsigned l = 0; l < job.in.width; l += 4) {
            fragments x;
            load_fragments(x, tile, l);
            uint32_t a0 = __ldg(rows.weights[0] + l), a1 = __ldg(rows.weights[1] + l);
#pragma unroll
            for (unsigned i = 0; i < 16; i++)
                mma_signed_by_unsigned(d[i / 4][i % 4], a0, a1, x[i / 4][i % 4]);
        }

        if constexpr (BYTES)
            stage_bytes(place_in(staged, PLANES), d, job.group.moduli + index);
        else
            stage_digit_pairs<KIND>(place_in(staged, PLANES), d, job.group.moduli[index],
                                    job.in.width <= XM_SHORT_WIDTH);
        tile.write_planes(staged, first * PLANES, min(MODULI, outputs - first) * PLANES);
    }
}

template <bool BY_COLUMNS> exm_status launch(const call &cuda, const xm_encode &job)
{
    constexpr size_t ENOUGH_BLOCKS = 1024;
    using tile = block_tile<BY_COLUMNS>;
    size_t lines = BY_COLUMNS ? job.in.cols : job.in.rows;
    dim3 grid(unsigned(xm_div_up(lines, tile::LINES) * (job.out.depth / tile::DEPTH)), 1,
              unsigned(job.members));

    auto kernel = encode_digits<BY_COLUMNS>;
    xm_kind kind = job.group.kind;
    if (job.table.weights && kind == XM_KIND_8 && job.in.width <= 4) {
        kernel = encode_narrow<BY_COLUMNS>;
    } else if (job.table.weights) {
        kernel = kind == XM_KIND_8    ? encode_residues<XM_KIND_8, BY_COLUMNS>
                 : kind == XM_KIND_14 ? encode_residues<XM_KIND_14, BY_COLUMNS>
                                      : encode_residues<XM_KIND_16, BY_COLUMNS>;
        size_t rounds = xm_div_up(job.group.outputs * xm_residue_bytes(kind), ROUND_ROWS);
        grid.y = unsigned(xm_min(rounds, xm_div_up(ENOUGH_BLOCKS, grid.x)));
    }
    return cuda.launch("encoding", kernel, grid, THREADS, job, is_aligned(job.in, 4));
}

} // namespace

exm_status encode(xm_backend *backend, const xm_encode *job)
{
    XM_CALL(backend);
    return job->by_columns ? launch<true>(cuda, *job) : launch<false>(cuda, *job);
}

} // namespace xm
