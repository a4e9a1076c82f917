/* Matrices over i32, f32 and f64, plain or mod x^4-1, as exact integers.
 *
 * A `dense` over Z holds an entry's coefficients side by side in its row. Floats are tested at
 * integer values of many magnitudes, which loses nothing: rounding commutes with powers of two.
 */
#ifndef XM_TESTS_MACHINE_H
#define XM_TESTS_MACHINE_H

#include "backends.h"
#include "dense.h"

typedef struct {
    const char *spec;
    size_t lanes;
    size_t precision; /* bits in a float's significand; 0 for i32 */
} machine_type;

enum { MACHINE_TYPES = 6 };
extern const machine_type machine_types[MACHINE_TYPES];

#define EACH_MACHINE_TYPE(t)        \
    EACH (t##_index, MACHINE_TYPES) \
        for (const machine_type *(t) = &machine_types[t##_index]; (t); (t) = NULL)

/* Values of the type, often extreme. Floats use all their bits, and differ in size by up to
 * 2^spread; they are multiples of 4. */
dense *machine_random(const machine_type *t, size_t rows, size_t cols, size_t spread);

/* The exact product. */
dense *machine_mul(const machine_type *t, const dense *a, const dense *b);

/* The integer wrapped, or rounded to the nearest float with ties to even. */
void machine_round(const machine_type *t, mpz_ptr x);
dense *machine_rounded(const machine_type *t, const dense *d);

exm_mat *machine_upload(exm_ctx *ctx, const machine_type *t, const dense *d);

/* All coefficients, row by row. */
double *machine_download(const machine_type *t, const exm_mat *m);

/* Asserts the ring, the shape and every coefficient. */
#define EXPECT_MACHINE(t, m, want) expect_machine_at(__FILE__, __LINE__, (t), (m), (want))
bool expect_machine_at(const char *file, int line, const machine_type *t, const exm_mat *m,
                       const dense *want);

#endif
