libinternal_la_SOURCES += \
    bigint/basis.c bigint/basis.h \
    bigint/ntt.h bigint/store.c bigint/store.h \
    bigint/tables.c bigint/tables.h
