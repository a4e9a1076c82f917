/* The arithmetic of classical.c, for the kind of residue in residues.h that TYPED(name) names.
 *
 * The row in hand is an array of sums, which are all zero between rows. Each kept row is zero
 * before its pivot, and in the columns of the pivots above it. */

typedef struct {
    elimination *e;
    TYPED(modulus) mod;
    TYPED(sum) * sums;
    TYPED(residue) * scales; /* -1/pivot, for each kept row */
    TYPED(residue) * values; /* of the kept rows, one after another */
    size_t used, made;       /* the values that those take, and that have been initialised */
    TYPED(residue) factor, det;
} TYPED(rows);

/* Adds a multiple of a kept row to the row in hand. */
XM_INLINE void TYPED(add_multiple)(TYPED(rows) * r, const TYPED(residue) * factor, kept_row row)
{
    const TYPED(modulus) mod = r->mod; /* which no store can alias */
    const TYPED(residue) *restrict values = r->values + row.start;
    const uint32_t *cols = r->e->cols + row.start;
    TYPED(sum) *restrict sums = r->sums;
    if (row.is_run)
        for (size_t t = 0, first = cols[0]; t < row.count; t++)
            TYPED(add_product)(sums + first + t, &mod, factor, values + t);
    else
        for (size_t t = 0; t < row.count; t++)
            TYPED(add_product)(sums + cols[t], &mod, factor, values + t);
    (void)mod;
}

/* Takes the row in hand, of so many columns, and keeps its nonzero entries. */
XM_INLINE kept_row TYPED(keep)(TYPED(rows) * r, size_t width)
{
    const TYPED(modulus) mod = r->mod;
    TYPED(residue) *restrict values = r->values + r->used;
    TYPED(sum) *restrict sums = r->sums;
    uint32_t *restrict cols = r->e->cols + r->used;
    for (; r->made < r->used + width; r->made++)
        TYPED(init)(r->values + r->made);
    size_t count = 0;
    for (size_t j = 0; j < width; j++) {
        if (TYPED(is_empty)(sums + j))
            continue;
        cols[count] = (uint32_t)j;
        count += TYPED(take)(values + count, &mod, sums + j);
    }
    if (count == 0)
        return (kept_row){.start = r->used};

    /* Vectors can take a run, so a few zeros are better kept than skipped. */
    size_t span = cols[count - 1] - cols[0] + 1;
    kept_row row = {r->used, count, .is_run = span == count};
    if (!row.is_run && sizeof *values < sizeof(uint64_t) && 2 * count > span) {
        for (size_t t = span; t-- > 0;) {
            bool is_listed = cols[count - 1] == cols[0] + t;
            values[t] = is_listed ? values[count - 1] : (TYPED(residue)){0};
            count -= is_listed;
            cols[t] = cols[0] + (uint32_t)t;
        }
        row = (kept_row){r->used, span, .is_run = true};
    }
    r->used += row.count;
    return row;
}

/* Reduces a row of [A | B] by those above it, and keeps it if it has a pivot. Returns the
 * nanoseconds that this took, or infinity if that pivot is no unit. */
XM_INLINE double TYPED(add_row)(TYPED(rows) * r, size_t index)
{
    elimination *e = r->e;
    const size_t rank = e->rank;
    TYPED(load_row)(r->sums, &r->mod, &e->parts[0], index, e->pivot_cols);
    const size_t b_cols = e->width - e->pivot_cols;
    if (b_cols > 0)
        TYPED(load_row)(r->sums + e->pivot_cols, &r->mod, &e->parts[1], index, b_cols);
    const rates own = e->costs.own;
    double time = e->costs.zero * (double)e->width;
    for (size_t k = 0; k < rank; k++) {
        TYPED(sum) *under_pivot = r->sums + e->pivots[k];
        if (TYPED(is_empty)(under_pivot) || !TYPED(take)(&r->factor, &r->mod, under_pivot))
            continue;
        TYPED(multiply)(&r->factor, &r->mod, r->scales + k);
        TYPED(add_multiple)(r, &r->factor, e->kept[k]);
        time +=
            TYPED(weight)(&r->mod, &r->factor) * (own.entry + own.term * (double)e->kept[k].count);
    }

    kept_row row = TYPED(keep)(r, e->width);
    if (row.count > 0)
        time += TYPED(weight)(&r->mod, r->values + row.start) * own.entry * (double)row.count;
    if (row.count == 0 || e->cols[row.start] >= e->pivot_cols) {
        e->consistent &= row.count == 0;
        r->used = row.start;
        return time;
    }
    const TYPED(residue) *pivot = r->values + row.start;
    if (!TYPED(invert)(r->scales + rank, &r->mod, pivot))
        return INFINITY;
    TYPED(negate)(r->scales + rank, &r->mod);
    if (e->goal == XM_FOR_DET)
        TYPED(multiply)(&r->det, &r->mod, pivot);
    e->pivots[rank] = e->cols[row.start];
    e->pivot_rows[rank] = index;
    e->kept[e->rank++] = (kept_row){row.start + 1, row.count - 1, row.is_run && row.count > 1};
    return time;
}

/* From the last row up, replaces each by minus the wanted columns of its row in the reduced echelon
 * form, and writes those where they belong. Its columns are then their slots. */
static exm_status TYPED(substitute)(TYPED(rows) * r, const output *out, xm_task *task)
{
    elimination *e = r->e;
    for (size_t k = e->rank; k-- > 0;) {
        XM_TRY(xm_task_step(task, 0));
        for (size_t t = e->kept[k].start, end = t + e->kept[k].count; t < end; t++) {
            size_t slot = out->slots[e->cols[t]];
            if (slot < out->wanted) {
                TYPED(add_product)(r->sums + slot, &r->mod, r->values + t, r->scales + k);
            } else if (slot != XM_NO_INDEX && slot - out->wanted > k) {
                TYPED(multiply)(r->values + t, &r->mod, r->scales + k);
                TYPED(add_multiple)(r, r->values + t, e->kept[slot - out->wanted]);
            }
        }
        const kept_row row = e->kept[k] = TYPED(keep)(r, out->wanted);
        const size_t at = xm_at(&out->planes, out->rows[k], 0);
        for (size_t t = row.start; t < row.start + row.count; t++) {
            size_t col = e->goal == XM_FOR_RREF ? out->cols[e->cols[t]] : e->cols[t];
            if (e->goal != XM_FOR_NULLSPACE)
                TYPED(negate)(r->values + t, &r->mod);
            TYPED(store)(&out->planes, at + col, &r->mod, r->values + t);
            if (e->goal != XM_FOR_NULLSPACE)
                TYPED(negate)(r->values + t, &r->mod);
        }
    }
    return EXM_OK;
}

static exm_status TYPED(find_result)(TYPED(rows) * r)
{
    elimination *e = r->e;
    XM_TASK(task, &e->ctx->progress, 1);
    for (size_t row = 0; wants_row(e, row); row++) {
        XM_TRY(xm_task_step(&task, 0));
        if (!keeps_pace(e, row, TYPED(add_row)(r, row)))
            return EXM_OK;
    }
    e->done = substitution_pays(e, r->used);
    if (!e->done)
        return EXM_OK;
    output out = {0};
    XM_TRY(open_output(&out, e));
    if (!out.planes.data)
        return EXM_OK;
    const xm_planes *c = &out.planes;
    TYPED(set_one)(&r->factor);
    for (size_t k = 0; e->goal == XM_FOR_RREF && k < e->rank; k++)
        TYPED(store)(c, xm_at(c, out.rows[k], e->pivots[k]), &r->mod, &r->factor);
    for (size_t j = 0; e->goal == XM_FOR_NULLSPACE && j < out.wanted; j++)
        TYPED(store)(c, xm_at(c, out.cols[j], j), &r->mod, &r->factor);
    if (e->goal != XM_FOR_DET)
        return TYPED(substitute)(r, &out, &task);
    if (out.is_odd)
        TYPED(negate)(&r->det, &r->mod);
    TYPED(store)(c, 0, &r->mod, &r->det);
    return EXM_OK;
}

static exm_status TYPED(eliminate)(elimination *e, TYPED(modulus) mod)
{
    TYPED(rows) r = {e, mod, .sums = NULL};
    XM_TRY(allocate(e, e->width * sizeof *r.sums + (e->most + e->capacity) * sizeof *r.values));
    if (!e->memory)
        return EXM_OK;
    r.sums = e->memory;
    r.scales = (TYPED(residue) *)(r.sums + e->width);
    r.values = r.scales + e->most;
    for (size_t j = 0; j < e->width; j++)
        TYPED(init_sum)(r.sums + j);
    for (size_t k = 0; k < e->most; k++)
        TYPED(init)(r.scales + k);
    TYPED(init)(&r.factor);
    TYPED(init)(&r.det);
    TYPED(set_one)(&r.det);

    exm_status status = TYPED(find_result)(&r);

    for (size_t j = 0; j < e->width; j++)
        TYPED(clear)(r.sums + j);
    for (size_t t = 0; t < e->most + r.made; t++)
        TYPED(clear)(r.scales + t);
    TYPED(clear)(&r.factor);
    TYPED(clear)(&r.det);
    free(e->memory);
    return status;
}

#undef TYPED
