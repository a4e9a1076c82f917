gpu_headers = gpu/gpu.cuh gpu/mma.cuh gpu/hopper.cuh
gpu_headers += gpu/machine.cuh
EXTRA_DIST += build-aux/nvcc-wrap $(gpu_headers) gpu/ntt.cuh
gpu_headers += gpu/limbs.cuh

if HAVE_CUDA
pkglib_LTLIBRARIES = exactmat-cuda.la
exactmat_cuda_la_SOURCES = \
    gpu/module.cu gpu/memory.cu gpu/limbs.cu gpu/direct.cu \
    gpu/classical.cu \
    gpu/combine.cu \
    gpu/ntt.cu gpu/ntt-convert.cu \
    gpu/encode.cu gpu/cublas.cu gpu/decode.cu
exactmat_cuda_la_SOURCES += gpu/sums.cu gpu/schoolbook.cu gpu/toeplitz.cu
gpu/schoolbook.lo: src/core/lanes.h
exactmat_cuda_la_LDFLAGS = -module -avoid-version -shared -export-symbols-regex '^exm_'
exactmat_cuda_la_LIBADD = $(CUDA_LIBS)
exactmat_cuda_la_SOURCES += gpu/machine.cu gpu/machine-product.cu
$(exactmat_cuda_la_OBJECTS): src/core/machine.h src/core/quad.h
if HAVE_HOPPER
exactmat_cuda_la_SOURCES += gpu/hopper.cu
endif

$(exactmat_cuda_la_OBJECTS): $(gpu_headers) config.h \
    src/core/combine.h \
    src/core/backend.h src/core/entry.h src/core/planes.h src/core/residue.h
gpu/ntt.lo gpu/ntt-convert.lo: gpu/ntt.cuh src/core/ntt.h
gpu/classical.lo: src/core/naive.h
endif

NVCC_COMPILE = $(LIBTOOL) $(AM_V_lt) --tag=CC --mode=compile $(srcdir)/build-aux/nvcc-wrap \
    $(NVCC) -std=c++17 -I. -I$(srcdir)/src -I$(srcdir) -include config.h $(CPPFLAGS) \
    $(WARN_NVCCFLAGS) $(NVCCFLAGS)

.cu.lo:
	$(AM_V_GEN)$(NVCC_COMPILE) $(CUDA_ARCH_FLAGS) -c -o $@ $<

# wgmma exists on sm_90a alone.
gpu/hopper.lo: gpu/hopper.cu
	$(AM_V_GEN)$(NVCC_COMPILE) -gencode=arch=compute_90a,code=sm_90a -c -o $@ $(srcdir)/gpu/hopper.cu
