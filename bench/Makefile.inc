EXTRA_DIST += bench/README.md bench/sweep.py

noinst_PROGRAMS += bench/exactmat-tune
bench_exactmat_tune_SOURCES = bench/tune.c bench/fit.c bench/fit.h bench/timing.c bench/timing.h
bench_exactmat_tune_LDADD = libinternal.la

noinst_PROGRAMS += bench/exactmat-scaling
bench_exactmat_scaling_SOURCES = bench/scaling.c bench/timing.c bench/timing.h
bench_exactmat_scaling_LDADD = libinternal.la

if HAVE_FLINT
noinst_PROGRAMS += bench/exactmat-bench
bench_exactmat_bench_SOURCES = \
    bench/main.c \
    bench/case.c bench/case.h \
    bench/csv.c bench/csv.h \
    bench/forecast.c bench/forecast.h \
    bench/job.c bench/job.h \
    bench/measure.c bench/measure.h \
    bench/options.c bench/options.h \
    bench/peer.c bench/peer.h \
    bench/poly-peer.c bench/poly-peer.h \
    bench/sample.c bench/sample.h \
    bench/suites.c bench/suites.h \
    bench/timing.c bench/timing.h
bench_exactmat_bench_CPPFLAGS = $(AM_CPPFLAGS) $(FLINT_CPPFLAGS)
bench_exactmat_bench_LDADD = libinternal.la $(FLINT_LIBS)
endif
