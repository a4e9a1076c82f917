libinternal_la_SOURCES += \
    bigint/basis.c bigint/basis.h \
    bigint/reduce.c bigint/reduce.h \
    bigint/ntt.c bigint/ntt.h bigint/ntt-plan.c bigint/ntt-tables.c bigint/ntt-tables.h \
    bigint/store.c bigint/store.h \
    bigint/tables.c bigint/tables.h
