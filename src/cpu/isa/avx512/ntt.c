/* Products by transforms in AVX-512. */
#include "cpu/isa/avx512/vector.h"

#include "cpu/ntt/convert.h"
#include "cpu/ntt/multiply.h"

static const vec lane = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

XM_INLINE wide_vec multiply_even(vec x, vec y)
{
    return (wide_vec)_mm512_mul_epu32((__m512i)x, (__m512i)y);
}

XM_INLINE vec low_halves(wide_vec even, wide_vec odd)
{
    return (vec)_mm512_mask_shuffle_epi32((__m512i)even, 0xaaaa, (__m512i)odd, _MM_PERM_CDAB);
}

XM_INLINE vec high_halves(wide_vec even, wide_vec odd)
{
    return (vec)_mm512_mask_shuffle_epi32((__m512i)odd, 0x5555, (__m512i)even, _MM_PERM_CDAB);
}

XM_INLINE vec repeat(const uint32_t *from, size_t count)
{
    return count == 2   ? (vec)_mm512_broadcastq_epi64(_mm_loadu_si64(from))
           : count == 4 ? (vec)_mm512_broadcast_i32x4(_mm_loadu_si128((const __m128i *)from))
           : count == 8 ? (vec)_mm512_broadcast_i64x4(_mm256_loadu_si256((const __m256i *)from))
                        : load(from);
}

/* Indices from 16 up choose lanes of y. */
XM_INLINE void permute(vec *x, vec *y, vec first, vec second)
{
    __m512i u = (__m512i)*x, v = (__m512i)*y;
    *x = (vec)_mm512_permutex2var_epi32(u, (__m512i)first, v);
    *y = (vec)_mm512_permutex2var_epi32(u, (__m512i)second, v);
}

XM_INLINE void zip(vec *x, vec *y)
{
    vec first = lane / 2 + lane % 2 * LANES;
    permute(x, y, first, first + LANES / 2);
}

XM_INLINE void unzip(vec *x, vec *y)
{
    permute(x, y, 2 * lane, 2 * lane + 1);
}

const xm_ntt_kernels xm_avx512_ntt = {split_segments,  forward_transforms, inverse_transforms,
                                      multiply_points, convolutions,       join_segments};
