/* From FLINT's matrices to ours.
 *
 * Reading a matrix of large fmpz costs more than multiplying it on a GPU, so it is read once: the
 * width of the planes is guessed from a sample, and checked while they are packed.
 */
#include "flint/convert.h"
#include "flint/numbers.h"
#include "kernel/convert.h"
#include "mat/bits/bits.h"
#include "mat/integer/entries.h"
#include "mat/rational/rational.h"

enum { SAMPLES = 64 };

typedef struct {
    const xm_view *view;
    const exm_ring *ring;
    xm_planes stack;       /* for polynomials */
    atomic_size_t *widest; /* the bits packed so far, complemented for xm_lower_to */
} loading;

static void pack_run(const loading *l, const xm_planes *run, const long *numbers)
{
    xm_lower_to(l->widest, ~xm_pack_numbers(run, numbers, l->view->type, l->ring));
}

/* ---- Guessing ---- */

/* Planes of `bits` bits are a fair way to hold entries that mostly have `usual`. */
static bool wastes_little(size_t bits, size_t usual)
{
    return bits <= xm_max(XM_NO_OUTLIER_BITS, 2 * usual);
}

/* The width to try first, or 0 if a sample of the entries has outliers. */
static size_t guess_width(const xm_view *view, const exm_ring *ring)
{
    if (xm_flint_has_words(view->type) || view->type == XM_FQ)
        return ring->bits;
    size_t widest = 1, total = 0;
    XM_MPZ(spare);
    for (uint32_t i = 0; i < SAMPLES; i++) {
        const xm_fmpz *entry = xm_view_sample(view, i);
        if (view->type == XM_FMPZ_POLY) {
            const xm_flint_poly *p = (const void *)entry;
            if (p->length == 0)
                continue;
            entry = p->coeffs + p->length / 2;
        }
        xm_small_mpz room;
        size_t bits = xm_mpz_bits(xm_ring_centre(spare, ring, xm_fmpz_read(&room, *entry)));
        widest = xm_max(widest, bits);
        total += bits;
    }
    /* A stack has no outliers. */
    return view->type == XM_FMPZ_POLY || wastes_little(widest, total / SAMPLES) ? widest : 0;
}

/* ---- Integers ---- */

static void pack_piece(const void *argument, const xm_planes *piece, size_t row, size_t col)
{
    const loading *l = argument;
    pack_run(l, piece, xm_view_entry(l->view, row, col));
}

/* The residues of an fmpz_mod_mat are centred by GMP, which may allocate. */
static exm_status pack_integers(xm_store *store, xm_place place, size_t bits, loading l)
{
    xm_view view = *l.view;
    l.view = &view;
    const xm_visitor pieces = {pack_piece, &l};
    xm_visitor pack = view.type == XM_FMPZ_MOD ? pieces : xm_as_kernel(&pieces);
    if (place != XM_HOST)
        return xm_store_pack(store, place, bits, pack);
    xm_planes planes;
    XM_TRY(xm_store_allocate(&planes, store, XM_HOST, bits));
    xm_join_rows(&view, &planes);
    xm_visit(store->ctx->pool, &planes, pack);
    return EXM_OK;
}

static mpz_srcptr integer_at(mpz_t spare, const void *view, size_t row, size_t col)
{
    xm_fmpz f = *(const xm_fmpz *)xm_view_entry(view, row, col);
    if (xm_fmpz_mpz(f))
        return xm_fmpz_mpz(f);
    mpz_set_si(spare, f);
    return spare;
}

/* An fmpz_mat with a few wide entries is packed as if it had none, and those are then put right. */
static exm_status load_with_outliers(exm_mat *m, const xm_view *view)
{
    size_t count = 0, widest = 0, usual = 1;
    uint64_t seen = 0;
    for (size_t i = 0; view->type == XM_FMPZ && i < view->rows; i++) {
        const xm_fmpz *row = xm_view_entry(view, i, 0);
        for (size_t j = 0; j < view->cols; j++) {
            size_t bits = xm_fmpz_mpz(row[j]) ? xm_mpz_bits(xm_fmpz_mpz(row[j])) : 0;
            if (bits == 0)
                seen |= (uint64_t)row[j] ^ (uint64_t)row[j] << 1;
            else if (bits <= XM_NO_OUTLIER_BITS)
                usual = xm_max(usual, bits);
            else
                count++, widest = xm_max(widest, bits);
        }
    }
    usual = xm_max(usual, xm_bit_length(seen));
    if (!xm_outliers_pay(count, view->rows * view->cols, widest, usual))
        return xm_mat_fill(m, (xm_source){integer_at, view});
    atomic_size_t ignored = SIZE_MAX;
    XM_TRY(pack_integers(xm_mat_store(m), XM_HOST, usual,
                         (loading){view, m->ring, .widest = &ignored}));
    XM_TRY(xm_outliers_reserve(xm_mat_outliers(m), count));
    for (size_t i = 0; xm_mat_outliers(m)->count < count; i++) {
        const xm_fmpz *row = xm_view_entry(view, i, 0);
        for (size_t j = 0; j < view->cols; j++)
            if (xm_fmpz_mpz(row[j]) && xm_mpz_bits(xm_fmpz_mpz(row[j])) > XM_NO_OUTLIER_BITS)
                XM_TRY(xm_mat_put(m, i, j, xm_fmpz_mpz(row[j])));
    }
    return EXM_OK;
}

static uint64_t pack_parities(const void *argument, xm_bit_run run)
{
    const xm_view *view = argument;
    const xm_fmpz *numbers = xm_view_entry(view, run.row, run.col);
    uint64_t x = 0;
    for (size_t j = 0; j < run.count; j++) {
        mpz_srcptr large = view->type == XM_NMOD ? NULL : xm_fmpz_mpz(numbers[j]);
        x |= (uint64_t)(large ? mpz_odd_p(large) : numbers[j] & 1) << j;
    }
    return x;
}

/* ---- Polynomials ---- */

static size_t longest_entry(const xm_view *view)
{
    size_t length = 0;
    for (size_t i = 0; i < view->rows; i++)
        for (size_t j = 0; j < view->cols; j++)
            length = xm_max(length, (size_t)((xm_flint_poly *)xm_view_entry(view, i, j))->length);
    return length;
}

static void pack_group(const loading *l, size_t row, size_t col, size_t count)
{
    size_t rows = l->view->rows;
    xm_flint_poly polys[XM_POLY_GROUP];
    for (size_t j = 0; j < count; j++)
        polys[j] = *(const xm_flint_poly *)xm_view_entry(l->view, row, col + j);
    for (size_t k = 0; k * rows < l->stack.rows; k++) {
        long coeffs[XM_POLY_GROUP];
        for (size_t j = 0; j < count; j++)
            coeffs[j] = (long)k < polys[j].length ? polys[j].coeffs[k] : 0;
        xm_planes run = xm_window(&l->stack, k * rows + row, col, 1, count);
        pack_run(l, &run, coeffs);
    }
}

static void pack_logarithms(const loading *l, size_t row, size_t col, size_t count)
{
    const unsigned long *logarithms = xm_view_entry(l->view, row, col), p = l->view->zech->p;
    unsigned long numbers[XM_POLY_GROUP];
    for (size_t j = 0; j < count; j++)
        numbers[j] = l->view->zech->numbers[logarithms[j]];
    for (; row < l->stack.rows; row += l->view->rows) {
        long coeffs[XM_POLY_GROUP];
        for (size_t j = 0; j < count; j++) {
            unsigned long rest = p == 2 ? numbers[j] >> 1 : numbers[j] / p;
            coeffs[j] = (long)(numbers[j] - rest * p);
            numbers[j] = rest;
        }
        xm_planes run = xm_window(&l->stack, row, col, 1, count);
        pack_run(l, &run, coeffs);
    }
}

static void pack_groups(const void *argument, size_t begin, size_t end, void *scratch)
{
    (void)scratch;
    const loading *l = argument;
    size_t groups = xm_div_up(l->view->cols, XM_POLY_GROUP);
    for (size_t g = begin; g < end; g++) {
        size_t col = g % groups * XM_POLY_GROUP, count = xm_min(XM_POLY_GROUP, l->view->cols - col);
        (l->view->type == XM_FQ_ZECH ? pack_logarithms : pack_group)(l, g / groups, col, count);
    }
}

/* The residues of an fq_mat are centred by GMP, which may allocate. */
static exm_status pack_polynomials(xm_store *stack, size_t bits, loading *l)
{
    XM_TRY(xm_store_allocate(&l->stack, stack, XM_HOST, bits));
    size_t groups = l->view->rows * xm_div_up(l->view->cols, XM_POLY_GROUP);
    (l->view->type == XM_FQ ? xm_pool_run : xm_pool_run_kernel)(
        stack->ctx->pool, groups, (double)xm_store_bytes(stack) / (double)groups, pack_groups, l);
    return EXM_OK;
}

/* ---- Fractions ---- */

static void fraction_at(mpq_t value, const void *view, size_t row, size_t col)
{
    const xm_fmpz *parts = xm_view_entry(view, row, col);
    xm_small_mpz room;
    mpz_set(mpq_numref(value), xm_fmpz_read(&room, parts[0]));
    mpz_set(mpq_denref(value), xm_fmpz_read(&room, parts[1]));
}

/* ---- Any matrix ---- */

/* m is over Z or Z/n: the matrix itself, or its stack. */
static exm_status load_integers(exm_mat *m, const xm_view *view, xm_place place)
{
    bool is_poly = xm_view_has_layers(view);
    for (size_t bits = guess_width(view, m->ring); bits > 0;) {
        atomic_size_t widest = SIZE_MAX;
        loading l = {view, m->ring, .widest = &widest};
        exm_status status = is_poly ? pack_polynomials(xm_mat_store(m), bits, &l)
                                    : pack_integers(xm_mat_store(m), place, bits, l);
        if (xm_retries_at(XM_HOST, &place, status))
            return load_integers(m, view, place);
        XM_TRY(status);
        if (xm_limbs_for(~widest) <= xm_limbs_for(bits)) {
            xm_mat_store(m)->bits = ~widest;
            return EXM_OK;
        }
        xm_store_clear(xm_mat_store(m));
        bits = is_poly || wastes_little(~widest, bits) ? ~widest : 0;
    }
    return load_with_outliers(m, view);
}

exm_status xm_view_load(exm_mat *m, const xm_view *view, xm_place place)
{
    if (xm_view_is_empty(view) || xm_ring_is_trivial(m->ring))
        return EXM_OK;
    if (view->type == XM_FMPQ)
        return xm_rational_fill(m, (xm_fraction_source){fraction_at, view});
    if (m->storage == &xm_bit_storage && m->ring->base) {
        XM_MATRIX(unpacked, xm_mat_blank_over(m->ring->unpacked, m));
        XM_TRY(xm_view_load(&unpacked, view, XM_HOST));
        return xm_bits_change_ring(m, &unpacked);
    }
    if (m->storage == &xm_bit_storage)
        return xm_bit_store_pack(xm_bit_store_of(m), place, view->cols, pack_parities, view);
    if (!xm_view_has_layers(view))
        return load_integers(m, view, place);
    size_t degree = m->ring->degree,
           length = view->type == XM_FQ_ZECH ? degree : longest_entry(view);
    if (degree && length > degree)
        return xm_fail(EXM_BAD_ARGUMENT, "an element of %.100s is not reduced", m->ring->name);
    XM_TRY(xm_mat_new_layers(m, length));
    return xm_mat_layers(m) ? load_integers(xm_mat_layers(m), view, XM_HOST) : EXM_OK;
}
