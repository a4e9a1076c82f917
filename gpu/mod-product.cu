/* Small products mod a word: one, or a whole batch, in a launch. */
#include <type_traits>

#include "gpu/digit-tiles.cuh"
#include "gpu/members/entries.cuh"
#include "kernel/panel.h"

namespace xm
{
namespace
{

static_assert(size_t(XM_MOD_PRODUCT_TERMS) * 4 * 255 * 255 <= INT32_MAX);

/* Does tile blockIdx.x of C. */
template <unsigned DIGITS>
__device__ __forceinline__ void multiply_tile(const xm_mod_product &job,
                                              const high_weights &weights, unsigned tiles_across)
{
    using limb = std::conditional_t<DIGITS == 1, int8_t, int32_t>;
    using tile = digit_tile<DIGITS>;
    const xm_planes &a = job.a, &b = job.b, &c = job.c;
    const size_t top = size_t(blockIdx.x / tiles_across) * TILE, rows = c.rows - top;
    const size_t left = size_t(blockIdx.x % tiles_across) * TILE, cols = c.cols - left;

    const unsigned line = fetched_terms::line(), first = fetched_terms::first();
    const limb *of_row = static_cast<const limb *>(a.data) + xm_at(&a, top + line, first);
    const limb *of_col = static_cast<const limb *>(b.data) + xm_at(&b, first, left + line);
    int terms_left = int(a.cols) - int(first);
    auto fetch = [&](fetched_terms &terms) {
        const int in_row = line < rows ? terms_left : 0, in_col = line < cols ? terms_left : 0;
#pragma unroll
        for (int i = 0; i < 8; i++) {
            terms.of_row[i / 4][i % 4] = i < in_row ? of_row[i] : 0;
            terms.of_col[i / 4][i % 4] = i < in_col ? of_col[i * b.row_stride] : 0;
        }
        of_row += STEP, of_col += STEP * b.row_stride, terms_left -= int(STEP);
    };

    /* The thread's entries lie at fixed distances from its first. The old ones are asked for now,
     * so that they arrive during the product. */
    const unsigned own_row = tile::row_of(0), own_col = tile::col_of(0);
    limb *const corner = static_cast<limb *>(c.data) + xm_at(&c, top + own_row, left + own_col);
    const int rows_left = int(xm_min(rows, TILE) - own_row),
              cols_left = int(xm_min(cols, TILE) - own_col);
    auto each_entry = [&](auto visit) {
#pragma unroll
        for (int i = 0; i < int(2 * tile::PAIRS); i++) {
            const int down = i / 4 * 8, across = i / 2 % 2 * 8 + i % 2;
            visit(i, corner + down * c.row_stride + across, down < rows_left && across < cols_left);
        }
    };
    int32_t old[2 * tile::PAIRS];
    const bool updates = job.update != XM_ASSIGN;
    each_entry(
        [&](int i, const limb *entry, bool within) { old[i] = within && updates ? *entry : 0; });

    tile t;
    t.multiply(rows, unsigned(a.cols), cols, fetch,
               [&](uint32_t x) { return xm_limb_lift(x, &job.modulus); });

    /* The result is sign (A B + sign C). The bias centres it by the one reduction. */
    const int32_t sign = job.update == XM_SUBMUL ? -1 : 1;
    const uint32_t bias = uint32_t((job.modulus.n - (sign < 0)) / 2);
    each_entry([&](int i, limb *entry, bool within) {
        uint64_t x = job.modulus.n + bias + uint64_t(int64_t(sign) * old[i]);
        x += t.total(i / 2, i % 2, weights);
        const uint32_t result = uint32_t(sign) * (xm_limb_mod(x, &job.modulus) - bias);
        if (within)
            *entry = limb(result);
    });
}

template <unsigned DIGITS>
__global__ __launch_bounds__(TILE_THREADS, DIGITS < 4 ? 2 : 1) void multiply_tiles(
    const __grid_constant__ xm_mod_product job, high_weights weights, unsigned tiles_across)
{
    await_predecessor();
    multiply_tile<DIGITS>(job, weights, tiles_across);
}

/* ---- Batches ---- */

/* blockIdx.y is the member. */
template <unsigned DIGITS>
__global__ __launch_bounds__(TILE_THREADS, DIGITS < 4 ? 2 : 1) void multiply_member_tiles(
    const __grid_constant__ xm_member_product job, unsigned tiles_across)
{
    const xm_word_modulus modulus = xm_modulus_at(&job.moduli, blockIdx.y);
    const xm_mod_product member = {xm_member(&job.c, blockIdx.y), xm_member(&job.a, blockIdx.y),
                                   xm_member(&job.b, blockIdx.y), job.update,
                                   xm_as_limb_modulus(&modulus)};
    multiply_tile<DIGITS>(member, high_weights(member.modulus), tiles_across);
}

/* For moduli past a limb, and for members that would leave most of a tile empty. */
__global__ void multiply_member_entries(const __grid_constant__ xm_member_product job)
{
    XM_EACH_THREAD (index, entries_in(job.moduli, job.c)) {
        const member_entry e(index, job.c);
        const xm_word_modulus modulus = xm_modulus_at(&job.moduli, e.member);
        auto residue = [&](const xm_members &m, size_t row, size_t col) {
            size_t at = xm_member_at(&m, e.member, row, col);
            return xm_word_lift(xm_word_at(&m.first, at, 0), &modulus);
        };
        xm_word_sum sum = {};
        for (size_t k = 0; k < job.a.first.cols; k++)
            xm_word_sum_add(&sum, residue(job.a, e.row, k), residue(job.b, k, e.col));
        uint64_t x = xm_word_sum_mod(&sum, &modulus);
        if (job.update != XM_ASSIGN)
            x = xm_word_sub(residue(job.c, e.row, e.col),
                            job.update == XM_SUBMUL ? x : modulus.n - x, &modulus);
        xm_set_signed_word(&job.c.first, e.in(job.c), xm_word_centre(x, &modulus));
    }
}

bool suits_tiles(const xm_member_product &job)
{
    constexpr size_t LEAST_PRODUCTS = 4096;
    const xm_planes &a = job.a.first, &b = job.b.first, &c = job.c.first;
    const size_t in_tile = xm_min(c.rows, TILE) * xm_min(c.cols, TILE) * xm_min(a.cols, TILE);
    return in_tile >= LEAST_PRODUCTS && job.moduli.largest <= uint64_t(1) << 32 && a.width == 1 &&
           b.width == 1 && c.width == 1 && a.limb_size == c.limb_size && b.limb_size == c.limb_size;
}

/* A kernel of one digit takes planes of bytes, and the others planes of limbs. */
exm_status multiply_by_tiles(const call &cuda, const xm_member_product &job)
{
    static constexpr decltype(&multiply_member_tiles<1>) kernels[] = {
        multiply_member_tiles<1>, multiply_member_tiles<2>, multiply_member_tiles<3>,
        multiply_member_tiles<4>};
    const size_t m = job.c.first.rows, k = job.a.first.cols, n = job.c.first.cols;
    const size_t digits = xm_div_up(xm_bit_length(job.moduli.largest - 1), 8);
    const auto kernel = kernels[job.c.first.limb_size == 1 ? 0 : xm_max(digits, 2) - 1];
    const unsigned across = blocks_for(n, TILE);
    for (size_t done = 0; done < k; done += XM_MOD_PRODUCT_TERMS) {
        const size_t terms = xm_min(XM_MOD_PRODUCT_TERMS, k - done);
        const xm_member_product part = {
            job.moduli, job.c, xm_members_window(&job.a, 0, done, m, terms),
            xm_members_window(&job.b, done, 0, terms, n),
            done > 0 && job.update == XM_ASSIGN ? XM_ADDMUL : job.update};
        XM_TRY(cuda.launch("a batch of products", kernel,
                           {across * blocks_for(m, TILE), unsigned(job.moduli.count)}, TILE_THREADS,
                           part, across));
    }
    return EXM_OK;
}

} // namespace

exm_status multiply_mod(xm_backend *backend, const xm_mod_product *job)
{
    XM_CALL(backend);
    static constexpr decltype(&multiply_tiles<1>) kernels[] = {
        multiply_tiles<1>, multiply_tiles<2>, multiply_tiles<3>, multiply_tiles<4>};
    unsigned across = blocks_for(job->c.cols, TILE);
    return cuda.chain("a product mod a limb",
                      kernels[xm_div_up(xm_bit_length(job->modulus.n - 1), 8) - 1],
                      across * blocks_for(job->c.rows, TILE), TILE_THREADS, *job,
                      high_weights(job->modulus), across);
}

exm_status multiply_members(xm_backend *backend, const xm_member_product *job)
{
    XM_CALL(backend);
    if (!suits_tiles(*job))
        return cuda.launch("a batch of products", multiply_member_entries,
                           blocks_for(entries_in(job->moduli, job->c), TILE_THREADS), TILE_THREADS,
                           *job);
    for (size_t first = 0; first < job->moduli.count; first += XM_MOST_ROOM)
        XM_TRY(multiply_by_tiles(cuda, xm_member_product_from(job, first, XM_MOST_ROOM)));
    return EXM_OK;
}

} // namespace xm
