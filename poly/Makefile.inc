libinternal_la_SOURCES += \
    poly/batch.c poly/batch.h poly/inverse.c poly/inverse.h poly/quotient.c \
    poly/constants.c poly/constants.h \
    poly/kronecker.c poly/kronecker.h \
    poly/points.c poly/points.h \
    poly/words.c poly/words.h \
    poly/schemes.c poly/schemes.h \
    poly/sums.c poly/sums.h
