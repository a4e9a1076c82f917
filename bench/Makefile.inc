EXTRA_DIST += bench/README.md bench/sweep.py bench/sweep-verbs.py \
    bench/cases.py bench/sweep-drop-in.py bench/drop-in.sh bench/figures.sh bench/files.sh \
    bench/flint/jobs.sh bench/flint/jobs/balls.py bench/flint/jobs/implicit.sing \
    bench/flint/jobs/sandpile.py bench/flint/jobs/walk.py
noinst_HEADERS = bench/must.h

noinst_PROGRAMS += bench/exactmat-tune
bench_exactmat_tune_SOURCES = bench/tune.c bench/fit.c bench/fit.h bench/timing.c bench/timing.h
bench_exactmat_tune_LDADD = libinternal.la

noinst_PROGRAMS += bench/exactmat-scaling
bench_exactmat_scaling_SOURCES = bench/scaling.c bench/timing.c bench/timing.h
bench_exactmat_scaling_LDADD = libinternal.la

noinst_PROGRAMS += bench/exactmat-krylov
bench_exactmat_krylov_SOURCES = bench/krylov.c bench/timing.c bench/timing.h
bench_exactmat_krylov_LDADD = libinternal.la

noinst_PROGRAMS += bench/exactmat-bits
bench_exactmat_bits_SOURCES = bench/bits.c bench/timing.c bench/timing.h
bench_exactmat_bits_CPPFLAGS = $(AM_CPPFLAGS) $(M4RI_CPPFLAGS)
bench_exactmat_bits_LDADD = libinternal.la $(M4RI_LIBS)

noinst_PROGRAMS += bench/exactmat-streamed
bench_exactmat_streamed_SOURCES = bench/streamed.c bench/timing.c bench/timing.h
bench_exactmat_streamed_LDADD = libinternal.la

if HAVE_MPI
noinst_PROGRAMS += bench/exactmat-ranks
bench_exactmat_ranks_SOURCES = bench/ranks.c
bench_exactmat_ranks_CPPFLAGS = $(AM_CPPFLAGS) $(MPI_CFLAGS)
bench_exactmat_ranks_LDADD = libexactmat-mpi.la libexactmat.la $(MPI_LIBS)
endif

noinst_PROGRAMS += bench/exactmat-io
bench_exactmat_io_SOURCES = bench/io.c
bench_exactmat_io_LDADD = libinternal.la

noinst_PROGRAMS += bench/exactmat-solvers
bench_exactmat_solvers_SOURCES = bench/solvers.c bench/timing.c bench/timing.h
bench_exactmat_solvers_LDADD = libinternal.la

EXTRA_DIST += bench/studies.py bench/study/__init__.py bench/study/frame.py bench/study/floats.py \
    bench/study/jobs.py bench/study/scaling.py

noinst_PROGRAMS += bench/exactmat-floats
bench_exactmat_floats_SOURCES = \
    bench/rungs/main.c bench/rungs/cpu.c bench/rungs/rungs.h bench/timing.c bench/timing.h
bench_exactmat_floats_CFLAGS = $(AM_CFLAGS) -fno-tree-vectorize -ffp-contract=fast
bench_exactmat_floats_LDADD = libinternal.la $(CBLAS_LIBS)
if HAVE_OFFLOAD
bench_exactmat_floats_SOURCES += bench/rungs/offload.c
bench_exactmat_floats_CFLAGS += $(OFFLOAD_CFLAGS) -DHAVE_OFFLOAD
endif
if HAVE_CUDA
noinst_LTLIBRARIES += gpu/bench/librungs.la
gpu_bench_librungs_la_SOURCES = gpu/bench/rungs.cu
bench_exactmat_floats_LDADD += gpu/bench/librungs.la $(CUDA_LIBS)
endif

if HAVE_FLINT
noinst_PROGRAMS += bench/exactmat-poly-batch
bench_exactmat_poly_batch_SOURCES = bench/poly-batch.c bench/timing.c bench/timing.h
bench_exactmat_poly_batch_CPPFLAGS = $(AM_CPPFLAGS) $(FLINT_CPPFLAGS)
bench_exactmat_poly_batch_LDADD = libinternal.la $(FLINT_LIBS)

noinst_PROGRAMS += bench/exactmat-rational
bench_exactmat_rational_SOURCES = bench/rational.c bench/timing.c bench/timing.h
bench_exactmat_rational_CPPFLAGS = $(AM_CPPFLAGS) $(FLINT_CPPFLAGS)
bench_exactmat_rational_LDADD = libinternal.la $(FLINT_LIBS)

noinst_PROGRAMS += bench/exactmat-bridge bench/exactmat-verbs bench/plain-flint
bench_exactmat_bridge_SOURCES = bench/bridge.c bench/timing.c bench/timing.h
bench_exactmat_bridge_CPPFLAGS = $(AM_CPPFLAGS) $(FLINT_CPPFLAGS)
bench_exactmat_bridge_LDADD = tests/libspecimen.la libexactmat-flint.la libexactmat.la $(FLINT_LIBS)
bench_exactmat_verbs_SOURCES = bench/flint/verbs.c bench/flint/cases.c bench/flint/cases.h
bench_exactmat_verbs_CPPFLAGS = $(AM_CPPFLAGS) $(FLINT_CPPFLAGS)
bench_exactmat_verbs_LDADD = $(bench_exactmat_bridge_LDADD)
bench_plain_flint_SOURCES = bench/flint/plain.c bench/flint/cases.c bench/flint/cases.h
bench_plain_flint_CPPFLAGS = $(AM_CPPFLAGS) $(FLINT_CPPFLAGS)
bench_plain_flint_LDADD = tests/libspecimen.la $(FLINT_LIBS)

noinst_PROGRAMS += bench/exactmat-jobs
bench_exactmat_jobs_SOURCES = bench/jobs.c bench/timing.c bench/timing.h
bench_exactmat_jobs_CPPFLAGS = $(AM_CPPFLAGS) $(FLINT_CPPFLAGS) $(M4RI_CPPFLAGS)
bench_exactmat_jobs_LDADD = libexactmat-flint.la libexactmat.la $(FLINT_LIBS) $(M4RI_LIBS)

noinst_PROGRAMS += bench/exactmat-field
bench_exactmat_field_SOURCES = \
    bench/field.c bench/breakdown.c bench/breakdown.h bench/timing.c bench/timing.h
bench_exactmat_field_CPPFLAGS = $(AM_CPPFLAGS) $(FLINT_CPPFLAGS)
bench_exactmat_field_LDADD = libinternal.la $(FLINT_LIBS)

noinst_PROGRAMS += bench/exactmat-charpoly
bench_exactmat_charpoly_SOURCES = bench/charpoly.c bench/timing.c bench/timing.h bench/must.h \
    src/cli/compare.c src/cli/report.c src/cli/polynomial/extension.c $(peer_sources)
bench_exactmat_charpoly_CPPFLAGS = $(AM_CPPFLAGS) $(FLINT_CPPFLAGS)
bench_exactmat_charpoly_LDADD = libinternal.la $(FLINT_LIBS)

noinst_PROGRAMS += bench/exactmat-polynomials
bench_exactmat_polynomials_SOURCES = bench/polynomials.c bench/timing.c bench/timing.h bench/must.h
bench_exactmat_polynomials_CPPFLAGS = $(AM_CPPFLAGS) $(FLINT_CPPFLAGS)
bench_exactmat_polynomials_LDADD = libinternal.la $(FLINT_LIBS)

noinst_PROGRAMS += bench/exactmat-extension
bench_exactmat_extension_SOURCES = bench/extension.c bench/timing.c bench/timing.h
bench_exactmat_extension_CPPFLAGS = $(AM_CPPFLAGS) $(FLINT_CPPFLAGS)
bench_exactmat_extension_LDADD = libinternal.la $(FLINT_LIBS) $(M4RIE_LIBS)

noinst_PROGRAMS += bench/exactmat-mat-batch
bench_exactmat_mat_batch_SOURCES = bench/mat-batch.c bench/timing.c bench/timing.h
bench_exactmat_mat_batch_CPPFLAGS = $(AM_CPPFLAGS) $(FLINT_CPPFLAGS)
bench_exactmat_mat_batch_LDADD = libinternal.la $(FLINT_LIBS)

noinst_PROGRAMS += bench/exactmat-bench
bench_exactmat_bench_SOURCES = \
    bench/products/main.c \
    bench/products/case.c bench/products/case.h \
    bench/products/csv.c bench/products/csv.h \
    bench/products/forecast.c bench/products/forecast.h \
    bench/products/job.c bench/products/job.h \
    bench/products/measure.c bench/products/measure.h \
    bench/products/options.c bench/products/options.h \
    bench/products/peer.c bench/products/peer.h \
    bench/products/poly-peer.c bench/products/poly-peer.h \
    bench/products/sample.c bench/products/sample.h \
    bench/products/suites.c bench/products/suites.h \
    bench/timing.c bench/timing.h
bench_exactmat_bench_CPPFLAGS = $(AM_CPPFLAGS) $(FLINT_CPPFLAGS)
bench_exactmat_bench_LDADD = libinternal.la $(FLINT_LIBS)
endif

noinst_PROGRAMS += bench/exactmat-batch
bench_exactmat_batch_SOURCES = bench/batch.c bench/timing.c bench/timing.h
bench_exactmat_batch_CPPFLAGS = $(AM_CPPFLAGS)
bench_exactmat_batch_LDADD = libinternal.la

noinst_PROGRAMS += bench/exactmat-sparse
bench_exactmat_sparse_SOURCES = bench/sparse.c bench/timing.c bench/timing.h bench/must.h
bench_exactmat_sparse_LDADD = libinternal.la

noinst_PROGRAMS += bench/exactmat-lattices
bench_exactmat_lattices_SOURCES = bench/lattices.c bench/timing.c bench/timing.h
bench_exactmat_lattices_LDADD = libinternal.la
