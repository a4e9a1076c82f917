/* The CPU back end's table: memory, and sharing the engine's steps among threads. */
#include "cpu/cpu.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { HUGE_PAGE = 2 << 20 };

static void cpu_close(xm_backend *backend)
{
    free(backend);
}

static exm_status cpu_sync(xm_backend *backend)
{
    (void)backend;
    return EXM_OK;
}

static exm_status cpu_allocate(xm_backend *backend, void **memory, size_t bytes)
{
    bool large = bytes >= (size_t)2 * HUGE_PAGE;
    backend->allocations++;
    if (posix_memalign(memory, large ? HUGE_PAGE : 64, bytes) != 0)
        return xm_fail(EXM_NO_MEMORY, "out of memory: cannot allocate %zu bytes", bytes);
    if (large) /* conversions walk dozens of planes at once, which small pages make slow */
        (void)madvise(*memory, bytes, MADV_HUGEPAGE);
    return EXM_OK;
}

static void cpu_release(xm_backend *backend, void *memory, size_t bytes)
{
    (void)backend, (void)bytes;
    free(memory);
}

static exm_status cpu_encode(xm_backend *backend, const xm_encode *job)
{
    xm_cpu *cpu = xm_cpu_of(backend);
    xm_cpu_encode task = {job, job->by_columns ? 0 : cpu->kernels->left_flip};
    double limbs = job->table.weights ? (double)job->in.width : 0;
    xm_pool_run(cpu->pool, job->out.lines * (job->out.depth / XM_CPU_DEPTH_UNIT),
                20 + (double)job->planes * (6 + 0.7 * limbs), cpu->kernels->encode, &task);
    return EXM_OK;
}

typedef struct {
    const xm_operand *left, *right;
    size_t blocks; /* in a plane */
    uint32_t flip;
} mirroring;

static void mirror_blocks(const void *argument, size_t begin, size_t end, void *scratch)
{
    (void)scratch;
    const mirroring *m = argument;
    for (size_t item = begin; item < end; item++) {
        size_t at = item / m->blocks * m->left->plane_stride + item % m->blocks * XM_BLOCK_BYTES;
        uint32_t from[XM_PANEL][XM_PANEL], to[XM_PANEL][XM_PANEL];
        memcpy(from, m->right->data + at, sizeof from);
        for (size_t word = 0; word < XM_PANEL; word++)
            for (size_t line = 0; line < XM_PANEL; line++)
                to[line][word] = from[word][line] ^ m->flip;
        memcpy(m->left->data + at, to, sizeof to);
    }
}

static exm_status cpu_mirror(xm_backend *backend, const xm_operand *left, const xm_operand *right,
                             size_t planes)
{
    xm_cpu *cpu = xm_cpu_of(backend);
    mirroring m = {left, right, left->lines * left->depth / XM_BLOCK_BYTES,
                   cpu->kernels->left_flip};
    xm_pool_run(cpu->pool, planes * m.blocks, 80, mirror_blocks, &m);
    return EXM_OK;
}

/* The size of equal blocks of at most `most`, in whole tiles. */
static size_t even_block(size_t size, size_t most)
{
    return xm_round_up(xm_div_up(size, xm_div_up(size, most)), XM_TILE);
}

static size_t blocks_in(const xm_cpu_multiply *task)
{
    const xm_multiply *job = task->job;
    return job->group.outputs * xm_div_up(job->rows, task->block_rows) *
           xm_div_up(job->cols, task->block_cols);
}

static exm_status cpu_multiply(xm_backend *backend, const xm_multiply *job)
{
    enum { BLOCK_COLS = 2048, BLOCKS_PER_THREAD = 8 };
    xm_cpu *cpu = xm_cpu_of(backend);
    xm_cpu_multiply task = {job, even_block(job->rows, cpu->kernels->block_rows),
                            even_block(job->cols, BLOCK_COLS)};
    size_t threads = xm_pool_threads(cpu->pool);
    while (threads > 1 && blocks_in(&task) < BLOCKS_PER_THREAD * threads &&
           xm_max(task.block_rows, task.block_cols) > XM_TILE) {
        size_t *longer = task.block_cols >= task.block_rows ? &task.block_cols : &task.block_rows;
        *longer = xm_round_up(*longer / 2, XM_TILE);
    }

    const xm_group *group = &job->group;
    double products = group->kind == XM_KIND_DIGITS
                          ? (double)group->left_planes * (double)group->right_planes
                          : (double)(group->outputs * xm_sums_per_output(group->kind));
    double entries = (double)xm_round_up(job->rows, 8) * (double)job->right.lines;
    double nanoseconds = products * entries * (0.2 + 0.003 * (double)job->left.depth);
    size_t blocks = blocks_in(&task);
    xm_pool_run(cpu->pool, blocks, nanoseconds / (double)blocks, cpu->kernels->multiply, &task);
    return EXM_OK;
}

static exm_status cpu_decode(xm_backend *backend, const xm_decode *job)
{
    xm_cpu *cpu = xm_cpu_of(backend);
    double limbs = (double)job->out.width, dots = limbs * (double)job->table.inputs;
    xm_pool_run(cpu->pool, job->out.rows * xm_div_up(job->out.cols, XM_PANEL),
                (double)job->planes + 5 * limbs + 0.2 * dots, cpu->kernels->decode, job);
    return EXM_OK;
}

static const xm_primitives primitives = {
    .close = cpu_close,
    .sync = cpu_sync,
    .allocate = cpu_allocate,
    .release = cpu_release,
    .map = xm_cpu_map,
    .measure = xm_cpu_measure,
    .transpose = xm_cpu_transpose,
    .direct = xm_cpu_direct,
    .encode = cpu_encode,
    .mirror = cpu_mirror,
    .multiply = cpu_multiply,
    .decode = cpu_decode,
};

exm_status xm_cpu_open(xm_backend **backend, xm_pool *pool)
{
    const xm_cpu_kernels *kernels;
    XM_TRY(xm_cpu_choose_kernels(&kernels));
    xm_cpu *cpu = xm_malloc(1, sizeof *cpu);
    XM_TRY(xm_allocated(cpu));
    *cpu = (xm_cpu){{.run = &primitives, .kernels = kernels->name, .name = "cpu"}, pool, kernels};
    *backend = &cpu->backend;
    return EXM_OK;
}
