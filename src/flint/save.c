/* From our matrices to FLINT's, on many threads where FLINT's allocator allows it. */
#include <stdlib.h>

#include "flint/allocators.h"
#include "flint/convert.h"
#include "flint/numbers.h"
#include "mat/bits/bits.h"
#include "mat/integer/entries.h"
#include "mat/rational/rational.h"

typedef struct {
    const xm_view *view;
    const exm_mat *m;
    xm_planes stack;                 /* for polynomials */
    const unsigned long *logarithms; /* for an fq_zech_mat, by the number of an element */
    pthread_t caller;
} saving;

static void begin_writing(const saving *s)
{
    if (s->view->type != XM_NMOD && !pthread_equal(s->caller, pthread_self()))
        xm_flint_enrol_thread(s->view->flint);
}

/* ---- Integers ---- */

/* Filling a new matrix costs more in the operating system than here, and most in changes to the
 * address space, for which all threads wait. Two kinds of change can be avoided, which together
 * halves the time. */
static void prepare_for_new_entries(xm_fmpz *entries, const xm_planes *piece)
{
    enum { PAGE = 4096 / sizeof *entries, HEAP_STEP = 120 << 10 };
    if (piece->cols * piece->width < PAGE)
        return;

    /* To read an untouched page first would map the page of zeros, only to replace it. */
    for (size_t j = 0; j < piece->cols + PAGE - 1; j += PAGE)
        atomic_compare_exchange_strong((atomic_long *)entries + xm_min(j, piece->cols - 1),
                                       &(long){0}, 0);

    /* glibc extends a thread's heap a page at a time, unless it is asked for more at once. */
    if (piece->width > 1 && !xm_fmpz_mpz(*entries)) {
        void *volatile step = malloc(HEAP_STEP);
        free(step);
    }
}

static void unpack_piece(const void *argument, const xm_planes *piece, size_t row, size_t col)
{
    const saving *s = argument;
    long *entries = xm_view_entry(s->view, row, col);
    if (s->view->type != XM_NMOD)
        prepare_for_new_entries(entries, piece);
    begin_writing(s);
    xm_unpack_numbers(entries, piece, s->view, s->m->ring);
}

static exm_status save_planes(saving s)
{
    xm_store *store = xm_mat_store(s.m);
    xm_view view = *s.view;
    s.view = &view;
    const xm_visitor pieces = {unpack_piece, &s};
    xm_visitor unpack = view.type == XM_NMOD ? xm_as_kernel(&pieces) : pieces;
    if (!store->blocks[XM_HOST].data)
        return xm_store_unpack(store, unpack);
    xm_planes planes;
    XM_TRY(xm_store_read(&planes, store, XM_HOST));
    xm_join_rows(&view, &planes);
    xm_visit(store->ctx->pool, &planes, unpack);
    return EXM_OK;
}

static exm_status save_integers(const saving *s)
{
    XM_TRY(save_planes(*s));
    mpz_t lifted;
    mpz_init(lifted);
    XM_EACH_OUTLIER (o, xm_mat_outliers(s->m)) {
        mpz_set(lifted, o->value);
        xm_ring_lift(lifted, s->m->ring);
        xm_fmpz_write(s->view->flint, xm_view_entry(s->view, o->row, o->col), lifted);
    }
    mpz_clear(lifted);
    return EXM_OK;
}

static void unpack_bits(const void *argument, xm_bit_run run, uint64_t word)
{
    const saving *s = argument;
    long *entries = xm_view_entry(s->view, run.row, run.col);
    begin_writing(s);
    for (size_t j = 0; s->view->type != XM_NMOD && j < run.count; j++)
        xm_fmpz_zero(s->view->flint, entries + j);
    for (size_t j = 0; j < run.count; j++)
        entries[j] = (long)(word >> j & 1);
}

/* ---- Polynomials ---- */

/* The coefficients in an entry, by a search from the top. */
static size_t length_at(const saving *s, size_t row, size_t col)
{
    size_t rows = s->view->rows;
    for (size_t k = s->stack.rows / rows; k > 0; k--)
        for (size_t l = 0; l < s->stack.width; l++)
            if (xm_stored_limb(&s->stack, xm_at(&s->stack, (k - 1) * rows + row, col), l))
                return k;
    return 0;
}

/* An fmpz_poly must hold no large coefficient beyond its length. */
static void resize(xm_flint_poly *p, long length, const xm_view *view)
{
    if (length > p->alloc)
        xm_polys_of(view)->fit_length(p, length, NULL);
    for (long k = length; !xm_flint_has_words(view->type) && k < p->length; k++)
        xm_fmpz_zero(view->flint, p->coeffs + k);
    p->length = length;
}

/* If an allocator jumps out of the call, the polynomial must not point at an mpz that was freed. */
static long take_out(long *coefficient)
{
    long taken = *coefficient;
    *coefficient = 0;
    return taken;
}

static void unpack_group(const saving *s, size_t row, size_t col, size_t count)
{
    xm_flint_poly polys[XM_POLY_GROUP];
    long longest = 0;
    for (size_t j = 0; j < count; j++) {
        xm_flint_poly *p = xm_view_entry(s->view, row, col + j);
        resize(p, (long)length_at(s, row, col + j), s->view);
        polys[j] = *p;
        longest = p->length > longest ? p->length : longest;
    }
    for (long k = 0; k < longest; k++) {
        long coeffs[XM_POLY_GROUP];
        for (size_t j = 0; j < count; j++)
            coeffs[j] = k < polys[j].length ? take_out(polys[j].coeffs + k) : 0;
        xm_planes run = xm_window(&s->stack, (size_t)k * s->view->rows + row, col, 1, count);
        xm_unpack_numbers(coeffs, &run, s->view, s->m->ring);
        for (size_t j = 0; j < count; j++)
            if (k < polys[j].length)
                polys[j].coeffs[k] = coeffs[j];
    }
}

static void unpack_logarithms(const saving *s, size_t row, size_t col, size_t count)
{
    unsigned long numbers[XM_POLY_GROUP] = {0}, *entries = xm_view_entry(s->view, row, col);
    for (size_t k = s->stack.rows / s->view->rows; k-- > 0;) {
        long coeffs[XM_POLY_GROUP];
        xm_planes run = xm_window(&s->stack, k * s->view->rows + row, col, 1, count);
        xm_unpack_numbers(coeffs, &run, s->view, s->m->ring);
        for (size_t j = 0; j < count; j++)
            numbers[j] = numbers[j] * s->view->zech->p + (unsigned long)coeffs[j];
    }
    for (size_t j = 0; j < count; j++)
        entries[j] = s->logarithms[numbers[j]];
}

static void unpack_groups(const void *argument, size_t begin, size_t end, void *scratch)
{
    (void)scratch;
    const saving *s = argument;
    size_t groups = xm_div_up(s->view->cols, XM_POLY_GROUP);
    begin_writing(s);
    for (size_t g = begin; g < end; g++) {
        size_t col = g % groups * XM_POLY_GROUP, count = xm_min(XM_POLY_GROUP, s->view->cols - col);
        (s->logarithms ? unpack_logarithms : unpack_group)(s, g / groups, col, count);
    }
}

static exm_status save_polynomials(saving *s)
{
    size_t groups = s->view->rows * xm_div_up(s->view->cols, XM_POLY_GROUP), bytes = 0;
    xm_store *stack = xm_store_of_layers(s->m);
    if (stack) {
        XM_TRY(xm_store_read(&s->stack, stack, XM_HOST));
        bytes = xm_store_bytes(stack);
    }
    xm_pool_run(s->m->ctx->pool, groups, (double)bytes / (double)groups, unpack_groups, s);
    return EXM_OK;
}

/* FLINT keeps a table only from logarithms to numbers, so this inverts it. */
static exm_status save_logarithms(saving *s)
{
    const xm_flint_zech_ctx *zech = s->view->zech;
    unsigned long *logarithms = xm_malloc(zech->zero + 1, sizeof *logarithms);
    XM_TRY(xm_allocated(logarithms));
    XM_FINALLY(table, free, logarithms);
    for (unsigned long i = 0; i <= zech->zero; i++)
        logarithms[zech->numbers[i]] = i;
    s->logarithms = logarithms;
    return save_polynomials(s);
}

/* ---- Fractions ---- */

static void write_fractions(const void *argument, size_t begin, size_t end, void *scratch)
{
    (void)scratch;
    const saving *s = argument;
    size_t cols = s->view->cols;
    begin_writing(s);
    for (size_t i = begin; i < end; i++) {
        xm_fmpz *parts = xm_view_entry(s->view, i / cols, i % cols);
        mpq_srcptr value = xm_fraction(s->m, i / cols, i % cols);
        xm_fmpz_write(s->view->flint, parts, mpq_numref(value));
        xm_fmpz_write(s->view->flint, parts + 1, mpq_denref(value));
    }
}

/* ---- Parts of a matrix ---- */

typedef struct {
    saving s;
    const xm_scatter *from;
} scattering;

static void scatter(const void *argument, size_t begin, size_t end, void *scratch)
{
    (void)scratch;
    const scattering *job = argument;
    const xm_view *view = job->s.view;
    const xm_scatter *from = job->from;
    XM_MPZ(spare);
    begin_writing(&job->s);
    for (size_t at = begin, i = begin / from->n, j = begin % from->n; at < end; i++, j = 0) {
        for (; j < from->n && at < end; j++, at++) {
            xm_fmpz *to = xm_view_entry(view, from->rows[i], from->cols ? from->cols[j] : j);
            if (view->type == XM_FMPZ) {
                xm_fmpz_write(view->flint, to, from->values + at);
            } else if (from->fractions) {
                xm_fmpz_write(view->flint, to, mpq_numref(from->fractions + at));
                xm_fmpz_write(view->flint, to + 1, mpq_denref(from->fractions + at));
            } else {
                xm_fmpq_write(view->flint, to, from->values + at, from->denominator, 1, spare);
            }
        }
    }
}

void xm_view_scatter(const xm_view *view, exm_ctx *ctx, const xm_scatter *from)
{
    if (from->m > 0 && from->n > 0)
        xm_pool_run(ctx->pool, from->m * from->n, 10 + (double)mpz_size(from->values), scatter,
                    &(scattering){{view, .caller = pthread_self()}, from});
}

/* ---- Any matrix ---- */

exm_status xm_bring_to_host(const exm_mat *m)
{
    xm_planes planes;
    xm_store *store = xm_store_of_layers(m);
    return store ? xm_store_read(&planes, store, XM_HOST) : EXM_OK;
}

exm_status xm_view_save(const xm_view *view, const exm_mat *m)
{
    if (xm_view_is_empty(view))
        return EXM_OK;
    XM_DENSIFY(m);
    if (m->storage == &xm_bit_storage && m->ring->base) {
        XM_MATRIX(unpacked, xm_mat_blank_over(m->ring->unpacked, m));
        XM_TRY(xm_bits_change_ring(&unpacked, m));
        return xm_view_save(view, &unpacked);
    }
    saving s = {view, m, .caller = pthread_self()};
    if (view->type == XM_FQ_ZECH)
        return save_logarithms(&s);
    if (m->storage == &xm_bit_storage)
        return xm_bit_store_unpack(xm_bit_store_of(m), view->cols, unpack_bits, &s,
                                   view->type == XM_NMOD);
    if (view->type != XM_FMPQ)
        return xm_flint_is_poly(view->type) ? save_polynomials(&s) : save_integers(&s);
    xm_pool_run(m->ctx->pool, view->rows * view->cols, 50, write_fractions, &s);
    return EXM_OK;
}

static void zero_polynomials(const xm_view *view, size_t first)
{
    for (size_t i = 0; i < view->rows; i++) {
        for (size_t j = first; j < view->cols; j++) {
            if (view->type == XM_FQ_ZECH)
                *(unsigned long *)xm_view_entry(view, i, j) = view->zech->zero;
            else
                resize(xm_view_entry(view, i, j), 0, view);
        }
    }
}

/* Stretches that are zero already are only read, so that untouched pages stay so. The words of a
 * small nmod_mat are quicker to write than to read. */
static void zero_numbers(long *numbers, size_t count, const xm_view *view)
{
    enum { STRETCH = 64, FEW_ENTRIES = 1 << 19 };
    static const long zeros[STRETCH];
    if (view->type == XM_NMOD && view->rows * view->cols <= FEW_ENTRIES) {
        memset(numbers, 0, count * sizeof *numbers);
        return;
    }
    for (size_t at = 0; at < count; at += STRETCH) {
        size_t length = xm_min(STRETCH, count - at);
        if (memcmp(numbers + at, zeros, length * sizeof *zeros) == 0)
            continue;
        uint64_t tags = 0; /* the top two bits of a large fmpz are 01 */
        for (size_t j = at; j < at + length && view->type != XM_NMOD; j++)
            tags |= (uint64_t)numbers[j] << 1 & ~(uint64_t)numbers[j];
        for (size_t j = at; j < at + length && tags >> 63; j++)
            xm_fmpz_zero(view->flint, numbers + j);
        memset(numbers + at, 0, length * sizeof *zeros);
    }
}

void xm_view_zero(const xm_view *view, size_t first)
{
    if (xm_view_has_layers(view)) {
        zero_polynomials(view, first);
        return;
    }
    size_t words = (view->cols - first) * (view->type == XM_FMPQ ? 2 : 1);
    for (size_t i = 0; i < view->rows && words > 0; i++) {
        long *row = xm_view_entry(view, i, first);
        zero_numbers(row, words, view);
        for (size_t j = 1; j < words && view->type == XM_FMPQ; j += 2)
            row[j] = 1;
    }
}

/* ---- Matrices of our own ---- */

/* Zeroed memory is a valid entry of every type, to be written over. */
exm_status xm_view_allocate(xm_view *view)
{
    size_t size = xm_flint_entry_size(view->type);
    view->row_pointers = NULL;
    view->first = NULL;
    view->stride = view->cols * size;
    if (!xm_view_is_empty(view))
        XM_TRY(xm_allocated(view->first = xm_calloc(view->rows * view->cols, size)));
    return EXM_OK;
}

void xm_view_free(const xm_view *view)
{
    if (!view->first)
        return;
    if (!xm_flint_is_poly(view->type))
        xm_view_zero(view, 0);
    else
        for (size_t i = 0; i < view->rows * view->cols; i++)
            xm_polys_of(view)->clear(xm_view_entry(view, 0, i));
    free(view->first);
}
