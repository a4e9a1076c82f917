/* Factoring a panel across many blocks, with no wait for the host ("panels on a GPU").
 *
 * Each block holds a few columns in registers, and runs Gauss and Jordan's elimination on them, row
 * by row. The leftmost block in which a row is not zero has its pivot. That block posts the pivot's
 * column on a board in global memory, and the blocks to its right apply it. No block waits for one
 * to its right, so all finish however few run at once, and the time hardly depends on where the
 * pivots are.
 *
 * Nothing is divided until the end: a block holds its true entries times a scale of its own, and a
 * step multiplies that by the pivot. The last blocks hold the identity. They end with L^-1, and
 * read L and U^-1 from the board.
 */
#include <initializer_list>

#include "gpu/extensions.cuh"
#include "gpu/gpu.cuh"
#include "gpu/mma.cuh"

namespace xm
{
namespace
{

constexpr unsigned ROWS = XM_PANEL_ROWS;
static_assert(ROWS == 64, "a set of rows is a 64-bit word");

using word = unsigned long long;

/* What the blocks tell each other. It starts as zeros. Every word is complete in itself, so none
 * needs a fence. */
struct board {
    word *tickets; /* which give blocks their columns, in the order in which they start */
    word *pivoted; /* the rows that have a pivot */
    word *posts;   /* [row][ROWS + 1][limb]: a limb, below the pivot's column plus 1 */
    word *zeros;   /* [block]: the rows that were zero in that block when their turn came */

    unsigned blocks_of_a;
    unsigned expected; /* the first of the blocks that probably hold the pivots */
};

/* A step's time is that of issuing its instructions, so a block has few columns. Narrow residues go
 * several to a thread, which shares the rest of the step's work among them. */
template <typename Residues, unsigned NARROW_COLS> class panel_block
{
  public:
    using residue = typename Residues::residue;
    static constexpr unsigned W = Residues::LIMBS, COLS = W <= 2 ? NARROW_COLS : 8,
                              THREADS = W <= 2 ? 256 : 512;
    static constexpr unsigned ROWS_AT_ONCE = THREADS / COLS, ENTRIES = ROWS / ROWS_AT_ONCE;
    static constexpr unsigned POST_WORDS = (ROWS + 1) * W, PIVOT = ROWS;
    static constexpr unsigned AT_ONCE = W <= 4 ? 1024 / THREADS : 1; /* on a multiprocessor */

    /* While one row has its turn, the next one's `row` and `column` may be written. */
    struct shared_memory {
        residue row[2][COLS];
        /* What a step adds to each row, in multiples of the pivot's row: minus the row's entry in
         * the pivot's column, or for the pivot's own row the owner's scale. The pivot comes last.
         */
        residue column[2][ROWS + 1];
        residue scales[ROWS + 1];         /* after each number of steps */
        residue reciprocals[ROWS + COLS]; /* of each row's scale, and of each column's pivot */
        unsigned index;
    };

    __device__ panel_block(shared_memory &s, const Residues &mod, const xm_panel &job,
                           const board &at)
        : s(s), mod(mod), job(job), at(at), rows(unsigned(job.a.rows))
    {
        if (threadIdx.x == 0) {
            s.index = unsigned(atomicAdd(at.tickets, word(1)));
            s.scales[0] = {1};
        }
        __syncthreads();
        index = s.index;
        holds_a = index < at.blocks_of_a;
        first_col = size_t(holds_a ? index : index - at.blocks_of_a) * COLS;
    }

    __device__ void run()
    {
        if (holds_a && !is_needed())
            return;
        if (!load() && holds_a) {
            if (threadIdx.x == 0)
                store_relaxed(at.zeros + index, ~word(0));
            return;
        }
#pragma unroll
        for (unsigned i = 0; i < ENTRIES; i++)
#pragma unroll 1
            for (unsigned k = i * ROWS_AT_ONCE; k < min((i + 1) * ROWS_AT_ONCE, rows); k++)
                take_turn(k, i);
        if (!holds_a)
            store_factors();
    }

  private:
    static __device__ unsigned own_col()
    {
        return threadIdx.x % COLS;
    }
    static __device__ unsigned own_row(unsigned i)
    {
        return threadIdx.x / COLS + i * ROWS_AT_ONCE;
    }
    __device__ word *post_of(unsigned k) const
    {
        return at.posts + k * POST_WORDS;
    }

    /* A block to the right of the expected pivots sleeps until all rows have one, or until a row
     * turns out to be zero there. */
    __device__ bool is_needed() const
    {
        constexpr unsigned WATCHED = ROWS / COLS + 1;
        const word all_rows = ~word(0) >> (ROWS - rows);
        bool needed = index < at.expected + WATCHED;
        while (threadIdx.x == 0 && !needed) {
            word open = all_rows & ~load_relaxed(at.pivoted), missed = open;
            if (!open)
                break;
#pragma unroll
            for (unsigned j = 0; j < WATCHED; j++)
                missed &= load_relaxed(at.zeros + at.expected + j);
            if (!(needed = missed != 0))
                __nanosleep(1000);
        }
        return __syncthreads_or(needed);
    }

    /* Says whether any entry of the block is not zero. */
    __device__ bool load()
    {
        const size_t col = first_col + own_col();
        bool nonzero = false;
#pragma unroll
        for (unsigned i = 0; i < ENTRIES; i++) {
            bool within = holds_a && own_row(i) < rows && col < job.a.cols;
            entries[i] = {}; /* nvcc 13.0 does not zero the rest of `c ? x : residue{v}` */
            if (within)
                entries[i] = mod.load(job.a, xm_at(&job.a, own_row(i), col));
            else if (!holds_a && own_row(i) == col)
                entries[i].limb[0] = 1;
            nonzero |= !entries[i].is_zero();
        }
        zero_on_left = index == 0 ? ~word(0) : 0;
        return __syncthreads_or(nonzero);
    }

    /* Says whether this thread's share of the blocks on the left have all found row k zero, and
     * sets `zero_on_left` to all such rows; or else clears it. */
    __device__ bool look_left(unsigned k)
    {
        zero_on_left = ~word(0);
#pragma unroll 1
        for (unsigned j = threadIdx.x; j < min(index, at.blocks_of_a) && zero_on_left;
             j += THREADS) {
            zero_on_left &= load_relaxed(at.zeros + j);
            zero_on_left = zero_on_left >> k & 1 ? zero_on_left : 0;
        }
        return zero_on_left;
    }

    /* This thread's first word of a row's post, as it is now. */
    __device__ word ask_for_post(unsigned k) const
    {
        return threadIdx.x < POST_WORDS ? load_relaxed(post_of(k) + threadIdx.x) : 0;
    }

    /* Copies the thread's words of a post to `column`, and says whether they had been posted. */
    __device__ bool receive(unsigned k, word first)
    {
        bool arrived = true;
#pragma unroll
        for (unsigned done = 0; done < POST_WORDS; done += THREADS) {
            if (const unsigned i = done + threadIdx.x; i < POST_WORDS) {
                word w = done == 0 ? first : load_relaxed(post_of(k) + i);
                arrived = arrived && w >> 32;
                s.column[k % 2][i / W].limb[i % W] = uint32_t(w);
            }
        }
        return arrived;
    }

    /* Waits until a block on the left posts the row's pivot, or all of them have found it zero. */
    __device__ bool has_pivot_on_left(unsigned k)
    {
        for (;;) {
            const word first = ask_for_post(k);
            const bool is_zero = look_left(k);
            if (__syncthreads_and(receive(k, first)))
                return true;
            if (__syncthreads_and(is_zero))
                return false;
        }
    }

    __device__ void post_column(unsigned k, unsigned turn, unsigned col)
    {
        residue *column = s.column[k % 2];
        if (own_col() == col) {
#pragma unroll
            for (unsigned i = 0; i < ENTRIES; i++)
                column[own_row(i)] = mod.difference({}, entries[i]);
            if (own_row(turn) == k)
                column[k] = s.scales[steps], column[PIVOT] = entries[turn];
        }
        __syncthreads();
#pragma unroll
        for (unsigned done = 0; done < POST_WORDS; done += THREADS)
            if (const unsigned i = done + threadIdx.x; i < POST_WORDS)
                store_relaxed(post_of(k) + i,
                              word(first_col + col + 1) << 32 | column[i / W].limb[i % W]);
        if (threadIdx.x == THREADS - WARP - 1)
            atomicOr(at.pivoted, word(1) << k);
    }

    /* In the identity's blocks, a row stays as it is once its turn has come. */
    __device__ void eliminate(unsigned k, unsigned turn, const residue &z)
    {
        const residue *column = s.column[k % 2], &pivot = column[PIVOT];
        if (holds_a && own_row(turn) == k)
            entries[turn] = {};
#pragma unroll
        for (unsigned i = 0; i < ENTRIES; i++) {
            if (i < turn && !holds_a)
                continue;
            const residue x = mod.combine(pivot, entries[i], column[own_row(i)], z);
            entries[i] = i != turn || holds_a || own_row(i) > k ? x : entries[i];
        }
        if (threadIdx.x == THREADS - 1)
            s.scales[steps + 1] = mod.combine(pivot, s.scales[steps], pivot, {});
        steps++;
        stepped |= word(1) << k;
    }

    /* Row k lies in entries[turn] of its threads. The first barrier tests a guess: that the pivot
     * lies as the last one did, on the left and posted already, or not on the left. */
    __device__ void take_turn(unsigned k, unsigned turn)
    {
        if (own_row(turn) == k)
            s.row[k % 2][own_col()] = entries[turn];
        const bool as_guessed =
            __syncthreads_and(follows ? receive(k, next_post) : zero_on_left >> k & 1);
        const residue z = s.row[k % 2][own_col()];
        const unsigned nonzero = __ballot_sync(ALL_LANES, !z.is_zero());

        const bool is_idle = holds_a && !nonzero; /* since no pivot of this row changes the block */
        if (is_idle) {
            zero_here |= word(1) << k;
            if (threadIdx.x == 0)
                store_relaxed(at.zeros + index, zero_here);
        } else if (!as_guessed) {
            follows = has_pivot_on_left(k);
        }
        if (follows && k + 1 < rows)
            next_post = ask_for_post(k + 1); /* which arrives during the arithmetic */
        if (is_idle || (!follows && !holds_a))
            return;
        if (!follows)
            post_column(k, turn, __ffs(nonzero) - 1);
        eliminate(k, turn, z);
    }

    __device__ residue posted(unsigned k, unsigned row) const
    {
        residue x;
#pragma unroll
        for (unsigned l = 0; l < W; l++)
            x.limb[l] = uint32_t(load_relaxed(post_of(k) + row * W + l));
        return x;
    }

    /* Divided by its pivot, the post of row k is column k of U^-1 down to the diagonal, and minus
     * that of L below. A row without a pivot has a post of zeros. */
    __device__ void store_factors()
    {
        const unsigned k = unsigned(first_col) + own_col();
        const bool inverts_scale = threadIdx.x < rows;
        const bool inverts_pivot = threadIdx.x / COLS == ROWS / COLS && k < rows;
        residue column[ENTRIES];
#pragma unroll
        for (unsigned i = 0; i < ENTRIES; i++)
            column[i] = posted(k, own_row(i));
        __syncthreads();
        if (inverts_scale || inverts_pivot) {
            residue &r = s.reciprocals[threadIdx.x], inverse;
            r = inverts_scale ? s.scales[__popcll(stepped & ~(~word(0) << threadIdx.x))]
                              : posted(k, PIVOT);
            bool is_unit = mod.reciprocal(inverse, r);
            r = inverse;
            if (inverts_pivot) {
                size_t tag = load_relaxed(post_of(k)) >> 32;
                job.pivots[k] = !tag ? XM_NO_INDEX : is_unit ? tag - 1 : tag - 1 + XM_NO_UNIT;
            }
        }
        __syncthreads();

        auto times = [&](const residue &r, residue x) { return mod.combine(r, x, r, {}); };
#pragma unroll
        for (unsigned i = 0; i < ENTRIES; i++) {
            const unsigned row = own_row(i);
            if (row >= rows || k >= rows)
                continue;
            auto store = [&](const xm_planes &p, residue x) { mod.store(p, xm_at(&p, row, k), x); };
            store(job.lower_inverse, times(s.reciprocals[row], entries[i]));
            residue quotient = times(s.reciprocals[ROWS + own_col()], column[i]);
            store(job.upper_inverse, row <= k ? quotient : residue{});
            store(job.lower, mod.difference({}, quotient));
        }
    }

    shared_memory &s;
    const Residues &mod;
    const xm_panel &job;
    const board &at;
    const unsigned rows;
    unsigned index;
    bool holds_a;
    size_t first_col; /* in A, or in the identity */

    residue entries[ENTRIES];
    unsigned steps = 0;
    word stepped = 0; /* the rows whose pivots were applied */
    word zero_here = 0;
    word zero_on_left;    /* a row is zero in every block on the left if all threads have its bit */
    bool follows = false; /* the last pivot was on the left */
    word next_post = 0;
};

template <typename Residues, typename Block>
__global__ __launch_bounds__(Block::THREADS, Block::AT_ONCE) void factor_columns(
    const __grid_constant__ Residues mod, const __grid_constant__ xm_panel job,
    const __grid_constant__ board at)
{
    __shared__ typename Block::shared_memory shared;
    await_predecessor();
    Block(shared, mod, job, at).run();
}

/* Unlike cudaMemsetAsync, this can be chained. */
__global__ void clear_board(word *words, size_t count)
{
    await_predecessor();
    XM_EACH_THREAD (index, count)
        words[index] = 0;
}

template <unsigned NARROW_COLS = 16, typename Residues>
exm_status factor_with(const call &cuda, const Residues &mod, const xm_panel &job)
{
    using block = panel_block<Residues, NARROW_COLS>;
    constexpr unsigned LINE_WORDS = 16; /* the sleepers' word has a line of the cache to itself */
    const char *what = "factoring a panel";
    XM_TRY(cuda.need_scratch());
    board at;
    at.tickets = static_cast<word *>(cuda.g.scratch);
    at.pivoted = at.tickets + LINE_WORDS;
    at.posts = at.pivoted + LINE_WORDS;
    at.zeros = at.posts + ROWS * block::POST_WORDS;
    at.blocks_of_a = blocks_for(job.a.cols, block::COLS);
    at.expected = unsigned(xm_min(job.expected / block::COLS, at.blocks_of_a));
    size_t words = size_t(at.zeros + at.blocks_of_a - at.tickets);
    XM_TRY(cuda.chain(what, clear_board, blocks_for(words, block::THREADS), block::THREADS,
                      at.tickets, words));

    return cuda.chain(what, factor_columns<Residues, block>,
                      at.blocks_of_a + blocks_for(job.a.rows, block::COLS), block::THREADS, mod,
                      job, at);
}

template <typename Residues> exm_status factor_mod(const call &cuda, const xm_panel &job)
{
    return factor_with(cuda, Residues(job.n, job.n_words), job);
}

/* Where pivots are scattered, every block follows every post. Across many columns, fewer blocks
 * then gain more than their longer steps lose. */
exm_status factor_mod_odd_limb(const call &cuda, const xm_panel &job)
{
    constexpr size_t MANY_COLS = 5000;
    const montgomery_residues<1> mod(job.n, job.n_words);
    return job.a.cols < MANY_COLS ? factor_with(cuda, mod, job) : factor_with<32>(cuda, mod, job);
}

template <typename Elements> exm_status factor_over(const call &cuda, const xm_extension_panel &job)
{
    xm_panel panel = job.panel;
    const size_t *step = job.steps;
    for (xm_planes *p : {&panel.a, &panel.lower, &panel.lower_inverse, &panel.upper_inverse})
        p->plane_stride = *step++;
    return factor_with(cuda, Elements(job), panel);
}

} // namespace

exm_status factor_panel(xm_backend *backend, const xm_panel *job)
{
    XM_CALL(backend);
    static_assert(XM_GPU_PANEL_BITS == 32 * 32);
    size_t width = job->a.width;
    return (job->n[0] % 2 == 0 ? factor_mod<barrett_residues>
            : width == 1       ? factor_mod_odd_limb
            : width == 2       ? factor_mod<montgomery_residues<2>>
            : width <= 4       ? factor_mod<montgomery_residues<4>>
            : width <= 8       ? factor_mod<montgomery_residues<8>>
            : width <= 18      ? factor_mod<montgomery_residues<18>>
                               : factor_mod<montgomery_residues<32>>)(cuda, *job);
}

exm_status factor_extension_panel(xm_backend *backend, const xm_extension_panel *job)
{
    XM_CALL(backend);
    size_t degree = job->narrow->degree;
    return (job->logarithms.table   ? factor_over<logarithm_elements>
            : job->narrow->p.n == 2 ? factor_over<binary_elements>
            : degree <= 2           ? factor_over<coefficient_elements<2>>
            : degree <= 4           ? factor_over<coefficient_elements<4>>
            : degree <= 8           ? factor_over<coefficient_elements<8>>
                          : factor_over<coefficient_elements<XM_GPU_PANEL_DEGREE>>)(cuda, *job);
}

} // namespace xm
