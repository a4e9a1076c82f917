/* Sums and shifts, in parallel across limbs as well as entries.
 *
 * A warp's lanes take up to 32 neighbouring entries, and where there are fewer, several limbs of
 * each: either way they read one stretch of memory. That is a row, and a warp takes ROWS of them at
 * once. If the entries are too few to fill the device, a block's warps share them; and if they are
 * fewer still, each is cut into chunks for different blocks. */
#include "gpu/limbs.cuh"

namespace xm
{
namespace
{

constexpr unsigned WARPS = 8, THREADS = WARPS * WARP, ROWS = 8;

struct tiling {
    unsigned across; /* entries in a warp: a power of two */
    unsigned team;   /* warps that share them, likewise */
    unsigned chunk;  /* limbs for a block: a multiple of tile() */
    unsigned blocks, chunks;

    /* Limbs of an entry that a row, a warp and a team take. */
    __host__ __device__ unsigned row() const
    {
        return WARP / across;
    }
    __host__ __device__ unsigned span() const
    {
        return ROWS * row();
    }
    __host__ __device__ unsigned tile() const
    {
        return team * span();
    }
};

tiling tile_for(const xm_planes &c)
{
    constexpr size_t BUSY_WARPS = 8192, BUSY_BLOCKS = BUSY_WARPS / WARPS, FEWEST_TILES = 4;
    size_t entries = c.rows * c.cols;
    tiling t = {1, 1};
    while (t.across < xm_min(entries, WARP))
        t.across *= 2;
    size_t groups = xm_div_up(entries, t.across);
    while (t.team < WARPS && groups * t.team < 2 * BUSY_WARPS && t.tile() < c.width)
        t.team *= 2;
    t.blocks = unsigned(xm_div_up(groups * t.team, WARPS));
    size_t chunks = t.blocks < BUSY_BLOCKS ? xm_div_up(2 * BUSY_BLOCKS, t.blocks) : 1;
    t.chunk = unsigned(xm_max(xm_div_up(c.width, chunks * t.tile()), FEWEST_TILES) * t.tile());
    t.chunks = unsigned(xm_div_up(c.width, t.chunk));
    return t;
}

/* A thread's share: in each tile from `begin` to `end`, limbs offset + i row() for i < ROWS. */
struct share {
    size_t entry;
    bool live;     /* idle threads follow entry 0, and write nothing */
    unsigned rank; /* of the warp, in its team */
    unsigned offset, begin, end;

    __device__ share(const tiling &t, const xm_planes &c)
    {
        unsigned warp = threadIdx.x / WARP, lane = threadIdx.x % WARP;
        unsigned team_bits = __ffs(t.team) - 1, across_bits = __ffs(t.across) - 1;
        entry = ((size_t(blockIdx.x) * WARPS + warp) >> team_bits << across_bits) +
                (lane & (t.across - 1));
        live = entry < c.rows * c.cols;
        entry = live ? entry : 0;
        rank = warp & (t.team - 1);
        offset = (rank * ROWS * WARP + lane) >> across_bits;
        begin = blockIdx.y * t.chunk;
        end = min(begin + t.chunk, unsigned(c.width));
    }
};

/* ---- Sums ---- */

/* What a stretch of limbs does to a carry: bit i is the carry out, given a carry in of i. */
using effect = uint8_t;
constexpr effect PASSES = 2;

__device__ __forceinline__ uint32_t apply(effect e, uint32_t carry)
{
    return e >> carry & 1;
}

__device__ __forceinline__ effect compose(effect low, effect high)
{
    return high == PASSES ? low : high;
}

/* The terms x + (y ^ flip) + (flip & 1) of an entry. */
struct terms {
    strip x, y;
    uint32_t flip;

    __device__ terms(const xm_map &map, position at) : x(map.a, at), y(map.b, at)
    {
        flip = map.operation == XM_SUB ? ~0u : 0;
        if (map.operation == XM_FLIP) {
            flip = y.extended(y.width);
            y = x;
            x.width = 0;
        }
    }
};

/* A warp's rows of a sum, before carries. In WHOLE rows each lane has an entry to itself. */
template <bool WHOLE> struct rows {
    uint32_t sum[ROWS];
    uint32_t generates = 0; /* a bit for each row */
    uint32_t chain;         /* the lanes of this entry */

    __device__ rows(const tiling &t, const terms &in, unsigned first)
    {
        unsigned step = WHOLE ? 1 : t.row();
        uint32_t x[ROWS], y[ROWS];
#pragma unroll
        for (unsigned i = 0, l = first; i < ROWS; i++, l += step) {
            x[i] = in.x.extended(l);
            y[i] = in.y.extended(l);
        }
#pragma unroll
        for (unsigned i = 0; i < ROWS; i++) {
            sum[i] = x[i] + (y[i] ^ in.flip);
            generates |= uint32_t(sum[i] < x[i]) << i;
        }
        chain = WHOLE ? 0 : ALL_LANES / ((1u << t.across) - 1) << (threadIdx.x & (t.across - 1));
    }

    /* Returns the carry into this lane's limb of row i, and passes `carry` through the row. */
    __device__ uint32_t resolve(unsigned i, uint32_t &carry) const
    {
        bool generate = generates >> i & 1, pass = sum[i] == ~0u;
        if (!WHOLE)
            return carry_chain(generate, pass, chain).resolve(carry);
        uint32_t entering = carry;
        carry = generate | (pass & carry);
        return entering;
    }

    __device__ effect summary() const
    {
        uint32_t without = 0, with = 1;
#pragma unroll
        for (unsigned i = 0; i < ROWS; i++) {
            resolve(i, without);
            resolve(i, with);
        }
        return effect(without | with << 1);
    }
};

/* The effects of a team's warps below this one, and of all. Tiles take turns at the two buffers. */
struct team_effects {
    effect below = PASSES, all = PASSES;

    __device__ team_effects(const tiling &t, const share &mine, effect own, unsigned turn)
    {
        __shared__ effect effects[2][THREADS];
        effects[turn % 2][threadIdx.x] = own;
        __syncthreads();
        for (unsigned rank = 0; rank < t.team; rank++) {
            if (rank == mine.rank)
                below = all;
            all = compose(all, effects[turn % 2][threadIdx.x + (rank - mine.rank) * WARP]);
        }
    }
};

/* Finds each chunk's effect. From the top down, it is nearly always known after one tile. */
template <bool WHOLE>
__global__ void __launch_bounds__(THREADS)
    summarise_chunks(effect *chunks, const tiling t, const __grid_constant__ xm_map map)
{
    const share mine(t, map.c);
    const terms in(map, position_of(map.c, mine.entry));
    effect known = PASSES;
    for (unsigned top = mine.end, turn = 0; top > mine.begin; top -= t.tile(), turn++) {
        const rows<WHOLE> tile(t, in, top - t.tile() + mine.offset);
        known = compose(team_effects(t, mine, tile.summary(), turn).all, known);
        if (!__syncthreads_or(known == PASSES))
            break;
    }
    if (mine.live && mine.offset == 0)
        chunks[mine.entry * t.chunks + blockIdx.y] = known;
}

template <bool WHOLE>
__global__ void __launch_bounds__(THREADS, 4)
    add_chunks(const effect *chunks, const tiling t, const __grid_constant__ xm_map map)
{
    const share mine(t, map.c);
    const position at = position_of(map.c, mine.entry);
    const terms in(map, at);
    const strip c(map.c, at);

    effect before = PASSES;
    for (unsigned chunk = blockIdx.y; chunk > 0 && before == PASSES; chunk--)
        before = chunks[mine.entry * t.chunks + chunk - 1];
    uint32_t carry = apply(before, in.flip & 1);

    unsigned step = WHOLE ? 1 : t.row(), end = mine.live ? mine.end : 0;
    for (unsigned base = mine.begin, turn = 0; base < mine.end; turn++) {
        const rows<WHOLE> tile(t, in, base + mine.offset);
        uint32_t own = carry;
        if (t.team > 1) {
            const team_effects team(t, mine, tile.summary(), turn);
            own = apply(team.below, carry);
            carry = apply(team.all, carry);
        }
#pragma unroll
        for (unsigned i = 0, l = base + mine.offset; i < ROWS; i++, l += step) {
            uint32_t limb = tile.sum[i] + tile.resolve(i, own);
            if (l < end)
                c.set(l, limb);
        }
        carry = t.team > 1 ? carry : own;
        base += t.team * ROWS * step;
    }
}

/* The narrowest entries would give a thread too few loads at once, so it takes a vector of four. */
constexpr unsigned NARROW = 4, VECTOR = 4;

struct alignas(16) limbs {
    uint32_t of[VECTOR];
};

__device__ __forceinline__ void load_vectors(limbs (&x)[NARROW], const strip &from)
{
#pragma unroll
    for (unsigned l = 0; l < NARROW; l++)
        x[l] = *reinterpret_cast<const limbs *>(from.address(min(l, from.width - 1)));
}

__global__ void __launch_bounds__(THREADS)
    add_vectors(const __grid_constant__ xm_planes vectors, const __grid_constant__ xm_map map)
{
    size_t index = size_t(blockIdx.x) * THREADS + threadIdx.x;
    if (index >= vectors.rows * vectors.cols)
        return;
    position at = position_of(vectors, index);
    at.col *= VECTOR;
    const strip c(map.c, at), a(map.a, at), b(map.b, at);
    limbs x[NARROW], y[NARROW];
    load_vectors(x, a);
    load_vectors(y, b);
    uint32_t flip = map.operation == XM_SUB ? ~0u : 0;
#pragma unroll
    for (unsigned e = 0; e < VECTOR; e++) {
        uint64_t carry = flip & 1;
#pragma unroll
        for (unsigned l = 0; l < NARROW; l++, carry >>= 32) {
            carry += l < a.width ? x[l].of[e] : xm_sign_of(x[l].of[e]);
            carry += (l < b.width ? y[l].of[e] : xm_sign_of(y[l].of[e])) ^ flip;
            x[l].of[e] = uint32_t(carry);
        }
    }
#pragma unroll
    for (unsigned l = 0; l < NARROW; l++)
        if (l < c.width)
            *reinterpret_cast<limbs *>(c.address(l)) = x[l];
}

bool has_vectors(const xm_planes &p)
{
    return p.width > 0 && p.cols >= VECTOR && is_aligned(p, VECTOR);
}

template <bool WHOLE> exm_status add_tiles(const call &cuda, const tiling &t, const xm_map &map)
{
    if (t.chunks > 1) {
        XM_TRY(cuda.need_scratch());
        XM_TRY(cuda.launch("a sum", summarise_chunks<WHOLE>, dim3(t.blocks, t.chunks - 1), THREADS,
                           static_cast<effect *>(cuda.g.scratch), t, map));
    }
    return cuda.launch("a sum", add_chunks<WHOLE>, dim3(t.blocks, t.chunks), THREADS,
                       static_cast<const effect *>(cuda.g.scratch), t, map);
}

/* ---- Limbs that stand alone ---- */

template <bool RANDOM>
__global__ void __launch_bounds__(THREADS)
    map_chunks(const tiling t, const __grid_constant__ xm_map map)
{
    const share mine(t, map.c);
    if (!mine.live)
        return;
    const auto [row, col] = position_of(map.c, mine.entry);
    size_t c = xm_at(&map.c, row, col), a = xm_operand_at(&map.a, row, col);
    int64_t shift =
        map.operation == XM_SHIFT ? xm_entry_shift(&map, xm_operand_at(&map.b, row, col)) : 0;
    uint64_t seed = RANDOM ? xm_random_entry(&map, mine.entry) : 0;
    for (unsigned first = mine.begin + mine.offset, step = t.row(), tile = t.tile();
         first < mine.end; first += tile) {
        uint32_t limbs[ROWS];
#pragma unroll
        for (unsigned i = 0, l = first; i < ROWS; i++, l += step)
            if (l < mine.end)
                limbs[i] = RANDOM  ? xm_random_signed_limb(&map, seed, l)
                           : shift ? xm_shifted_limb(&map.a, a, l, shift)
                                   : xm_limb(&map.a, a, l);
#pragma unroll
        for (unsigned i = 0, l = first; i < ROWS; i++, l += step)
            if (l < mine.end)
                xm_set_limb(&map.c, c, l, limbs[i]);
    }
}

} // namespace

exm_status add(const call &cuda, const xm_map &job)
{
    xm_map map = job;
    if (map.c.width <= NARROW && map.operation != XM_FLIP && has_vectors(map.c) &&
        has_vectors(map.a) && has_vectors(map.b)) {
        xm_planes vectors = map.c;
        vectors.cols /= VECTOR;
        XM_TRY(cuda.launch("a sum", add_vectors, blocks_for(vectors.rows * vectors.cols, THREADS),
                           THREADS, vectors, map));
        if (map.c.cols % VECTOR == 0)
            return EXM_OK;
        for (xm_planes *rest : {&map.c, &map.a, &map.b})
            *rest = xm_window(rest, 0, VECTOR * vectors.cols, rest->rows, rest->cols % VECTOR);
    }
    tiling t = tile_for(map.c);
    return t.across == WARP ? add_tiles<true>(cuda, t, map) : add_tiles<false>(cuda, t, map);
}

exm_status map_limbs(const call &cuda, const xm_map &map)
{
    tiling t = tile_for(map.c);
    return cuda.launch("limb arithmetic",
                       map.operation == XM_RANDOM ? map_chunks<true> : map_chunks<false>,
                       dim3(t.blocks, t.chunks), THREADS, t, map);
}

} // namespace xm
