/* Krylov's method over one finite field, which answers its questions by PLUQ. */
#include <string.h>

#include "linalg/krylov/krylov.h"
#include "mat/integer/entries.h"

static exm_status record(xm_scalars *s, const size_t *words, size_t count)
{
    xm_script *script = s->script;
    if (!script)
        return EXM_OK;
    size_t *longer = xm_realloc(script->words, script->count + count, sizeof *words);
    XM_TRY(xm_allocated(longer));
    memcpy(longer + script->count, words, count * sizeof *words);
    *script = (xm_script){longer, script->count + count};
    return EXM_OK;
}

static exm_status allocate(xm_scalars *s, xm_dense *m)
{
    m->owner = xm_mat_blank(s->field.ctx, s->field.ring, m->w.rows, m->w.cols);
    return xm_field_open(&m->w, &s->field, &m->owner, XM_CREATE);
}

static exm_status randomise(xm_scalars *s, xm_field_window c, uint64_t seed)
{
    XM_MATRIX(random, xm_mat_blank(s->field.ctx, s->field.ring, c.rows, c.cols));
    XM_TRY(exm_mat_random(&random, 1, 0, seed));
    return s->field.table->load(&s->field, &c, &random);
}

static exm_status vanishes(bool *zero, xm_scalars *s, xm_field_window a)
{
    XM_TRY(xm_window_is_zero(zero, &s->field, a));
    return record(s, &(size_t){*zero}, 1);
}

static exm_status find_profile(xm_scalars *s, xm_krylov_profile *e)
{
    xm_field_window k = e->matrix;
    XM_DENSE(copy);
    XM_TRY(xm_dense_new(&copy, s, k.rows, k.cols));
    XM_TRY(xm_window_copy(&s->field, copy.w, k));
    copy.owner.expendable = true;
    XM_TRY(xm_task_step(s->field.task, xm_pluq_multiplications(k.rows, k.cols)));
    XM_TRY(xm_pluq_factor(&e->factors, &copy.owner));
    e->rank = e->factors.rank;
    e->rows = e->factors.rows;
    e->cols = e->factors.cols;
    XM_TRY(record(s, &e->rank, 1));
    XM_TRY(record(s, e->rows, e->rank));
    return record(s, e->cols, k.cols);
}

static exm_status divide(xm_scalars *s, xm_field_window c, const xm_krylov_profile *e)
{
    xm_triangles t;
    XM_TRY(xm_pluq_triangles(&t, &s->field, &e->factors, XM_READ));
    XM_TRY(xm_solve_triangular(&s->field, c, 1, XM_RIGHT, &t, XM_U));
    return xm_solve_triangular(&s->field, c, 1, XM_RIGHT, &t, XM_L);
}

static exm_status kernel(xm_scalars *s, xm_field_window c, const xm_krylov_profile *e)
{
    xm_triangles t;
    XM_TRY(xm_pluq_triangles(&t, &s->field, &e->factors, XM_READ));
    XM_TRY(xm_window_copy(&s->field, c, xm_part_of(t.packed, 0, e->rank, c.rows, c.cols)));
    return xm_solve_triangular(&s->field, c, -1, XM_LEFT, &t, XM_U);
}

static const xm_scalars_table one_field = {allocate,     randomise, vanishes,
                                           find_profile, divide,    kernel};

/* The work is priced as two eliminations, which share its products. */
static xm_place choose_place(const xm_field_table *table, const exm_mat *a)
{
    xm_planes entry;
    if (table->lay_out(&entry, a->ring, 1, 1) > XM_SLOT_SIZE)
        return XM_HOST;
    xm_estimate estimate =
        xm_estimate_of(2 * table->price(a->ctx, XM_HOST, a->ring, a->rows, a->rows),
                       2 * table->price(a->ctx, XM_GPU, a->ring, a->rows, a->rows));
    xm_job_add_operand(&estimate.job, xm_store_of_layers(a));
    return xm_choose_place_of_steps(a->ctx, &estimate.job);
}

exm_status xm_field_invariant_by(const xm_field_table *table, exm_mat *f, xm_invariant which,
                                 const exm_mat *a, xm_script *script)
{
    XM_TASK(task, &a->ctx->progress, xm_krylov_multiplications(a->rows));
    xm_scalars s __attribute__((cleanup(xm_scalars_clear))) = {
        xm_field_at(choose_place(table, a), a, &task), &one_field, .script = script};
    s.field.table = table;
    XM_FORM(form);
    XM_TRY(xm_form_new_dense(&form, &s, a->rows));
    XM_TRY(table->load(&s.field, &form.images.w, a));
    XM_DENSE(found);
    XM_TRY(xm_invariant_of_form(&found, &s, which, &form));
    xm_linalg_report(a->ctx, s.field.worker, "block Krylov on shifted forms");
    return xm_mat_finish(f, &found.owner, EXM_OK);
}

exm_status xm_field_invariant(exm_mat *f, xm_invariant which, const exm_mat *a, xm_script *script)
{
    return xm_field_invariant_by(xm_field_table_of(a->ring), f, which, a, script);
}
