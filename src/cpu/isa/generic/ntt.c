/* Products by transforms in the compiler's own vectors of 128 bits. */
#define LANES 4
#include "cpu/isa/generic/vector.h"

#include "cpu/ntt/convert.h"
#include "cpu/ntt/multiply.h"

/* Compilers do not find the widening product by themselves. */
#if defined __SSE2__
#include <emmintrin.h>
#elif defined __aarch64__
#include <arm_neon.h>
#endif

XM_INLINE wide_vec multiply_even(vec x, vec y)
{
#if defined __SSE2__
    return (wide_vec)_mm_mul_epu32((__m128i)x, (__m128i)y);
#elif defined __aarch64__
    return (wide_vec)vmull_u32(vmovn_u64((uint64x2_t)x), vmovn_u64((uint64x2_t)y));
#else
    return ((wide_vec)x & UINT32_MAX) * ((wide_vec)y & UINT32_MAX);
#endif
}

XM_INLINE vec low_halves(wide_vec even, wide_vec odd)
{
    return (vec)((even & UINT32_MAX) | odd << 32);
}

XM_INLINE vec high_halves(wide_vec even, wide_vec odd)
{
    return (vec)(even >> 32 | (odd & ~(uint64_t)UINT32_MAX));
}

XM_INLINE vec repeat(const uint32_t *from, size_t count)
{
    return count == 2 ? (vec){from[0], from[1], from[0], from[1]} : load(from);
}

XM_INLINE void zip(vec *x, vec *y)
{
    vec u = *x, v = *y;
    *x = (vec){u[0], v[0], u[1], v[1]};
    *y = (vec){u[2], v[2], u[3], v[3]};
}

XM_INLINE void unzip(vec *x, vec *y)
{
    vec u = *x, v = *y;
    *x = (vec){u[0], u[2], v[0], v[2]};
    *y = (vec){u[1], u[3], v[1], v[3]};
}

const xm_ntt_kernels xm_generic_ntt = {split_segments,  forward_transforms, inverse_transforms,
                                       multiply_points, convolutions,       join_segments};
