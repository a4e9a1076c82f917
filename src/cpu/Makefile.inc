libinternal_la_SOURCES += \
    src/cpu/bits/blocks.h \
    src/cpu/bits/instance.h \
    src/cpu/bits/kernels.h \
    src/cpu/bits/lines.h \
    src/cpu/bits/mix.h src/cpu/bits/moves.h \
    src/cpu/bits/panel.h \
    src/cpu/bits/primitives.c \
    src/cpu/bits/tables.h \
    src/cpu/cpu.c \
    src/cpu/cpu.h \
    src/cpu/direct/blocks.c \
    src/cpu/direct/lifting.c \
    src/cpu/direct/naive.c \
    src/cpu/direct/thin.c \
    src/cpu/direct/thin.h \
    src/cpu/engine/decode.h \
    src/cpu/engine/dots.h \
    src/cpu/engine/encode.h \
    src/cpu/engine/kernels.h \
    src/cpu/engine/multiply.h \
    src/cpu/engine/words.h \
    src/cpu/isa.c \
    src/cpu/isa.h \
    src/cpu/limbs/combine.h \
    src/cpu/limbs/digits.h \
    src/cpu/limbs/division.h \
    src/cpu/limbs/kernels.h \
    src/cpu/limbs/mix.h \
    src/cpu/limbs/primitives.c \
    src/cpu/limbs/magnitudes.h \
    src/cpu/limbs/strips.h \
    src/cpu/limbs/sums.h \
    src/cpu/limbs/words.h \
    src/cpu/machine/blas.c \
    src/cpu/machine/blas.h \
    src/cpu/machine/instance.h \
    src/cpu/machine/kernels.h \
    src/cpu/machine/lapack.c \
    src/cpu/machine/lapack.h \
    src/cpu/machine/primitives.c \
    src/cpu/machine/solvers.c \
    src/cpu/machine/typed.h \
    src/cpu/ntt/convert.h \
    src/cpu/ntt/kernels.h \
    src/cpu/ntt/multiply.h \
    src/cpu/ntt/primitives.c \
    src/cpu/ntt/transform.h \
    src/cpu/members/doubles.h \
    src/cpu/members/kernels.h \
    src/cpu/members/primitives.c \
    src/cpu/members/steps.h \
    src/cpu/members/words.c \
    src/cpu/vector.h

# An instruction set's kernels are a library of their own, since only they may have its flags.
include src/cpu/isa/generic/Makefile.inc
include src/cpu/isa/neon/Makefile.inc
include src/cpu/isa/avx2/Makefile.inc
include src/cpu/isa/avx512/Makefile.inc
include src/cpu/isa/amx/Makefile.inc

libinternal_la_SOURCES += \
    src/cpu/elimination/bordering.h \
    src/cpu/elimination/extension.c \
    src/cpu/elimination/gather.c \
    src/cpu/elimination/kernels.h \
    src/cpu/elimination/limb-panel.h \
    src/cpu/elimination/limb-product.h \
    src/cpu/elimination/pieces.h \
    src/cpu/elimination/primitives.c \
    src/cpu/elimination/triangles.h \
    src/cpu/elimination/wide.c \
    src/cpu/elimination/words.c
