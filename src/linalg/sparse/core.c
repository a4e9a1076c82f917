/* The span of a core's rows ("core in pieces" in doc/algorithms.md).
 *
 * A core is often tall, or of low rank. Then a few random combinations of its rows are likely to
 * span them all. Each piece of the core is made in turn, to prove by one product that they do, and
 * is dropped. A piece that they miss joins them. */
#include "linalg/sparse/core.h"

#include <math.h>

#include "kernel/entry.h"
#include "linalg/integer/rank-profile.h"
#include "linalg/orders.h"
#include "mat/sparse/sparse.h"

enum {
    FIRST_COMBINATIONS = 96,
    GROWTH = 4,
    SPARE_COMBINATIONS = 24, /* past the rank, which make it likely that no more would raise that */
    USES = 3,                /* of each row in the combinations */
    SMALL_ENTRIES = 1 << 18
};

/* If a core could not fit at full rank, the search for a low rank stops after about this time. */
#define MOST_SEARCH_NANOSECONDS 5e9

/* ---- Guessing ---- */

/* Each row goes into one combination of each third, with a random sign. */
static exm_status combine(exm_mat *c, xm_implicit *s, size_t count)
{
    exm_ctx *ctx = c->ctx;
    size_t part = xm_max(xm_div_up(count, USES), 1);
    XM_LIST(xm_coordinate, items, ctx, USES * s->rows);
    for (size_t t = 0; t < USES * s->rows; t++) {
        uint64_t word = xm_random_word(count, t);
        items[t] =
            (xm_coordinate){(t % USES * part + word / 2 % part) * s->rows + t / USES, word % 2};
    }
    XM_MATRIX(signs, xm_mat_blank(ctx, s->forms.ring, 1, 2));
    XM_TRY(exm_mat_set_si(&signs, 0, 0, 1));
    XM_TRY(exm_mat_set_si(&signs, 0, 1, -1));
    XM_MATRIX(l, xm_mat_blank(ctx, s->forms.ring, USES * part, s->rows));
    XM_TRY(xm_from_coordinates(&l, items, USES * s->rows, &signs));
    return xm_implicit_combine(c, s, &l);
}

/* The rank, or over Z and Q a number that is no greater. */
static exm_status bound_rank(size_t *rank, const exm_mat *a)
{
    if (xm_ring_is_modular(a->ring) || a->ring->fractions)
        return exm_mat_rank(rank, a);
    XM_PROFILE(profile, a);
    XM_TRY(xm_profile_propose(&profile));
    *rank = profile.rank;
    return EXM_OK;
}

static bool fits(const xm_implicit *s, size_t rows)
{
    size_t bytes = xm_dense_bytes(s->forms.ring, s->bits + 8, rows, s->cols);
    return xm_device_has_room(&s->forms.ctx->devices[XM_HOST], xm_size_mul(bytes, 2));
}

/* A combination uses nearly every rule, and once those outgrow the caches each is far slower. Its
 * rank is found mod one prime. */
static double search_time(const xm_implicit *s, size_t count)
{
    enum { CACHED_RULES = 1 << 17, MISS = 30 };
    double each = (double)xm_pattern_weight(&s->rules.pattern) *
                  (s->rules.pattern.cols > CACHED_RULES ? MISS : 1);
    double elimination = (double)count * (double)s->cols * xm_dense_nanoseconds(s->forms.ring, 23);
    return xm_pool_shared_time(
        s->forms.ctx->pool, (double)count * (fmax(each, s->work / (double)s->rows) + elimination));
}

/* Sets G to combinations that probably span the rows. If that would take nearly as many as there
 * are rows, G is left empty. */
static exm_status guess(exm_mat *g, size_t *rank, xm_implicit *s)
{
    size_t forced = g->ctx->overrides.piece_rows, enough = s->cols + SPARE_COMBINATIONS;
    bool is_bounded = !fits(s, xm_min(s->rows, enough));
    XM_TASK(task, &g->ctx->progress, enough);
    for (size_t count = forced ? forced : FIRST_COMBINATIONS;; count *= GROWTH) {
        count = 2 * count < enough ? count : enough;
        bool is_hopeless =
            is_bounded && (!fits(s, count) || search_time(s, count) > MOST_SEARCH_NANOSECONDS);
        if (!forced &&
            (4 * count > 3 * s->rows || (count < enough && 2 * count > s->rows) || is_hopeless))
            return exm_mat_get_block(g, g, 0, 0, 0, 0);
        XM_TRY(xm_task_step(&task, (double)count * 3 / 4));
        XM_TRY(combine(g, s, count));
        XM_TRY(bound_rank(rank, g));
        if (forced || *rank + SPARE_COMBINATIONS <= count)
            return EXM_OK;
    }
}

/* ---- Proving ---- */

typedef struct {
    exm_mat echelon; /* the reduced basis of the span */
    size_t *cols;    /* those of its pivots, and then the others */
    exm_mat others;  /* its columns without a pivot, times the denominator */
    mpz_t denominator;
    exm_mat hermite; /* the basis of a lattice, in the pivots' columns; no ring if there is none */
    exm_mat dual;    /* as find_dual makes it of that */
} span;

static void span_clear(span *v)
{
    xm_mat_clear(&v->echelon);
    xm_mat_clear(&v->others);
    xm_mat_clear(&v->hermite);
    xm_mat_clear(&v->dual);
    mpz_clear(v->denominator);
}

static exm_status take_pivot_columns(exm_mat *c, const span *v, const exm_mat *a)
{
    return xm_mat_gather(c, a, NULL, a->rows, v->cols, v->echelon.rows);
}

static exm_status take_other_columns(exm_mat *c, const span *v, const exm_mat *a)
{
    size_t rank = v->echelon.rows;
    return xm_mat_gather(c, a, NULL, a->rows, v->cols + rank, a->cols - rank);
}

/* D = the columns of H^-1 that are not those of the identity, times their denominator, mod that. */
static exm_status find_dual(exm_mat *d, const exm_mat *h)
{
    size_t count = 0;
    XM_ORDER(essential, h->cols);
    XM_MPZ(x);
    for (size_t j = 0; j < h->cols; j++) {
        XM_TRY(exm_mat_get_mpz(x, h, j, j));
        if (mpz_cmp_ui(x, 1) != 0)
            essential[count++] = j;
    }
    XM_TRY(xm_sparse_identity(d, h->ring, h->rows, h->cols));
    XM_TRY(xm_mat_gather(d, d, NULL, h->rows, essential, count));
    XM_TRY(exm_mat_solve(d, h, d));
    XM_TRY(exm_mat_clear_denominators(d, x, d));
    exm_ring *residues;
    XM_TRY(exm_ring_new_mod(&residues, x));
    exm_status status = exm_mat_change_ring(d, d, residues);
    exm_ring_free(residues);
    return status;
}

static exm_status enlarge_lattice(span *v, const exm_mat *coordinates)
{
    size_t rank = v->echelon.rows;
    XM_TRY(exm_mat_stack(&v->hermite, &v->hermite, coordinates));
    XM_TRY(exm_mat_hermite(&v->hermite, NULL, &v->hermite));
    XM_TRY(exm_mat_get_block(&v->hermite, &v->hermite, 0, 0, rank, rank));
    return find_dual(&v->dual, &v->hermite);
}

/* A row is in the lattice just if its product with the inverse of the basis is integral. */
static exm_status include_in_lattice(span *v, const exm_mat *coordinates)
{
    int is_inside;
    XM_MATRIX(residues, xm_mat_blank_like(coordinates));
    XM_TRY(exm_mat_change_ring(&residues, coordinates, v->dual.ring));
    XM_TRY(exm_mat_mul(&residues, &residues, &v->dual));
    XM_TRY(exm_mat_is_zero(&is_inside, &residues));
    return is_inside ? EXM_OK : enlarge_lattice(v, coordinates);
}

/* Makes it the span of G's rows, whose rank is at least `rank`. */
static exm_status span_rows(span *v, const exm_mat *g, size_t rank)
{
    XM_TRY(rank == g->cols ? xm_sparse_identity(&v->echelon, g->ring, rank, rank)
                           : exm_mat_rref(&v->echelon, &rank, g));
    XM_TRY(exm_mat_get_block(&v->echelon, &v->echelon, 0, 0, rank, g->cols));
    XM_TRY(exm_mat_pivots(v->cols, &rank, &v->echelon));
    xm_order_complete(v->cols, rank, g->cols);
    XM_TRY(take_other_columns(&v->others, v, &v->echelon));
    if (v->others.ring->fractions)
        XM_TRY(exm_mat_clear_denominators(&v->others, v->denominator, &v->others));
    XM_TRY(exm_mat_prepare(&v->others));
    if (!v->hermite.ring)
        return EXM_OK;
    XM_MATRIX(coordinates, xm_mat_blank_like(g));
    XM_TRY(take_pivot_columns(&coordinates, v, g));
    XM_TRY(exm_mat_get_block(&v->hermite, &coordinates, 0, 0, 0, rank));
    return enlarge_lattice(v, &coordinates);
}

/* C = a basis of the span, or of the lattice. */
static exm_status write_basis(exm_mat *c, const span *v)
{
    if (!v->hermite.ring)
        return exm_mat_copy(c, &v->echelon);
    XM_TRY(exm_mat_mul(c, &v->hermite, &v->echelon));
    return exm_mat_change_ring(c, c, xm_ring_integers());
}

/* A row of the span is its own entries at the pivots, times the echelon basis. */
static exm_status include_piece(span *v, const exm_mat *piece)
{
    XM_MATRIX(coordinates, xm_mat_blank_like(piece));
    XM_MATRIX(residual, xm_mat_blank_like(piece));
    XM_TRY(take_pivot_columns(&coordinates, v, piece));
    XM_TRY(take_other_columns(&residual, v, piece));
    if (mpz_cmp_ui(v->denominator, 1) != 0)
        XM_TRY(exm_mat_scale(&residual, v->denominator, &residual));
    XM_TRY(exm_mat_submul(&residual, &coordinates, &v->others));
    int is_spanned;
    XM_TRY(exm_mat_is_zero(&is_spanned, &residual));
    if (is_spanned)
        return v->hermite.ring ? include_in_lattice(v, &coordinates) : EXM_OK;
    XM_MATRIX(g, xm_mat_blank_like(piece));
    XM_TRY(write_basis(&g, v));
    XM_TRY(exm_mat_stack(&g, &g, piece));
    return span_rows(v, &g, 0);
}

/* Replaces the guess G by a basis. */
static exm_status prove(exm_mat *g, size_t rank, xm_implicit *s, bool lattice)
{
    XM_ORDER(cols, s->cols);
    span v __attribute__((cleanup(span_clear))) = {
        xm_mat_blank_like(g), cols, .others = xm_mat_blank_like(g),
        .hermite = lattice ? xm_mat_blank_like(g) : (exm_mat){0}, .dual = xm_mat_blank_like(g)};
    mpz_init_set_ui(v.denominator, 1);
    XM_TASK(task, &g->ctx->progress, g->rows + s->rows);
    XM_TRY(xm_task_step(&task, (double)g->rows));
    XM_TRY(span_rows(&v, g, rank));
    for (size_t first = 0; first < s->rows && (lattice || v.others.cols > 0); first += g->rows) {
        size_t count = xm_max(xm_piece_rows(s), lattice ? v.echelon.rows : 0);
        count = xm_min(count, s->rows - first);
        XM_TRY(xm_task_step(&task, (double)count));
        XM_TRY(xm_implicit_rows(g, s, first, count));
        XM_TRY(include_piece(&v, g));
    }
    return write_basis(g, &v);
}

/* ---- Either way ---- */

static bool is_large(const exm_ctx *ctx, size_t rows, size_t cols)
{
    return ctx->overrides.piece_rows ? rows > 0 && cols > 0 : rows * cols > SMALL_ENTRIES;
}

bool xm_is_tall_and_sparse(const exm_mat *a)
{
    return xm_mat_is_sparse(a) && is_large(a->ctx, a->rows, a->cols) && a->rows >= 2 * a->cols;
}

exm_status xm_core_span(const exm_mat **result, exm_mat *c, xm_sparse_plan *p, const exm_mat *a,
                        bool lattice)
{
    xm_implicit *s = &p->schur.complement;
    *result = a;
    if (p->step == XM_DENSE) {
        if (!xm_is_tall_and_sparse(a))
            return EXM_OK;
        XM_TRY(xm_no_pivots(&p->schur.pivots, a->rows, a->cols, a->ctx));
        XM_TRY(xm_schur_eliminate(&p->schur, a, NULL, true, INFINITY));
    }
    *result = c;
    size_t rank = 0;
    XM_TASK(task, &a->ctx->progress, 5);
    XM_TRY(xm_task_step(&task, 1));
    if (!is_large(a->ctx, s->rows, s->cols))
        return xm_implicit_whole(c, s);
    XM_TRY(guess(c, &rank, s));
    XM_TRY(xm_task_step(&task, 4));
    if (c->rows == 0)
        return xm_implicit_whole(c, s);
    p->tally->in_pieces = true;
    p->is_reduced = !lattice;
    return prove(c, rank, s, lattice);
}
