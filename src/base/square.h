/* Transposes a square of four limbs a side, in the compiler's own vectors. */
#ifndef XM_BASE_SQUARE_H
#define XM_BASE_SQUARE_H

#include "base/sizes.h"

typedef uint32_t xm_four_limbs __attribute__((vector_size(16)));

#ifdef __clang__
#define XM_SHUFFLE __builtin_shufflevector
#else
#define XM_SHUFFLE(x, y, ...) __builtin_shuffle(x, y, (xm_four_limbs){__VA_ARGS__})
#endif

XM_INLINE void xm_transpose_square(xm_four_limbs x[4])
{
    xm_four_limbs a = XM_SHUFFLE(x[0], x[2], 0, 4, 1, 5), b = XM_SHUFFLE(x[0], x[2], 2, 6, 3, 7);
    xm_four_limbs c = XM_SHUFFLE(x[1], x[3], 0, 4, 1, 5), d = XM_SHUFFLE(x[1], x[3], 2, 6, 3, 7);
    x[0] = XM_SHUFFLE(a, c, 0, 4, 1, 5);
    x[1] = XM_SHUFFLE(a, c, 2, 6, 3, 7);
    x[2] = XM_SHUFFLE(b, d, 0, 4, 1, 5);
    x[3] = XM_SHUFFLE(b, d, 2, 6, 3, 7);
}

#endif
