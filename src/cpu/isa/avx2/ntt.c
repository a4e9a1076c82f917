/* Products by transforms in AVX2. */
#include "cpu/isa/avx2/vector.h"

#include "cpu/ntt/convert.h"
#include "cpu/ntt/multiply.h"

XM_INLINE wide_vec multiply_even(vec x, vec y)
{
    return (wide_vec)_mm256_mul_epu32((__m256i)x, (__m256i)y);
}

XM_INLINE vec low_halves(wide_vec even, wide_vec odd)
{
    return (vec)_mm256_blend_epi32((__m256i)even, _mm256_shuffle_epi32((__m256i)odd, 0xb1), 0xaa);
}

XM_INLINE vec high_halves(wide_vec even, wide_vec odd)
{
    return (vec)_mm256_blend_epi32(_mm256_shuffle_epi32((__m256i)even, 0xb1), (__m256i)odd, 0xaa);
}

XM_INLINE vec repeat(const uint32_t *from, size_t count)
{
    return count == 2   ? (vec)_mm256_broadcastq_epi64(_mm_loadu_si64(from))
           : count == 4 ? (vec)_mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)from))
                        : load(from);
}

XM_INLINE void zip(vec *x, vec *y)
{
    __m256i low = _mm256_unpacklo_epi32((__m256i)*x, (__m256i)*y);
    __m256i high = _mm256_unpackhi_epi32((__m256i)*x, (__m256i)*y);
    *x = (vec)_mm256_permute2x128_si256(low, high, 0x20);
    *y = (vec)_mm256_permute2x128_si256(low, high, 0x31);
}

XM_INLINE void unzip(vec *x, vec *y)
{
    __m256 low = _mm256_permute2f128_ps((__m256)*x, (__m256)*y, 0x20);
    __m256 high = _mm256_permute2f128_ps((__m256)*x, (__m256)*y, 0x31);
    *x = (vec)_mm256_shuffle_ps(low, high, 0x88);
    *y = (vec)_mm256_shuffle_ps(low, high, 0xdd);
}

const xm_ntt_kernels xm_avx2_ntt = {split_segments,  forward_transforms, inverse_transforms,
                                    multiply_points, convolutions,       join_segments};
