/* The bridge, against FLINT's own functions. */
#include <string.h>

#include "exactmat-flint.h"
#include "harness/backends.h"
#include "harness/specimen.h"

/* The bridge's function for the kind of m. ARGUMENTS(field) lists its arguments. */
#define FOR_FIELDS(m, name, ARGUMENTS, otherwise)                            \
    ((m)->kind == FMPZ       ? name(fmpz)(ARGUMENTS(z))                      \
     : (m)->kind == FMPQ     ? name(fmpq)(ARGUMENTS(q))                      \
     : (m)->kind == NMOD     ? name(nmod)(ARGUMENTS(word))                   \
     : (m)->kind == FMPZ_MOD ? name(fmpz_mod)(ARGUMENTS(mod) AND_MODULUS(m)) \
                             : (otherwise))
#define FOR_KIND(m, name, ARGUMENTS)                                       \
    FOR_FIELDS(m, name, ARGUMENTS,                                         \
               (m)->kind == FMPZ_POLY ? name(fmpz_poly)(ARGUMENTS(z_poly)) \
                                      : name(nmod_poly)(ARGUMENTS(word_poly)))

static exm_status multiply(exm_ctx *ctx, specimen *c, const specimen *a, const specimen *b)
{
#define MUL_OF(kind) exm_##kind##_mat_mul
#define CTX_C_A_B(field) ctx, c->field, a->field, b->field
    return FOR_KIND(a, MUL_OF, CTX_C_A_B);
}

static exm_status set(exm_mat *m, const specimen *a)
{
#define SET_OF(kind) exm_mat_set_##kind##_mat
#define M_A(field) m, a->field
    return FOR_KIND(a, SET_OF, M_A);
}

static exm_status get(specimen *a, const exm_mat *m)
{
#define GET_OF(kind) exm_mat_get_##kind##_mat
#define A_M(field) a->field, m
    return FOR_KIND(a, GET_OF, A_M);
}

/* ---- Cases ---- */

#define KEEP(m) ((specimen *)keep(m, specimen_free))
#define EXPECT_SAME(got, want) EXPECT(specimen_hash(got) == specimen_hash(want))

typedef struct {
    matrix_kind kind;
    const char *modulus;
    entry_size size;
} family;

static const family families[] = {
    {FMPZ, NULL, {1, 0, true}},
    {FMPZ, NULL, {30, 0, true}},
    {FMPZ, NULL, {64, 0, true}},
    {FMPZ, NULL, {128, 0, false}},
    {FMPZ, NULL, {200, 0, true}},
    {FMPZ, NULL, {1500, 0, true}},
    {FMPQ, NULL, {5, 0, true}},
    {FMPQ, NULL, {100, 0, true}},
    {NMOD, "1", {0, 0, true}},
    {NMOD, "2", {0, 0, true}},
    {NMOD, "256", {0, 0, true}},
    {NMOD, "257", {0, 0, true}},
    {NMOD, "4294967296", {0, 0, true}},
    {NMOD, "4294967311", {0, 0, true}},
    {NMOD, "9223372036854775808", {0, 0, true}},
    {NMOD, "18446744073709551615", {0, 0, true}},
    {FMPZ_MOD, "1", {9, 0, true}},
    {FMPZ_MOD, "2", {9, 0, true}},
    {FMPZ_MOD, "251", {9, 0, true}},
    {FMPZ_MOD, "4611686018427387904", {64, 0, true}},
    {FMPZ_MOD, "9223372036854775837", {64, 0, true}},
    {FMPZ_MOD, "18446744073709551616", {66, 0, true}},
    {FMPZ_MOD, "340282366920938463463374607431768211507", {130, 0, true}},
    {FMPZ_POLY, NULL, {3, 2, true}},
    {FMPZ_POLY, NULL, {100, 5, true}},
    {NMOD_POLY, "4", {0, 4, true}},
    {NMOD_POLY, "18446744073709551557", {0, 9, true}},
};

static uint64_t fresh_seed(void)
{
    return random_between(0, UINT32_MAX);
}

static specimen *random_matrix(const family *f, slong rows, slong cols)
{
    note(NOTE_CASE, "%s_mat mod %s, %ld bits", kind_names[f->kind], f->modulus ? f->modulus : "0",
         f->size.bits);
    specimen *m = KEEP(specimen_new(f->kind, f->modulus, rows, cols));
    specimen_fill(m, f->size, fresh_seed());
    return m;
}

/* Some entries are wider and longer than any result, and others small. */
static specimen *junk_like(const specimen *m, slong rows, slong cols)
{
    specimen *junk = KEEP(specimen_like(m, rows, cols));
    specimen_fill(junk, (entry_size){300, 20, true}, fresh_seed());
    return junk;
}

static specimen *flints_product(const specimen *a, const specimen *b)
{
    specimen *want = KEEP(specimen_like(a, a->rows, b->cols));
    specimen_apply(MUL, want, NULL, a, b);
    return want;
}

static void check_product(const specimen *a, const specimen *b)
{
    specimen *want = flints_product(a, b), *junk = junk_like(a, a->rows, b->cols);
    EACH_BACKEND (be) {
        specimen *c = KEEP(specimen_copy(junk));
        if (OK(multiply(be->ctx, c, a, b)))
            EXPECT_SAME(c, want);
    }
}

/* ---- Products ---- */

static void products(void)
{
    EACH_CASE (i, COUNT(families)) {
        EACH_ROUND (round, 2) {
            slong m = (slong)random_scale(12), k = (slong)random_scale(12);
            check_product(random_matrix(families + i, m, k),
                          random_matrix(families + i, k, (slong)random_scale(80)));
        }
    }
}

static void empty_shapes(void)
{
    EACH_CASE (i, COUNT(families)) {
        EACH (shape, 7) {
            slong m = shape & 1 ? 2 : 0, k = shape & 2 ? 2 : 0, n = shape & 4 ? 2 : 0;
            specimen *a = random_matrix(families + i, m, k), *c = junk_like(a, m, n);
            OK(multiply(first_context(), c, a, random_matrix(families + i, k, n)));
            EXPECT_SAME(c, KEEP(specimen_like(a, m, n)));
        }
    }
}

/* The three are windows of one matrix with swapped rows, anywhere, and so often overlap. */
static void windows_and_aliases(void)
{
    enum { SIDE = 9 };
    EACH_CASE (i, COUNT(families)) {
        EACH_ROUND (round, 8) {
            specimen *whole = random_matrix(families + i, SIDE, SIDE);
            specimen_swap_rows(whole, 0, (slong)random_between(1, SIDE - 1));
            specimen *expected = KEEP(specimen_copy(whole)), *w[3];
            slong n = (slong)random_between(1, SIDE), row = 0, col = 0;
            for (size_t j = 0; j < 3; j++) {
                if (j > 0 && random_between(0, 2) == 0) {
                    w[j] = w[j - 1];
                    continue;
                }
                row = (slong)random_between(0, (size_t)(SIDE - n));
                col = (slong)random_between(0, (size_t)(SIDE - n));
                w[j] = KEEP(specimen_window(whole, row, col, n, n));
            }
            specimen_set(KEEP(specimen_window(expected, row, col, n, n)),
                         flints_product(KEEP(specimen_copy(w[0])), KEEP(specimen_copy(w[1]))));
            OK(multiply(first_context(), w[2], w[0], w[1]));
            EXPECT_SAME(whole, expected);
        }
    }
}

/* One entry that a sample misses: within a limb, a limb more, and far wider than the rest. */
static void misjudged_widths(void)
{
    static const ulong widths[] = {30, 31, 32, 63, 64, 255, 256, 33000};
    static const family narrow[] = {{FMPZ, NULL, {10, 0, false}},
                                    {FMPZ_POLY, NULL, {10, 1, false}}};
    EACH_CASE (i, 2 * COUNT(widths)) {
        const family *f = narrow + i % 2;
        slong n = f->kind == FMPZ ? 40 : 16;
        specimen *a = random_matrix(f, n, n);
        fmpz_t wide;
        fmpz_init_set_si(wide, random_between(0, 1) ? 1 : -1);
        fmpz_mul_2exp(wide, wide, f->kind == FMPZ ? widths[i / 2] : widths[i / 2] % 1000);
        void *entry = specimen_entry(a, (slong)random_between(0, (size_t)n - 1), 1);
        if (f->kind == FMPZ)
            fmpz_set(entry, wide);
        else
            fmpz_poly_set_coeff_fmpz(entry, 2, wide);
        fmpz_clear(wide);
        check_product(a, a);
    }
}

/* Padded to their largest entry, these would be far over the cap. */
static void matrices_with_outliers(void)
{
    static const family narrow[] = {{FMPZ, NULL, {3, 0, true}},
                                    {FMPQ, NULL, {3, 0, true}},
                                    {FMPZ_POLY, NULL, {3, 2, true}},
                                    {NMOD_POLY, "1000003", {0, 2, true}}};
    enum { SIDE = 40 };
    exm_ctx *ctx = context("cpu");
    MUST(exm_ctx_set_threads(ctx, 1));
    MUST(exm_ctx_set_memory(ctx, 8 << 20));
    EACH_CASE (i, COUNT(narrow)) {
        specimen *a = random_matrix(narrow + i, SIDE, SIDE), *b = KEEP(specimen_copy(a));
        bool is_poly = a->kind >= FMPZ_POLY;
        entry_size wide = {33000, 1, false}, large = {is_poly ? 3 : 33000, 1000, false};
        specimen_fill(KEEP(specimen_window(a, 3, 5, 1, 1)), large, 1);
        specimen_fill(KEEP(specimen_window(b, 5, 7, 1, 1)), wide, 2);
        specimen_fill(KEEP(specimen_window(b, 9, 7, 1, 1)), large, 3);
        specimen *want = KEEP(specimen_copy(a));
        if (a->kind == FMPZ)
            fmpz_mat_mul_classical(want->z, a->z, b->z);
        else if (a->kind == FMPQ)
            fmpq_mat_mul_direct(want->q, a->q, b->q);
        else if (a->kind == FMPZ_POLY)
            fmpz_poly_mat_mul_classical(want->z_poly, a->z_poly, b->z_poly);
        else
            nmod_poly_mat_mul_classical(want->word_poly, a->word_poly, b->word_poly);
        OK(multiply(ctx, a, a, b));
        EXPECT_SAME(a, want);
    }
}

/* Enough entries for several threads, and on a GPU for bands of unequal height. */
static void large_products(void)
{
    static const family large[] = {{FMPZ, NULL, {70, 0, true}},
                                   {FMPQ, NULL, {40, 0, false}},
                                   {NMOD_POLY, "1000003", {0, 6, true}},
                                   {FMPZ_POLY, NULL, {70, 3, true}}};
    EACH_CASE (i, COUNT(large)) {
        slong n = i == 0 ? 200 : 90;
        check_product(random_matrix(large + i, n, 2), random_matrix(large + i, 2, n));
    }
    if (!use_backend(0)->is_gpu) {
        skip("products in bands: they need a GPU");
        return;
    }
    EACH (i, 2) {
        const family *f = i ? &(family){NMOD, "1000003", {0}} : large;
        specimen *a = random_matrix(f, 1100, 520), *b = random_matrix(f, 520, 520);
        specimen *want = flints_product(a, b), *c = junk_like(a, 1100, 520);
        OK(multiply(first_context(), c, a, b));
        OK(multiply(first_context(), a, a, b));
        EXPECT_SAME(c, want);
        EXPECT_SAME(a, want);
    }
}

static void limbs_are_reused(void)
{
    specimen *a = random_matrix(&(family){FMPZ, NULL, {100, 0, false}}, 5, 5);
    specimen *c = KEEP(specimen_like(a, 5, 5));
    specimen_fill(c, (entry_size){.bits = 500}, 1);
    const mp_limb_t *before = COEFF_TO_PTR(*fmpz_mat_entry(c->z, 2, 3))->_mp_d;
    OK(multiply(NULL, c, a, a));
    EXPECT_SAME(c, flints_product(a, a));
    EXPECT(COEFF_TO_PTR(*fmpz_mat_entry(c->z, 2, 3))->_mp_d == before);
}

static void verification(void)
{
    const family *f = &(family){FMPZ, NULL, {150, 0, true}};
    specimen *a = random_matrix(f, 7, 5), *b = random_matrix(f, 5, 6), *c = flints_product(a, b);
    EACH (wrong, 2) {
        int equal = -1;
        fmpz_add_ui(specimen_entry(c, 6, 5), specimen_entry(c, 6, 5), wrong);
        OK(exm_fmpz_mat_verify(first_context(), &equal, a->z, b->z, c->z));
        EXPECT(equal == !wrong);
    }
}

/* ---- Conversions ---- */

static void release_matrix(void *m)
{
    exm_mat_free(m);
}

static exm_mat *matrix_over(const char *spec, exm_ctx *ctx, size_t side)
{
    exm_ring *ring;
    exm_mat *m;
    MUST(exm_ring_new(&ring, spec));
    MUST(exm_mat_new(&m, ctx, ring, side, side));
    exm_ring_free(ring);
    return keep(m, release_matrix);
}

static void chains(void)
{
    EACH_CASE (i, COUNT(families)) {
        specimen *a = random_matrix(families + i, 6, 6), *c = junk_like(a, 6, 6);
        exm_mat *x = matrix_over("f64", first_context(), 1),
                *y = matrix_over("Z", first_context(), 0);
        MUST(set(x, a));
        OK(get(c, x));
        EXPECT_SAME(c, a);
        OK(exm_mat_mul(y, x, x));
        OK(exm_mat_mul(y, y, x));
        OK(get(c, y));
        EXPECT_SAME(c, flints_product(flints_product(a, a), a));
    }
}

static void conversions_keep_values(void)
{
    specimen *a = KEEP(specimen_new(FMPZ, NULL, 2, 2)), *q = KEEP(specimen_new(FMPQ, NULL, 2, 2));
    exm_mat *m = matrix_over("Z", first_context(), 0);
    mpz_ptr got = integer(0);
    size_t bits = 0;
    fmpz_set_si(specimen_entry(a, 1, 0), WORD_MIN);
    MUST(set(m, a));
    OK(exm_mat_get_mpz(got, m, 1, 0));
    OK(exm_mat_bits(&bits, m));
    EXPECT(mpz_cmp_si(got, WORD_MIN) == 0 && bits == 64);
    OK(get(q, m));
    EXPECT(fmpq_equal_si(specimen_entry(q, 1, 0), WORD_MIN));

    specimen *unreduced = KEEP(specimen_new(NMOD, "7", 1, 1));
    nmod_mat_entry(unreduced->word, 0, 0) = 7003;
    MUST(set(m, unreduced));
    OK(exm_mat_get_mpz(got, m, 0, 0));
    EXPECT(mpz_cmp_ui(got, 3) == 0 && strcmp(exm_ring_name(exm_mat_ring(m)), "Z/7") == 0);

    specimen *p = KEEP(specimen_new(NMOD_POLY, "7", 1, 1));
    m = matrix_over("Z/7[x]/(x^4-1)", first_context(), 1);
    MUST(exm_mat_set_coeff_mpz(m, 0, 0, 2, integer(-1)));
    OK(get(p, m));
    EXPECT(nmod_poly_degree(specimen_entry(p, 0, 0)) == 2);
    EXPECT(nmod_poly_get_coeff_ui(specimen_entry(p, 0, 0), 2) == 6);
}

static void expect_round_trip(const specimen *a, const specimen *want)
{
    exm_mat *m = matrix_over("Z", first_context(), 0);
    specimen *c = junk_like(a, a->rows, a->cols);
    if (OK(set(m, a)) && OK(get(c, m)))
        EXPECT_SAME(c, want);
}

/* Words are packed in vectors up to n = 2^63, unless one is not reduced. */
static void words_at_the_edges(void)
{
    static const char *const moduli[] = {"4294967297", "9223372036854775807", "9223372036854775808",
                                         "9223372036854775809"};
    EACH_CASE (i, 9 * COUNT(moduli)) {
        specimen *a = KEEP(specimen_new(NMOD, moduli[i / 9], 3, 7)), *want = KEEP(specimen_copy(a));
        const ulong n = a->word->mod.n,
                    words[] = {1, n / 2 - 1, n / 2,          n / 2 + 1,           n - 1,
                               n, UWORD_MAX, UWORD(1) << 31, n - (UWORD(1) << 31)};
        nmod_mat_entry(a->word, 1, 2) = words[i % 9];
        nmod_mat_entry(want->word, 1, 2) = words[i % 9] % n;
        expect_round_trip(a, want);
    }
}

/* One entry in 16 may be an outlier, or one in 8 if they are vast. */
static void rows_of_wide_entries(void)
{
    static const slong rows[] = {7, 8, 15, 16, 300}, widths[] = {256, 257, 1000, 17000};
    EACH_CASE (i, 2 * COUNT(rows) * COUNT(widths)) {
        const family *f = &(family){FMPZ, NULL, {i % 2 ? 70 : 5, 0, true}};
        specimen *a = random_matrix(f, rows[i / 2 % COUNT(rows)], 15);
        specimen_fill(KEEP(specimen_window(a, 3, 0, 1, 15)),
                      (entry_size){.bits = widths[i / 2 / COUNT(rows)]}, fresh_seed());
        expect_round_trip(a, a);
    }
}

/* Gives two entries of A to m, by coordinates, and to `want`, which is zero. */
static void keep_two_entries(exm_mat *m, specimen *want, const specimen *a)
{
    const size_t rows[] = {(size_t)a->rows - 1, 2}, cols[] = {0, (size_t)a->cols - 1};
    specimen *values = KEEP(specimen_like(a, 1, 2));
    for (slong k = 0; k < 2; k++) {
        slong i = (slong)rows[k], j = (slong)cols[k];
        const specimen *entry = KEEP(specimen_window(a, i, j, 1, 1));
        specimen_set(KEEP(specimen_window(values, 0, k, 1, 1)), entry);
        specimen_set(KEEP(specimen_window(want, i, j, 1, 1)), entry);
    }
    exm_mat *row = matrix_over("Z", first_context(), 0);
    MUST(set(row, values));
    MUST(set(m, a));
    MUST(exm_mat_import_coordinates(m, rows, cols, row));
}

static void sparse_matrices(void)
{
    exm_mat *m = matrix_over("Z", first_context(), 0);
    EACH_CASE (i, COUNT(families)) {
        specimen *a = random_matrix(families + i, 30, 40), *c = junk_like(a, 30, 40);
        specimen *want = KEEP(specimen_like(a, 30, 40));
        keep_two_entries(m, want, a);
        EXPECT(exm_mat_is_sparse(m) || a->kind > FMPZ_MOD ||
               strcmp(exm_ring_name(exm_mat_ring(m)), "Z/1") == 0);
        OK(get(c, m));
        EXPECT_SAME(c, want);
        if (a->kind == FMPZ) {
            specimen *q = KEEP(specimen_new(FMPQ, NULL, 30, 40));
            OK(get(q, m));
            EXPECT(fmpq_mat_get_fmpz_mat(c->z, q->q) && fmpz_mat_equal(c->z, want->z));
        }
        OK(set(m, a));
        OK(get(c, m));
        EXPECT_SAME(c, a);
    }

    exm_mat *value = matrix_over("Z/7[x]/(x^2+1)", first_context(), 1);
    specimen *p = junk_like(KEEP(specimen_new(NMOD_POLY, "7", 0, 0)), 30, 40);
    specimen *want = KEEP(specimen_like(p, 30, 40));
    MUST(exm_mat_set_coeff_mpz(value, 0, 0, 1, integer(-1)));
    MUST(exm_mat_import_coordinates(m, &(size_t){29}, &(size_t){3}, value));
    nmod_poly_set_coeff_ui(specimen_entry(want, 29, 3), 1, 6);
    EXPECT(exm_mat_is_sparse(m) && OK(get(p, m)));
    EXPECT_SAME(p, want);
}

/* ---- Errors ---- */

#define REFUSED(call, words) \
    (FAILS(EXM_BAD_ARGUMENT, call), EXPECT(strstr(exm_last_error(), words) != NULL))

static void broken_contracts(void)
{
    const family *f = &(family){NMOD, "7", {0}};
    specimen *square = random_matrix(f, 3, 3), *wide = random_matrix(f, 3, 4);
    specimen *c = random_matrix(f, 3, 3), *before = KEEP(specimen_copy(c));
    specimen *other = KEEP(specimen_new(NMOD, "11", 3, 3)), *thin = random_matrix(f, 4, 0);
    slong count;
    mp_limb_t det;
    REFUSED(multiply(NULL, c, wide, square), "3 x 4 and 3 x 3 do not fit");
    REFUSED(multiply(NULL, c, square, wide), "the result is 3 x 4");
    REFUSED(multiply(NULL, c, square, other), "different moduli");
    REFUSED(exm_nmod_mat_mul(NULL, c->word, NULL, square->word), "exm_nmod_mat_mul: an argument");
    REFUSED(exm_nmod_mat_det(NULL, &det, wide->word), "not square");
    REFUSED(exm_nmod_mat_det(NULL, NULL, square->word), "NULL");
    REFUSED(exm_nmod_mat_rank(NULL, NULL, square->word), "NULL");
    REFUSED(exm_nmod_mat_nullspace(NULL, &count, thin->word, wide->word), "its matrix only 0");
    REFUSED(get(c, matrix_over("Z/7", NULL, 2)), "the result is 2 x 2");
    REFUSED(get(c, matrix_over("Z/11", NULL, 3)), "over Z/11, and FLINT's over Z/7");
    REFUSED(get(c, matrix_over("Z/7[x]", NULL, 3)), "over Z/7[x]");
    REFUSED(get(c, NULL), "NULL");
    EXPECT_SAME(c, before);
}

static void another_flint(void)
{
    specimen *a = random_matrix(families, 2, 2), *before = KEEP(specimen_copy(a));
    char *minor = strchr(flint_version, '.') + 1, *patch = strrchr(flint_version, '.') + 1;
    *minor ^= 1;
    FAILS(EXM_UNSUPPORTED, multiply(NULL, a, a, a));
    EXPECT(strstr(exm_last_error(), "built for FLINT " FLINT_VERSION) != NULL);
    EXPECT_SAME(a, before);
    *minor ^= 1;
    *patch ^= 1;
    OK(multiply(NULL, a, a, a));
    *patch ^= 1;
    EXPECT_SAME(a, flints_product(before, before));
}

/* ---- Linear algebra ---- */

static const family fields[] = {
    {NMOD, "2", {0, 0, true}},
    {FMPZ, NULL, {70, 0, true}},
    {FMPQ, NULL, {9, 0, true}},
    {NMOD, "3", {0}},
    {NMOD, "18446744073709551557", {0}},
    {FMPZ_MOD, "340282366920938463463374607431768211507", {130, 0, true}},
};

/* An fmpz_mat over a denominator as an fmpq_mat, and any other matrix as it is. */
static specimen *over(specimen *m, const fmpq_t den)
{
    if (m->kind != FMPZ)
        return m;
    specimen *q = KEEP(specimen_new(FMPQ, NULL, m->rows, m->cols));
    fmpq_mat_set_fmpz_mat_div_fmpz(q->q, m->z, fmpq_numref(den));
    return q;
}

static exm_status apply(operation op, slong *count, specimen *c, fmpq_t number, const specimen *a,
                        const specimen *b)
{
    exm_ctx *ctx = first_context();
    fmpz *n = fmpq_numref(number);
    matrix_kind kind = a->kind;
    mp_limb_t word = 0;
    exm_status status;
    switch (op) {
    case DET:
        status = kind == FMPZ   ? exm_fmpz_mat_det(ctx, n, a->z)
                 : kind == FMPQ ? exm_fmpq_mat_det(ctx, number, a->q)
                 : kind == NMOD ? exm_nmod_mat_det(ctx, &word, a->word)
                                : exm_fmpz_mod_mat_det(ctx, n, a->mod AND_MODULUS(a));
        fmpz_add_ui(n, n, word);
        return status;
    case RANK:
#define RANK_OF(kind) exm_##kind##_mat_rank
#define CTX_COUNT_A(field) ctx, count, a->field
        return FOR_FIELDS(a, RANK_OF, CTX_COUNT_A, EXM_UNSUPPORTED);
    case INV:
        return kind == FMPZ   ? exm_fmpz_mat_inv(ctx, c->z, n, a->z)
               : kind == FMPQ ? exm_fmpq_mat_inv(ctx, c->q, a->q)
               : kind == NMOD ? exm_nmod_mat_inv(ctx, c->word, a->word)
                              : exm_fmpz_mod_mat_inv(ctx, c->mod, a->mod AND_MODULUS(a));
    case SOLVE:
        return kind == FMPZ   ? exm_fmpz_mat_solve(ctx, c->z, n, a->z, b->z)
               : kind == FMPQ ? exm_fmpq_mat_solve(ctx, c->q, a->q, b->q)
               : kind == NMOD ? exm_nmod_mat_solve(ctx, c->word, a->word, b->word)
                              : exm_fmpz_mod_mat_solve(ctx, c->mod, a->mod, b->mod AND_MODULUS(a));
    case RREF: /* in place */
        return kind == FMPZ   ? exm_fmpz_mat_rref(ctx, count, c->z, n, c->z)
               : kind == FMPQ ? exm_fmpq_mat_rref(ctx, count, c->q, c->q)
               : kind == NMOD ? exm_nmod_mat_rref(ctx, count, c->word)
                              : exm_fmpz_mod_mat_rref(ctx, count, c->mod, c->mod AND_MODULUS(a));
    default:
#define NULLSPACE_OF(kind) exm_##kind##_mat_nullspace
#define CTX_COUNT_C_A(field) ctx, count, c->field, a->field
        return FOR_FIELDS(a, NULLSPACE_OF, CTX_COUNT_C_A, EXM_UNSUPPORTED);
    }
}

static void release_number(void *number)
{
    fmpq_clear(number);
}

static fmpq *new_number(void)
{
    fmpq *number = scratch(1, sizeof *number);
    fmpq_init(number);
    return keep(number, release_number);
}

/* FLINT's rank, by a function that it has for every kind. */
static slong flints_rank(const specimen *a)
{
    return specimen_apply(RREF, KEEP(specimen_copy(a)), new_number(), a, NULL);
}

static specimen *matrix_of_rank(const family *f, slong rows, slong cols, slong rank)
{
    specimen *a = random_matrix(f, rows, cols);
    if (rank < FLINT_MIN(rows, cols))
        specimen_fill_to_rank(a, f->size, rank, fresh_seed());
    return a;
}

static void check_nullspace(const specimen *a, slong rank)
{
    slong nullity = -1;
    specimen *x = junk_like(a, a->cols, a->cols);
    if (!OK(apply(NULLSPACE, &nullity, x, new_number(), a, NULL)) ||
        !EXPECT(nullity == a->cols - rank))
        return;
    EXPECT_SAME(flints_product(a, x), KEEP(specimen_like(a, a->rows, a->cols)));
    EXPECT(flints_rank(KEEP(specimen_window(x, 0, 0, a->cols, nullity))) == nullity);
    EXPECT(flints_rank(KEEP(specimen_window(x, 0, nullity, a->cols, rank))) == 0);
}

/* Mod a prime, these are written from the echelon form: on both sides of each bound on the shape.
 */
static void nullspaces_of_flat_matrices(void)
{
    static const slong shapes[][3] = {{3, 15, 2},  {3, 16, 2},  {3, 63, 2}, {3, 64, 3},
                                      {17, 67, 9}, {17, 68, 9}, {5, 90, 0}};
    EACH_CASE (i, COUNT(fields) * COUNT(shapes)) {
        const slong *shape = shapes[i % COUNT(shapes)];
        specimen *a = matrix_of_rank(fields + i / COUNT(shapes), shape[0], shape[1], shape[2]);
        check_nullspace(a, flints_rank(a));
    }
}

static void echelon_forms(void)
{
    EACH_CASE (i, COUNT(fields)) {
        EACH_ROUND (round, 6) {
            slong m = (slong)random_between(1, 12), n = (slong)random_between(1, 12), count = -1;
            specimen *a = matrix_of_rank(fields + i, m, n, (slong)random_between(0, 10));
            specimen *got = KEEP(specimen_copy(a)), *want = KEEP(specimen_copy(a));
            fmpq *our_den = new_number(), *den = new_number();
            slong rank = specimen_apply(RREF, want, den, a, NULL);
            if (OK(apply(RANK, &count, NULL, our_den, a, NULL)))
                EXPECT(count == rank);
            count = -1;
            if (OK(apply(RREF, &count, got, our_den, a, NULL)) && EXPECT(count == rank))
                EXPECT_SAME(over(got, our_den), rank ? over(want, den) : over(a, our_den));
            check_nullspace(a, rank);
        }
    }
}

/* The determinant over Z serves where FLINT has none mod n. */
static fmpq *flints_det(const specimen *a)
{
    fmpq *det = new_number();
    if (a->kind != FMPZ_MOD) {
        specimen_apply(DET, NULL, det, a, NULL);
        return det;
    }
    fmpz_mat_det(fmpq_numref(det), a->z);
    fmpz_mod(fmpq_numref(det), fmpq_numref(det), a->n);
    return det;
}

static specimen *identity_like(const specimen *a)
{
    specimen *m = KEEP(specimen_like(a, a->rows, a->rows));
    for (slong i = 0; i < a->rows; i++)
        *(slong *)specimen_entry(m, i, i) = 1; /* an fmpz, a numerator or a word */
    return m;
}

/* By FLINT's product. Over Z the denominator must be the least. */
static void expect_solution(specimen *a, specimen *x, const fmpq_t den, specimen *b)
{
    fmpq *one = new_number(), *least = new_number();
    fmpq_one(one);
    EXPECT_SAME(flints_product(over(a, one), over(x, den)), over(b, one));
    if (a->kind == FMPZ) {
        fmpq_mat_get_fmpz_mat_matwise(KEEP(specimen_copy(x))->z, fmpq_numref(least),
                                      over(x, den)->q);
        EXPECT(fmpq_equal(den, least));
    }
}

static void square_systems(void)
{
    EACH_CASE (i, COUNT(fields)) {
        EACH_ROUND (round, 6) {
            slong n = (slong)random_between(1, 20);
            specimen *a = matrix_of_rank(fields + i, n, n, round % 3 == 2 ? n - 1 : n);
            specimen *b = random_matrix(fields + i, n, 3);
            fmpq *det = new_number();
            OK(apply(DET, NULL, NULL, det, a, NULL));
            EXPECT(number_hash(det) == number_hash(flints_det(a)));
            specimen *x = junk_like(a, n, n), *before = KEEP(specimen_copy(x));
            fmpq *den = new_number();
            if (fmpq_is_zero(det)) {
                FAILS(EXM_UNDEFINED, apply(INV, NULL, x, den, a, NULL));
                EXPECT_SAME(x, before);
                continue;
            }
            if (OK(apply(INV, NULL, x, den, a, NULL)))
                expect_solution(a, x, den, identity_like(a));
            x = junk_like(a, n, 3);
            if (OK(apply(SOLVE, NULL, x, den, a, b)))
                expect_solution(a, x, den, b);
        }
    }
}

/* From a side of 128 on, the first 4 columns are ranked before the rest is loaded, and 12 from 192.
 * A is triangular unless a column is repeated, so its determinant is known over any ring. */
static void large_squares_with_dependent_columns(void)
{
    static const family rings[] = {{NMOD, "65521", {0}},
                                   {NMOD, "1099511627776", {0}},
                                   {NMOD, "1000000", {0}},
                                   {FMPZ_MOD, "18446744073709551629", {70, 0, false}}};
    static const slong cases[][2] = {{127, 3}, {128, 3}, {128, 4}, {192, 11}, {128, 0}};
    EACH_CASE (i, COUNT(rings) * COUNT(cases)) {
        slong n = cases[i % COUNT(cases)][0], col = cases[i % COUNT(cases)][1];
        specimen *a = identity_like(random_matrix(rings + i / COUNT(cases), n, 1));
        specimen_set(KEEP(specimen_window(a, 12, 0, n - 12, 12)),
                     random_matrix(rings + i / COUNT(cases), n - 12, 12));
        if (col > 0)
            specimen_set(KEEP(specimen_window(a, 0, col, n, 1)),
                         KEEP(specimen_window(a, 0, 1, n, 1)));
        fmpq *det = new_number();
        OK(apply(DET, NULL, NULL, det, a, NULL));
        EXPECT(fmpq_equal_si(det, col == 0));
        specimen *x = KEEP(specimen_copy(a));
        FAILS(col ? EXM_UNDEFINED : EXM_OK, apply(INV, NULL, x, new_number(), a, NULL));
        EXPECT_SAME(col ? x : flints_product(a, x), col ? a : identity_like(a));
    }
}

/* An nmod_mat of up to 2^19 entries is cleared without being read. */
static void large_bases(void)
{
    EACH_CASE (i, 2) {
        specimen *a = matrix_of_rank(fields + 3, 2, 724 + (slong)i, 1);
        specimen *x = junk_like(a, a->cols, a->cols), *want = KEEP(specimen_copy(x));
        slong nullity = -1;
        OK(apply(NULLSPACE, &nullity, x, new_number(), a, NULL));
        EXPECT(nullity == specimen_apply(NULLSPACE, want, NULL, a, NULL));
        EXPECT_SAME(x, want);
    }
}

static void other_systems(void)
{
    EACH_CASE (i, COUNT(fields)) {
        specimen *a = matrix_of_rank(fields + i, 7, 5, 3), *x = junk_like(a, 5, 2);
        specimen *b = flints_product(a, random_matrix(fields + i, 5, 2));
        fmpq *den = new_number(), *det = new_number();
        if (OK(apply(SOLVE, NULL, x, den, a, b)))
            expect_solution(a, x, den, b);
        specimen *zero = KEEP(specimen_like(a, 7, 5)), *empty = KEEP(specimen_like(a, 0, 0));
        if (flints_rank(b) > 0)
            FAILS(EXM_UNDEFINED, apply(SOLVE, NULL, x, den, zero, b));
        OK(apply(DET, NULL, NULL, det, empty, NULL));
        EXPECT(fmpq_is_one(det));
        OK(apply(INV, NULL, empty, den, empty, NULL));
    }
}

int main(int argc, char **argv)
{
    static const test tests[] = {
        TEST(products),
        TEST(empty_shapes),
        TEST(windows_and_aliases),
        TEST(misjudged_widths),
        TEST(matrices_with_outliers),
        TEST(large_products),
        TEST(limbs_are_reused),
        TEST(verification),
        TEST(chains),
        TEST(conversions_keep_values),
        TEST(words_at_the_edges),
        TEST(rows_of_wide_entries),
        TEST(sparse_matrices),
        TEST(broken_contracts),
        TEST(another_flint),
        TEST(echelon_forms),
        TEST(nullspaces_of_flat_matrices),
        TEST(square_systems),
        TEST(large_squares_with_dependent_columns),
        TEST(large_bases),
        TEST(other_systems),
    };
    int status = run_on_backends(argc, argv, tests, COUNT(tests));
    flint_cleanup_master(); /* so that a leak checker sees whether our threads left any mpz */
    return status;
}
