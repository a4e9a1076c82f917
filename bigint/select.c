/* A selection is one call of the back end's `gather`, which takes a list of rows and one of
 * columns. The source is viewed with a row stride of 1, so both lists hold distances in memory. */
#include "bigint/select.h"

#include "bigint/arithmetic.h"

/* `gather` moves limbs of at most 4 bytes. A larger one, such as a double, moves as several words.
 */
static size_t words_in_limb(const xm_planes *p)
{
    return xm_div_up(p->limb_size, sizeof(uint32_t));
}

static xm_planes as_words(xm_planes p)
{
    size_t words = words_in_limb(&p);
    p.cols *= words;
    p.row_stride *= words;
    p.plane_stride *= words;
    p.limb_size /= words;
    return p;
}

typedef struct {
    const xm_axis *axis;
    const xm_planes *source;
    size_t length;      /* of the axis, which is repeated for each layer */
    size_t source_rows; /* in one layer */
    size_t items;       /* of the list, for each index: those of a limb's words, or 1 */
} listing;

static void list_distances(const void *argument, const xm_planes *piece, size_t row, size_t col)
{
    (void)row;
    const listing *l = argument;
    size_t *distances = piece->data, words = words_in_limb(l->source);
    size_t word = col % l->items, index = col / l->items % l->length;
    size_t layer = col / l->items / l->length;
    for (size_t j = 0; j < piece->cols; j++) {
        xm_offset at = {layer * l->source_rows, 0};
        distances[j] = xm_axis_advance(&at, l->axis, index)
                           ? xm_at(l->source, at.row, at.col) * words + word
                           : XM_NO_INDEX;
        if (++word < l->items)
            continue;
        word = 0;
        if (++index == l->length)
            index = 0, layer++;
    }
}

/* The list is kept in a store of one row, whose limbs are its items. */
static exm_status make_list(const size_t **list, xm_store *store, xm_place place, size_t count,
                            const listing *l)
{
    xm_planes planes;
    *store = xm_store_zero(store->ctx, 1, count, sizeof **list);
    XM_TRY(xm_store_pack(store, place, XM_MACHINE_BITS,
                         xm_as_kernel(&(xm_visitor){list_distances, l})));
    XM_TRY(xm_store_read(&planes, store, place));
    *list = planes.data;
    return EXM_OK;
}

static bool is_contiguous(const xm_axis *axis)
{
    return !axis->indices && !axis->period && axis->step.row == 0 && axis->step.col == 1;
}

exm_status xm_store_select(xm_store *c, xm_store *a, const xm_selection *s, size_t layers)
{
    if (xm_store_is_zero(a))
        return EXM_OK;
    xm_place place = a->blocks[XM_GPU].data ? xm_store_place(a) : XM_HOST;
    xm_planes from, to;
    XM_TRY(xm_store_read(&from, a, place));
    XM_TRY(xm_store_allocate(&to, c, place, a->bits));
    c->loose = true;

    xm_gather job = {as_words(to), as_words(from), .triangle = XM_ALL_ENTRIES};
    job.a.rows = job.a.cols = job.a.plane_stride;
    job.a.row_stride = 1;
    XM_TEMPORARY(rows, a->ctx);
    XM_TEMPORARY(cols, a->ctx);
    XM_TRY(make_list(&job.rows, &rows, place, job.c.rows,
                     &(listing){&s->rows, &from, to.rows / layers, from.rows / layers, 1}));
    if (!is_contiguous(&s->cols))
        XM_TRY(make_list(&job.cols, &cols, place, job.c.cols,
                         &(listing){&s->cols, &from, to.cols, 0, words_in_limb(&from)}));
    return XM_RUN(xm_store_device(a, place), gather, &job);
}
