/* The arithmetic of classical.c, for the kind of residue in residues.h that TYPED(name) names.
 *
 * The row in hand is an array of sums, which are all zero between rows. Each kept row is zero
 * before its pivot, and in the columns of the pivots above it. */

typedef struct {
    elimination *e;
    TYPED(modulus) mod;
    TYPED(sum) * sums;
    TYPED(residue) * scales; /* -1/pivot, for each kept row */
    TYPED(residue) * table;  /* of a slender A: the kept rows with their zeros, as shallow copies */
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
        if (!TYPED(is_empty)(sums + j) && TYPED(take)(values + count, &mod, sums + j))
            cols[count++] = (uint32_t)j;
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
        if (TYPED(is_empty)(under_pivot) ||
            !TYPED(take_times)(&r->factor, &r->mod, under_pivot, r->scales + k))
            continue;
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

/* Returns the first row of A, from this one on, that the kept rows do not span. Each entry is one
 * dot product, which is neither stored nor reduced. */
XM_INLINE size_t TYPED(find_new_row)(const TYPED(rows) * r, size_t row, const size_t rank)
{
    const TYPED(modulus) mod = r->mod;
    const xm_planes a = r->e->parts[0].planes;
    const size_t width = r->e->width, *order = r->e->spare;
    TYPED(residue) factors[SLENDER];
    TYPED(sum) sum;
    TYPED(init_sum)(&sum);
    for (size_t k = 0; k < rank; k++)
        TYPED(init)(factors + k);
    for (; row < a.rows; row++) {
        size_t t = 0;
        for (; t < rank; t++) {
            TYPED(load)(&sum, &mod, &a, xm_at(&a, row, order[t]));
            for (size_t k = 0; k < t; k++)
                TYPED(add_product)(&sum, &mod, factors + k, r->table + k * width + order[t]);
            TYPED(take_times)(factors + t, &mod, &sum, r->scales + t);
        }
        for (; t < width; t++) {
            TYPED(load)(&sum, &mod, &a, xm_at(&a, row, order[t]));
            for (size_t k = 0; k < rank; k++)
                TYPED(add_product)(&sum, &mod, factors + k, r->table + k * width + order[t]);
            if (!TYPED(vanishes)(&sum, &mod))
                break;
        }
        if (t < width)
            break;
    }
    for (size_t k = 0; k < rank; k++)
        TYPED(clear)(factors + k);
    TYPED(clear)(&sum);
    return row;
}

/* Adds the last kept row to the table. */
static void TYPED(tabulate)(TYPED(rows) * r)
{
    const elimination *e = r->e;
    const size_t k = e->rank - 1;
    const kept_row row = e->kept[k];
    TYPED(residue) *values = r->values + row.start, *line = r->table + k * e->width;
    memset(line, 0, e->width * sizeof *line);
    if (row.is_run)
        memcpy(line + e->cols[row.start], values, row.count * sizeof *line);
    for (size_t t = 0; !row.is_run && t < row.count; t++)
        line[e->cols[row.start + t]] = values[t];
}

/* The row of a slender A to take after this one. */
static size_t TYPED(next_row)(TYPED(rows) * r, size_t row)
{
    elimination *e = r->e;
    if (e->rank > 0 && e->pivot_rows[e->rank - 1] == row)
        TYPED(tabulate)(r);
    if (e->rank > row && e->rows > e->width) /* a thin A may yet have full rank */
        return row + 1;
    copy_order(e->spare, e->pivots, e->rank, e->width);
    switch (e->rank) { /* A constant rank keeps the factors in registers. */
    case 1:
        return TYPED(find_new_row)(r, row + 1, 1);
    case 2:
        return TYPED(find_new_row)(r, row + 1, 2);
    case 3:
        return TYPED(find_new_row)(r, row + 1, 3);
    default:
        return TYPED(find_new_row)(r, row + 1, e->rank);
    }
}

/* Replaces kept row k by minus the wanted columns of its row in the reduced echelon form, given
 * that the rows below it are so. Its columns are then their slots. */
XM_INLINE void TYPED(substitute_row)(TYPED(rows) * r, const output *out, size_t k)
{
    elimination *e = r->e;
    const size_t wanted = out->wanted, *slots = out->slots;
    const uint32_t *cols = e->cols;
    for (size_t t = e->kept[k].start, end = t + e->kept[k].count; t < end; t++) {
        size_t slot = slots[cols[t]];
        if (slot < wanted) {
            TYPED(add_product)(r->sums + slot, &r->mod, r->values + t, r->scales + k);
        } else if (slot != XM_NO_INDEX && slot - wanted > k) {
            TYPED(multiply)(r->values + t, &r->mod, r->scales + k);
            TYPED(add_multiple)(r, r->values + t, e->kept[slot - wanted]);
        }
    }
    e->kept[k] = TYPED(keep)(r, wanted);
}

/* Writes such a row where it belongs. */
XM_INLINE void TYPED(write_row)(const TYPED(rows) * r, const output *out, size_t k)
{
    const TYPED(modulus) mod = r->mod;
    const xm_planes planes = out->planes;
    const xm_classical_goal goal = r->e->goal;
    const kept_row row = r->e->kept[k];
    const uint32_t *slots = r->e->cols + row.start;
    const size_t at = xm_at(&planes, out->rows[k], 0), *cols = out->cols;
    TYPED(residue) *values = r->values + row.start;
    for (size_t t = 0; t < row.count; t++) {
        if (goal != XM_FOR_NULLSPACE)
            TYPED(negate)(values + t, &mod);
        size_t col = goal == XM_FOR_RREF ? cols[slots[t]] : slots[t];
        TYPED(store)(&planes, at + col, &mod, values + t);
    }
}

static exm_status TYPED(substitute)(TYPED(rows) * r, const output *out, xm_task *task)
{
    for (size_t k = r->e->rank; k-- > 0;) {
        XM_TRY(xm_task_step(task, 0));
        TYPED(substitute_row)(r, out, k);
    }
    for (size_t k = 0; k < r->e->rank; k++)
        TYPED(write_row)(r, out, k);
    return EXM_OK;
}

static exm_status TYPED(find_result)(TYPED(rows) * r)
{
    elimination *e = r->e;
    XM_TASK(task, &e->ctx->progress, 1);
    for (size_t row = 0; wants_row(e, row);) {
        XM_TRY(xm_task_step(&task, 0));
        if (!keeps_pace(e, row, TYPED(add_row)(r, row)))
            return EXM_OK;
        row = e->is_slender && wants_row(e, row + 1) ? TYPED(next_row)(r, row) : row + 1;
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
    size_t in_table = e->is_slender ? e->most * e->width : 0;
    XM_TRY(allocate(e, e->width * sizeof *r.sums +
                           (e->most + e->capacity + in_table) * sizeof *r.values));
    if (!e->memory)
        return EXM_OK;
    r.sums = e->memory;
    r.scales = (TYPED(residue) *)(r.sums + e->width);
    r.values = r.scales + e->most;
    r.table = r.values + e->capacity;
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
