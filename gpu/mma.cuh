/* The tensor-core instruction and the byte shuffles that the conversions are built from. */
#ifndef XM_GPU_MMA_CUH
#define XM_GPU_MMA_CUH

#include <cstdint>

namespace xm
{

/* D (16 x 8) += A (16 x 16 bytes) B (16 x 8 bytes), across a warp. Lane 4g + t gives word t of rows
 * g and g + 8 of A, and of column g of B. It holds columns 2t and 2t + 1 of row g of D, and then
 * those of row g + 8. Turing has only the half with eight rows. */
#if __CUDA_ARCH__ >= 800
#define XM_MMA(types, d, a0, a1, b)                                     \
    asm volatile("mma.sync.aligned.m16n8k16.row.col.s32." types ".s32 " \
                 "{%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"  \
                 : "+r"(d[0]), "+r"(d[1]), "+r"(d[2]), "+r"(d[3])       \
                 : "r"(a0), "r"(a1), "r"(b))
#else
#define XM_MMA(types, d, a0, a1, b)                                                          \
    asm volatile(                                                                            \
        "mma.sync.aligned.m8n8k16.row.col.s32." types ".s32 {%0, %1}, {%4}, {%6}, {%0, %1};" \
        "mma.sync.aligned.m8n8k16.row.col.s32." types ".s32 {%2, %3}, {%5}, {%6}, {%2, %3};" \
        : "+r"(d[0]), "+r"(d[1]), "+r"(d[2]), "+r"(d[3])                                     \
        : "r"(a0), "r"(a1), "r"(b))
#endif

__device__ __forceinline__ void mma_signed_by_unsigned(int32_t (&d)[4], uint32_t a0, uint32_t a1,
                                                       uint32_t b)
{
    XM_MMA("s8.u8", d, a0, a1, b);
}

__device__ __forceinline__ void mma_unsigned_by_signed(int32_t (&d)[4], uint32_t a0, uint32_t a1,
                                                       uint32_t b)
{
    XM_MMA("u8.s8", d, a0, a1, b);
}

#undef XM_MMA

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
