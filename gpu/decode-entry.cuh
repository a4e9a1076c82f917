/* One entry of a decoded product, from the sums of the table's rows: its quotients, its carries,
 * and its way into the output. */
#ifndef XM_GPU_DECODE_ENTRY_CUH
#define XM_GPU_DECODE_ENTRY_CUH

#include <type_traits>

#include "kernel/residue.h"

namespace xm
{

/* What the two quotients are multiplied by in a row. */
template <bool MODULAR>
__device__ __forceinline__ uint2 factors_of(const xm_decode &job, unsigned row)
{
    return {__ldg(job.table.wrap + row),
            MODULAR && row >= XM_ROW_LIMBS ? __ldg(job.modulus.n + row - XM_ROW_LIMBS) : 0};
}

/* Where the limbs of one result go, from the lowest up: in place of the output's entry. */
template <bool MODULAR> struct assignment {
    const xm_decode &job;
    size_t at;
    uint32_t *to = static_cast<uint32_t *>(job.out.data) + at;

    __device__ uint32_t old_limb(unsigned) const
    {
        return 0;
    }

    __device__ void put(unsigned, uint32_t limb, uint32_t)
    {
        *to = limb;
        to += job.out.plane_stride;
    }

    __device__ void finish(bool uncertain) const
    {
        if (MODULAR && uncertain)
            xm_correct_quotient(&job.out, at, &job.modulus);
    }
};

/* Or they are added to that entry, or taken away. Under a modulus, the signs of sum - bound and
 * sum - bound + n say in the end whether to add -n, 0 or n ("updated residue"). The first limb
 * waits in a register for that. */
template <bool MODULAR> struct accumulation {
    const xm_decode &job;
    size_t at;
    uint32_t *first = static_cast<uint32_t *>(job.out.data) + at;
    uint32_t flip = job.update == XM_SUBMUL ? UINT32_MAX : 0;
    uint32_t lowest = 0, last = 0, last_old = 0;
    int64_t carry = flip & 1, above = 0, below = 0;

    __device__ uint32_t old_limb(unsigned l) const
    {
        return l < unsigned(job.out.width) ? first[l * job.out.plane_stride] : 0;
    }

    __device__ void put(unsigned l, uint32_t limb, uint32_t old)
    {
        carry += int64_t(old) + (limb ^ flip);
        uint32_t sum = uint32_t(carry);
        carry >>= 32;
        if (MODULAR && l == 0)
            lowest = sum;
        else
            first[l * job.out.plane_stride] = sum;
        if (MODULAR) {
            int64_t excess = int64_t(sum) - __ldg(job.modulus.bound + l);
            above = (above + excess) >> 32;
            below = (below + excess + __ldg(job.modulus.n + l)) >> 32;
            last = limb, last_old = old;
        }
    }

    __device__ void finish(bool uncertain) const
    {
        if (!MODULAR)
            return;
        const uint32_t *n = job.modulus.n;
        size_t width = job.out.width;
        uint32_t sign = uncertain ? 0 : xm_sign_of(last);
        int64_t excess = int32_t(xm_sign_of(last_old) + (sign ^ flip) + uint32_t(carry)) -
                         int64_t(__ldg(job.modulus.bound + width));
        int64_t wraps = above + excess >= 0 ? -1 : below + excess + __ldg(n + width) < 0;
        int64_t sum = lowest + wraps * __ldg(n);
        *first = uint32_t(sum);
        for (size_t l = 1; wraps && l < width; l++) {
            uint32_t *to = first + l * job.out.plane_stride;
            sum = (sum >> 32) + *to + wraps * __ldg(n + l);
            *to = uint32_t(sum);
        }
    }
};

/* One entry, as the rows of the table go by. */
template <bool MODULAR, bool UPDATES> struct decoded_entry {
    const xm_decode &job;
    size_t at;
    bool exists;
    std::conditional_t<UPDATES, accumulation<MODULAR>, assignment<MODULAR>> output{job, at};
    uint32_t crt_quotient = 0, ring_quotient = 0, old[4] = {};
    bool uncertain = false;
    int64_t carry = 0;

    /* Loads the output's limbs for a chunk of four rows, to arrive while their sums are made. */
    __device__ void expect(unsigned first_row)
    {
        for (unsigned i = 0; i < 4; i++)
            old[i] = exists ? output.old_limb(first_row + i - XM_ROW_LIMBS) : 0;
    }

    /* Row i of that chunk. */
    __device__ void take(unsigned row, unsigned i, int64_t sum, uint2 factors)
    {
        if (row == XM_ROW_CRT) {
            crt_quotient = uint32_t((sum + (1 << (XM_FRACTION_BITS - 1))) >> XM_FRACTION_BITS);
            return;
        }
        sum += int64_t(uint64_t(crt_quotient) * factors.x);
        if (row == XM_ROW_RING) {
            sum += job.table.half;
            ring_quotient = uint32_t(sum >> XM_FRACTION_BITS);
            uncertain = (uint32_t(sum) & ((1U << XM_FRACTION_BITS) - 1)) >= job.table.threshold;
            return;
        }
        carry += sum - (MODULAR ? int64_t(uint64_t(ring_quotient) * factors.y) : 0);
        if (exists)
            output.put(row - XM_ROW_LIMBS, uint32_t(carry), old[i]);
        carry >>= 32;
    }

    __device__ void finish() const
    {
        if (exists)
            output.finish(uncertain);
    }
};

} // namespace xm

#endif
