/* The GPU's primitives that take each entry by itself: which kernel does each map, plain copies,
 * searches from the top limb, and transposition. */
#include <utility>

#include "gpu/limbs.cuh"

namespace xm
{
namespace
{

constexpr unsigned THREADS = 256;

__global__ void map_entries(const __grid_constant__ xm_map map)
{
    XM_EACH_THREAD (index, map.c.rows * map.c.cols) {
        const auto [row, col] = position_of(map.c, index);
        xm_map_entry(&map, row, col);
    }
}

/* ---- Plain copies ---- */

/* blockIdx.y is the limb. An A without limbs is zero. */
__global__ void copy_vectors(const __grid_constant__ xm_planes c,
                             const __grid_constant__ xm_planes a)
{
    await_predecessor();
    XM_EACH_THREAD (index, c.rows * c.cols) {
        const auto [row, col] = position_of(c, index);
        auto vector = [&, row = row, col = col](const xm_planes &p) {
            return static_cast<uint4 *>(p.data) + blockIdx.y * p.plane_stride + xm_at(&p, row, col);
        };
        *vector(c) = a.width ? *vector(a) : uint4{};
    }
}

/* The same planes, with vectors of 16 bytes for limbs; or false. */
bool as_vectors(xm_planes &p)
{
    const size_t count = sizeof(uint4) / p.limb_size;
    if (p.cols % count || !is_aligned(p, count))
        return false;
    p.cols /= count, p.row_stride /= count, p.plane_stride /= count;
    return true;
}

exm_status copy(const call &cuda, const xm_map &map)
{
    constexpr size_t MOST_BLOCKS_DOWN = 65535;
    xm_planes c = map.c, a = map.a;
    bool alike =
        a.rows == c.rows && a.cols == c.cols && a.width == c.width && a.limb_size == c.limb_size;
    if (c.width > MOST_BLOCKS_DOWN || !as_vectors(c) || c.rows * c.cols < THREADS ||
        (a.width && !(alike && as_vectors(a))))
        return map_limbs(cuda, map);
    return cuda.chain("a copy", copy_vectors,
                      {blocks_for(c.rows * c.cols, THREADS), unsigned(c.width)}, THREADS, c, a);
}

/* ---- Searches ---- */

/* Few entries are cut into ranges of limbs, and each range of each has a thread. */
struct search {
    size_t entries, width, ranges, length;

    search(const xm_planes &shape, size_t limbs) : entries(shape.rows * shape.cols), width(limbs)
    {
        constexpr size_t BUSY_THREADS = 1 << 16, SHORTEST = 32;
        length = xm_max(xm_div_up(width, xm_div_up(BUSY_THREADS, entries)), SHORTEST);
        ranges = xm_max(xm_div_up(width, length), 1);
    }

    __device__ size_t low(size_t index) const
    {
        return ranges == 1 ? 0 : index / entries * length;
    }
    __device__ size_t high(size_t index) const
    {
        return xm_min(low(index) + length, width);
    }
    __device__ size_t entry(size_t index) const
    {
        return ranges == 1 ? index : index % entries;
    }
};

/* With several ranges, c starts at zero. */
__global__ void search_entries(const search s, const __grid_constant__ xm_map map)
{
    XM_EACH_THREAD (index, s.entries * s.ranges) {
        const auto [row, col] = position_of(map.c, s.entry(index));
        size_t a = xm_operand_at(&map.a, row, col), b = xm_operand_at(&map.b, row, col);
        size_t c = xm_at(&map.c, row, col);
        uint32_t found = map.operation == XM_BITS
                             ? xm_entry_length(&map.a, a, s.low(index), s.high(index))
                             : xm_entry_order(&map, a, b, s.low(index), s.high(index));
        if (s.ranges == 1)
            xm_entry_set_limb(&map.c, c, found);
        else if (found)
            atomicMax(static_cast<uint32_t *>(map.c.data) + c, found);
    }
}

exm_status search_all(const call &cuda, const xm_map &map)
{
    const search s(map.c, xm_max(map.a.width, map.b.width));
    if (s.ranges > 1)
        XM_TRY(map_limbs(cuda, {XM_COPY, map.c}));
    return cuda.launch("a search", search_entries, blocks_for(s.entries * s.ranges, THREADS),
                       THREADS, s, map);
}

struct found {
    uint32_t length, negative;
};

__global__ void measure_entries(found *result, const search s, const __grid_constant__ xm_planes a)
{
    uint32_t length = 0;
    bool negative = false;
    XM_EACH_THREAD (index, s.entries * s.ranges) {
        const auto [row, col] = position_of(a, s.entry(index));
        size_t at = xm_at(&a, row, col);
        length =
            max(length, xm_entry_length(&a, at, xm_max(s.low(index), length / 32), s.high(index)));
        negative |= xm_limb(&a, at, a.width) != 0;
    }
    for (unsigned distance = WARP / 2; distance > 0; distance /= 2)
        length = max(length, __shfl_xor_sync(ALL_LANES, length, distance));
    negative = __any_sync(ALL_LANES, negative);
    if (threadIdx.x % WARP == 0) {
        atomicMax(&result->length, length);
        atomicOr(&result->negative, negative);
    }
}

/* ---- Transposition ---- */

/* A block takes squares of 32 x 32 limbs. In place, it reads below the diagonal and writes above.
 */
__global__ void transpose_squares(const __grid_constant__ xm_planes c,
                                  const __grid_constant__ xm_planes a, size_t across, size_t down)
{
    __shared__ uint32_t square[WARP][WARP + 1];
    bool in_place = c.data == a.data;
    unsigned x = threadIdx.x % WARP;
    for (size_t item = blockIdx.x; item < c.width * down * across; item += gridDim.x) {
        size_t l = item / across / down, top = item / across % down * WARP,
               left = item % across * WARP;
        if (in_place && left < top)
            continue;
        for (unsigned y = threadIdx.x / WARP; y < WARP; y += THREADS / WARP)
            if (left + y < a.rows && top + x < a.cols && (!in_place || top + x < left + y))
                square[y][x] = xm_stored_limb(&a, xm_at(&a, left + y, top + x), l);
        __syncthreads();
        for (unsigned y = threadIdx.x / WARP; y < WARP; y += THREADS / WARP)
            if (top + y < c.rows && left + x < c.cols && (!in_place || top + y < left + x))
                xm_set_limb(&c, xm_at(&c, top + y, left + x), l, square[x][y]);
        __syncthreads();
    }
}

} // namespace

exm_status map(xm_backend *backend, const xm_map *job)
{
    if (job->c.limb_size > 4)
        return copy_machine(backend, &job->c, &job->a);
    XM_CALL(backend);
    xm_map map = *job;
    bool limbs = !has_bytes(map.c) && !has_bytes(map.a) && !has_bytes(map.b);
    switch (map.operation) {
    case XM_ADD:
    case XM_SUB:
    case XM_FLIP:
        if (limbs && !map.modulus.width)
            return add(cuda, map);
        break;
    case XM_RANDOM:
        if (map.modulus.width)
            break;
        [[fallthrough]];
    case XM_SHIFT:
        return map_limbs(cuda, map);
    case XM_COPY:
        return copy(cuda, map);
    case XM_MUL:
        if (map.a.width < map.b.width)
            std::swap(map.a, map.b);
        if (limbs && xm_gpu_multiplies_by_warps(map.c.rows * map.c.cols, map.a.width, map.b.width))
            return multiply_by_warps(cuda, map);
        if (limbs && map.b.width > 0 && map.b.width <= XM_GPU_THREAD_FACTOR)
            return multiply_by_threads(cuda, map);
        break;
    case XM_REDUCE:
        if (xm_division division = xm_as_division(&map);
            limbs && !map.modulus.power_of_two && xm_gpu_divides(map.a.width, division.b.width))
            return divide_by_threads(cuda, nullptr, division);
        break;
    case XM_BITS:
    case XM_COMPARE:
        return search_all(cuda, map);
    default:
        break;
    }
    return cuda.launch("limb arithmetic", map_entries, blocks_for(map.c.rows * map.c.cols, THREADS),
                       THREADS, map);
}

exm_status measure(xm_backend *backend, xm_extent *extent, const xm_planes *a)
{
    constexpr unsigned MOST_BLOCKS = 2048; /* so that the atomics are few */
    XM_CALL(backend);
    const search s(*a, a->width);
    unsigned blocks = min(blocks_for(s.entries * s.ranges, THREADS), MOST_BLOCKS);
    found result;
    XM_TRY(ask(cuda, &result, 0, [&](found *there) {
        return cuda.launch("measuring", measure_entries, blocks, THREADS, there, s, *a);
    }));
    *extent = {size_t(result.length) + 1, result.negative != 0};
    return EXM_OK;
}

exm_status divide(xm_backend *backend, size_t *zero, const xm_division *job)
{
    XM_CALL(backend);
    unsigned long long first;
    XM_TRY(ask(cuda, &first, 0xff,
               [&](unsigned long long *there) { return divide_by_threads(cuda, there, *job); }));
    *zero = first;
    return EXM_OK;
}

exm_status transpose(xm_backend *backend, const xm_planes *c, const xm_planes *a)
{
    if (c->limb_size > 4)
        return transpose_machine(backend, c, a);
    XM_CALL(backend);
    size_t across = xm_div_up(c->cols, WARP), down = xm_div_up(c->rows, WARP);
    return cuda.launch("transposing", transpose_squares, blocks_for(c->width * down * across, 1),
                       THREADS, *c, *a, across, down);
}

} // namespace xm
