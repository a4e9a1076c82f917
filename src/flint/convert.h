/* Whole matrices, from FLINT's form to ours and back. */
#ifndef XM_FLINT_CONVERT_H
#define XM_FLINT_CONVERT_H

#include "flint/layout.h"
#include "mat/mat.h"

/* Polynomials go by groups of this many neighbours, whose lines of coefficients stay in cache while
 * each power takes its part. */
enum { XM_POLY_GROUP = 64 };

/* Whether our matrix for a view has a layer for each power of a variable. */
static inline bool xm_view_has_layers(const xm_view *view)
{
    return xm_flint_is_poly(view->type) || view->type == XM_FQ_ZECH;
}

/* The rows x cols view that starts at entry (row, 0). */
static inline xm_view xm_view_block(xm_view view, size_t row, size_t rows, size_t cols)
{
    if (view.row_pointers)
        view.row_pointers += row;
    else if (view.first)
        view.first += row * view.stride;
    view.rows = rows;
    view.cols = cols;
    return view;
}

/* Makes one row of a view and of its planes, if neither has gaps between its rows. A conversion
 * pays for each row as much as for dozens of entries. */
static inline void xm_join_rows(xm_view *view, xm_planes *planes)
{
    char *first = xm_view_entry(view, 0, 0);
    size_t bytes = view->cols * xm_flint_entry_size(view->type);
    bool joins = planes->row_stride == view->cols && (view->row_pointers || view->stride == bytes);
    for (size_t i = 1; joins && view->row_pointers && i < view->rows; i++)
        joins = view->row_pointers[i] == first + i * bytes;
    if (!joins)
        return;
    *view = xm_view_of_row(view->flint, view->type, first, view->rows * view->cols);
    planes->rows = 1;
    planes->cols = planes->row_stride = view->cols;
}

/* ---- load.c ---- */

/* Fills a blank matrix that has the view's shape and ring, at `place` if it can. */
exm_status xm_view_load(exm_mat *m, const xm_view *view, xm_place place);

/* ---- save.c ---- */

/* Brings m to the host, after which saving it can fail only before it has written anything. Only
 * over an extension, or if m is sparse, can it fail at all. */
exm_status xm_bring_to_host(const exm_mat *m);

/* Writes m, which has the view's shape and ring, over the entries. */
exm_status xm_view_save(const xm_view *view, const exm_mat *m);

/* An m x n array, and the rows and columns that it goes to. */
typedef struct {
    mpz_srcptr values;
    unsigned long denominator; /* of those, for an fmpq_mat */
    mpq_srcptr fractions;      /* if not NULL, these take the place of both */
    const size_t *rows, *cols; /* NULL columns are 0, 1, 2 ... */
    size_t m, n;
} xm_scatter;

/* Writes it into an fmpz_mat, or in lowest terms into an fmpq_mat. */
void xm_view_scatter(const xm_view *view, exm_ctx *ctx, const xm_scatter *from);

/* Sets the columns from `first` on to zero. */
void xm_view_zero(const xm_view *view, size_t first);

/* Points a view at new entries of its shape. If that fails, it has none, and may still be freed. */
exm_status xm_view_allocate(xm_view *view);
void xm_view_free(const xm_view *view);

#endif
