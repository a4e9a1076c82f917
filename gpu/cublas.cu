/* Plane products by cuBLAS. It gives int32 sums, which a second kernel folds into residues. */
#include <cublas_v2.h>

#include "gpu/gpu.cuh"
#include "gpu/mma.cuh"

namespace xm
{
namespace
{

constexpr unsigned THREADS = 256;
constexpr size_t MOST_BATCHED = 32768, MOST_COLUMNS = 65536;

exm_status check(const call &cuda, cublasStatus_t status)
{
    return status == CUBLAS_STATUS_SUCCESS ? EXM_OK
                                           : cuda.fail("cuBLAS", cublasGetStatusString(status));
}

} // namespace

/* Opening cuBLAS takes a while, so it waits until a product needs it. */
exm_status need_cublas(const call &cuda)
{
    gpu &g = cuda.g;
    if (g.cublas)
        return EXM_OK;
    cublasHandle_t handle;
    cublasStatus_t status = cublasCreate(&handle);
    if (status == CUBLAS_STATUS_ALLOC_FAILED) {
        g.set_error("out of memory: cannot start cuBLAS on %s", g.name);
        return EXM_NO_MEMORY;
    }
    XM_TRY(check(cuda, status));
    g.cublas = handle;
    return check(cuda, cublasSetStream(handle, g.work));
}

namespace
{

/* A rectangle of the result, padded to whole XM_LINE_UNITs as cuBLAS wants. */
struct band {
    size_t row, col, rows, cols;
};

/* A run of products for cuBLAS. It steps through the members if there are several, and else
 * through the planes. */
struct run {
    size_t member, count;
    bool of_members;
};

/* A plane, and how many planes on the next product of a run takes. */
struct planes {
    size_t first, step;
};

/* sums[i] (+)= left[i] right[i], for each i of the run, whose sums are `stride` apart. To cuBLAS,
 * a row-major result is its transpose. */
exm_status gemm(const call &cuda, const xm_multiply &job, band b, run r, planes left, planes right,
                void *sums, size_t row_stride, size_t stride, bool accumulate)
{
    auto start = [&](const xm_operand &x, planes p, size_t line) {
        return x.data + p.first * x.plane_stride + (r.member * x.lines + line) * x.depth;
    };
    auto step = [&](const xm_operand &x, planes p) {
        return (long long)(r.of_members ? x.lines * x.depth : p.step * x.plane_stride);
    };
    const int32_t alpha = 1, beta = accumulate;
    int depth = int(job.left.depth);
    return check(cuda,
                 cublasGemmStridedBatchedEx(
                     cuda.g.cublas, CUBLAS_OP_T, CUBLAS_OP_N, int(b.cols), int(b.rows), depth,
                     &alpha, start(job.right, right, b.col), CUDA_R_8I, depth,
                     step(job.right, right), start(job.left, left, b.row), CUDA_R_8I, depth,
                     step(job.left, left), &beta, sums, CUDA_R_32I, int(row_stride),
                     (long long)stride, int(r.count), CUBLAS_COMPUTE_32I, CUBLAS_GEMM_DEFAULT));
}

/* Calls visit(first, r) to cover all the members for each of `count` planes, in runs of up to
 * `most`. */
template <typename Visit>
exm_status in_runs(const xm_multiply &job, size_t count, size_t most, Visit visit)
{
    bool of_members = job.members > 1;
    for (size_t first = 0; first < count; first += of_members ? 1 : most)
        for (size_t member = 0; member < job.members; member += most)
            XM_TRY(visit(first, run{member,
                                    xm_min(most, of_members ? job.members - member : count - first),
                                    of_members}));
    return EXM_OK;
}

/* ---- Digits: each digit of the narrower operand meets all of the wider one's ---- */

exm_status multiply_digits(const call &cuda, const xm_multiply &job)
{
    const xm_group &group = job.group;
    const xm_outputs &out = job.out;
    bool left_wider = group.left_planes >= group.right_planes;
    size_t wider = xm_max(group.left_planes, group.right_planes);
    int32_t *sums = static_cast<int32_t *>(out.data);
    if (group.outputs > wider)
        XM_TRY(cuda.check(cudaMemsetAsync(sums + wider * out.plane_stride, 0,
                                          (group.outputs - wider) * out.plane_stride * sizeof *sums,
                                          cuda.g.work),
                          "plane products"));

    band all = {0, 0, job.left.lines, job.right.lines};
    for (size_t j = 0; j < xm_min(group.left_planes, group.right_planes); j++) {
        XM_TRY(in_runs(job, xm_min(wider, group.outputs - j), MOST_BATCHED, [&](size_t i, run r) {
            planes moving = {i, 1}, fixed = {j, 0};
            return gemm(cuda, job, all, r, left_wider ? moving : fixed, left_wider ? fixed : moving,
                        sums + (i + j) * out.plane_stride + r.member * out.member_stride,
                        out.row_stride, r.of_members ? out.member_stride : out.plane_stride, j > 0);
        }));
    }
    return EXM_OK;
}

/* ---- Residues ---- */

/* Folds sum s of a run that starts at `output`. A thread takes four entries. */
__global__ void fold(const __grid_constant__ xm_multiply job, band b, run r, const int4 *sums,
                     size_t output, unsigned s)
{
    unsigned per_row = unsigned(b.cols / 4), quads = unsigned(b.rows) * per_row;
    unsigned index = blockIdx.x * THREADS + threadIdx.x;
    if (index >= quads)
        return;
    (r.of_members ? r.member : output) += blockIdx.y;
    size_t bytes = xm_residue_bytes(job.group.kind);
    const xm_small_modulus modulus = job.group.moduli[output];
    uint32_t *low = reinterpret_cast<uint32_t *>(
        static_cast<uint8_t *>(job.out.data) + output * bytes * job.out.plane_stride +
        r.member * job.out.member_stride + (b.row + index / per_row) * job.out.row_stride + b.col +
        index % per_row * 4);
    uint32_t *high = low + job.out.plane_stride / 4;

    int4 sum = __ldcs(sums + size_t(blockIdx.y) * quads + index);
    int32_t x[4] = {sum.x, sum.y, sum.z, sum.w},
            weight = xm_sum_weight(job.group.kind, s, &modulus);
    uint32_t residues[4] = {};
    if (job.accumulate || s > 0) {
        residues[0] = *low;
        residues[1] = bytes == 2 ? *high : 0;
        transpose_bytes(residues);
    }
    for (unsigned e = 0; e < 4; e++)
        residues[e] = xm_fold(residues[e], x[e], weight, &modulus);
    transpose_bytes(residues);
    *low = residues[0];
    if (bytes == 2)
        *high = residues[1];
}

exm_status multiply_band(const call &cuda, const xm_multiply &job, band b)
{
    const xm_group &group = job.group;
    size_t entries = b.rows * b.cols, step = xm_operand_planes(group.kind);
    size_t most = xm_min(XM_GPU_SCRATCH / sizeof(int32_t) / entries, MOST_BATCHED);
    return in_runs(job, group.outputs, most, [&](size_t output, run r) {
        for (unsigned s = 0; s < xm_sums_per_output(group.kind); s++) {
            xm_sum sum = xm_sum_of(&group, output, s);
            for (size_t term = 0; term < sum.terms; term++)
                XM_TRY(gemm(cuda, job, b, r, {sum.left + term, step}, {sum.right - term, step},
                            cuda.g.scratch, b.cols, entries, term > 0));
            XM_TRY(cuda.launch("plane products", fold,
                               {blocks_for(entries / 4, THREADS), unsigned(r.count)}, THREADS, job,
                               b, r, static_cast<const int4 *>(cuda.g.scratch), output, s));
        }
        return EXM_OK;
    });
}

exm_status multiply_residues(const call &cuda, const xm_multiply &job)
{
    constexpr size_t TRIANGLE_BANDS = 4, SHORTEST_BAND = 512;
    size_t rows = job.left.lines, band_cols = xm_min(job.right.lines, MOST_COLUMNS);
    size_t most_rows = XM_GPU_SCRATCH / sizeof(int32_t) / band_cols / 256 * 256;
    size_t bands = xm_div_up(rows, most_rows);
    if (job.lower)
        bands = xm_max(bands, xm_min(TRIANGLE_BANDS, rows / SHORTEST_BAND));
    size_t band_rows = xm_round_up(xm_div_up(rows, bands), 256);

    for (size_t row = 0; row < rows; row += band_rows) {
        size_t end = xm_min(row + band_rows, rows), cols = job.lower ? end : job.right.lines;
        for (size_t col = 0; col < cols; col += band_cols)
            XM_TRY(multiply_band(cuda, job, {row, col, end - row, xm_min(band_cols, cols - col)}));
    }
    return EXM_OK;
}

} // namespace

exm_status multiply_with_cublas(const call &cuda, const xm_multiply &job)
{
    XM_TRY(need_cublas(cuda));
    XM_TRY(cuda.need_scratch());
    return (job.group.kind == XM_KIND_DIGITS ? multiply_digits : multiply_residues)(cuda, job);
}

void close_cublas(gpu &g)
{
    if (g.cublas)
        cublasDestroy(g.cublas);
}

} // namespace xm
