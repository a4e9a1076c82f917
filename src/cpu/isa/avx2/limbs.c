/* Limb arithmetic in AVX2. */
#include "cpu/isa/avx2/vector.h"

enum { WIDE_LANES = 4, WIDEST_FACTOR = 96, WIDEST_DIVISOR = 40 };

typedef uint64_t lane __attribute__((vector_size(32)));
typedef __m256d real;

XM_INLINE bool any_set(vec x)
{
    return !_mm256_testz_si256((__m256i)x, (__m256i)x);
}

XM_INLINE bool any(lane x)
{
    return any_set((vec)x);
}

XM_INLINE lane widen(vec x)
{
    return (lane)_mm256_cvtepu32_epi64(_mm256_castsi256_si128((__m256i)x));
}

XM_INLINE vec narrow(lane x)
{
    return (vec)_mm256_permutevar8x32_epi32((__m256i)x, (__m256i)(vec){0, 2, 4, 6, 0, 2, 4, 6});
}

XM_INLINE lane load_wide(const uint32_t *from)
{
    return (lane)_mm256_cvtepu32_epi64(_mm_loadu_si128((const __m128i *)from));
}

XM_INLINE void store_wide(uint32_t *to, lane x)
{
    _mm_storeu_si128((__m128i *)to, _mm256_castsi256_si128((__m256i)narrow(x)));
}

XM_INLINE lane times(lane x, lane y)
{
    return (lane)_mm256_mul_epu32((__m256i)x, (__m256i)y);
}

XM_INLINE vec low_halves(signed_pairs even, signed_pairs odd)
{
    return (vec)_mm256_blend_epi32((__m256i)even, _mm256_shuffle_epi32((__m256i)odd, 0xb1), 0xaa);
}

/* AVX2 converts no 64-bit integers, but the mantissa of 2^52 + x is x. */
#define BITS_OF_2_TO_52 UINT64_C(0x4330000000000000)

XM_INLINE real to_real(lane x)
{
    return (real)(x | BITS_OF_2_TO_52) - 0x1p52;
}

XM_INLINE real multiply_add(real x, real y, real z)
{
    return _mm256_fmadd_pd(x, y, z);
}

XM_INLINE lane floor_of(real x)
{
    return (lane)(_mm256_floor_pd(x) + 0x1p52) ^ BITS_OF_2_TO_52;
}

#define multiply_specially(run) 0

#include "cpu/limbs/combine.h"
#include "cpu/limbs/digits.h"
#include "cpu/limbs/division.h"
#include "cpu/limbs/mix.h"
#include "cpu/limbs/sums.h"
#include "cpu/limbs/words.h"

const xm_limb_kernels xm_avx2_limbs = {add,     add_mod,    add_mod_word,  reduce_mod_word, shift,
                                       compare, measure,    multiply,      divide,          combine,
                                       mix,     WIDE_LANES, WIDEST_FACTOR, WIDEST_DIVISOR};
