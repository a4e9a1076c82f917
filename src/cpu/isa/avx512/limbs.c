/* Limb arithmetic in AVX-512. */
#include "cpu/isa/avx512/vector.h"

enum { WIDE_LANES = 8, WIDEST_FACTOR = 96, WIDEST_DIVISOR = 96 };

typedef uint64_t lane __attribute__((vector_size(64)));
typedef __m512d real;

XM_INLINE bool any_set(vec x)
{
    return _mm512_test_epi32_mask((__m512i)x, (__m512i)x) != 0;
}

XM_INLINE bool any(lane x)
{
    return any_set((vec)x);
}

XM_INLINE lane load_wide(const uint32_t *from)
{
    return (lane)_mm512_cvtepu32_epi64(_mm256_loadu_si256((const __m256i *)from));
}

XM_INLINE void store_wide(uint32_t *to, lane x)
{
    _mm256_storeu_si256((__m256i *)to, _mm512_cvtepi64_epi32((__m512i)x));
}

XM_INLINE lane widen(vec x)
{
    return (lane)_mm512_cvtepu32_epi64(_mm512_castsi512_si256((__m512i)x));
}

XM_INLINE vec narrow(lane x)
{
    return (vec)_mm512_zextsi256_si512(_mm512_cvtepi64_epi32((__m512i)x));
}

XM_INLINE lane times(lane x, lane y)
{
    return (lane)_mm512_mul_epu32((__m512i)x, (__m512i)y);
}

XM_INLINE vec low_halves(signed_pairs even, signed_pairs odd)
{
    return (vec)_mm512_mask_shuffle_epi32((__m512i)even, 0xaaaa, (__m512i)odd, _MM_PERM_CDAB);
}

XM_INLINE real to_real(lane x)
{
    return _mm512_cvtepu64_pd((__m512i)x);
}

XM_INLINE real multiply_add(real x, real y, real z)
{
    return _mm512_fmadd_pd(x, y, z);
}

XM_INLINE lane floor_of(real x)
{
    return (lane)_mm512_cvttpd_epu64(x);
}

#include "cpu/isa/avx512/ifma.h"
#define multiply_specially multiply_by_ifma

#include "cpu/limbs/combine.h"
#include "cpu/limbs/digits.h"
#include "cpu/limbs/division.h"
#include "cpu/limbs/mix.h"
#include "cpu/limbs/sums.h"
#include "cpu/limbs/words.h"

const xm_limb_kernels xm_avx512_limbs = {
    add,    add_mod, add_mod_word, reduce_mod_word, shift,         compare,       measure, multiply,
    divide, combine, mix,          WIDE_LANES,      WIDEST_FACTOR, WIDEST_DIVISOR};
