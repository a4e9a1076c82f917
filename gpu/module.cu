/* The CUDA module's entry points: finding, opening and closing a GPU, and reporting its errors. */
#include <cstdio>
#include <iterator>
#include <new>
#include <unistd.h>

#include <cudaTypedefs.h>

#include "gpu/gpu.cuh"
#include "kernel/bits.h"

namespace xm
{

/* ---- Calls ---- */

void *driver_function(const char *name)
{
    void *function = nullptr;
#if CUDART_VERSION >= 12050
    cudaGetDriverEntryPointByVersion(name, &function, 12000, cudaEnableDefault);
#else
    cudaGetDriverEntryPoint(name, &function, cudaEnableDefault);
#endif
    return function;
}

call::call(xm_backend *backend) : g(*static_cast<gpu *>(backend)), forked_(g.process != getpid())
{
    if (rounding_ != FE_TONEAREST)
        std::fesetround(FE_TONEAREST);
    if (forked_)
        return;
    static const auto get_context = PFN_cuCtxGetCurrent_v4000(driver_function("cuCtxGetCurrent"));
    restores_ = get_context && get_context(&previous_) == CUDA_SUCCESS;
    selected_ = cudaSetDevice(g.device);
}

call::~call()
{
    if (rounding_ != FE_TONEAREST)
        std::fesetround(rounding_);
    if (!restores_)
        return;
    static const auto set_context = PFN_cuCtxSetCurrent_v4000(driver_function("cuCtxSetCurrent"));
    if (set_context)
        set_context(previous_);
}

exm_status call::admit() const
{
    if (forked_) {
        g.set_error("CUDA cannot be used in a child after fork");
        return EXM_DEVICE_ERROR;
    }
    return check(selected_, "selecting the device");
}

exm_status call::fail(const char *what, const char *why) const
{
    g.failed = true;
    g.set_error("%s failed in %s: %s", g.name, what, why);
    return EXM_DEVICE_ERROR;
}

exm_status call::check(cudaError_t error, const char *what) const
{
    if (error == cudaSuccess)
        return EXM_OK;
    cudaGetLastError(); /* so that the host program's own CUDA code does not find it */
    return fail(what, cudaGetErrorString(error));
}

namespace
{

/* ---- The table ---- */

exm_status sync(xm_backend *backend)
{
    XM_CALL(backend);
    return cuda.check(cudaStreamSynchronize(cuda.g.work), "queued work");
}

exm_status multiply(xm_backend *backend, const xm_multiply *job)
{
    XM_CALL(backend);
#ifdef HAVE_HOPPER
    if (!job->cublas)
        return multiply_on_hopper(cuda, *job);
#endif
    return multiply_with_cublas(cuda, *job);
}

void release_resources(const call &cuda)
{
    gpu &g = cuda.g;
    if (g.work)
        cudaStreamSynchronize(g.work);
    close_cusolver(g);
    close_cublas(g);
    cudaFree(g.scratch);
    cudaFreeHost(g.ring);
    for (cudaEvent_t event : g.slot_done)
        if (event)
            cudaEventDestroy(event);
    for (cudaEvent_t event : g.marks)
        if (event)
            cudaEventDestroy(event);
    for (cudaStream_t stream : {g.work, g.uploads, g.downloads})
        if (stream)
            cudaStreamDestroy(stream);
}

void close(xm_backend *backend)
{
    if (const call cuda(backend); cuda.is_usable())
        release_resources(cuda);
    delete static_cast<gpu *>(backend);
}

const xm_primitives primitives = {
    .close = close,
    .sync = sync,
    .allocate = allocate,
    .release = release,
    .free_bytes = free_bytes,
    .mark = mark,
    .slot = slot,
    .upload = upload,
    .download = download,
    .map = map,
    .measure = measure,
    .divide = divide,
    .combine = combine,
    .mix = mix,
    .transpose = transpose,
    .direct = direct,
    .naive = naive,
    .tiled = tiled,
    .encode = encode,

    .multiply = multiply,
    .decode = decode,
    .factor_panel = factor_panel,
    .multiply_mod = multiply_mod,
    .gather = gather,
    .factor_extension_panel = factor_extension_panel,
    .reduce_members = reduce_members,
    .multiply_members = multiply_members,
    .eliminate = eliminate,
    .lift = lift,
    .machine = &machine,
    .ntt = &ntt_primitives,
    .bits = &bit_primitives,
};

/* ---- Finding and opening ---- */

exm_status refuse(xm_error_sink *set_error, cudaError_t error)
{
    int driver = 0;
    cudaDriverGetVersion(&driver);
    if (error == cudaErrorInsufficientDriver && driver == 0)
        set_error("no NVIDIA driver is installed");
    else if (error == cudaErrorInsufficientDriver)
        set_error("the NVIDIA driver supports CUDA %d.%d, and this build needs CUDA %d",
                  driver / 1000, driver % 1000 / 10, CUDART_VERSION / 1000);
    else
        set_error("%s", cudaGetErrorString(error));
    cudaGetLastError();
    return EXM_DEVICE_ERROR;
}

exm_status count(int *devices, xm_error_sink *set_error)
{
    cudaError_t error = cudaGetDeviceCount(devices);
    if (error == cudaSuccess && *devices > 0)
        return EXM_OK;
    *devices = 0;
    return refuse(set_error, error == cudaSuccess ? cudaErrorNoDevice : error);
}

constexpr int built_for[] = {__CUDA_ARCH_LIST__}; /* ascending; the last has PTX */

/* The architecture whose code a card runs, or 0. */
int code_for(const cudaDeviceProp &properties)
{
    int capability = 100 * properties.major + 10 * properties.minor, chosen = 0;
    for (int arch : built_for)
        if (arch <= capability &&
            (arch / 100 == properties.major || arch == built_for[std::size(built_for) - 1]))
            chosen = arch;
    return chosen;
}

exm_status inspect(cudaDeviceProp &properties, int device, xm_error_sink *set_error)
{
    int devices;
    XM_TRY(count(&devices, set_error));
    if (device >= devices) {
        set_error("this machine has %d, numbered from 0", devices);
        return EXM_DEVICE_ERROR;
    }
    if (cudaError_t error = cudaGetDeviceProperties(&properties, device); error != cudaSuccess)
        return refuse(set_error, error);

    if (code_for(properties))
        return EXM_OK;
    set_error("%.100s has compute capability %d.%d, which this build leaves out; 7.5 and later can "
              "be named in --with-cuda-arch",
              properties.name, properties.major, properties.minor);
    return EXM_DEVICE_ERROR;
}

bool has_hopper_kernel([[maybe_unused]] const cudaDeviceProp &properties)
{
#ifdef HAVE_HOPPER
    return properties.major == 9 && properties.minor == 0;
#else
    return false;
#endif
}

/* Only Ampere, Ada and Hopper count the ones of an AND on their tensor cores. Later cards imitate
 * the instruction, and code that was built for Turing alone lacks it. */
xm_bit_kernel bit_kernel_of(const gpu &g, const cudaDeviceProp &properties)
{
    bool has_instruction = properties.major <= 9 && code_for(properties) >= 800;
    return g.hopper_clusters ? XM_BITS_BY_WARPGROUPS
           : has_instruction ? XM_BITS_BY_WARPS
                             : XM_BITS_BY_TABLES;
}

exm_status describe(char *text, size_t size, int device, xm_error_sink *set_error)
{
    cudaDeviceProp properties;
    XM_TRY(inspect(properties, device, set_error));
    snprintf(text, size, "%.100s, compute capability %d.%d, %.1f GiB, kernels: %s", properties.name,
             properties.major, properties.minor, double(properties.totalGlobalMem) / (1 << 30),
             has_hopper_kernel(properties) ? "cublas hopper" : "cublas");
    return EXM_OK;
}

exm_status acquire_resources(gpu &g, [[maybe_unused]] bool hopper)
{
    XM_CALL(&g);
    for (cudaStream_t *stream : {&g.work, &g.uploads, &g.downloads})
        XM_TRY(cuda.check(cudaStreamCreateWithFlags(stream, cudaStreamNonBlocking), "opening"));
    for (cudaEvent_t &event : g.marks)
        XM_TRY(cuda.check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "opening"));
    for (cudaEvent_t &event : g.slot_done)
        XM_TRY(cuda.check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "opening"));
#ifdef HAVE_HOPPER
    if (hopper)
        g.hopper_clusters = hopper_clusters(cuda);
#endif
    g.target = g.hopper_clusters ? &xm_hopper_target : &xm_cublas_target;
    return EXM_OK;
}

exm_status open(xm_backend **backend, int device, xm_error_sink *set_error)
{
    cudaDeviceProp properties;
    XM_TRY(inspect(properties, device, set_error));
    gpu *g = new (std::nothrow) gpu();
    if (!g) {
        set_error("out of memory");
        return EXM_NO_MEMORY;
    }
    g->run = &primitives;
    snprintf(g->name, sizeof g->name, "gpu:%d, %.100s", device, properties.name);
    g->own_bytes = XM_GPU_SCRATCH;
    g->set_error = set_error;
    g->device = device;
    g->process = getpid();
    g->chains_kernels = code_for(properties) >= 900;

    exm_status status = acquire_resources(*g, has_hopper_kernel(properties));
    g->bit_kernel = bit_kernel_of(*g, properties);
    if (status == EXM_OK)
        *backend = g;
    else
        close(g);
    return status;
}

} // namespace
} // namespace xm

extern "C" const xm_gpu_module exm_cuda_module = {XM_BACKEND_VERSION, xm::count, xm::describe,
                                                  xm::open};
