/* The formulas: Karatsuba's, and five products for x^4 - 1. */
#include "poly/schemes.h"

static const xm_scheme karatsuba = {
    .products = 3,
    .length = 3,
    .forward = {{1, 0}, {1, 1}, {0, 1}},
    .backward = {{1, 0, 0}, {-1, 1, -1}, {0, 0, 1}},
    .forward_bits = 1,
    .backward_bits = 2,
};

/* The values at 1 and -1, and Karatsuba's three for the remainders mod x^2 + 1 ("five products").
 */
static const xm_scheme five = {
    .products = 5,
    .length = 4,
    .forward = {{1, 1, 1, 1}, {1, -1, 1, -1}, {1, 0, -1, 0}, {0, 1, 0, -1}, {1, 1, -1, -1}},
    .backward = {{1, 1, 2, -2, 0}, {1, -1, -2, -2, 2}, {1, 1, -2, 2, 0}, {1, -1, 2, 2, -2}},
    .halvings = 2,
    .forward_bits = 2,
    .backward_bits = 1,
};

const xm_scheme *xm_scheme_for(const exm_ring *ring, size_t a_length, size_t b_length)
{
    if (a_length == 2 && b_length == 2)
        return &karatsuba;
    return ring->degree == 4 && ring->wrap == 1 && a_length * b_length > 5 ? &five : NULL;
}
