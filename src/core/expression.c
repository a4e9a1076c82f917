/* Integer expressions, by recursive descent. */
#include "core/expression.h"

#include <stdlib.h>
#include <string.h>

/* Far above any modulus in use, and low enough that 9^9^9^9 is refused at once. */
enum { MAX_DEPTH = 64, MAX_VALUE_BITS = 1 << 24 };

typedef struct {
    const char *at;
    int depth;
} parser;

static exm_status parse_sum(mpz_t value, parser *p);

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

static exm_status parse_atom(mpz_t value, parser *p)
{
    if (accept(p, "(")) {
        XM_TRY(parse_sum(value, p));
        return accept(p, ")") ? EXM_OK : expected(p, "\")\"");
    }
    size_t length = strspn(p->at, "0123456789");
    if (length == 0)
        return expected(p, "a number");
    char *digits = xm_calloc(length + 1, 1);
    XM_TRY(xm_allocated(digits));
    memcpy(digits, p->at, length);
    mpz_set_str(value, digits, 10);
    free(digits);
    p->at += length;
    return EXM_OK;
}

static exm_status raise_to(mpz_t base, const mpz_t exponent)
{
    if (mpz_sgn(exponent) < 0)
        return xm_fail(EXM_PARSE_ERROR, "an exponent is negative");
    size_t bits = mpz_sizeinbase(base, 2);
    if (mpz_cmp_ui(exponent, MAX_VALUE_BITS / (bits > 1 ? bits - 1 : 1)) > 0)
        return too_large();
    mpz_pow_ui(base, base, mpz_get_ui(exponent));
    return EXM_OK;
}

/* A signed power. ^ binds tighter than a sign, and to the right. */
static exm_status parse_factor(mpz_t value, parser *p)
{
    if (p->depth == MAX_DEPTH)
        return xm_fail(EXM_PARSE_ERROR, "the expression nests more than %d deep", MAX_DEPTH);
    p->depth++;
    bool negative = accept(p, "-");
    exm_status status = negative || accept(p, "+") ? parse_factor(value, p) : parse_atom(value, p);
    if (status == EXM_OK && (accept(p, "^") || accept(p, "**"))) {
        mpz_t exponent;
        mpz_init(exponent);
        status = parse_factor(exponent, p);
        if (status == EXM_OK)
            status = raise_to(value, exponent);
        mpz_clear(exponent);
    }
    if (negative)
        mpz_neg(value, value);
    p->depth--;
    return status;
}

static exm_status parse_product(mpz_t value, parser *p)
{
    mpz_t factor;
    mpz_init(factor);
    exm_status status = parse_factor(value, p);
    while (status == EXM_OK && accept(p, "*")) {
        status = parse_factor(factor, p);
        if (mpz_sizeinbase(value, 2) + mpz_sizeinbase(factor, 2) > MAX_VALUE_BITS)
            status = too_large();
        else
            mpz_mul(value, value, factor);
    }
    mpz_clear(factor);
    return status;
}

static exm_status parse_sum(mpz_t value, parser *p)
{
    mpz_t term;
    mpz_init(term);
    exm_status status = parse_product(value, p);
    while (status == EXM_OK && (accept(p, "+") || *p->at == '-')) {
        status = parse_product(term, p); /* takes a minus as the term's sign */
        mpz_add(value, value, term);
    }
    mpz_clear(term);
    return status;
}

exm_status xm_parse_expression(mpz_t value, const char *text)
{
    parser p = {text, 0};
    XM_TRY(parse_sum(value, &p));
    return *p.at == '\0' ? EXM_OK : expected(&p, "an operator");
}
