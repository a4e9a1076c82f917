/* Moving entries without changing them, and counting them. */
#include "bigint/select.h"
#include "kernel/convert.h"
#include "mat/integer/entries.h"
#include "mat/integer/integer.h"

/* ---- The outliers in a region ---- */

static bool contains(xm_region r, const xm_outlier *o)
{
    return o->row - r.row < r.rows && o->col - r.col < r.cols;
}

/* A walk looks up each entry of the region or passes through the table, whichever is shorter. */
typedef struct {
    const xm_outliers *table;
    xm_region region;
    size_t next; /* entry of the region, or slot of the table */
} walk;

/* NULL at the end. Removing an outlier does not disturb the walk. */
static const xm_outlier *next_outlier(walk *w)
{
    xm_region r = w->region;
    size_t entries = r.rows * r.cols, slots = w->table->capacity;
    while (w->table->count > 0 && w->next < xm_min(entries, slots)) {
        size_t i = w->next++;
        const xm_outlier *o =
            entries < slots ? xm_outliers_slot(w->table, r.row + i / r.cols, r.col + i % r.cols)
                            : &w->table->slots[i];
        if (xm_outlier_is_set(o) && contains(r, o))
            return o;
    }
    return NULL;
}

#define EACH_OUTLIER_IN(o, m, r)                \
    walk o##_walk = {xm_mat_outliers(m), r, 0}; \
    for (const xm_outlier *(o); ((o) = next_outlier(&o##_walk));)

static size_t count_outliers_in(const exm_mat *m, xm_region r)
{
    size_t count = 0;
    EACH_OUTLIER_IN (o, m, r)
        count++;
    return count;
}

/* ---- Blocks ---- */

exm_status xm_integer_get_block(exm_mat *c, const exm_mat *a, xm_region r)
{
    xm_store *from = xm_mat_store(a);
    if (!xm_store_is_zero(from)) {
        xm_place place = xm_store_place(from);
        xm_map copy = {.operation = XM_COPY};
        XM_TRY(xm_store_read(&copy.a, from, place));
        copy.a = xm_window(&copy.a, r.row, r.col, r.rows, r.cols);
        XM_TRY(xm_store_allocate(&copy.c, xm_mat_store(c), place, from->bits));
        XM_TRY(XM_RUN(xm_store_device(from, place), map, &copy));
        xm_mat_store(c)->loose =
            from->loose || r.rows < exm_mat_rows(a) || r.cols < exm_mat_cols(a);
    }
    XM_TRY(xm_outliers_reserve(xm_mat_outliers(c), count_outliers_in(a, r)));
    EACH_OUTLIER_IN (o, a, r)
        xm_outliers_set(xm_mat_outliers(c), o->row - r.row, o->col - r.col, o->value);
    return EXM_OK;
}

/* Outliers are made on the host, one at a time, while a GPU widens planes at the rate of its
 * memory. So a block there widens m unless it is small, very rare in m, or short of room. */
static bool widens_on_gpu(const exm_mat *block, const exm_mat *m)
{
    enum { RARITY = 1024, LARGE = 1024, PLENTY = 4 };
    const xm_store *from = xm_mat_store(block);
    size_t entries = m->rows * m->cols, each = PLENTY * sizeof(uint32_t) * xm_limbs_for(from->bits);
    return block->rows * block->cols >= xm_max(LARGE, entries / RARITY) &&
           xm_store_place(from) == XM_GPU &&
           xm_device_has_room(xm_store_device(from, XM_GPU), xm_size_mul(entries, each));
}

/* Whether the block's entries would be outliers in m, if it had `others` besides. */
static bool would_be_outliers(const exm_mat *block, const exm_mat *m, size_t others)
{
    size_t bits = xm_mat_store(block)->bits;
    return bits > XM_NO_OUTLIER_BITS && !widens_on_gpu(block, m) &&
           xm_outliers_pay(others + block->rows * block->cols, m->rows * m->cols, bits,
                           xm_mat_store(m)->bits);
}

/* Widens the planes to `bits` bits, and moves into them the outliers that then fit. */
static exm_status absorb_outliers(exm_mat *m, size_t bits)
{
    xm_outliers *outliers = xm_mat_outliers(m);
    xm_planes planes;
    XM_TRY(xm_store_edit(&planes, xm_mat_store(m), XM_HOST, bits));
    XM_EACH_OUTLIER (o, outliers) {
        if (xm_mpz_bits(o->value) <= bits) {
            xm_entry_set_mpz(&planes, xm_at(&planes, o->row, o->col), o->value);
            xm_outliers_remove(outliers, o->row, o->col);
        }
    }
    if (outliers->count == 0)
        xm_outliers_clear(outliers);
    return EXM_OK;
}

/* No entry of m changes until all that can fail has been done. */
exm_status xm_integer_set_block(exm_mat *m, xm_region r, const exm_mat *block)
{
    enum { FEW_PARTS = 4 }; /* a block of such a share of m repays copying all of m */
    if (xm_ring_is_trivial(m->ring))
        return EXM_OK;
    xm_store *from = xm_mat_store(block), *to = xm_mat_store(m);
    size_t entries = r.rows * r.cols;
    bool as_outliers = would_be_outliers(block, m, 0);
    if (as_outliers &&
        !would_be_outliers(block, m, xm_mat_outliers(m)->count - count_outliers_in(m, r))) {
        XM_TRY(absorb_outliers(m, from->bits)); /* blocks so wide are no longer rare in m */
        as_outliers = false;
    }

    xm_place place = as_outliers || xm_store_place(from) == XM_HOST ? xm_store_place(to) : XM_GPU;
    xm_map copy = {.operation = XM_COPY};
    xm_reader reader;
    XM_TRY(as_outliers ? xm_mat_reader(&reader, block) : xm_store_read(&copy.a, from, place));
    XM_TRY(xm_outliers_reserve(xm_mat_outliers(m),
                               as_outliers ? entries : xm_mat_outliers(block)->count));
    XM_TRY((FEW_PARTS * entries < m->rows * m->cols ? xm_store_edit_part : xm_store_edit)(
        &copy.c, to, place, as_outliers ? 1 : from->bits));
    copy.c = xm_window(&copy.c, r.row, r.col, r.rows, r.cols);
    XM_TRY(XM_RUN(xm_store_device(from, place), map, &copy));

    EACH_OUTLIER_IN (old, m, r)
        xm_outliers_remove(xm_mat_outliers(m), old->row, old->col);
    XM_EACH_OUTLIER (o, xm_mat_outliers(block))
        xm_outliers_set(xm_mat_outliers(m), r.row + o->row, r.col + o->col, o->value);

    mpz_t spare;
    mpz_init(spare);
    for (size_t i = 0; as_outliers && i < r.rows; i++)
        for (size_t j = 0; j < r.cols; j++)
            xm_outliers_set(xm_mat_outliers(m), r.row + i, r.col + j,
                            xm_read(spare, &reader, i, j));
    mpz_clear(spare);
    return EXM_OK;
}

/* ---- Selections ---- */

typedef struct {
    xm_reader source;
    const xm_selection *selection;
} selecting;

static mpz_srcptr selected_entry(mpz_t spare, const void *argument, size_t row, size_t col)
{
    const selecting *s = argument;
    xm_offset at;
    if (xm_selection_find(&at, s->selection, row, col))
        return xm_read(spare, &s->source, at.row, at.col);
    mpz_set_ui(spare, 0);
    return spare;
}

exm_status xm_layers_select(exm_mat *c, const exm_mat *a, const xm_selection *selection)
{
    if (xm_count_outliers(a)) { /* they may be rare in C or not, so its width is chosen anew */
        selecting s = {.selection = selection};
        XM_TRY(xm_mat_reader(&s.source, a));
        return xm_mat_fill(c, (xm_source){selected_entry, &s});
    }
    size_t layers = xm_mat_layer_count(a);
    if (layers == 0)
        return EXM_OK;
    XM_TRY(xm_mat_new_layers(c, layers));
    return xm_store_select(xm_store_of_layers(c), xm_store_of_layers(a), selection, layers);
}

/* ---- Counting ---- */

enum { RUN = 256 };

/* Returns the unions of the limbs of `count` entries from (row, col) on, in all the layers of
 * `rows` rows. They lie in `bits`, unless they are those of one plane. */
static const uint32_t *unite_limbs(uint32_t *restrict bits, const xm_planes *planes, size_t rows,
                                   size_t row, size_t col, size_t count)
{
    if (planes->width == 1 && planes->limb_size == sizeof *bits && planes->rows == rows)
        return xm_address(planes, xm_at(planes, row, col), 0);
    memset(bits, 0, count * sizeof *bits);
    for (; row < planes->rows; row += rows) {
        for (size_t l = 0; l < planes->width; l++) {
            size_t at = l * planes->plane_stride + xm_at(planes, row, col);
            if (planes->limb_size == 1)
                for (size_t j = 0; j < count; j++)
                    bits[j] |= ((const uint8_t *)planes->data)[at + j];
            else
                for (size_t j = 0; j < count; j++)
                    bits[j] |= ((const uint32_t *)planes->data)[at + j];
        }
    }
    return bits;
}

/* The first nonzero from `at` on, which must exist. */
static size_t next_nonzero(const uint32_t *bits, size_t at, size_t count)
{
    static const uint32_t zeros[4];
    while (at + 4 <= count && memcmp(bits + at, zeros, sizeof zeros) == 0)
        at += 4;
    while (!bits[at])
        at++;
    return at;
}

exm_status xm_layers_find_nonzeros(size_t *count, xm_key *keys, const exm_mat *m, xm_region r)
{
    xm_planes planes = {0};
    if (xm_mat_layers(m))
        XM_TRY(xm_store_read(&planes, xm_store_of_layers(m), XM_HOST));
    const xm_outliers *listed =
        keys && xm_count_outliers(m) ? xm_mat_outliers(xm_mat_layers(m)) : NULL;
    size_t found = !listed && xm_count_outliers(m) ? count_outliers_in(m, r) : 0;
    for (size_t row = r.row; (planes.width || listed) && row < r.row + r.rows; row++) {
        for (size_t col = r.col; col < r.col + r.cols; col += RUN) {
            uint32_t spare[RUN], nonzeros = 0;
            size_t length = xm_min(RUN, r.col + r.cols - col);
            const uint32_t *bits = unite_limbs(spare, &planes, m->rows, row, col, length);
            for (size_t j = 0; listed && j < length; j++)
                spare[j] = bits[j] || xm_outliers_find(listed, row, col + j);
            bits = listed ? spare : bits;
            for (size_t j = 0; j < length; j++)
                nonzeros += bits[j] != 0;
            found += keys ? 0 : nonzeros;
            for (size_t j = 0; keys && nonzeros > 0; nonzeros--, j++) {
                j = next_nonzero(bits, j, length);
                xm_note_nonzero(&found, keys, m, row, col + j);
            }
        }
    }
    *count = found;
    return EXM_OK;
}

/* ---- Whole matrices ---- */

exm_status xm_integer_transpose(exm_mat *c, const exm_mat *a)
{
    xm_store *from = xm_mat_store(a);
    if (!xm_store_is_zero(from)) {
        xm_place place = xm_store_place(from);
        xm_planes in, out;
        XM_TRY(xm_store_read(&in, from, place));
        XM_TRY(xm_store_allocate(&out, xm_mat_store(c), place, from->bits));
        XM_TRY(XM_RUN(xm_store_device(from, place), transpose, &out, &in));
        xm_mat_store(c)->loose = from->loose;
    }
    XM_TRY(xm_outliers_reserve(xm_mat_outliers(c), xm_mat_outliers(a)->count));
    XM_EACH_OUTLIER (o, xm_mat_outliers(a))
        xm_outliers_set(xm_mat_outliers(c), o->col, o->row, o->value);
    return EXM_OK;
}

/* Between contexts, through the host's memory. */
exm_status xm_integer_copy_to_context(exm_mat *c, const exm_mat *a)
{
    xm_planes planes;
    XM_TRY(xm_store_read(&planes, xm_mat_store(a), XM_HOST));
    if (planes.width > 0)
        XM_TRY(xm_store_pack(xm_mat_store(c), c->ctx->home, xm_mat_store(a)->bits,
                             xm_copy_from(&planes)));
    xm_mat_store(c)->loose = xm_mat_store(a)->loose;
    XM_TRY(xm_outliers_reserve(xm_mat_outliers(c), xm_mat_outliers(a)->count));
    XM_EACH_OUTLIER (o, xm_mat_outliers(a))
        xm_outliers_set(xm_mat_outliers(c), o->row, o->col, o->value);
    return EXM_OK;
}
