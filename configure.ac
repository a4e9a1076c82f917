AC_PREREQ([2.69])
AC_INIT([exactmat], [2.0.0])
AC_CONFIG_SRCDIR([src/exactmat.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects -Wall])
AM_SILENT_RULES([yes])

dnl The library's ABI as libtool counts it (current:revision:age), apart from the release.
AC_SUBST([ABI_VERSION], [2:0:1])
AC_SUBST([SONAME], [libexactmat.so.1]) dnl current - age

: "${CFLAGS=-g -O3}"
AC_PROG_CC
AM_PROG_AR
LT_INIT([disable-static dlopen])

AC_CHECK_SIZEOF([size_t])
AC_C_BIGENDIAN
AS_IF([test "$ac_cv_sizeof_size_t,$ac_cv_c_bigendian" != 8,no],
      [AC_MSG_ERROR([exactmat needs a 64-bit little-endian machine])])

AC_CHECK_HEADER([gmp.h], [], [AC_MSG_ERROR([exactmat needs GMP (Debian: libgmp-dev)])])
AC_SEARCH_LIBS([__gmpz_roinit_n], [gmp], [], [AC_MSG_ERROR([exactmat needs GMP 6 or later])])
AC_CHECK_HEADER([xxhash.h], [],
    [AC_MSG_ERROR([exactmat needs the header of xxHash 0.8 or later (Debian: libxxhash-dev)])])
AC_SEARCH_LIBS([pthread_create], [pthread], [], [AC_MSG_ERROR([exactmat needs POSIX threads])])
AC_SEARCH_LIBS([dlopen], [dl])
AC_SEARCH_LIBS([log2], [m])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
WARN_CFLAGS="-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla -Wformat=2"
WARN_NVCCFLAGS="--compiler-options=-Wall" # libtool takes -Xcompiler for its own
AS_IF([test "$enable_werror" = yes], [
    WARN_CFLAGS="$WARN_CFLAGS -Werror"
    WARN_NVCCFLAGS="$WARN_NVCCFLAGS -Werror all-warnings"])
AC_SUBST([WARN_CFLAGS])
AC_SUBST([WARN_NVCCFLAGS])

cpu_kernels=generic
EXM_CPU_KERNELS([avx2], [AVX2], [-mavx2 -mfma], [immintrin.h],
    [__m256i x = _mm256_setzero_si256(); x = _mm256_madd_epi16(x, x);])
EXM_CPU_KERNELS([avx512vnni], [AVX512],
    [-mfma -mavx512f -mavx512bw -mavx512dq -mavx512vl -mavx512vnni], [immintrin.h],
    [__m512i x = _mm512_setzero_si512(); x = _mm512_dpbusd_epi32(x, x, x);])
EXM_CPU_KERNELS([amx], [AMX], [$AVX512_CFLAGS -mamx-tile -mamx-int8], [immintrin.h],
    [_tile_dpbssd(0, 1, 2);])
EXM_CPU_KERNELS([neon], [NEON], [-march=armv8.2-a+dotprod], [arm_neon.h],
    [int32x4_t x = vdupq_n_s32(0); x = vdotq_s32(x, vdupq_n_s8(0), vdupq_n_s8(0));])

EXM_CUDA
EXM_FLINT
EXM_PRELOAD
EXM_CBLAS
EXM_MPI
EXM_COMPRESSION
EXM_OFFLOAD

dnl Only the benchmarks link M4RI and M4RIE.
AC_CHECK_HEADER([m4ri/m4ri.h], [
    AC_SUBST([M4RI_CPPFLAGS], [-DHAVE_M4RI])
    AC_SUBST([M4RI_LIBS], [-lm4ri])])
AC_CHECK_HEADER([m4rie/m4rie.h], [
    AC_DEFINE([HAVE_M4RIE], [1], [Whether M4RIE is there to compare with.])
    AC_SUBST([M4RIE_LIBS], ['-lm4rie -lm4ri'])])

AC_CONFIG_FILES([Makefile exactmat.pc src/flint/exactmat-flint.pc src/mpi/exactmat-mpi.pc])
AC_OUTPUT

AC_MSG_NOTICE([exactmat $PACKAGE_VERSION

  CPU kernels  $cpu_kernels
  CUDA module  $cuda_summary
  FLINT        $flint_summary
  Drop-in      $preload_summary
  CBLAS        $cblas_summary
  MPI          $mpi_summary
  Compression  $compression_summary
])
