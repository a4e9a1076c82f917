libinternal_la_SOURCES += \
    src/linalg/api.c src/linalg/call.c src/linalg/call.h src/linalg/factors.c src/linalg/linalg.h \
    src/linalg/orders.c src/linalg/orders.h src/linalg/pivots.c src/linalg/destructive.c src/linalg/exact-division.h

# Over fields.
libinternal_la_SOURCES += \
    src/linalg/field/field.c src/linalg/field/field.h src/linalg/field/prime.c \
    src/linalg/field/extension.c src/linalg/field/extension.h \
    src/linalg/field/binary.c \
    src/linalg/field/windows.c src/linalg/field/windows.h \
    src/linalg/field/band.c src/linalg/field/band.h \
    src/linalg/field/triangular.c src/linalg/field/triangular.h \
    src/linalg/field/pluq.c src/linalg/field/pluq.h \
    src/linalg/field/classical.c src/linalg/field/classical.h \
    src/linalg/field/residues.h src/linalg/field/row-by-row.h \
    src/linalg/field/echelon.c src/linalg/field/verbs.c

# Batches of matrices.
libinternal_la_SOURCES += \
    src/linalg/batch/api.c src/linalg/batch/plan.c \
    src/linalg/batch/mod-batch.c src/linalg/batch/mod-batch.h

# Over Z and Q.
libinternal_la_SOURCES += \
    src/linalg/integer/verbs.c src/linalg/integer/verbs.h src/linalg/integer/lu.c \
    src/linalg/integer/rank-profile.c src/linalg/integer/rank-profile.h \
    src/linalg/integer/nonsingular.c src/linalg/integer/nonsingular.h \
    src/linalg/integer/methods.h src/linalg/integer/plan.c \
    src/linalg/integer/fraction-free.c src/linalg/integer/multimodular.c src/linalg/integer/lifting.c \
    src/linalg/integer/expansion.c src/linalg/integer/expansion.h \
    src/linalg/integer/radix.c src/linalg/integer/radix.h \
    src/linalg/integer/echelon.h src/linalg/integer/word-echelon.c \
    src/linalg/integer/bounds.c src/linalg/integer/bounds.h \
    src/linalg/integer/euclid.c src/linalg/integer/euclid.h \
    src/linalg/integer/reconstruct.c src/linalg/integer/reconstruct.h \
    src/linalg/integer/remainders.c src/linalg/integer/remainders.h \
    src/linalg/integer/mpz-matrix.c src/linalg/integer/mpz-matrix.h

# Characteristic and minimal polynomials.
libinternal_la_SOURCES += \
    src/linalg/krylov/api.c src/linalg/krylov/krylov.h \
    src/linalg/krylov/scalars.h src/linalg/krylov/dense.c \
    src/linalg/krylov/form.c src/linalg/krylov/form.h \
    src/linalg/krylov/split.c src/linalg/krylov/split.h src/linalg/krylov/invariants.c \
    src/linalg/krylov/one-field.c src/linalg/krylov/integers.c \
    src/linalg/krylov/many-primes.c src/linalg/krylov/many-primes.h \
    src/linalg/krylov/powers.c src/linalg/krylov/pow.c

# Over rings of polynomials.
libinternal_la_SOURCES += \
    src/linalg/polynomial/api.c \
    src/linalg/polynomial/approximant.c src/linalg/polynomial/approximant.h \
    src/linalg/polynomial/bases.c src/linalg/polynomial/bases.h \
    src/linalg/polynomial/degrees.c src/linalg/polynomial/degrees.h \
    src/linalg/polynomial/det.c src/linalg/polynomial/det.h \
    src/linalg/polynomial/fractions.c src/linalg/polynomial/fractions.h \
    src/linalg/polynomial/images.c src/linalg/polynomial/images.h \
    src/linalg/polynomial/kernel.c src/linalg/polynomial/kernel.h \
    src/linalg/polynomial/methods.h \
    src/linalg/polynomial/points.c src/linalg/polynomial/points.h \
    src/linalg/polynomial/popov.c src/linalg/polynomial/popov.h \
    src/linalg/polynomial/quotient.c src/linalg/polynomial/quotient.h \
    src/linalg/polynomial/rationals.c \
    src/linalg/polynomial/series.c src/linalg/polynomial/series.h \
    src/linalg/polynomial/verbs.c src/linalg/polynomial/verbs.h

# Over other rings, and symmetric matrices.
libinternal_la_SOURCES += \
    src/linalg/modular/composite.c src/linalg/symmetric.c src/linalg/symmetric.h \
    src/linalg/integer/triangles.c src/linalg/integer/triangles.h src/linalg/integer/minors.c \
    src/linalg/float/columns.c src/linalg/float/columns.h src/linalg/float/factors.c \
    src/linalg/float/condition.c src/linalg/float/condition.h \
    src/linalg/float/equilibrate.c src/linalg/float/equilibrate.h \
    src/linalg/float/factored.c src/linalg/float/factored.h \
    src/linalg/float/jacobi.c src/linalg/float/jacobi.h \
    src/linalg/float/recursion.c src/linalg/float/recursion.h

# Lattices, and normal forms over Z and Z/n.
libinternal_la_SOURCES += \
    src/linalg/lattice/api.c src/linalg/lattice/lattice.h \
    src/linalg/lattice/arrays.c src/linalg/lattice/arrays.h \
    src/linalg/lattice/basis.c src/linalg/lattice/basis.h src/linalg/lattice/congruences.c \
    src/linalg/lattice/subspace.c src/linalg/lattice/subspace.h \
    src/linalg/lattice/hermite.c src/linalg/lattice/kernel.c src/linalg/lattice/smith.c \
    src/linalg/lattice/howell.c src/linalg/lattice/transform.c

# Sparse elimination, and blocks.
libinternal_la_SOURCES += \
    src/linalg/sparse/structure.h src/linalg/sparse/verbs.c src/linalg/sparse/homology.c \
    src/linalg/sparse/invariants.c src/linalg/sparse/kernel.c src/linalg/sparse/solve.c \
    src/linalg/sparse/plan.c src/linalg/sparse/plan.h \
    src/linalg/sparse/tally.c src/linalg/sparse/tally.h \
    src/linalg/sparse/core.c src/linalg/sparse/core.h \
    src/linalg/sparse/schur.c src/linalg/sparse/schur.h \
    src/linalg/sparse/implicit.c src/linalg/sparse/implicit.h \
    src/linalg/sparse/pivots.c src/linalg/sparse/pivots.h \
    src/linalg/sparse/blocks.c src/linalg/sparse/blocks.h \
    src/linalg/sparse/triangular.c src/linalg/sparse/triangular.h \
    src/linalg/sparse/scaling.c src/linalg/sparse/scaling.h
