/* Arithmetic modulo the primes of the transforms, and the primitives that use it. */
#ifndef XM_GPU_NTT_CUH
#define XM_GPU_NTT_CUH

#include <type_traits>

#include "gpu/gpu.cuh"

namespace xm
{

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
exm_status ntt_join(xm_backend *backend, const xm_ntt *ntt, const xm_join *job);

} // namespace xm

#endif
