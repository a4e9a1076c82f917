/* Entries as GMP integers, one at a time and all at once. */
#include "mat/integer/entries.h"

#include "kernel/convert.h"

/* Outliers pay when they are at most one entry in RARITY, and the widest has EXCESS times the bits
 * of the planes. Among MANY entries they may be twice as common, if it has VAST_EXCESS times the
 * bits of any narrow planes. Each takes about OVERHEAD bytes besides its limbs. */
enum { RARITY = 16, EXCESS = 4, MANY = 100, VAST_EXCESS = 64, OVERHEAD = 128 };

static size_t entries_of(const exm_mat *m)
{
    return exm_mat_rows(m) * exm_mat_cols(m);
}

bool xm_outliers_pay(size_t count, size_t entries, size_t widest, size_t plane_bits)
{
    bool is_vast =
        entries >= MANY && widest >= VAST_EXCESS * xm_max(plane_bits, XM_NO_OUTLIER_BITS);
    return count <= xm_max(1, entries / RARITY) << is_vast && count < entries &&
           widest >= EXCESS * plane_bits;
}

/* ---- Choosing the width ---- */

/* Class c holds the entries of up to XM_NO_OUTLIER_BITS 2^c bits that no lower class does. */
enum { CLASSES = 40 };

typedef struct {
    size_t count, total_bits, widest;
} width_class;

typedef struct {
    const exm_mat *m;
    xm_source source;
    size_t bits; /* of the planes, once chosen */
    pthread_mutex_t *lock;
    width_class *classes;
} filling;

static mpz_srcptr centred_entry(mpz_t spare, const filling *f, size_t row, size_t col)
{
    return xm_ring_centre(spare, f->m->ring, f->source.get(spare, f->source.argument, row, col));
}

static void survey(const void *argument, size_t begin, size_t end, void *scratch)
{
    (void)scratch;
    const filling *f = argument;
    const exm_ring *ring = f->m->ring;
    bool narrow_ring = xm_ring_is_modular(ring) && ring->bits <= XM_NO_OUTLIER_BITS;
    size_t cols = exm_mat_cols(f->m), row = begin / cols, col = begin % cols;
    width_class found[CLASSES] = {{0}};
    mpz_t spare;
    mpz_init(spare);
    for (size_t i = begin; i < end; i++) {
        /* If no residue is wide enough to be an outlier, a bound on its width will do. That
         * saves reducing each entry both here and when it is packed. */
        size_t bits = narrow_ring
                          ? xm_min(ring->bits,
                                   xm_mpz_bits(f->source.get(spare, f->source.argument, row, col)))
                          : xm_mpz_bits(centred_entry(spare, f, row, col));
        width_class *c = &found[xm_bit_length((bits - 1) / XM_NO_OUTLIER_BITS)];
        *c = (width_class){c->count + 1, c->total_bits + bits, xm_max(c->widest, bits)};
        if (++col == cols) {
            row++;
            col = 0;
        }
    }
    mpz_clear(spare);

    pthread_mutex_lock(f->lock);
    for (size_t c = 0; c < CLASSES; c++) {
        f->classes[c].count += found[c].count;
        f->classes[c].total_bits += found[c].total_bits;
        f->classes[c].widest = xm_max(f->classes[c].widest, found[c].widest);
    }
    pthread_mutex_unlock(f->lock);
}

/* Sets the width that takes least memory, and returns the number of outliers that it leaves. */
static size_t choose_width(filling *f, size_t *widest)
{
    size_t entries = entries_of(f->m), outliers = 0, above = 0;
    double least = 0, bytes_above = 0;
    *widest = 0;
    for (size_t c = CLASSES; c-- > 0;) {
        const width_class *class = &f->classes[c];
        if (class->count == 0)
            continue;
        double bytes = bytes_above + 4.0 * (double)entries * (double)xm_limbs_for(class->widest);
        if (above == 0 ||
            (bytes < least && xm_outliers_pay(above, entries, *widest, class->widest))) {
            least = bytes;
            f->bits = class->widest;
            outliers = above;
        }
        *widest = xm_max(*widest, class->widest);
        above += class->count;
        bytes_above += (double)class->total_bits / 8 + (double)class->count * OVERHEAD;
    }
    return outliers;
}

/* ---- Filling ---- */

static void pack(const void *argument, const xm_planes *piece, size_t row, size_t col)
{
    const filling *f = argument;
    mpz_t spare, zero;
    mpz_inits(spare, zero, NULL);
    for (size_t j = 0; j < piece->cols; j++) {
        mpz_srcptr value = centred_entry(spare, f, row, col + j);
        xm_entry_set_mpz(piece, j, xm_mpz_bits(value) <= f->bits ? value : zero);
    }
    mpz_clears(spare, zero, NULL);
}

static exm_status collect_outliers(exm_mat *m, const filling *f, size_t count)
{
    XM_TRY(xm_outliers_reserve(xm_mat_outliers(m), count));
    mpz_t spare;
    mpz_init(spare);
    for (size_t row = 0; xm_mat_outliers(m)->count < count; row++) {
        for (size_t col = 0; col < exm_mat_cols(m); col++) {
            mpz_srcptr value = centred_entry(spare, f, row, col);
            if (xm_mpz_bits(value) > f->bits)
                xm_outliers_set(xm_mat_outliers(m), row, col, value);
        }
    }
    mpz_clear(spare);
    return EXM_OK;
}

exm_status xm_mat_fill(exm_mat *m, xm_source source)
{
    if (entries_of(m) == 0 || xm_ring_is_trivial(m->ring))
        return EXM_OK;
    exm_ctx *ctx = m->ctx;
    pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    width_class classes[CLASSES] = {{0}};
    filling f = {m, source, 0, &lock, classes};
    xm_pool_run(ctx->pool, entries_of(m), 5, survey, &f);
    pthread_mutex_destroy(&lock);

    size_t widest, outliers = choose_width(&f, &widest);
    if (widest >= XM_MAX_BITS)
        return xm_fail(EXM_BAD_ARGUMENT, "an entry has 2^32 bits or more");
    XM_TRY(xm_store_pack(xm_mat_store(m), outliers ? XM_HOST : ctx->home, f.bits,
                         (xm_visitor){pack, &f}));
    xm_mat_store(m)->loose = f.bits == m->ring->bits;
    return outliers ? collect_outliers(m, &f, outliers) : EXM_OK;
}

exm_status xm_integer_compact(const exm_mat *m)
{
    size_t count = xm_mat_outliers(m)->count;
    if (count == 0)
        return EXM_OK;
    XM_TRY(xm_store_tighten(xm_mat_store(m)));
    if (xm_outliers_pay(count, entries_of(m), xm_outliers_bits(xm_mat_outliers(m)),
                        xm_mat_store(m)->bits))
        return EXM_OK;
    xm_reader reader;
    XM_TRY(xm_mat_reader(&reader, m));
    XM_MATRIX(result, xm_mat_blank_like(m));
    XM_TRY(xm_mat_fill(&result, (xm_source){xm_read, &reader}));
    xm_integer_state old = *xm_integer_state_of(m);
    *xm_integer_state_of(m) = *xm_integer_state_of(&result);
    *xm_integer_state_of(&result) = old;
    return old.store.encodings ? xm_store_prepare(xm_mat_store(m)) : EXM_OK;
}

exm_status xm_mat_widen(exm_mat *c, const exm_mat *a)
{
    xm_reader reader;
    XM_TRY(xm_mat_reader(&reader, a));
    filling f = {.m = c, .source = {xm_read, &reader}};
    f.bits = xm_max(xm_mat_store(a)->bits, xm_outliers_bits(xm_mat_outliers(a)));
    return xm_store_pack(xm_mat_store(c), c->ctx->home, f.bits, (xm_visitor){pack, &f});
}

exm_status xm_mat_take_in_outliers(exm_mat *m)
{
    if (xm_mat_outliers(m)->count == 0)
        return EXM_OK;
    exm_mat wide = xm_mat_blank_like(m);
    return xm_mat_finish(m, &wide, xm_mat_widen(&wide, m));
}

/* ---- One entry ---- */

exm_status xm_mat_reader(xm_reader *reader, const exm_mat *m)
{
    reader->outliers = xm_mat_outliers(m);
    return xm_store_read(&reader->planes, xm_mat_store(m), XM_HOST);
}

mpz_srcptr xm_read(mpz_t spare, const void *reader, size_t row, size_t col)
{
    const xm_reader *r = reader;
    mpz_srcptr outlier = xm_outliers_find(r->outliers, row, col);
    if (outlier)
        return outlier;
    xm_entry_get_mpz(spare, &r->planes, xm_at(&r->planes, row, col));
    return spare;
}

static exm_status put_centred(exm_mat *m, size_t row, size_t col, const mpz_t value)
{
    size_t bits = xm_mpz_bits(value);
    xm_planes planes;
    if (bits <= XM_NO_OUTLIER_BITS || xm_limbs_for(bits) <= xm_limbs_for(xm_mat_store(m)->bits)) {
        XM_TRY(xm_store_edit(&planes, xm_mat_store(m), XM_HOST, bits));
        xm_entry_set_mpz(&planes, xm_at(&planes, row, col), value);
        xm_outliers_remove(xm_mat_outliers(m), row, col);
        return EXM_OK;
    }
    if (bits >= XM_MAX_BITS)
        return xm_fail(EXM_BAD_ARGUMENT, "an entry has 2^32 bits or more");

    /* The table may grow to twice the outliers that are worth keeping apart, so that a matrix that
     * is filled entry by entry is rebuilt only a few times. */
    if (xm_mat_outliers(m)->count > 2 * xm_max(1, entries_of(m) / RARITY)) {
        XM_TRY(xm_integer_compact(m));
        return put_centred(m, row, col, value);
    }
    XM_TRY(xm_outliers_reserve(xm_mat_outliers(m), 1));
    if (!xm_store_is_zero(xm_mat_store(m))) {
        XM_TRY(xm_store_edit(&planes, xm_mat_store(m), XM_HOST, 1));
        for (size_t l = 0; l < planes.width; l++)
            xm_set_limb(&planes, xm_at(&planes, row, col), l, 0);
    }
    xm_outliers_set(xm_mat_outliers(m), row, col, value);
    return EXM_OK;
}

exm_status xm_mat_put(exm_mat *m, size_t row, size_t col, const mpz_t value)
{
    if (xm_ring_is_trivial(m->ring))
        return EXM_OK;
    mpz_t spare;
    mpz_init(spare);
    exm_status status = put_centred(m, row, col, xm_ring_centre(spare, m->ring, value));
    mpz_clear(spare);
    return status;
}

exm_status xm_integer_set(exm_mat *m, size_t row, size_t col, size_t power, const mpz_t value)
{
    (void)power;
    return xm_mat_put(m, row, col, value);
}

exm_status xm_integer_get(mpz_t value, const exm_mat *m, size_t row, size_t col, size_t power)
{
    (void)power;
    xm_reader reader;
    XM_TRY(xm_mat_reader(&reader, m));
    mpz_set(value, xm_read(value, &reader, row, col));
    xm_ring_lift(value, m->ring);
    return EXM_OK;
}

/* ---- Arrays of integers ---- */

static mpz_srcptr array_entry(mpz_t spare, const void *array, size_t row, size_t col)
{
    (void)spare;
    return xm_mpz_array_at(array, row, col);
}

exm_status xm_integer_import_mpz(exm_mat *c, const xm_mpz_array *array)
{
    return xm_mat_fill(c, (xm_source){array_entry, array});
}

typedef struct {
    const xm_mpz_array *array;
    const exm_ring *ring;
} unpacking;

static void unpack(const void *argument, const xm_planes *piece, size_t row, size_t col)
{
    const unpacking *job = argument;
    mpz_ptr first = xm_mpz_array_at(job->array, row, col);
    for (size_t j = 0; j < piece->cols; j++) {
        mpz_ptr value = first + j * job->array->length;
        xm_entry_get_mpz(value, piece, j);
        xm_ring_lift(value, job->ring);
    }
}

exm_status xm_integer_export_mpz(const xm_mpz_array *array, const exm_mat *m)
{
    XM_TRY(xm_store_unpack(xm_mat_store(m), (xm_visitor){unpack, &(unpacking){array, m->ring}}));
    XM_EACH_OUTLIER (o, xm_mat_outliers(m)) {
        mpz_ptr value = xm_mpz_array_at(array, o->row, o->col);
        mpz_set(value, o->value);
        xm_ring_lift(value, m->ring);
    }
    return EXM_OK;
}
