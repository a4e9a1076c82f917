/* The instructions that the conversions and the elimination mod many primes are built from. */
#ifndef XM_GPU_MMA_CUH
#define XM_GPU_MMA_CUH

#include "kernel/residue.h"

namespace xm
{

/* D (16 x 8) = A (16 x 16 bytes) B (16 x 8 bytes) + C, across a warp. Lane 4g + t gives word t of
 * rows g and g + 8 of A, and of column g of B. It holds columns 2t and 2t + 1 of row g of C and D,
 * and then those of row g + 8. Turing has only the half with eight rows. */
#if __CUDA_ARCH__ >= 800
#define XM_MMA(types)                                                   \
    asm volatile("mma.sync.aligned.m16n8k16.row.col.s32." types ".s32 " \
                 "{%0, %1, %2, %3}, {%4, %5}, {%6}, {%7, %8, %9, %10};" \
                 : "=r"(d[0]), "=r"(d[1]), "=r"(d[2]), "=r"(d[3])       \
                 : "r"(a0), "r"(a1), "r"(b), "r"(c[0]), "r"(c[1]), "r"(c[2]), "r"(c[3]))
#else
#define XM_MMA(types)                                          \
    for (unsigned i = 0; i < 4; i += 2)                        \
    asm volatile("mma.sync.aligned.m8n8k16.row.col.s32." types \
                 ".s32 {%0, %1}, {%2}, {%3}, {%4, %5};"        \
                 : "=r"(d[i]), "=r"(d[i + 1])                  \
                 : "r"(i ? a1 : a0), "r"(b), "r"(c[i]), "r"(c[i + 1]))
#endif

__device__ __forceinline__ void mma_signed_by_unsigned(int32_t (&d)[4], uint32_t a0, uint32_t a1,
                                                       uint32_t b, const int32_t (&c)[4])
{
    XM_MMA("s8.u8");
}

__device__ __forceinline__ void mma_unsigned_by_signed(int32_t (&d)[4], uint32_t a0, uint32_t a1,
                                                       uint32_t b, const int32_t (&c)[4])
{
    XM_MMA("u8.s8");
}

/* D += A B for unsigned bytes and twice the depth: each lane gives two words in place of one. */
__device__ __forceinline__ void mma_unsigned_deep(int32_t (&d)[4], uint2 upper, uint2 lower,
                                                  uint2 column)
{
#if __CUDA_ARCH__ >= 800
    asm volatile("mma.sync.aligned.m16n8k32.row.col.s32.u8.u8.s32 "
                 "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+r"(d[0]), "+r"(d[1]), "+r"(d[2]), "+r"(d[3])
                 : "r"(upper.x), "r"(lower.x), "r"(upper.y), "r"(lower.y), "r"(column.x),
                   "r"(column.y));
#else
    auto add = [&d, &c = d](uint32_t a0, uint32_t a1, uint32_t b) { XM_MMA("u8.u8"); };
    add(upper.x, lower.x, column.x);
    add(upper.y, lower.y, column.y);
#endif
}

#undef XM_MMA

/* The same for bits, 256 deep: D gains the count of ones in the AND of a row and a column. Turing
 * lacks it. */
__device__ __forceinline__ void mma_bits(int32_t *d, uint2 upper, uint2 lower, uint2 column)
{
#if __CUDA_ARCH__ >= 800
    asm volatile("mma.sync.aligned.m16n8k256.row.col.s32.b1.b1.s32.and.popc "
                 "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+r"(d[0]), "+r"(d[1]), "+r"(d[2]), "+r"(d[3])
                 : "r"(upper.x), "r"(lower.x), "r"(upper.y), "r"(lower.y), "r"(column.x),
                   "r"(column.y));
#else
    __trap();
#endif
}

/* A word that other blocks read or write meanwhile. It is never torn, nor taken from a stale cache.
 */
__device__ __forceinline__ unsigned long long load_relaxed(const unsigned long long *address)
{
    unsigned long long value;
    asm volatile("ld.relaxed.gpu.global.b64 %0, [%1];" : "=l"(value) : "l"(address));
    return value;
}

__device__ __forceinline__ void store_relaxed(unsigned long long *address, unsigned long long value)
{
    asm volatile("st.relaxed.gpu.global.b64 [%0], %1;" ::"l"(address), "l"(value));
}

__device__ __forceinline__ void prefetch_far(const void *address)
{
    asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

/* x mod m, for x below 2^20 and m up to 256, in two instructions. Read as a float, x is a subnormal
 * number, and products of those round to integers ("subnormal quotient"). */
struct subnormal_mod {
    float inverse, negated;

    __device__ explicit subnormal_mod(const xm_small_modulus &modulus)
    {
        inverse = __uint2float_ru(modulus.reciprocal + 1) * 0x1p-32f;
        negated = -float(modulus.m);
    }

    __device__ uint32_t operator()(uint32_t x) const
    {
        float value = __uint_as_float(x), r;
        asm("mul.rm.f32 %0, %1, %2;" : "=f"(r) : "f"(value), "f"(inverse));
        asm("fma.rn.f32 %0, %0, %1, %2;" : "+f"(r) : "f"(negated), "f"(value));
        return __float_as_uint(r);
    }
};

/* Byte BYTE of each of four words, as one word. */
template <unsigned BYTE = 0>
__device__ __forceinline__ uint32_t pack(uint32_t b0, uint32_t b1, uint32_t b2, uint32_t b3)
{
    constexpr unsigned pair = 0x40 + 0x11 * BYTE;
    return __byte_perm(__byte_perm(b0, b1, pair), __byte_perm(b2, b3, pair), 0x5410);
}

/* Byte j of word i becomes byte i of word j. */
__device__ __forceinline__ void transpose_bytes(uint32_t (&x)[4])
{
    uint32_t low01 = __byte_perm(x[0], x[1], 0x5140), high01 = __byte_perm(x[0], x[1], 0x7362);
    uint32_t low23 = __byte_perm(x[2], x[3], 0x5140), high23 = __byte_perm(x[2], x[3], 0x7362);
    x[0] = __byte_perm(low01, low23, 0x5410);
    x[1] = __byte_perm(low01, low23, 0x7632);
    x[2] = __byte_perm(high01, high23, 0x5410);
    x[3] = __byte_perm(high01, high23, 0x7632);
}

} // namespace xm

#endif
