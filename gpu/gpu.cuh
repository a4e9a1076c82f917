/* The CUDA back end's state, its handling of errors, and its primitives. */
#ifndef XM_GPU_GPU_CUH
#define XM_GPU_GPU_CUH

#include <atomic>
#include <cfenv>
#include <sys/types.h>

#include <cuda_runtime.h>

#include "kernel/backend.h"

struct CUctx_st;
struct cublasContext;
struct cusolverDnContext;

namespace xm
{

constexpr unsigned WARP = 32, ALL_LANES = 0xffffffff;

struct gpu : xm_backend {
    xm_error_sink *set_error;
    int device;
    pid_t process;

    /* Transfers have streams of their own, so that they overlap with work queued before them. */
    cudaStream_t work, uploads, downloads;
    static constexpr unsigned MARKS = 64;
    cudaEvent_t marks[MARKS];
    std::atomic<uint64_t> last_mark;

    void *ring; /* the slots: pinned, and made on first use */
    cudaEvent_t slot_done[XM_SLOTS];

    void *scratch; /* XM_GPU_SCRATCH bytes, made on first use */
    cublasContext *cublas;
    cusolverDnContext *cusolver;
    int hopper_clusters;      /* that run at once; 0 if our own product kernel cannot run */
    xm_bit_kernel bit_kernel; /* the fastest that it has */
    bool chains_kernels;      /* its kernels were compiled with await_predecessor's instructions */
};

/* A function of the driver, or null. It is found at run time, so that the module loads where there
 * is no driver. */
void *driver_function(const char *name);

/* One call of a primitive. It selects the device, and afterwards gives the thread back the CUDA
 * context that it had, or none. Selecting its former device instead would open that device. */
class call
{
  public:
    explicit call(xm_backend *backend);
    ~call();
    call(const call &) = delete;
    call &operator=(const call &) = delete;

    /* Whether the device may be used at all: quietly, and as a status. */
    bool is_usable() const
    {
        return !forked_ && selected_ == cudaSuccess;
    }
    exm_status admit() const;

    /* An error fails the back end. */
    exm_status check(cudaError_t error, const char *what) const;
    exm_status fail(const char *what, const char *why) const;

    exm_status need_scratch() const;

    template <typename... Parameters, typename... Arguments>
    exm_status launch(const char *what, void (*kernel)(Parameters...), dim3 grid, dim3 block,
                      const Arguments &...arguments) const
    {
        cudaLaunchConfig_t config = {grid, block, 0, g.work, nullptr, 0};
        return check(cudaLaunchKernelEx(&config, kernel, arguments...), what);
    }

    /* For a kernel that starts with await_predecessor. Its blocks are placed while the kernel
     * before it still runs, which hides the microsecond or two between them. */
    template <size_t SHARED_BYTES = 0, typename... Parameters, typename... Arguments>
    exm_status chain(const char *what, void (*kernel)(Parameters...), dim3 grid, dim3 block,
                     const Arguments &...arguments) const
    {
        cudaLaunchAttribute early = {cudaLaunchAttributeProgrammaticStreamSerialization};
        early.val.programmaticStreamSerializationAllowed = 1;
        cudaLaunchConfig_t config = {grid, block, SHARED_BYTES, g.work, &early, g.chains_kernels};
        return check(cudaLaunchKernelEx(&config, kernel, arguments...), what);
    }

    gpu &g;

  private:
    /* NVIDIA's libraries run under the usual rounding mode, whichever the caller has set. */
    const int rounding_ = std::fegetround();
    bool forked_, restores_ = false;
    CUctx_st *previous_ = nullptr;
    cudaError_t selected_ = cudaSuccess;
};

/* Waits until the kernel before has ended and its writes can be seen, and lets the next be placed.
 * Every thread does this before it touches memory. Such a kernel uses __ldg only on tables, since
 * its operands may change after it has started. */
__device__ __forceinline__ void await_predecessor()
{
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;\n\tgriddepcontrol.launch_dependents;" ::: "memory");
#endif
}

#define XM_TRY(expression)                  \
    do {                                    \
        exm_status xm_tried = (expression); \
        if (xm_tried != EXM_OK)             \
            return xm_tried;                \
    } while (0)

/* Starts a primitive, as the call `cuda`. */
#define XM_CALL(backend)      \
    const call cuda(backend); \
    XM_TRY(cuda.admit())

/* Fills the start of the scratch with `byte`, lets `launch` change it, and waits to read it. */
template <typename Answer, typename Launch>
exm_status ask(const call &cuda, Answer *answer, int byte, const Launch &launch)
{
    XM_TRY(cuda.need_scratch());
    cudaStream_t work = cuda.g.work;
    XM_TRY(cuda.check(cudaMemsetAsync(cuda.g.scratch, byte, sizeof *answer, work), "queued work"));
    XM_TRY(launch(static_cast<Answer *>(cuda.g.scratch)));
    XM_TRY(cuda.check(
        cudaMemcpyAsync(answer, cuda.g.scratch, sizeof *answer, cudaMemcpyDeviceToHost, work),
        "queued work"));
    return cuda.check(cudaStreamSynchronize(work), "queued work");
}

/* Blocks for `count` items, one to a thread. Past the cap, kernels stride. */
inline unsigned blocks_for(size_t count, unsigned threads)
{
    return unsigned(xm_min(xm_div_up(count, threads), size_t(1) << 30));
}

#define XM_EACH_THREAD(index, count)                                                    \
    for (size_t index = size_t(blockIdx.x) * blockDim.x + threadIdx.x; index < (count); \
         index += size_t(gridDim.x) * blockDim.x)

/* Whether groups of `count` limbs, at multiples of `count` along a row, are aligned vectors. */
inline bool is_aligned(const xm_planes &p, size_t count)
{
    return uintptr_t(p.data) % (count * p.limb_size) == 0 && p.row_stride % count == 0 &&
           p.plane_stride % count == 0;
}

exm_status allocate(xm_backend *backend, void **memory, size_t bytes);
void release(xm_backend *backend, void *memory, size_t bytes);
size_t free_bytes(xm_backend *backend);
uint64_t mark(xm_backend *backend);
exm_status slot(xm_backend *backend, void **host, unsigned slot);
exm_status upload(xm_backend *backend, const xm_runs *to, unsigned slot, uint64_t after);
exm_status download(xm_backend *backend, unsigned slot, const xm_runs *from, uint64_t after);

exm_status map(xm_backend *backend, const xm_map *map);
exm_status measure(xm_backend *backend, xm_extent *extent, const xm_planes *a);
exm_status combine(xm_backend *backend, const xm_combine *job);
exm_status mix(xm_backend *backend, const xm_mix *job);
exm_status divide(xm_backend *backend, size_t *zero, const xm_division *job);
exm_status transpose(xm_backend *backend, const xm_planes *c, const xm_planes *a);
exm_status direct(xm_backend *backend, const xm_planes *c, const xm_planes *a, const xm_planes *b);
exm_status naive(xm_backend *backend, const xm_planes *c, const xm_planes *a, const xm_planes *b);
exm_status tiled(xm_backend *backend, const xm_planes *c, const xm_planes *a, const xm_planes *b);

/* Byte planes are plain [line][k] for both operands, as cuBLAS and wgmma take them. */
exm_status encode(xm_backend *backend, const xm_encode *job);
exm_status decode(xm_backend *backend, const xm_decode *job);

exm_status factor_panel(xm_backend *backend, const xm_panel *job);
exm_status multiply_mod(xm_backend *backend, const xm_mod_product *job);
exm_status gather(xm_backend *backend, const xm_gather *job);
exm_status factor_extension_panel(xm_backend *backend, const xm_extension_panel *job);

extern const xm_ntt_primitives ntt_primitives;
extern const xm_bit_primitives bit_primitives;

exm_status reduce_members(xm_backend *backend, const xm_member_reduction *job);
exm_status multiply_members(xm_backend *backend, const xm_member_product *job);
exm_status eliminate(xm_backend *backend, const xm_elimination *job);
exm_status lift(xm_backend *backend, const xm_lifting *job);

extern const xm_machine_primitives machine;
exm_status copy_machine(xm_backend *backend, const xm_planes *c, const xm_planes *a);
exm_status transpose_machine(xm_backend *backend, const xm_planes *c, const xm_planes *a);

exm_status need_cublas(const call &cuda);
exm_status multiply_with_cublas(const call &cuda, const xm_multiply &job);
void close_cublas(gpu &g);
void close_cusolver(gpu &g);

/* Prepares our own product kernels, and gives the value of gpu::hopper_clusters. */
int hopper_clusters(const call &cuda);
exm_status multiply_on_hopper(const call &cuda, const xm_multiply &job);

} // namespace xm

#endif
