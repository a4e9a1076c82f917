/* The U of H = U A, where A's rows are independent. B is A in the columns of H's pivots.
 *
 * U is as wide as the determinant, but nearly all of that comes from H's few wide columns. Their
 * share W is an outer product, and U - W solves a system whose sides, and usually whose solution,
 * are narrow ("transform by an outer product" in doc/algorithms.md). */
#include "linalg/integer/rank-profile.h"
#include "linalg/integer/reconstruct.h"
#include "linalg/lattice/lattice.h"
#include "linalg/orders.h"

enum {
    MOST_WIDE = 8, /* a wide pivot has at least one in so many of the determinant's bits */
    EXCESS = 4,    /* and is so many times as wide as what it leaves behind */
};

/* Sets x to the rows of C B^-1, given the profile of B^T. */
static exm_status divide_rows(xm_quotients *x, xm_profile *transposed, exm_mat *c)
{
    size_t r = c->cols, count = c->rows;
    XM_QUOTIENTS(y);
    XM_TRY(exm_mat_transpose(c, c));
    XM_TRY(xm_profile_solve(&y, transposed, c));
    xm_mpz_matrix_unpack(&y.numerators);
    XM_TRY(xm_mpz_matrix_reset(&x->numerators, count, r));
    for (size_t j = 0; j < r; j++)
        for (size_t i = 0; i < count; i++)
            mpz_swap(xm_mpz_at(&x->numerators, i, transposed->cols[j]),
                     xm_mpz_at(&y.numerators, j, i));
    mpz_swap(x->denominator, y.denominator);
    return EXM_OK;
}

/* ---- The wide columns ---- */

typedef struct {
    size_t cols[MOST_WIDE], count;
    size_t bits;          /* of the widest pivot */
    size_t residual_bits; /* that hold H - W B, with its sign */
} split;

static exm_status choose_split(split *s, const exm_mat *h, const exm_mat *b)
{
    size_t r = h->rows, left_behind, total = 0;
    XM_TRY(exm_mat_bits(&left_behind, b));
    left_behind += xm_bit_length((MOST_WIDE + 1) * r);
    XM_MPZ(pivot);
    XM_ORDER(bits, r);
    for (size_t j = 0; j < r; j++) {
        XM_TRY(exm_mat_get_mpz(pivot, h, j, j));
        bits[j] = xm_magnitude(pivot);
        total += bits[j] - 1;
    }
    size_t narrow = left_behind;
    for (size_t j = 0; j < r; j++) {
        if (bits[j] > EXCESS * left_behind && MOST_WIDE * (bits[j] - 1) >= total) {
            s->cols[s->count++] = j;
            s->bits = xm_max(s->bits, bits[j]);
        } else {
            narrow = xm_max(narrow, bits[j]);
        }
    }
    s->residual_bits = narrow + 2;
    return EXM_OK;
}

typedef struct {
    const xm_mpz_matrix *w, *e, *y;
    size_t shift;
} outer_product;

static void multiply_entries(const void *argument, size_t begin, size_t end, void *scratch)
{
    (void)scratch;
    const outer_product *p = argument;
    XM_MPZ(sum);
    for (size_t at = begin; at < end; at++) {
        size_t i = at / p->w->cols, j = at % p->w->cols;
        mpz_mul(sum, xm_mpz_at(p->e, i, 0), xm_mpz_at(p->y, 0, j));
        for (size_t l = 1; l < p->e->cols; l++)
            mpz_addmul(sum, xm_mpz_at(p->e, i, l), xm_mpz_at(p->y, l, j));
        mpz_fdiv_q_2exp(p->w->values + at, sum, p->shift);
    }
}

/* W is about E Y, for the wide columns E of H and those rows Y of B^-1, in fixed point. */
static exm_status find_outer_product(xm_mpz_matrix *w, const split *s, const exm_mat *h,
                                     xm_profile *transposed)
{
    size_t r = h->rows, widest = 0;
    XM_MATRIX(lines, xm_integer_blank(h->ctx, s->count, r));
    XM_QUOTIENTS(y);
    XM_MPZ_MATRIX(e);
    XM_TASK(task, &h->ctx->progress, 8);
    for (size_t l = 0; l < s->count; l++)
        XM_TRY(xm_mat_put(&lines, l, s->cols[l], xm_one()));
    XM_TRY(xm_task_step(&task, 1));
    XM_TRY(divide_rows(&y, transposed, &lines));
    for (size_t at = 0; at < s->count * r; at++) {
        mpz_ptr entry = y.numerators.values + at;
        mpz_mul_2exp(entry, entry, s->bits);
        mpz_fdiv_q(entry, entry, y.denominator);
        widest = mpz_cmpabs(entry, y.numerators.values + widest) > 0 ? at : widest;
    }
    XM_TRY(exm_mat_select(&lines, h, NULL, r, s->cols, s->count));
    XM_TRY(xm_mpz_export(&e, &lines));
    XM_TRY(xm_check_room_for_numbers(h->ctx, r * r, y.numerators.values + widest));
    XM_TRY(xm_mpz_matrix_reset(w, r, r));
    XM_TRY(xm_task_step(&task, 7));
    double time = (double)s->count * xm_product_time((double)s->bits, (double)s->bits);
    return xm_pool_run_long(h->ctx->pool, r * r, time, multiply_entries,
                            &(outer_product){w, &e, &y.numerators, s->bits});
}

/* ---- The rest ---- */

typedef struct {
    const xm_mpz_matrix *x;
    size_t bits;
} low_part;

static mpz_srcptr low_entry(mpz_t spare, const void *argument, size_t row, size_t col)
{
    const low_part *p = argument;
    mpz_tdiv_r_2exp(spare, xm_mpz_at(p->x, row, col), p->bits);
    return spare;
}

/* Replaces H by H - W B. That fits so many bits, so it is found mod their power of 2. */
static exm_status subtract_product(exm_mat *h, const xm_mpz_matrix *w, const exm_mat *b,
                                   size_t bits)
{
    XM_MPZ(modulus);
    XM_MATRIX(residual, xm_mat_blank_like(h));
    XM_MATRIX(product, xm_mat_blank_like(h));
    mpz_setbit(modulus, bits);
    XM_TRY(xm_mat_fill(&product, (xm_source){low_entry, &(low_part){w, bits}}));
    XM_TRY(exm_mat_mul(&product, &product, b));
    XM_TRY(xm_mat_reduce(&product, &product, modulus));
    XM_TRY(exm_mat_change_ring(&residual, h, product.ring));
    XM_TRY(exm_mat_sub(&residual, &residual, &product));
    xm_reader centred;
    XM_TRY(xm_mat_reader(&centred, &residual));
    exm_mat result = xm_mat_blank_like(h);
    return xm_mat_finish(h, &result, xm_mat_fill(&result, (xm_source){xm_read, &centred}));
}

/* This uses H up. */
static exm_status find_transform(exm_mat *u, exm_mat *h, const exm_mat *b, const split *s)
{
    XM_MATRIX(mirror, xm_mat_blank_like(b));
    XM_TRY(exm_mat_transpose(&mirror, b));
    XM_PROFILE(transposed, &mirror);
    XM_MPZ_MATRIX(w);
    XM_QUOTIENTS(rest);
    XM_TASK(task, &b->ctx->progress, 8);
    XM_TRY(xm_task_step(&task, 4));
    XM_TRY(find_outer_product(&w, s, h, &transposed));
    XM_TRY(xm_task_step(&task, 1));
    XM_TRY(subtract_product(h, &w, b, s->residual_bits));
    XM_TRY(xm_task_step(&task, 2));
    XM_TRY(divide_rows(&rest, &transposed, h));
    XM_TRY(xm_task_step(&task, 1));
    if (mpz_cmp_ui(rest.denominator, 1) != 0)
        XM_TRY(xm_mpz_each(b->ctx, &rest.numerators, mpz_divexact, rest.denominator));
    for (size_t at = 0; at < w.rows * w.cols; at++)
        mpz_add(w.values + at, w.values + at, rest.numerators.values + at);
    xm_mpz_matrix_clear(&rest.numerators);
    return xm_mpz_import(u, &w);
}

exm_status xm_transform_by_outer_product(bool *done, exm_mat *u, const exm_mat *form,
                                         const exm_mat *a)
{
    size_t r;
    XM_ORDER(pivots, xm_min(a->rows, a->cols));
    *done = false;
    XM_TRY(exm_mat_pivots(pivots, &r, form));
    if (r < a->rows || r == 0)
        return EXM_OK;
    XM_MATRIX(h, xm_mat_blank_like(a));
    XM_MATRIX(b, xm_mat_blank_like(a));
    XM_TRY(exm_mat_select(&h, form, NULL, r, pivots, r));
    XM_TRY(exm_mat_select(&b, a, NULL, r, pivots, r));
    split s = {0};
    XM_TRY(choose_split(&s, &h, &b));
    *done = s.count > 0;
    return *done ? find_transform(u, &h, &b, &s) : EXM_OK;
}
