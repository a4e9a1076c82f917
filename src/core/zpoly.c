/* Schoolbook arithmetic on one polynomial. */
#include "core/zpoly.h"

#include <stdlib.h>

#include "core/planes.h"

void xm_zpoly_clear(xm_zpoly *p)
{
    for (size_t i = 0; i < p->capacity; i++)
        mpz_clear(p->coeffs + i);
    free(p->coeffs);
    *p = (xm_zpoly){0};
}

static void truncate_to(xm_zpoly *p, size_t length)
{
    while (p->length > length)
        mpz_set_ui(p->coeffs + --p->length, 0);
}

exm_status xm_zpoly_resize(xm_zpoly *p, size_t length)
{
    if (length > p->capacity) {
        size_t capacity = xm_max(length, 2 * p->capacity);
        mpz_ptr coeffs = xm_realloc(p->coeffs, capacity, sizeof *coeffs);
        XM_TRY(xm_allocated(coeffs));
        p->coeffs = coeffs;
        while (p->capacity < capacity)
            mpz_init(coeffs + p->capacity++);
    }
    truncate_to(p, length);
    p->length = length;
    return EXM_OK;
}

void xm_zpoly_zero(xm_zpoly *p)
{
    truncate_to(p, 0);
}

void xm_zpoly_trim(xm_zpoly *p)
{
    while (p->length > 0 && mpz_sgn(p->coeffs + p->length - 1) == 0)
        p->length--;
}

void xm_zpoly_swap(xm_zpoly *p, xm_zpoly *q)
{
    xm_zpoly old = *p;
    *p = *q;
    *q = old;
}

exm_status xm_zpoly_add(xm_zpoly *p, const xm_zpoly *a, size_t shift)
{
    if (a->length == 0)
        return EXM_OK;
    XM_TRY(xm_zpoly_resize(p, xm_max(p->length, a->length + shift)));
    for (size_t i = 0; i < a->length; i++)
        mpz_add(p->coeffs + shift + i, p->coeffs + shift + i, a->coeffs + i);
    xm_zpoly_trim(p);
    return EXM_OK;
}

exm_status xm_zpoly_addmul(xm_zpoly *p, const xm_zpoly *a, const xm_zpoly *b)
{
    if (a->length == 0 || b->length == 0)
        return EXM_OK;
    XM_TRY(xm_zpoly_resize(p, xm_max(p->length, a->length + b->length - 1)));
    for (size_t i = 0; i < a->length; i++)
        for (size_t j = 0; mpz_sgn(a->coeffs + i) != 0 && j < b->length; j++)
            mpz_addmul(p->coeffs + i + j, a->coeffs + i, b->coeffs + j);
    xm_zpoly_trim(p);
    return EXM_OK;
}
