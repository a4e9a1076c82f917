/* From limb planes to sequences of residues and back. Planes run along the entries and sequences
 * along the points, so both ways transpose through shared memory. */
#include "gpu/ntt.cuh"

namespace xm
{
namespace
{

/* ---- Splitting ---- */

constexpr unsigned THREADS = 256, CHUNKS_LEVELS = 10, CHUNKS = 1 << CHUNKS_LEVELS;

/* A block's chunks are 2^(10 - span) entries at 2^span points. */
struct split_blocks {
    unsigned span, groups, runs;

    split_blocks(const xm_sequences &to) : span(5)
    {
        while (span < CHUNKS_LEVELS && (CHUNKS >> span) / 2 >= to.entries)
            span++;
        groups = xm_div_up(to.entries, CHUNKS >> span);
        runs = xm_div_up(to.filled, size_t(1) << span);
    }
};

/* The limbs of the chunk at a point, and then its sign. */
template <unsigned LIMBS>
__device__ void read_chunk(uint32_t (&limbs)[LIMBS + 1], const xm_ntt &ntt, const xm_ntt_entries &x,
                           size_t at, size_t point)
{
    size_t coefficient = x.length == 1 ? 0 : point / ntt.slots;
    size_t slot = point - coefficient * ntt.slots;
    bool present = coefficient < x.length && slot < x.chunks;
    at += coefficient * x.coefficient_stride;
    if (present && slot + 1 < x.chunks && (slot + 1) * LIMBS <= x.planes.width) {
        const uint32_t *from = static_cast<uint32_t *>(x.planes.data) + at;
#pragma unroll
        for (unsigned l = 0; l < LIMBS; l++)
            limbs[l] = __ldg(from + (slot * LIMBS + l) * x.planes.plane_stride);
        limbs[LIMBS] = 0;
        return;
    }
#pragma unroll
    for (unsigned l = 0; l <= LIMBS; l++) {
        bool wanted = present && (l < LIMBS || slot + 1 == x.chunks);
        limbs[l] = wanted ? xm_limb(&x.planes, at, slot * LIMBS + l) : 0;
    }
}

template <unsigned LIMBS>
__global__ void __launch_bounds__(THREADS)
    split_chunks(const __grid_constant__ xm_sequences to, const __grid_constant__ xm_ntt_entries x,
                 const __grid_constant__ xm_ntt ntt, const __grid_constant__ xm_ntt_constants k,
                 split_blocks blocks)
{
    constexpr unsigned EACH = CHUNKS / THREADS;
    __shared__ uint32_t turned[LIMBS + 1][CHUNKS + WARP];
    unsigned points = 1 << blocks.span, entries = CHUNKS >> blocks.span;
    unsigned run = blockIdx.x / blocks.groups, piece = run / blocks.runs;
    size_t first_entry = size_t(blockIdx.x % blocks.groups) * entries;
    unsigned first_point = run % blocks.runs * points;

    uint32_t limbs[EACH][LIMBS + 1];
    unsigned own = threadIdx.x & (entries - 1);
    size_t at = xm_ntt_at(&x, xm_min(first_entry + own, to.entries - 1));
    auto point_read = [&](unsigned i) {
        return (i * THREADS + threadIdx.x) >> (CHUNKS_LEVELS - blocks.span);
    };
#pragma unroll
    for (unsigned i = 0; i < EACH; i++)
        read_chunk<LIMBS>(limbs[i], ntt, x, at, piece * ntt.step + first_point + point_read(i));
#pragma unroll
    for (unsigned i = 0; i < EACH; i++)
#pragma unroll
        for (unsigned l = 0; l <= LIMBS; l++)
            turned[l][own * (points + 1) + point_read(i)] = limbs[i][l];
    __syncthreads();

    /* A thread now takes neighbouring points of one entry, and stores them as a vector. */
    static_assert(EACH == 4);
    unsigned entry = threadIdx.x * EACH >> blocks.span, point = threadIdx.x * EACH & (points - 1);
    if (first_entry + entry >= to.entries || first_point + point >= to.filled)
        return;
#pragma unroll
    for (unsigned i = 0; i < EACH; i++)
#pragma unroll
        for (unsigned l = 0; l <= LIMBS; l++)
            limbs[i][l] = turned[l][entry * (points + 1) + point + i];
    uint32_t *out = xm_sequence(&ntt, &to, 0, first_entry + entry, piece) + first_point + point;
    for (unsigned prime = 0; prime < ntt.primes; prime++, out += to.prime_stride) {
        uint32_t p = k.p[prime], sums[EACH];
#pragma unroll
        for (unsigned i = 0; i < EACH; i++) {
            sums[i] = limbs[i][LIMBS] & (p - k.power[prime][LIMBS].w);
#pragma unroll
            for (unsigned l = 0; l < LIMBS; l++)
                sums[i] = lower(sums[i] + times(limbs[i][l], k.power[prime][l], p), 2 * p);
        }
        *reinterpret_cast<uint4 *>(out) = {sums[0], sums[1], sums[2], sums[3]};
    }
}

/* ---- Joining ----
 * A thread walks along one segment of one entry, and its warp fetches the residues for it. */

constexpr unsigned FETCHED = 16; /* points at a time */

template <unsigned PRIMES> using fetched_residues = uint32_t[PRIMES][WARP][FETCHED + 1];

/* Where a thread's next points lie in the sequences of the first prime: in their own piece, and in
 * the overlap of the piece before. Either may be NULL. */
struct source {
    const uint32_t *own, *overlap;

    __device__ source(const xm_ntt &ntt, const xm_sequences &from, size_t entry, size_t point,
                      bool wanted)
    {
        size_t piece = point < ntt.step ? 0 : point / ntt.step, at = point - piece * ntt.step;
        bool overlaps = piece > 0 && ntt.step + at < size_t(1) << ntt.levels;
        own = wanted && piece < from.pieces ? xm_sequence(&ntt, &from, 0, entry, piece) + at
                                            : nullptr;
        overlap = wanted && overlaps ? xm_sequence(&ntt, &from, 0, entry, piece - 1) + ntt.step + at
                                     : nullptr;
    }
};

/* Four lanes fetch for each, a vector apiece. Points before `skipped` are not wanted. */
template <unsigned PRIMES, bool ADD>
__device__ void fetch(fetched_residues<PRIMES> &to, const uint32_t *from, size_t prime_stride,
                      unsigned skipped)
{
    constexpr unsigned SHARERS = FETCHED / 4;
    unsigned first = threadIdx.x % SHARERS * 4;
#pragma unroll
    for (unsigned i = 0; i < SHARERS; i++) {
        unsigned lane = i * (WARP / SHARERS) + threadIdx.x / SHARERS;
        auto *run = reinterpret_cast<const uint32_t *>(__shfl_sync(ALL_LANES, size_t(from), lane));
#pragma unroll
        for (unsigned prime = 0; prime < PRIMES; prime++) {
            uint4 v = {};
            if (run && first >= skipped)
                v = __ldg(reinterpret_cast<const uint4 *>(run + prime * prime_stride + first));
            uint32_t *four = &to[prime][lane][first], parts[] = {v.x, v.y, v.z, v.w};
#pragma unroll
            for (unsigned j = 0; j < 4; j++)
                four[j] = parts[j] + (ADD ? four[j] : 0);
        }
    }
}

/* The sum of the values so far, less the limbs that have been taken from its low end. */
template <unsigned PRIMES> struct window {
    uint32_t limbs[PRIMES];

    /* Adds the value at a point, by the CRT. A 64-bit sum holds four of the products. */
    __device__ void add(const fetched_residues<PRIMES> &x, unsigned t, const xm_ntt_constants &k)
    {
        uint32_t y[PRIMES + 1], fraction = 1 << (XM_NTT_FRACTION_BITS - 1);
#pragma unroll
        for (unsigned i = 0; i < PRIMES; i++) {
            y[i] = lower(times(x[i][threadIdx.x][t], k.scale[i], k.p[i]), k.p[i]);
            fraction += (y[i] >> XM_NTT_DROPPED_BITS) * k.reciprocal[i];
        }
        y[PRIMES] = fraction >> XM_NTT_FRACTION_BITS;
        uint64_t sum = 0;
#pragma unroll
        for (unsigned l = 0; l < PRIMES; l++) {
            uint64_t carry = 0;
            sum += limbs[l];
#pragma unroll
            for (unsigned i = 0; i <= PRIMES; i++) {
                sum += uint64_t(y[i]) * k.weight[i][l];
                if (i % 4 == 3 || i == PRIMES)
                    carry += sum >> 32, sum = uint32_t(sum);
            }
            limbs[l] = uint32_t(sum);
            sum = carry;
        }
    }

    __device__ uint32_t take()
    {
        uint32_t low = limbs[0];
#pragma unroll
        for (unsigned l = 0; l + 1 < PRIMES; l++)
            limbs[l] = limbs[l + 1];
        limbs[PRIMES - 1] = xm_sign_of(limbs[PRIMES - 1]);
        return low;
    }
};

template <unsigned PRIMES>
__global__ void __launch_bounds__(WARP)
    join_segments(const __grid_constant__ xm_join job, const __grid_constant__ xm_ntt ntt,
                  const __grid_constant__ xm_ntt_constants k, unsigned size)
{
    __shared__ fetched_residues<PRIMES> residues;
    const xm_planes &c = job.c.planes;
    size_t item = size_t(blockIdx.x) * WARP + threadIdx.x, entry = item % job.from.entries;
    size_t first = item / job.from.entries * size, points = xm_ntt_points(&ntt, &job.c);
    int count = first < points ? int(xm_min(size, points - first)) : 0;
    unsigned slot = first % ntt.slots, slots = ntt.slots, chunk = ntt.chunk, width = c.width;
    int halo = count > 0 ? min(slot, XM_NTT_HALO) : 0;
    uint32_t *coefficient = static_cast<uint32_t *>(c.data) + xm_ntt_at(&job.c, entry) +
                            first / ntt.slots * job.c.coefficient_stride;

    window<PRIMES> sum = {};
    xm_seam seam = {0, 0, UINT32_MAX, 0};
    for (int start = slots > 1 ? -int(FETCHED) : 0; start < int(size); start += FETCHED) {
        int begin = max(start, -halo), end = min(start + int(FETCHED), count);
        source from(ntt, job.from, entry, begin < end ? first + start : 0, begin < end);
        unsigned skipped = start < 0 ? FETCHED - XM_NTT_HALO : 0;
        __syncwarp();
        fetch<PRIMES, false>(residues, from.own, job.from.prime_stride, skipped);
        if (job.from.pieces > 1)
            fetch<PRIMES, true>(residues, from.overlap, job.from.prime_stride, skipped);
        __syncwarp();

#pragma unroll 1
        for (int t = begin; t < end; t++) {
            sum.add(residues, t - start, k);
            if (t < 0) {
                for (unsigned l = 0; l < chunk; l++)
                    sum.take();
                seam.in = sum.limbs[0];
                continue;
            }
            unsigned l = slot * chunk, stop = ++slot < slots ? min(l + chunk, width) : width;
#pragma unroll 1
            for (uint32_t *to = coefficient + l * c.plane_stride; l < stop; l++) {
                uint32_t limb = *to = sum.take();
                seam.all &= limb;
                seam.any |= limb;
                to += c.plane_stride;
            }
            if (slot == slots) {
                slot = 0;
                coefficient += job.c.coefficient_stride;
                sum = {};
                seam.all = 0, seam.any = UINT32_MAX;
            }
        }
    }
    seam.out = sum.limbs[0];
    if (count > 0 && slots > 1)
        job.seams[item] = seam;
}

__global__ void settle_seams(const __grid_constant__ xm_join job,
                             const __grid_constant__ xm_ntt ntt, unsigned size, size_t seams)
{
    XM_EACH_THREAD (index, seams) {
        size_t segment = 1 + index / job.from.entries;
        xm_settle_seams(&ntt, &job, size, index % job.from.entries, segment, segment + 1);
    }
}

} // namespace

exm_status ntt_split(xm_backend *backend, const xm_ntt *ntt, const xm_sequences *to,
                     const xm_ntt_entries *from)
{
    XM_CALL(backend);
    split_blocks blocks(*to);
    auto kernel = with_constant<1, XM_NTT_LIMBS>(from->limbs,
                                                 [](auto limbs) { return split_chunks<limbs()>; });
    return cuda.launch("splitting", kernel, unsigned(to->pieces * blocks.runs * blocks.groups),
                       THREADS, *to, *from, *ntt, *ntt->constants, blocks);
}

exm_status ntt_join(xm_backend *backend, const xm_ntt *ntt, const xm_join *job)
{
    /* Longer segments waste less on halos, as long as there are enough to fill the device. */
    constexpr size_t LONGEST = 128, ENOUGH = 1 << 18;
    XM_CALL(backend);
    size_t entries = job->from.entries, points = xm_ntt_points(ntt, &job->c);
    unsigned size = XM_NTT_RUN;
    while (size < LONGEST && size < points && entries * points / size >= 2 * ENOUGH)
        size *= 2;
    size_t segments = xm_div_up(points, size);

    auto kernel = with_constant<1, XM_NTT_PRIMES>(
        ntt->primes, [](auto primes) { return join_segments<primes()>; });
    XM_TRY(cuda.launch("joining", kernel, blocks_for(entries * segments, WARP), WARP, *job, *ntt,
                       *ntt->constants, size));
    size_t seams = ntt->slots > 1 ? entries * (segments - 1) : 0;
    return seams == 0 ? EXM_OK
                      : cuda.launch("carrying", settle_seams, blocks_for(seams, THREADS), THREADS,
                                    *job, *ntt, size, seams);
}

} // namespace xm
