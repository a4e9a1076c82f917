/* Kernels for AVX2. Its product of bytes saturates, so it multiplies 16-bit words. */
#include "cpu/avx2.h"

#define KEEP_IN_REGISTER(x) __asm__("" : "+x"(x))

XM_INLINE vec multiply_pairs(vec x, vec y)
{
    return (vec)_mm256_madd_epi16((__m256i)x, (__m256i)y);
}

#include "cpu/words.h"

#include "cpu/decode.h"
#include "cpu/encode.h"
#include "cpu/thin.h"

const xm_cpu_kernels xm_avx2_kernels = {
    .name = "avx2",
    .encode = encode,
    .multiply = multiply,
    .decode = decode,
    .multiply_thin = multiply_thin,
    .block_rows = BLOCK_ROWS,
};
