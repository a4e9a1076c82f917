libinternal_la_SOURCES += \
    src/base/bytes.h \
    src/base/checksum.c \
    src/base/checksum.h \
    src/base/clock.h \
    src/base/guard.h \
    src/base/host.c \
    src/base/host.h \
    src/base/phases.c \
    src/base/phases.h \
    src/base/pool.c \
    src/base/pool.h \
    src/base/primes.c \
    src/base/primes.h \
    src/base/progress.c \
    src/base/progress.h \
    src/base/resources.c \
    src/base/resources.h \
    src/base/sizes.h \
    src/base/square.h \
    src/base/status.c \
    src/base/status.h \
    src/base/threads.c \
    src/base/threads.h
