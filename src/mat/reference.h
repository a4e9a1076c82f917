/* The schoolbook product on GMP. It shares nothing with the engine, and exists to check it. */
#ifndef XM_MAT_REFERENCE_H
#define XM_MAT_REFERENCE_H

#include "exactmat.h"

/* C (m x n) = A (m x k) B (k x n), reduced into 0..modulus-1 unless the modulus is 0. The arrays
 * are initialised and row-major, and C overlaps neither input. */
void xm_reference_mul(mpz_ptr c, mpz_srcptr a, mpz_srcptr b, size_t m, size_t k, size_t n,
                      const mpz_t modulus);

#endif
