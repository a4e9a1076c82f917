/* Encoding: limb planes to byte planes. The dot products with the table run on the tensor cores. */
#include <type_traits>

#include <cuda_pipeline_primitives.h>

#include "gpu/gpu.cuh"
#include "gpu/mma.cuh"

namespace xm
{
namespace
{

constexpr unsigned WARPS = 8, THREADS = WARPS * WARP;

/* A block's LINES x DEPTH entries of an operand. A quad is four of them that are neighbours along
 * k, and so make one word of each plane. */
template <bool BY_COLUMNS, unsigned LINES, unsigned DEPTH> struct tile {
    static_assert(XM_GPU_DEPTH_UNIT % DEPTH == 0);

    const xm_encode &job;
    size_t first_line, first_k;
    bool aligned; /* whether the operand allows vector loads */

    __device__ tile(const xm_encode &encoding, bool aligned_, unsigned index = blockIdx.x)
        : job(encoding), aligned(aligned_)
    {
        unsigned along_k = unsigned(job.out.depth / DEPTH);
        first_line = size_t(index / along_k) * LINES;
        first_k = index % along_k * DEPTH;
    }

    __host__ __device__ static size_t lines_of(const xm_encode &job)
    {
        return BY_COLUMNS ? job.in.cols : job.in.rows;
    }

    /* A block for each tile of at most so many lines. */
    static dim3 grid(const xm_encode &job, size_t most_lines = SIZE_MAX)
    {
        const size_t lines = xm_min(lines_of(job), most_lines);
        return {unsigned(xm_div_up(lines, LINES) * (job.out.depth / DEPTH)), 1,
                unsigned(job.members)};
    }

    /* Limb l of a quad's first entry, and the distance to the next entry. */
    template <typename Limb> __device__ const Limb *in(unsigned line, unsigned k, size_t l) const
    {
        size_t at = BY_COLUMNS ? xm_at(&job.in, first_k + k, first_line + line)
                               : xm_at(&job.in, first_line + line, first_k + k);
        return static_cast<const Limb *>(job.in.data) + blockIdx.z * job.in_step +
               l * job.in.plane_stride + at;
    }

    __device__ size_t step() const
    {
        return BY_COLUMNS ? job.in.row_stride : 1;
    }

    /* Of a quad. Those outside the operand count as zero. */
    __device__ unsigned entries_inside(unsigned line, unsigned k) const
    {
        const size_t depth = BY_COLUMNS ? job.in.rows : job.in.cols;
        const unsigned along_k = unsigned(xm_min(depth - xm_min(depth, first_k + k), 4));
        return first_line + line < lines_of(job) ? along_k : 0;
    }

    __device__ bool is_vector(unsigned inside) const
    {
        return !BY_COLUMNS && aligned && inside == 4;
    }

    template <typename Limb> __device__ uint4 load_quad(unsigned line, unsigned k, size_t l) const
    {
        const Limb *from = in<Limb>(line, k, l);
        const unsigned inside = entries_inside(line, k);
        if (sizeof(Limb) == 4 && is_vector(inside))
            return __ldg(reinterpret_cast<const uint4 *>(from));
        uint32_t x[4];
        for (unsigned e = 0; e < 4; e++)
            x[e] = e < inside ? __ldg(from + e * step()) : 0;
        return {x[0], x[1], x[2], x[3]};
    }

    /* In plane 0. */
    __device__ int8_t *out(unsigned line, unsigned k) const
    {
        const xm_operand &planes = job.out;
        return planes.data + (blockIdx.z * planes.lines + first_line + line) * planes.depth +
               first_k + k;
    }
};

/* Stores four words of digits in 0..255, each lowered by 128. */
__device__ __forceinline__ void store_digits(int8_t *to, const uint32_t (&x)[4])
{
    *reinterpret_cast<uint4 *>(to) = {x[0] ^ 0x80808080, x[1] ^ 0x80808080, x[2] ^ 0x80808080,
                                      x[3] ^ 0x80808080};
}

/* ---- Digits: a thread takes four quads. Adding 128 to every byte leaves each digit plus 128. ----
 */

template <bool BY_COLUMNS> using digit_tile = tile<BY_COLUMNS, 32, 128>;

template <bool BY_COLUMNS, typename Limb>
__global__ void __launch_bounds__(THREADS)
    encode_digits(const __grid_constant__ xm_encode job, bool aligned)
{
    const digit_tile<BY_COLUMNS> t(job, aligned);
    unsigned line = BY_COLUMNS ? threadIdx.x / 2 % 32 : threadIdx.x / 8;
    unsigned k = 16 * (BY_COLUMNS ? threadIdx.x / 64 * 2 + threadIdx.x % 2 : threadIdx.x % 8);
    if (t.first_line + line >= job.out.lines)
        return;
    int8_t *to = t.out(line, k);
    uint32_t limbs[4][4] = {}, carries = 0;
    size_t planes = sizeof(Limb) == 1 ? 1 : job.planes;

    for (size_t l = 0; 4 * l < planes; l++) {
        uint32_t words[4][4];
#pragma unroll
        for (unsigned q = 0; q < 4; q++) {
            uint32_t(&x)[4] = limbs[q];
            uint4 next = l < job.in.width ? t.template load_quad<Limb>(line, k + 4 * q, l)
                                          : uint4{xm_sign_of(x[0]), xm_sign_of(x[1]),
                                                  xm_sign_of(x[2]), xm_sign_of(x[3])};
            x[0] = next.x, x[1] = next.y, x[2] = next.z, x[3] = next.w;
        }
#pragma unroll
        for (unsigned q = 0; q < 4; q++) {
            uint32_t digits[4];
            for (unsigned e = 0, bit = 1 << 4 * q; e < 4; e++, bit *= 2) {
                digits[e] = limbs[q][e] + 0x80808080 + (carries & bit ? 1 : 0);
                carries = digits[e] < limbs[q][e] ? carries | bit : carries & ~bit;
            }
            transpose_bytes(digits);
            for (unsigned j = 0; j < 4; j++)
                words[j][q] = digits[j];
        }
#pragma unroll
        for (unsigned j = 0; j < 4 && 4 * l + j < planes; j++, to += job.out.plane_stride)
            store_digits(to, words[j]);
    }
}

/* ---- Residues ----
 * The block stages its limbs in shared memory, which transposes B. A warp then takes a part of 32
 * quads and 16 rows of the table, as 16 products: the table is the A of each, and the B of product
 * [u][e] has as its column g = 2t + i the element e of quad 16i + 4t + u. So lane t of each row
 * ends with two runs of four quads, and stores them whole. */

template <bool BY_COLUMNS, unsigned LINES, unsigned DEPTH, unsigned LIMBS>
struct staged_tile : tile<BY_COLUMNS, LINES, DEPTH> {
    static_assert(XM_LINE_UNIT % LINES == 0, "every line of the tile has room in the planes");
    static constexpr unsigned QUADS = LINES * DEPTH / 4, PARTS = QUADS / WARP;

    /* The padding keeps the lanes of a load in different banks. */
    static constexpr unsigned PART_STRIDE = WARP + 2,
                              LIMB_STRIDE = (PARTS * PART_STRIDE + 5) / 8 * 8 + 2;
    using storage = uint4[LIMBS * LIMB_STRIDE];

    using tile<BY_COLUMNS, LINES, DEPTH>::tile;

    /* A thread stages one quad, and of its limbs one in SHARERS. */
    static constexpr unsigned SHARERS = THREADS / QUADS;

    __device__ static unsigned own_line()
    {
        return BY_COLUMNS ? threadIdx.x % LINES : threadIdx.x % QUADS / (DEPTH / 4);
    }

    __device__ static unsigned own_k()
    {
        return 4 * (BY_COLUMNS ? threadIdx.x % QUADS / LINES : threadIdx.x % (DEPTH / 4));
    }

    __device__ static uint4 &own_quad(storage &staged, unsigned l)
    {
        unsigned quad = (own_line() * DEPTH + own_k()) / 4;
        return staged[l * LIMB_STRIDE + quad / WARP * PART_STRIDE + quad % 4 * 8 +
                      quad % 16 / 4 * 2 + quad % WARP / 16];
    }

    /* Starts to copy up to LIMBS limbs from `first` on, all at once. Past the width, any will do:
     * their weights are zero. */
    __device__ void request(storage &staged, unsigned first) const
    {
        const unsigned count = min(LIMBS, unsigned(this->job.in.width) - first);
        unsigned l = threadIdx.x / QUADS;
        const uint32_t *from = this->template in<uint32_t>(own_line(), own_k(), first + l);
        const unsigned inside = this->entries_inside(own_line(), own_k());
#pragma unroll 1
        for (; l < count; l += SHARERS, from += SHARERS * this->job.in.plane_stride) {
            uint4 &to = own_quad(staged, l);
            if (this->is_vector(inside)) {
                __pipeline_memcpy_async(&to, from, sizeof to);
                continue;
            }
#pragma unroll
            for (unsigned e = 0; e < 4; e++)
                if (e >= inside)
                    (&to.x)[e] = 0;
#pragma unroll
            for (unsigned e = 0; e < 4; e++)
                if (e < inside)
                    __pipeline_memcpy_async(&to.x + e, from + e * this->step(), sizeof to.x);
        }
        __pipeline_commit();
    }

    /* Waits for those limbs, and flips the sign bit if it is among them. */
    __device__ static void receive(storage &staged, const xm_encode &job, unsigned first)
    {
        constexpr uint32_t SIGN = 1U << 31;
        const unsigned top = unsigned(job.in.width) - 1 - first;
        __pipeline_wait_prior(0);
        if (top < LIMBS && top % SHARERS == threadIdx.x / QUADS) {
            uint4 &x = own_quad(staged, top);
            x = {x.x ^ SIGN, x.y ^ SIGN, x.z ^ SIGN, x.w ^ SIGN};
        }
        __syncthreads();
    }

    __device__ static unsigned part()
    {
        return threadIdx.x / WARP % PARTS;
    }

    /* The Bs of products [u][0..3], for the four limbs from `l` on. */
    __device__ static uint4 fragments(const storage &staged, unsigned l, unsigned u)
    {
        return staged[(l + threadIdx.x % 4) * LIMB_STRIDE + part() * PART_STRIDE + 8 * u +
                      threadIdx.x % WARP / 4];
    }

    /* Where run i of the lane goes in plane 0. */
    __device__ int8_t *run(unsigned i) const
    {
        unsigned entry = 4 * (part() * WARP + 16 * i + threadIdx.x % 4 * 4);
        return this->out(entry / DEPTH, entry % DEPTH);
    }
};

/* ---- Byte moduli, for entries of up to 4 STEPS limbs: each warp has a part of its own ---- */

constexpr unsigned MOST_STEPS = 2; /* whose sums suit subnormal_mod ("encoding sum") */

template <bool BY_COLUMNS, unsigned STEPS>
using narrow_tile = staged_tile<BY_COLUMNS, BY_COLUMNS ? 16 : 8, BY_COLUMNS ? 64 : 128, 4 * STEPS>;

/* Modulus `index`, and with two HALVES the one eight further on. */
template <unsigned HALVES, unsigned STEPS>
__device__ __forceinline__ void narrow_round(const xm_encode &job, const uint4 (&x)[STEPS][4],
                                             int8_t *const (&runs)[2], unsigned index)
{
    const uint32_t *weights = job.table.weights + 4 * STEPS * index + threadIdx.x % 4;
    uint32_t a[STEPS][2] = {};
    for (unsigned i = 0; i < STEPS * HALVES; i++)
        a[i % STEPS][i / STEPS] = __ldg(weights + i % STEPS * 4 + i / STEPS * 32 * STEPS);
    int32_t offset0 = __ldg(job.table.offsets + index),
            offset1 = HALVES > 1 ? __ldg(job.table.offsets + index + 8) : 0;
    const subnormal_mod mods[] = {subnormal_mod(job.group.moduli[index]),
                                  subnormal_mod(job.group.moduli[index + 8])};

    uint32_t words[2 * HALVES][4];
#pragma unroll
    for (unsigned u = 0; u < 4; u++) {
        int32_t d[4][4];
        for (unsigned i = 0; i < 16; i++)
            d[i / 4][i % 4] = i % 4 < 2 ? offset0 : offset1;
        for (unsigned step = 0; step < STEPS; step++) {
            const uint32_t b[4] = {x[step][u].x, x[step][u].y, x[step][u].z, x[step][u].w};
            for (unsigned e = 0; e < 4; e++)
                mma_signed_by_unsigned(d[e], a[step][0], a[step][1], b[e], d[e]);
        }
        for (unsigned c = 0; c < 2 * HALVES; c++) {
            const subnormal_mod &mod = mods[c / 2];
            words[c][u] = pack(mod(d[0][c]), mod(d[1][c]), mod(d[2][c]), mod(d[3][c]));
        }
    }
#pragma unroll
    for (unsigned c = 0; c < 2 * HALVES; c++)
        if (unsigned plane = index + c / 2 * 8; plane < unsigned(job.group.outputs))
            store_digits(runs[c % 2] + plane * job.out.plane_stride, words[c]);
}

/* A block takes tiles that lie `stride` lines apart. The next arrives while it works on one in its
 * registers. */
template <bool BY_COLUMNS, unsigned STEPS>
__global__ void __launch_bounds__(THREADS, STEPS == 1 ? 3 : 2)
    encode_narrow(const __grid_constant__ xm_encode job, bool aligned, size_t stride)
{
    using block_tile = narrow_tile<BY_COLUMNS, STEPS>;
    __shared__ typename block_tile::storage staged;
    block_tile t(job, aligned);
    await_predecessor();
    t.request(staged, 0);
    for (bool more = true; more;) {
        block_tile::receive(staged, job, 0);
        uint4 x[STEPS][4];
        for (unsigned i = 0; i < 4 * STEPS; i++)
            x[i / 4][i % 4] = block_tile::fragments(staged, i / 4 * 4, i % 4);
        int8_t *const runs[2] = {t.run(0), t.run(1)};
        __syncthreads();
        t.first_line += stride;
        more = t.first_line < t.lines_of(job);
        if (more)
            t.request(staged, 0);

        unsigned first = 0, g = threadIdx.x % WARP / 4, outputs = unsigned(job.group.outputs);
#pragma unroll 1
        for (; first + 8 < outputs; first += 16)
            narrow_round<2>(job, x, runs, first + g);
        if (first < outputs)
            narrow_round<1>(job, x, runs, first + g);
    }
}

/* ---- Any moduli and any width ----
 * The wider the entries, the fewer parts fit shared memory, and the more warps share each part,
 * with 16 rows of the table each. */

template <bool BY_COLUMNS, unsigned PARTS>
using wide_tile =
    std::conditional_t<BY_COLUMNS,
                       staged_tile<true, PARTS == 2 ? 8 : 16, PARTS == 2 ? 32 : 64, 64 / PARTS>,
                       staged_tile<false, PARTS, 128, 64 / PARTS>>;

using sums = int32_t[4][4][4];

/* Run i of a byte modulus, whose sums are d[..][..][c]. */
__device__ __forceinline__ void store_bytes(int8_t *to, const sums &d, unsigned c,
                                            const xm_small_modulus modulus)
{
    uint32_t words[4];
#pragma unroll
    for (unsigned u = 0; u < 4; u++) {
        auto mod = [&](unsigned e) { return xm_small_mod(d[u][e][c], &modulus); };
        words[u] = pack(mod(0), mod(1), mod(2), mod(3));
    }
    store_digits(to, words);
}

/* Run i of a wider modulus, whose low and high rows are the lane's two. */
template <xm_kind KIND>
__device__ __forceinline__ void store_digit_pairs(int8_t *to, const xm_encode &job, const sums &d,
                                                  unsigned i, const xm_small_modulus modulus)
{
    uint32_t lift = xm_encode_lift(KIND, modulus.m), planes[3][4];
#pragma unroll
    for (unsigned u = 0; u < 4; u++) {
        uint32_t r[4];
        for (unsigned e = 0; e < 4; e++)
            r[e] = xm_small_mod((uint32_t(d[u][e][2 + i]) << 8) + d[u][e][i], &modulus) + lift;
        uint32_t low = pack<0>(r[0], r[1], r[2], r[3]), high = pack<1>(r[0], r[1], r[2], r[3]);
        if (KIND == XM_KIND_14) { /* digits plus 64; no byte carries ("Karatsuba digits") */
            high = 2 * high + (low >> 7 & 0x01010101);
            low &= 0x7f7f7f7f;
        }
        planes[0][u] = KIND == XM_KIND_14 ? low + 0x40404040 : low;
        planes[1][u] = KIND == XM_KIND_14 ? high + 0x40404040 : high;
        planes[2][u] = low + high;
    }
    for (unsigned p = 0; p < xm_operand_planes(KIND); p++)
        store_digits(to + p * job.out.plane_stride, planes[p]);
}

/* The gridDim.y blocks of one tile share out its rounds. They are numbered so as to run together,
 * and find its limbs in the L2 cache. A block has several rounds only if it stages all the limbs at
 * once. */
template <xm_kind KIND, bool BY_COLUMNS, unsigned PARTS>
__global__ void __launch_bounds__(THREADS, 2)
    encode_wide(const __grid_constant__ xm_encode job, bool aligned)
{
    using block_tile = wide_tile<BY_COLUMNS, PARTS>;
    constexpr unsigned STAGED_LIMBS = 64 / PARTS, ROUND_ROWS = WARPS / PARTS * 16;
    constexpr bool BYTES = KIND == XM_KIND_8;
    __shared__ typename block_tile::storage staged;
    size_t block = size_t(blockIdx.y) * gridDim.x + blockIdx.x;
    unsigned first_round = unsigned(block % gridDim.y);
    const block_tile t(job, aligned, unsigned(block / gridDim.y));
    const xm_encode_table &table = job.table;
    unsigned g = threadIdx.x % WARP / 4, width = unsigned(job.in.width);
    unsigned outputs = unsigned(job.group.outputs), rows = outputs * xm_residue_bytes(KIND);

    t.request(staged, 0);
    for (unsigned round = first_round; round * ROUND_ROWS < rows; round += gridDim.y) {
        unsigned first = round * ROUND_ROWS + threadIdx.x / WARP / PARTS * 16;
        unsigned row0 = min(first, rows) + (BYTES ? g : 2 * g), row1 = row0 + (BYTES ? 8 : 1);
        const uint32_t *weights0 = table.weights + row0 * table.row_stride + threadIdx.x % 4;
        const uint32_t *weights1 = table.weights + row1 * table.row_stride + threadIdx.x % 4;
        int32_t offset0 = __ldg(table.offsets + row0), offset1 = __ldg(table.offsets + row1);
        sums d;
#pragma unroll
        for (unsigned i = 0; i < 64; i++)
            d[i / 16][i / 4 % 4][i % 4] = i % 4 < 2 ? offset0 : offset1;

        for (unsigned base = 0; base < width; base += STAGED_LIMBS) {
            if (base > 0) {
                __syncthreads();
                t.request(staged, base);
            }
            uint32_t a[STAGED_LIMBS / 4][2];
#pragma unroll
            for (unsigned l = 0; l < STAGED_LIMBS; l += 4) {
                a[l / 4][0] = base + l < width ? __ldg(weights0 + base + l) : 0;
                a[l / 4][1] = base + l < width ? __ldg(weights1 + base + l) : 0;
            }
            if (round == first_round)
                block_tile::receive(staged, job, base);
#pragma unroll
            for (unsigned l = 0; l < STAGED_LIMBS && first < rows && base + l < width; l += 4) {
#pragma unroll
                for (unsigned u = 0; u < 4; u++) {
                    uint4 x = t.fragments(staged, l, u);
                    const uint32_t b[4] = {x.x, x.y, x.z, x.w};
                    for (unsigned e = 0; e < 4; e++)
                        mma_signed_by_unsigned(d[u][e], a[l / 4][0], a[l / 4][1], b[e], d[u][e]);
                }
            }
        }

        if (BYTES) {
#pragma unroll
            for (unsigned c = 0; c < 4; c++)
                if (unsigned index = c < 2 ? row0 : row1; index < outputs)
                    store_bytes(t.run(c % 2) + index * job.out.plane_stride, d, c,
                                job.group.moduli[index]);
        } else if (row0 < rows) {
            const xm_small_modulus modulus = job.group.moduli[row0 / 2];
            if (width > XM_SHORT_WIDTH)
#pragma unroll
                for (unsigned i = 0; i < 32; i++)
                    d[i / 8][i / 2 % 4][2 + i % 2] =
                        xm_small_mod(d[i / 8][i / 2 % 4][2 + i % 2], &modulus);
#pragma unroll
            for (unsigned i = 0; i < 2; i++)
                store_digit_pairs<KIND>(t.run(i) + row0 / 2 * xm_operand_planes(KIND) *
                                                       job.out.plane_stride,
                                        job, d, i, modulus);
        }
    }
}

constexpr size_t ENOUGH_BLOCKS = 1024;

template <bool BY_COLUMNS>
exm_status launch(const call &cuda, const xm_encode &job, void (*kernel)(xm_encode, bool),
                  dim3 grid)
{
    return cuda.launch("encoding", kernel, grid, THREADS, job, is_aligned(job.in, 4));
}

template <bool BY_COLUMNS, unsigned STEPS>
exm_status launch_narrow(const call &cuda, const xm_encode &job)
{
    constexpr size_t MOST_TILES = 4; /* for a block */
    using block_tile = narrow_tile<BY_COLUMNS, STEPS>;
    const size_t lines = block_tile::lines_of(job);
    const dim3 all = block_tile::grid(job);
    const size_t each = xm_min(xm_div_up(size_t(all.x) * all.z, 2 * ENOUGH_BLOCKS), MOST_TILES);
    const size_t stride = xm_round_up(xm_div_up(lines, each), XM_LINE_UNIT);
    return cuda.chain("encoding", encode_narrow<BY_COLUMNS, STEPS>, block_tile::grid(job, stride),
                      THREADS, job, is_aligned(job.in, 4), stride);
}

template <bool BY_COLUMNS, unsigned PARTS>
exm_status launch_wide(const call &cuda, const xm_encode &job)
{
    xm_kind kind = job.group.kind;
    dim3 grid = wide_tile<BY_COLUMNS, PARTS>::grid(job);
    size_t rounds = xm_div_up(job.group.outputs * xm_residue_bytes(kind), WARPS / PARTS * 16);
    grid.y = unsigned(job.in.width > 64 / PARTS
                          ? rounds
                          : xm_min(rounds, xm_div_up(ENOUGH_BLOCKS, size_t(grid.x) * grid.z)));
    return launch<BY_COLUMNS>(cuda, job,
                              kind == XM_KIND_8    ? encode_wide<XM_KIND_8, BY_COLUMNS, PARTS>
                              : kind == XM_KIND_14 ? encode_wide<XM_KIND_14, BY_COLUMNS, PARTS>
                                                   : encode_wide<XM_KIND_16, BY_COLUMNS, PARTS>,
                              grid);
}

template <bool BY_COLUMNS> exm_status encode_operand(const call &cuda, const xm_encode &job)
{
    if (!job.table.weights)
        return launch<BY_COLUMNS>(cuda, job,
                                  job.in.limb_size == 1 ? encode_digits<BY_COLUMNS, int8_t>
                                                        : encode_digits<BY_COLUMNS, uint32_t>,
                                  digit_tile<BY_COLUMNS>::grid(job));
    if (job.group.kind == XM_KIND_8 && job.in.width <= 4 * MOST_STEPS)
        return (job.in.width <= 4 ? launch_narrow<BY_COLUMNS, 1>
                                  : launch_narrow<BY_COLUMNS, 2>)(cuda, job);
    return (job.in.width <= 8 ? launch_wide<BY_COLUMNS, 8> : launch_wide<BY_COLUMNS, 2>)(cuda, job);
}

} // namespace

exm_status encode(xm_backend *backend, const xm_encode *job)
{
    XM_CALL(backend);
    return job->by_columns ? encode_operand<true>(cuda, *job) : encode_operand<false>(cuda, *job);
}

} // namespace xm
