/* Portable limb arithmetic: sums and divisions in vectors of 128 bits, and products by GMP on
 * magnitudes that those prepare. */
#if defined(__SSE2__)
#include <emmintrin.h>
#elif defined(__ARM_NEON)
#include <arm_neon.h>
#endif

#define LANES 4
#include "cpu/isa/generic/vector.h"

enum { WIDE_LANES = 2, WIDEST_FACTOR = 32, WIDEST_DIVISOR = 8 };

typedef uint64_t lane __attribute__((vector_size(16)));
typedef double real __attribute__((vector_size(16)));

XM_INLINE bool any(lane x)
{
    return x[0] | x[1];
}

XM_INLINE bool any_set(vec x)
{
    return any((lane)x);
}

XM_INLINE lane widen(vec x)
{
    return (lane)(vec){x[0], x[0], x[1], x[1]} & UINT32_MAX;
}

XM_INLINE vec narrow(lane x)
{
    return (vec){((vec)x)[0], ((vec)x)[2], ((vec)x)[0], ((vec)x)[2]};
}

XM_INLINE lane load_wide(const uint32_t *from)
{
    uint64_t pair;
    memcpy(&pair, from, sizeof pair);
    return widen((vec)(lane){pair});
}

XM_INLINE void store_wide(uint32_t *to, lane x)
{
    uint64_t pair = ((lane)narrow(x))[0];
    memcpy(to, &pair, sizeof pair);
}

/* Compilers do not see that the upper halves are zero, and would multiply them too. */
XM_INLINE lane times(lane x, lane y)
{
#if defined(__SSE2__)
    return (lane)_mm_mul_epu32((__m128i)x, (__m128i)y);
#elif defined(__ARM_NEON)
    return (lane)vmull_u32(vmovn_u64((uint64x2_t)x), vmovn_u64((uint64x2_t)y));
#else
    return x * y;
#endif
}

/* SSE2 converts no vectors of 64-bit integers, but the mantissa of 2^52 + x is x. */
XM_INLINE real to_real(lane x)
{
    return (real)(x | (lane)(real){0x1p52, 0x1p52}) - 0x1p52;
}

XM_INLINE real multiply_add(real x, real y, real z)
{
    return x * y + z;
}

XM_INLINE lane floor_of(real x)
{
    return (lane){(uint64_t)(int64_t)x[0], (uint64_t)(int64_t)x[1]};
}

#include "cpu/limbs/combine.h"
#include "cpu/limbs/division.h"
#include "cpu/limbs/magnitudes.h"
#include "cpu/limbs/mix.h"
#include "cpu/limbs/sums.h"
#include "cpu/limbs/words.h"

const xm_limb_kernels xm_generic_limbs = {
    add,    add_mod, add_mod_word, reduce_mod_word, shift,         compare,       measure, multiply,
    divide, combine, mix,          WIDE_LANES,      WIDEST_FACTOR, WIDEST_DIVISOR};
