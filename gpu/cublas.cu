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

/* A rectangle of the result, padded to whole XM_LINE_UNITs as cuBLAS wants. */
struct band {
    size_t row, col, rows, cols;
};

/* Planes `first`, `first + step` and so on. */
struct progression {
    size_t first, step;
};

/* sums[i] (+)= left[i] right[i], for i < count. To cuBLAS, a row-major result is its transpose. */
exm_status gemm(const call &cuda, const xm_multiply &job, band b, xm_outputs sums, progression left,
                progression right, size_t count, bool accumulate)
{
    const int32_t alpha = 1, beta = accumulate;
    const xm_operand &l = job.left, &r = job.right;
    int depth = int(l.depth);
    return check(cuda, cublasGemmStridedBatchedEx(
                           cuda.g.cublas, CUBLAS_OP_T, CUBLAS_OP_N, int(b.cols), int(b.rows), depth,
                           &alpha, r.data + right.first * r.plane_stride + b.col * r.depth,
                           CUDA_R_8I, depth, (long long)(right.step * r.plane_stride),
                           l.data + left.first * l.plane_stride + b.row * l.depth, CUDA_R_8I, depth,
                           (long long)(left.step * l.plane_stride), &beta, sums.data, CUDA_R_32I,
                           int(sums.row_stride), (long long)sums.plane_stride, int(count),
                           CUBLAS_COMPUTE_32I, CUBLAS_GEMM_DEFAULT));
}

/* ---- Digits: each digit of the narrower operand meets all of the wider one's in a batch ---- */

exm_status multiply_digits(const call &cuda, const xm_multiply &job)
{
    const xm_group &group = job.group;
    bool left_wider = group.left_planes >= group.right_planes;
    size_t wider = xm_max(group.left_planes, group.right_planes);
    size_t narrower = xm_min(group.left_planes, group.right_planes);
    int32_t *out = static_cast<int32_t *>(job.out.data);
    size_t stride = job.out.plane_stride;
    if (group.outputs > wider)
        XM_TRY(
            cuda.check(cudaMemsetAsync(out + wider * stride, 0,
                                       (group.outputs - wider) * stride * sizeof *out, cuda.g.work),
                       "plane products"));

    band all = {0, 0, job.left.lines, job.right.lines};
    for (size_t j = 0; j < narrower; j++) {
        for (size_t i = 0, end = xm_min(wider, group.outputs - j); i < end; i += MOST_BATCHED) {
            progression moving = {i, 1}, fixed = {j, 0};
            XM_TRY(gemm(cuda, job, all, {out + (i + j) * stride, job.out.row_stride, stride},
                        left_wider ? moving : fixed, left_wider ? fixed : moving,
                        xm_min(MOST_BATCHED, end - i), j > 0));
        }
    }
    return EXM_OK;
}

/* ---- Residues ---- */

/* Folds sum s of the outputs from `first` on. A thread takes four entries. */
__global__ void fold(const __grid_constant__ xm_multiply job, band b, const int4 *sums,
                     size_t first, unsigned s)
{
    unsigned per_row = unsigned(b.cols / 4), quads = unsigned(b.rows) * per_row;
    unsigned index = blockIdx.x * THREADS + threadIdx.x;
    if (index >= quads)
        return;
    size_t output = first + blockIdx.y, bytes = xm_residue_bytes(job.group.kind);
    const xm_small_modulus modulus = job.group.moduli[output];
    uint32_t *low = reinterpret_cast<uint32_t *>(
        static_cast<uint8_t *>(job.out.data) + output * bytes * job.out.plane_stride +
        (b.row + index / per_row) * job.out.row_stride + b.col + index % per_row * 4);
    uint32_t *high = low + job.out.plane_stride / 4;

    int4 sum = __ldcs(sums + size_t(blockIdx.y) * quads + index);
    int32_t x[4] = {sum.x, sum.y, sum.z, sum.w},
            weight = xm_sum_weight(job.group.kind, s, &modulus);
    uint32_t r[4] = {};
    if (job.accumulate || s > 0) {
        r[0] = *low;
        r[1] = bytes == 2 ? *high : 0;
        transpose_bytes(r);
    }
    for (unsigned e = 0; e < 4; e++)
        r[e] = xm_fold(r[e], x[e], weight, &modulus);
    *low = pack<0>(r[0], r[1], r[2], r[3]);
    if (bytes == 2)
        *high = pack<1>(r[0], r[1], r[2], r[3]);
}

exm_status multiply_band(const call &cuda, const xm_multiply &job, band b)
{
    const xm_group &group = job.group;
    xm_outputs sums = {cuda.g.scratch, b.cols, b.rows * b.cols};
    size_t batch = xm_min(XM_GPU_SCRATCH / sizeof(int32_t) / sums.plane_stride, MOST_BATCHED);
    size_t step = xm_operand_planes(group.kind);

    for (size_t first = 0; first < group.outputs; first += batch) {
        size_t count = xm_min(batch, group.outputs - first);
        for (unsigned s = 0; s < xm_sums_per_output(group.kind); s++) {
            xm_sum sum = xm_sum_of(&group, first, s);
            for (size_t term = 0; term < sum.terms; term++)
                XM_TRY(gemm(cuda, job, b, sums, {sum.left + term, step}, {sum.right - term, step},
                            count, term > 0));
            dim3 grid(blocks_for(sums.plane_stride / 4, THREADS), unsigned(count));
            XM_TRY(cuda.launch("plane products", fold, grid, THREADS, job, b,
                               static_cast<const int4 *>(sums.data), first, s));
        }
    }
    return EXM_OK;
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
