/* Expressions over Z or Z[x], by recursive descent. */
#include "core/expression.h"

#include <stdlib.h>
#include <string.h>

#include "core/planes.h"

/* Far above any modulus in use, and low enough that 9^9^9^9 and (x+1)^99999 are refused at once.
 * The work of a product of polynomials is its pairs of terms, times their limbs. */
enum { MAX_DEPTH = 64, MAX_VALUE_BITS = 1 << 24, MAX_WORK = 1 << 25 };

typedef struct {
    const char *at;
    int depth;
    bool has_x;
} parser;

/* x^shift times a polynomial, so that a term costs the same whatever its degree. */
typedef struct {
    xm_zpoly p;
    size_t shift;
} term;

static exm_status parse_sum(xm_zpoly *value, parser *p);

static bool accept(parser *p, const char *token)
{
    p->at += strspn(p->at, " \t");
    if (strncmp(p->at, token, strlen(token)) != 0)
        return false;
    p->at += strlen(token);
    return true;
}

static exm_status expected(const parser *p, const char *what)
{
    if (*p->at == '\0')
        return xm_fail(EXM_PARSE_ERROR, "expected %s at the end", what);
    return xm_fail(EXM_PARSE_ERROR, "expected %s at \"%.20s\"", what, p->at);
}

static exm_status too_large(void)
{
    return xm_fail(EXM_PARSE_ERROR, "the value would have more than %d bits", MAX_VALUE_BITS);
}

static exm_status too_long(void)
{
    return xm_fail(EXM_PARSE_ERROR, "the degree would be more than 2^24");
}

static exm_status set_one(term *value)
{
    XM_TRY(xm_zpoly_resize(&value->p, 1));
    mpz_set_ui(value->p.coeffs, 1);
    value->shift = 0;
    return EXM_OK;
}

static exm_status multiply(term *value, const term *factor)
{
    const xm_zpoly *a = &value->p, *b = &factor->p;
    size_t bits = xm_zpoly_bits(a) + xm_zpoly_bits(b), shift = value->shift + factor->shift;
    if (bits > MAX_VALUE_BITS)
        return too_large();
    if (shift + a->length + b->length > XM_MAX_DEGREE + 2)
        return too_long();
    if (xm_size_mul(a->length * b->length, bits / 64 + 1) > MAX_WORK)
        return xm_fail(EXM_PARSE_ERROR, "a product is too large to expand");
    xm_zpoly product = {0};
    XM_TRY(xm_zpoly_addmul(&product, a, b));
    xm_zpoly_clear(&value->p);
    *value = (term){product, shift};
    return EXM_OK;
}

static exm_status raise_to(term *base, const term *exponent)
{
    if (exponent->p.length == 0)
        return set_one(base);
    if (exponent->shift + exponent->p.length > 1)
        return xm_fail(EXM_PARSE_ERROR, "an exponent is not an integer");
    mpz_srcptr e = exponent->p.coeffs;
    if (mpz_sgn(e) < 0)
        return xm_fail(EXM_PARSE_ERROR, "an exponent is negative");
    size_t degree = base->p.length ? base->shift + base->p.length - 1 : 0;
    if (degree > 0 && mpz_cmp_ui(e, XM_MAX_DEGREE / degree) > 0)
        return too_long();
    if (mpz_cmp_ui(e, MAX_VALUE_BITS / (xm_max(xm_zpoly_bits(&base->p), 2) - 1)) > 0)
        return too_large();

    size_t n = mpz_get_ui(e);
    if (base->p.length == 1) {
        mpz_pow_ui(base->p.coeffs, base->p.coeffs, n);
        base->shift *= n;
        return EXM_OK;
    }
    term square = *base;
    *base = (term){0};
    exm_status status = set_one(base);
    for (; status == EXM_OK && n > 0; n /= 2) {
        if (n % 2)
            status = multiply(base, &square);
        if (status == EXM_OK && n > 1)
            status = multiply(&square, &square);
    }
    xm_zpoly_clear(&square.p);
    return status;
}

static exm_status parse_atom(term *value, parser *p)
{
    if (accept(p, "(")) {
        XM_TRY(parse_sum(&value->p, p));
        return accept(p, ")") ? EXM_OK : expected(p, "\")\"");
    }
    XM_TRY(set_one(value));
    if (p->has_x && accept(p, "x")) {
        value->shift = 1;
        return EXM_OK;
    }
    size_t length = strspn(p->at, "0123456789");
    if (length == 0)
        return expected(p, p->has_x ? "a number or x" : "a number");
    char *digits = xm_calloc(length + 1, 1);
    XM_TRY(xm_allocated(digits));
    memcpy(digits, p->at, length);
    mpz_set_str(value->p.coeffs, digits, 10);
    xm_zpoly_trim(&value->p);
    free(digits);
    p->at += length;
    return EXM_OK;
}

/* A signed power. ^ binds tighter than a sign, and to the right. */
static exm_status parse_factor(term *value, parser *p)
{
    if (p->depth == MAX_DEPTH)
        return xm_fail(EXM_PARSE_ERROR, "the expression nests more than %d deep", MAX_DEPTH);
    p->depth++;
    bool negative = accept(p, "-");
    exm_status status = negative || accept(p, "+") ? parse_factor(value, p) : parse_atom(value, p);
    if (status == EXM_OK && (accept(p, "^") || accept(p, "**"))) {
        term exponent = {0};
        status = parse_factor(&exponent, p);
        if (status == EXM_OK)
            status = raise_to(value, &exponent);
        xm_zpoly_clear(&exponent.p);
    }
    if (negative)
        xm_zpoly_negate(&value->p);
    p->depth--;
    return status;
}

static exm_status parse_product(term *value, parser *p)
{
    exm_status status = parse_factor(value, p);
    while (status == EXM_OK && (accept(p, "*") || (p->has_x && *p->at == 'x'))) {
        term factor = {0};
        status = parse_factor(&factor, p);
        if (status == EXM_OK)
            status = multiply(value, &factor);
        xm_zpoly_clear(&factor.p);
    }
    return status;
}

static exm_status parse_sum(xm_zpoly *value, parser *p)
{
    exm_status status;
    do {
        term next = {0};
        status = parse_product(&next, p); /* takes a minus as the term's sign */
        if (status == EXM_OK)
            status = xm_zpoly_add(value, &next.p, next.shift);
        xm_zpoly_clear(&next.p);
    } while (status == EXM_OK && (accept(p, "+") || *p->at == '-'));
    return status;
}

static exm_status parse_all(xm_zpoly *value, parser p)
{
    XM_TRY(parse_sum(value, &p));
    return *p.at == '\0' ? EXM_OK : expected(&p, "an operator");
}

exm_status xm_parse_polynomial(xm_zpoly *value, const char *text)
{
    return parse_all(value, (parser){.at = text, .has_x = true});
}

exm_status xm_parse_expression(mpz_t value, const char *text)
{
    xm_zpoly constant = {0};
    exm_status status = parse_all(&constant, (parser){.at = text});
    mpz_set_ui(value, 0);
    if (constant.length > 0)
        mpz_swap(value, constant.coeffs);
    xm_zpoly_clear(&constant);
    return status;
}
