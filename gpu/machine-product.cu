/* The naive and tiled products of the machine's own types. */
#include "gpu/machine.cuh"

namespace xm
{
namespace
{

constexpr unsigned SQUARE = 16, THREADS = SQUARE * SQUARE;

template <typename E> struct product {
    matrix<E> c, a, b;
};

template <typename E> __global__ void naive(const __grid_constant__ product<E> p)
{
    XM_EACH_THREAD (index, p.c.rows * p.c.cols) {
        size_t row = index / p.c.cols, col = index % p.c.cols;
        E sum = {};
        for (size_t k = 0; k < p.a.cols; k++)
            sum.add_product(E(p.a(row, k)), E(p.b(k, col)));
        p.c(row, col) = sum;
    }
}

/* ---- The tiled kernel ----
 * A block makes a square tile of C, and each of its 16 x 16 threads holds SHARE x SHARE entries of
 * that in registers. Slabs of A and B pass through shared memory; while one pair is multiplied, the
 * next is on its way through registers into a second buffer. */

/* Neighbours in a row that are loaded as one vector. */
template <typename E> struct alignas(16) run {
    static constexpr unsigned LENGTH = sizeof(E) < 16 ? 16 / sizeof(E) : 1;
    E at[LENGTH];
};

/* A thread's part of a ROWS x COLS slab, between global and shared memory. */
template <typename E, unsigned ROWS, unsigned COLS> struct load {
    static constexpr unsigned RUN = run<E>::LENGTH, ACROSS = COLS / RUN, STEP = THREADS / ACROSS;
    static constexpr unsigned COUNT = ROWS / STEP;
    static_assert(THREADS % ACROSS == 0 && ROWS % STEP == 0, "threads share a slab evenly");

    const unsigned row = threadIdx.x / ACROSS, col = threadIdx.x % ACROSS * RUN;
    run<E> runs[COUNT];

    /* The slab at (top, left), with zeros past the edges. */
    __device__ void fetch(const matrix<E> &m, size_t top, size_t left)
    {
        const E *from = &m(top + row, left + col);
        if (m.aligned && top + ROWS <= m.rows && left + COLS <= m.cols) {
#pragma unroll
            for (unsigned r = 0; r < COUNT; r++)
                runs[r] = *reinterpret_cast<const run<E> *>(from + r * STEP * m.stride);
            return;
        }
        unsigned rows = xm_min(m.rows - top, ROWS), cols = xm_min(m.cols - left, COLS);
#pragma unroll
        for (unsigned r = 0; r < COUNT; r++) {
#pragma unroll
            for (unsigned e = 0; e < RUN; e++) {
                runs[r].at[e] = {};
                if (row + r * STEP < rows && col + e < cols)
                    runs[r].at[e] = from[r * STEP * m.stride + e];
            }
        }
    }
};

template <typename E, unsigned SHARE> struct tiling {
    static constexpr unsigned RUN = run<E>::LENGTH, RUNS = SHARE / RUN, SIDE = SQUARE * SHARE;
    static constexpr unsigned DEPTH = 8192 / (SIDE * sizeof(E));

    /* Both slabs are [k][line]. A is transposed on the way in, which the padding spreads over the
     * banks. A thread's runs lie SQUARE apart, so that a warp reads neighbouring ones. */
    struct slabs {
        run<E> a[DEPTH][SIDE / RUN + 1], b[DEPTH][SIDE / RUN];
    };

    const unsigned x = threadIdx.x / WARP % 2 * 8 + threadIdx.x % 8;
    const unsigned y = threadIdx.x / WARP / 2 * 4 + threadIdx.x % WARP / 8;
    load<E, SIDE, DEPTH> a;
    load<E, DEPTH, SIDE> b;
    E sum[SHARE][SHARE] = {};

    __device__ void deposit(slabs &to) const
    {
#pragma unroll
        for (unsigned r = 0; r < a.COUNT; r++) {
            unsigned line = a.row + r * a.STEP;
#pragma unroll
            for (unsigned e = 0; e < RUN; e++)
                to.a[a.col + e][line / RUN].at[line % RUN] = a.runs[r].at[e];
        }
#pragma unroll
        for (unsigned r = 0; r < b.COUNT; r++)
            to.b[b.row + r * b.STEP][b.col / RUN] = b.runs[r];
    }

    __device__ void multiply(const slabs &from)
    {
#pragma unroll
        for (unsigned k = 0; k < DEPTH; k++) {
            run<E> left[RUNS], right[RUNS];
#pragma unroll
            for (unsigned r = 0; r < RUNS; r++) {
                left[r] = from.a[k][r * SQUARE + y];
                right[r] = from.b[k][r * SQUARE + x];
            }
#pragma unroll
            for (unsigned i = 0; i < SHARE; i++)
#pragma unroll
                for (unsigned j = 0; j < SHARE; j++)
                    sum[i][j].add_product(left[i / RUN].at[i % RUN], right[j / RUN].at[j % RUN]);
        }
    }

    __device__ void store(const product<E> &p, size_t top, size_t left) const
    {
#pragma unroll
        for (unsigned i = 0; i < SHARE; i++) {
            size_t row = top + (i / RUN * SQUARE + y) * RUN + i % RUN;
#pragma unroll
            for (unsigned j = 0; j < SHARE; j++) {
                size_t col = left + (j / RUN * SQUARE + x) * RUN + j % RUN;
                if (row < p.c.rows && col < p.c.cols)
                    p.c(row, col) = sum[i][j];
            }
        }
    }
};

/* Two blocks share a multiprocessor, unless the sums alone would take half its registers. */
template <typename E, unsigned SHARE>
__global__ void __launch_bounds__(THREADS, sizeof(E[SHARE][SHARE]) > 256 ? 1 : 2)
    tiled(const __grid_constant__ product<E> p, unsigned across)
{
    using T = tiling<E, SHARE>;
    __shared__ typename T::slabs buffers[2];
    size_t top = size_t(blockIdx.x / across) * T::SIDE,
           left = size_t(blockIdx.x % across) * T::SIDE;
    T t;
    t.a.fetch(p.a, top, 0);
    t.b.fetch(p.b, 0, left);
    unsigned turn = 0;
    for (size_t k = 0; k < p.a.cols; turn ^= 1) {
        t.deposit(buffers[turn]);
        __syncthreads(); /* the other buffer's readers have passed here before it is next written */
        k += T::DEPTH;
        if (k < p.a.cols) {
            t.a.fetch(p.a, top, k);
            t.b.fetch(p.b, k, left);
        }
        t.multiply(buffers[turn]);
    }
    t.store(p, top, left);
}

template <typename E, unsigned SHARE> size_t tiles_in(const matrix<E> &c)
{
    return xm_div_up(c.rows, SQUARE * SHARE) * xm_div_up(c.cols, SQUARE * SHARE);
}

/* A C of 2^31 tiles would take over 512 GiB, so the grid can hold them. */
template <typename E, unsigned SHARE> exm_status run_tiled(const call &cuda, const product<E> &p)
{
    return cuda.launch("the tiled product", tiled<E, SHARE>, unsigned(tiles_in<E, SHARE>(p.c)),
                       THREADS, p, unsigned(xm_div_up(p.c.cols, SQUARE * SHARE)));
}

template <typename T, unsigned LANES>
exm_status multiply_as(const call &cuda, const xm_machine_product &job)
{
    using E = entry<T, LANES>;
    constexpr unsigned SHARE = LANES == 1 ? 8 : 4;
    constexpr size_t ENOUGH_TILES = 100; /* with fewer, smaller ones keep more of a card busy */
    product<E> p = {matrix<E>(job.c), matrix<E>(job.a), matrix<E>(job.b)};
    if (job.kernel == XM_MACHINE_NAIVE)
        return cuda.launch("the naive product", naive<E>, blocks_for(p.c.rows * p.c.cols, THREADS),
                           THREADS, p);
    return tiles_in<E, SHARE>(p.c) >= ENOUGH_TILES ? run_tiled<E, SHARE>(cuda, p)
                                                   : run_tiled<E, SHARE / 2>(cuda, p);
}

template <typename T> exm_status multiply_over(const call &cuda, const xm_machine_product &job)
{
    return job.c.limb_size == sizeof(T) ? multiply_as<T, 1>(cuda, job)
                                        : multiply_as<T, XM_LANES>(cuda, job);
}

} // namespace

exm_status multiply_classically(const call &cuda, const xm_machine_product &job)
{
    return job.scalar == XM_I32   ? multiply_over<uint32_t>(cuda, job)
           : job.scalar == XM_F32 ? multiply_over<float>(cuda, job)
                                  : multiply_over<double>(cuda, job);
}

} // namespace xm
