/* Arithmetic modulo the primes of the transforms, and the primitives that use it. */
#ifndef XM_GPU_NTT_CUH
#define XM_GPU_NTT_CUH

#include <type_traits>

#include "gpu/gpu.cuh"

namespace xm
{

struct fields {
    xm_ntt ntt;
    uint32_t p[XM_NTT_PRIMES], inverse[XM_NTT_PRIMES];

    explicit fields(const xm_ntt &from) : ntt(from)
    {
        for (unsigned i = 0; i < XM_NTT_PRIMES; i++) {
            p[i] = from.constants->p[i];
            inverse[i] = from.constants->inverse[i];
        }
    }
};

/* From below 2 bound to below bound. */
__device__ inline uint32_t lower(uint32_t x, uint32_t bound)
{
    return min(x, x - bound);
}

/* x w mod p, below 2p, for any x. */
__device__ inline uint32_t times(uint32_t x, xm_factor f, uint32_t p)
{
    return x * f.w - __umulhi(x, f.quotient) * p;
}

/* Montgomery's reduction: sum / 2^32 mod p, above 0 and below sum / 2^32 + p. */
__device__ inline uint32_t reduce(uint64_t sum, uint32_t p, uint32_t inverse)
{
    return uint32_t(sum >> 32) + p - __umulhi(uint32_t(sum) * inverse, p);
}

/* Calls f with a value in FIRST..LAST as a constant, to choose an instance of a kernel. */
template <unsigned FIRST, unsigned LAST, typename F> auto with_constant(size_t value, F f)
{
    if constexpr (FIRST < LAST)
        if (value > FIRST)
            return with_constant<FIRST + 1, LAST>(value, f);
    return f(std::integral_constant<unsigned, FIRST>());
}

exm_status ntt_split(xm_backend *backend, const xm_ntt *ntt, const xm_sequences *to,
                     const xm_ntt_entries *from);
exm_status ntt_multiply(xm_backend *backend, const xm_ntt *ntt, const xm_pointwise *job);
exm_status ntt_join(xm_backend *backend, const xm_ntt *ntt, const xm_join *job);

} // namespace xm

#endif
