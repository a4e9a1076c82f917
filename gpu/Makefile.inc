EXTRA_DIST += build-aux/nvcc-wrap
libinternal_la_SOURCES += gpu/targets.c gpu/costs/cublas.h gpu/costs/hopper.h

if HAVE_CUDA
pkglib_LTLIBRARIES += exactmat-cuda.la
exactmat_cuda_la_SOURCES = \
    gpu/module.cu gpu/memory.cu gpu/gpu.cuh gpu/targets.c \
    gpu/limbs.cu gpu/limbs.cuh gpu/sums.cu gpu/schoolbook.cu gpu/toeplitz.cu \
    gpu/direct.cu gpu/lifting.cu gpu/classical.cu \
    gpu/panel.cu gpu/residues.cuh gpu/mod-product.cu gpu/digit-tiles.cuh gpu/gather.cu \
    gpu/bits/bits.cuh gpu/bits/moves.cu gpu/bits/panel.cu gpu/bits/product.cu \
    gpu/extensions.cuh gpu/mix.cu \
    gpu/combine.cu \
    gpu/members/eliminate.cu gpu/members/leaf.cuh gpu/members/workspace.cuh \
    gpu/members/scaled.cuh gpu/members/entries.cuh gpu/members/reduce.cu \
    gpu/machine.cu gpu/machine.cuh gpu/machine-product.cu gpu/solvers.cu \
    gpu/ntt.cu gpu/ntt.cuh gpu/ntt-convert.cu gpu/ntt-pointwise.cu \
    gpu/encode.cu gpu/cublas.cu gpu/decode.cu gpu/decode-entry.cuh gpu/mma.cuh
exactmat_cuda_la_LDFLAGS = -module -avoid-version -shared -export-symbols-regex '^exm_'
exactmat_cuda_la_LIBADD = $(CUDA_LIBS)
if HAVE_HOPPER
exactmat_cuda_la_SOURCES += gpu/hopper.cu gpu/hopper-ptx.cuh gpu/hopper-ring.cuh gpu/bits/hopper.cu
endif
$(exactmat_cuda_la_OBJECTS): build-aux/nvcc-wrap
endif

# Automake tracks no dependencies of CUDA sources, so nvcc lists each object's beside it.
-include gpu/*.lo.d gpu/*/*.lo.d
CLEANFILES += gpu/*.lo.d gpu/*/*.lo.d

NVCC_COMPILE = $(LIBTOOL) $(AM_V_lt) --tag=CC --mode=compile $(srcdir)/build-aux/nvcc-wrap \
    $(NVCC) -std=c++17 -I. -I$(srcdir)/src -I$(srcdir) -include config.h $(CPPFLAGS) \
    $(WARN_NVCCFLAGS) $(NVCCFLAGS) -MMD -MP -MT $@ -MF $@.d

.cu.lo:
	$(AM_V_GEN)$(NVCC_COMPILE) $(CUDA_ARCH_FLAGS) -c -o $@ $<

# wgmma exists on sm_90a alone.
HOPPER_COMPILE = $(NVCC_COMPILE) -gencode=arch=compute_90a,code=sm_90a
gpu/hopper.lo: gpu/hopper.cu
	$(AM_V_GEN)$(HOPPER_COMPILE) -c -o $@ $(srcdir)/gpu/hopper.cu
gpu/bits/hopper.lo: gpu/bits/hopper.cu
	$(AM_V_GEN)$(HOPPER_COMPILE) -c -o $@ $(srcdir)/gpu/bits/hopper.cu
