/* Elimination for a batch with a modulus for each member. Each step of the recursion is one launch
 * for all the members, and its products are those of the residues' bytes, on the tensor cores. */
#include <type_traits>

#include "gpu/digit-tiles.cuh"
#include "gpu/members/entries.cuh"
#include "gpu/members/leaf.cuh"
#include "kernel/primes.h"

namespace xm
{
namespace
{

constexpr unsigned THREADS = TILE_THREADS;

/* ---- In and out ---- */

/* An item is four neighbours in a row. */
template <unsigned LIMBS>
__global__ void load(const __grid_constant__ workspace<LIMBS> m,
                     const __grid_constant__ xm_elimination job)
{
    const xm_word_modulus modulus = m.modulus();
    const xm_limb_modulus limb_modulus = xm_as_limb_modulus(&modulus);
    XM_EACH_THREAD (index, m.side * m.cols / 4) {
        size_t row = index, col = 4 * take_remainder(row, m.cols / 4);
        const xm_members &source = col < m.side ? job.a : job.b;
        const size_t from = col < m.side ? col : col - m.side;
        const size_t at = xm_member_at(&source, blockIdx.z, row, from);
        uint64_t x[4];
#pragma unroll
        for (unsigned e = 0; e < 4; e++) {
            x[e] = row == col + e;
            if (row < job.a.first.rows && from + e < source.first.cols)
                x[e] = LIMBS == 1 ? xm_entry_mod_limb(&source.first, at + e, &limb_modulus)
                                  : xm_entry_mod(&source.first, at + e, &modulus);
        }
        for (unsigned l = 0; l < LIMBS; l++) {
            auto limb = [&](unsigned e) { return uint32_t(x[e] >> 32 * l); };
            *reinterpret_cast<uint4 *>(m.at(row, col, l)) = {limb(0), limb(1), limb(2), limb(3)};
        }
        if (col == 0)
            m.origin(row) = uint32_t(row);
        if (index == 0)
            m.so_far() = {1, 0};
    }
}

template <unsigned LIMBS>
__global__ void patch(const __grid_constant__ workspace<LIMBS> m,
                      const __grid_constant__ xm_elimination job)
{
    const size_t n = job.a.first.rows;
    XM_EACH_THREAD (i, job.patches) {
        size_t row = job.positions[2 * i], col = job.positions[2 * i + 1];
        m.set(row, col < n ? col : col - n + m.side, job.residues[blockIdx.z * job.patches + i]);
    }
}

/* An exchange of two columns of A is one of two rows of X. */
template <unsigned LIMBS>
__global__ void store(const __grid_constant__ workspace<LIMBS> m,
                      const __grid_constant__ xm_elimination job)
{
    const xm_word_modulus modulus = m.modulus();
    const auto result = m.so_far();
    auto put = [&](const xm_members &to, size_t row, size_t col, uint64_t x) {
        xm_set_signed_word(&to.first, xm_member_at(&to, blockIdx.z, row, col),
                           result.lacking ? 0 : xm_word_centre(x, &modulus));
    };
    if (blockIdx.x == 0 && threadIdx.x == 0 && job.lacking)
        job.lacking[blockIdx.z] = result.lacking;
    if (job.finds_ranks)
        return;
    if (blockIdx.x == 0 && threadIdx.x == 0)
        put(job.dets, 0, 0, result.det);
    XM_EACH_THREAD (index, job.b.first.rows * job.b.first.cols) {
        size_t row = index, col = take_remainder(row, job.b.first.cols);
        put(job.x, m.origin(row), col, m.get(row, m.side + col));
    }
}

/* ---- Products ---- */

/* A sum of one weight has up to four products of bytes for each limb of each term. */
template <unsigned LIMBS> constexpr size_t LONGEST_SUM = 8192 / LIMBS;
static_assert(LONGEST_SUM<1> * 4 * 255 * 255 <= INT32_MAX);

struct tile_job {
    xm_span rows, inner, cols; /* the first and the last from the tile's corner on */
    bool replace;
};

/* Adds the product of one limb of the left operand and one of the right. */
template <unsigned DIGITS, unsigned LIMBS>
__device__ __forceinline__ void add_limb_product(digit_tile<DIGITS> &t, const workspace<LIMBS> &m,
                                                 const tile_job &job, unsigned left, unsigned right)
{
    const unsigned line = fetched_terms::line(), first = fetched_terms::first();
    const unsigned stride = unsigned(m.cols), depth = unsigned(job.inner.end - job.inner.first);
    const bool has_row = job.rows.first + line < job.rows.end;
    const bool has_col = job.cols.first + line < job.cols.end;
    const uint32_t *of_row = m.at(job.rows.first + line, job.inner.first + first, left);
    const uint32_t *of_col = m.at(job.inner.first + first, job.cols.first + line, right);
    int terms_left = int(depth - first);
    auto fetch = [&](fetched_terms &terms) {
#pragma unroll
        for (int half = 0; half < 2; half++) {
            bool within = 4 * half < terms_left;
            uint4 four =
                has_row && within ? reinterpret_cast<const uint4 *>(of_row)[half] : uint4{};
            uint32_t(&x)[4] = terms.of_row[half], (&y)[4] = terms.of_col[half];
            x[0] = four.x, x[1] = four.y, x[2] = four.z, x[3] = four.w;
#pragma unroll
            for (unsigned i = 0; i < 4; i++)
                y[i] = has_col && within ? of_col[size_t(stride) * (4 * half + i)] : 0;
        }
        of_row += STEP, of_col += size_t(stride) * STEP, terms_left -= int(STEP);
    };
    if (!job.replace && has_row && job.cols.first + 2 * first < job.cols.end)
        prefetch_far(m.at(job.rows.first + line, job.cols.first + 2 * first, left));
    t.multiply(job.rows.end - job.rows.first, depth, job.cols.end - job.cols.first, fetch,
               [](uint32_t x) { return x; });
}

constexpr unsigned SHARE = 2 * digit_tile<1>::PAIRS; /* the entries of each thread */

template <unsigned DIGITS>
__device__ __forceinline__ void multiply_residues(uint32_t (&products)[SHARE],
                                                  const workspace<1> &m, const tile_job &job)
{
    digit_tile<DIGITS> t;
    add_limb_product(t, m, job, 0, 0);
    const xm_word_modulus word = m.modulus();
    const xm_limb_modulus modulus = xm_as_limb_modulus(&word);
    const high_weights weights(modulus);
    const xm_prime narrow = {uint32_t(modulus.n), modulus.reciprocal}; /* prime or not */
#pragma unroll
    for (unsigned i = 0; i < SHARE; i++) {
        const uint64_t total = t.total(i / 2, i % 2, weights);
        products[i] = DIGITS < 4 ? xm_prime_mod(total, &narrow) : xm_limb_mod(total, &modulus);
    }
}

/* Horner's rule, on the products of limbs that have each weight 2^(32 w). */
template <unsigned DIGITS>
__device__ __forceinline__ void multiply_residues(uint64_t (&products)[SHARE],
                                                  const workspace<2> &m, const tile_job &job)
{
    const xm_word_modulus modulus = m.modulus();
#pragma unroll 1
    for (int w = 2; w >= 0; w--) {
        digit_tile<DIGITS> t;
#pragma unroll 1
        for (int left = max(w - 1, 0); left <= min(w, 1); left++) {
            add_limb_product(t, m, job, left, w - left);
            __syncthreads();
        }
#pragma unroll
        for (unsigned i = 0; i < SHARE; i++) {
            auto sum = [&](unsigned weight) { return t.sum(i / 2, i % 2, weight); };
            uint64_t low = sum(0) + (sum(1) << 8) + (sum(2) << 16) + (sum(3) << 24);
            uint64_t high = sum(4) + (sum(5) << 8) + (sum(6) << 16);
            products[i] = xm_word_mod(((xm_double_word(products[i]) + high) << 32) + low, &modulus);
        }
    }
}

/* A block reads all of its operands before it writes, so a result of one tile's height may replace
 * the right one. */
template <unsigned DIGITS, unsigned LIMBS>
__global__ __launch_bounds__(THREADS, DIGITS < 4 ? 2 : 1) void multiply_tiles(
    const __grid_constant__ workspace<LIMBS> m, tile_job job)
{
    using tile = digit_tile<DIGITS>;
    using residue = std::conditional_t<LIMBS == 1, uint32_t, uint64_t>;
    job.rows.first += size_t(blockIdx.y) * TILE;
    job.cols.first += size_t(blockIdx.x) * TILE;
    residue products[SHARE] = {};
    multiply_residues<DIGITS>(products, m, job);

    auto place = [&](unsigned pair, unsigned limb) {
        size_t row = job.rows.first + tile::row_of(pair), col = job.cols.first + tile::col_of(pair);
        bool within = row < job.rows.end && col < job.cols.end;
        return within ? reinterpret_cast<uint2 *>(m.at(row, col, limb)) : nullptr;
    };
    __syncwarp(); /* so that the sums' registers are free before the loads, which all overlap */
    residue old[SHARE] = {};
#pragma unroll
    for (unsigned i = 0; i < tile::PAIRS * LIMBS; i++) {
        const unsigned pair = i / LIMBS, limb = i % LIMBS;
        const uint2 two = place(pair, limb) && !job.replace ? *place(pair, limb) : uint2{};
        old[2 * pair] |= residue(two.x) << 32 * limb;
        old[2 * pair + 1] |= residue(two.y) << 32 * limb;
    }
    const residue n = residue(m.modulus().n);
#pragma unroll
    for (unsigned i = 0; i < tile::PAIRS * LIMBS; i++) {
        const unsigned pair = i / LIMBS, limb = i % LIMBS;
        auto result = [&](unsigned e) {
            residue difference = old[e] - products[e] + (old[e] < products[e] ? n : 0);
            return uint32_t((job.replace ? products[e] : difference) >> 32 * limb);
        };
        if (place(pair, limb))
            *place(pair, limb) = {result(2 * pair), result(2 * pair + 1)};
    }
}

/* ---- The recursion ---- */

/* The members that the workspace holds at once. Residues have DIGITS bytes in each limb. */
template <typename Arithmetic, unsigned DIGITS> class roomful : xm_row_steps
{
  public:
    roomful(const call &cuda, const xm_elimination &job) : cuda(cuda), job(job), m(job)
    {
        static_cast<xm_row_steps &>(*this) = {LEAF, m.cols, invert_leaf<LEAF>, multiply_spans};
    }

    exm_status run() const
    {
        XM_TRY(launch_for(m.side * m.cols / 4, load<LIMBS>));
        if (job.patches > 0)
            XM_TRY(launch_for(job.patches, patch<LIMBS>));
        XM_TRY(xm_reduce_rows(this, {0, m.side}));
        return launch_for(job.finds_ranks ? 1 : m.side * job.b.first.cols + 1, store<LIMBS>);
    }

  private:
    /* A leaf's own products grow with its side squared, and are dearest for two limbs. */
    static constexpr unsigned LIMBS = sizeof(typename Arithmetic::residue) / 4, LEAF = TILE / LIMBS;

    /* A thread takes a few items, to repay its share of setting up the modulus. */
    template <typename Kernel> exm_status launch_for(size_t items, Kernel kernel) const
    {
        const size_t wanted = xm_round_up(xm_div_up(items, 4), WARP);
        const unsigned threads = unsigned(xm_min(wanted, THREADS));
        return cuda.launch("elimination in a batch", kernel,
                           {blocks_for(wanted, threads), 1, unsigned(job.moduli.count)}, threads, m,
                           job);
    }

    /* By the smallest kernel that holds the block. */
    template <unsigned SIDE> static exm_status invert_leaf(const xm_row_steps *steps, xm_span block)
    {
        const roomful &r = *static_cast<const roomful *>(steps);
        const unsigned side = unsigned(block.end - block.first);
        if constexpr (leaf<Arithmetic, SIDE>::THREADS > WARP)
            if (side <= SIDE / 2)
                return invert_leaf<SIDE / 2>(steps, block);
        return r.cuda.launch("inverting blocks", invert_block<Arithmetic, SIDE>,
                             {1, 1, unsigned(r.job.moduli.count)}, leaf<Arithmetic, SIDE>::THREADS,
                             r.m, unsigned(block.first), side);
    }

    static exm_status multiply_spans(const xm_row_steps *steps, xm_span rows, xm_span inner,
                                     xm_span cols)
    {
        const roomful &r = *static_cast<const roomful *>(steps);
        dim3 grid(blocks_for(cols.end - cols.first, TILE), blocks_for(rows.end - rows.first, TILE),
                  unsigned(r.job.moduli.count));
        for (size_t k = inner.first; k < inner.end; k += LONGEST_SUM<LIMBS>) {
            const xm_span terms = {k, xm_min(k + LONGEST_SUM<LIMBS>, inner.end)};
            XM_TRY(r.cuda.launch("a product in a batch", multiply_tiles<DIGITS, LIMBS>, grid,
                                 THREADS, r.m,
                                 tile_job{rows, terms, cols, rows.first == inner.first}));
        }
        return EXM_OK;
    }

    const call &cuda;
    const xm_elimination &job;
    const workspace<LIMBS> m;
};

template <typename Arithmetic>
exm_status eliminate_limbs(const call &cuda, const xm_elimination &job)
{
    return xm_residue_size_of(&job.moduli) == XM_THREE_BYTES
               ? roomful<Arithmetic, 3>(cuda, job).run()
               : roomful<Arithmetic, 4>(cuda, job).run();
}

exm_status eliminate_roomful(const call &cuda, const xm_elimination &job)
{
    if (xm_residue_size_of(&job.moduli) == XM_EIGHT_BYTES)
        return roomful<word_arithmetic, 4>(cuda, job).run();
    return job.moduli.odd && job.moduli.largest >> 31 == 0
               ? eliminate_limbs<short_arithmetic>(cuda, job)
               : eliminate_limbs<limb_arithmetic>(cuda, job);
}

} // namespace

exm_status eliminate(xm_backend *backend, const xm_elimination *job)
{
    XM_CALL(backend);
    const size_t room = xm_min(job->room, XM_MOST_ROOM);
    for (size_t first = 0; first < job->moduli.count; first += room)
        XM_TRY(eliminate_roomful(cuda, xm_elimination_from(job, first, room)));
    return EXM_OK;
}

} // namespace xm
