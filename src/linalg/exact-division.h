/* Exact division by a word, as a shift and a product by an inverse mod a power of two. */
#ifndef XM_LINALG_EXACT_DIVISION_H
#define XM_LINALG_EXACT_DIVISION_H

#include <stdint.h>

/* The inverse of an odd number mod 2^64. Each of Newton's steps doubles the bits that are right. */
static inline uint64_t xm_odd_inverse(uint64_t odd)
{
    uint64_t inverse = 3 * odd ^ 2;
    for (int bits = 5; bits < 64; bits *= 2)
        inverse *= 2 - inverse * odd;
    return inverse;
}

#endif
