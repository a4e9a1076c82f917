/* The one parser of entries.
 *
 *     sum     = [sign] product {sign [sign] product}
 *     product = factor {"*" factor | "/" factor | "//" factor | variable-power}
 *     factor  = number [power] | variable [power] | "(" sum ")" | Mod(sum, sum) | Z(q) [power]
 *             | \frac{sum}{sum} | {sum \over sum}
 *
 * Each rule appends terms to the draft. Nothing is multiplied out, so their number never grows. */
#include <stdlib.h>

#include "io/format.h"
#include "io/grammar/floats.h"
#include "io/text/decimal.h"
#include "ring/expression.h"

enum { MAX_DEPTH = 16, MAX_FACTORS = 8 };

/* Such a number has fewer than XM_MAX_BITS bits. */
#define MAX_DIGITS ((size_t)1200000000)

/* One entry, as far as it has been read. */
typedef struct {
    xm_input *in;
    xm_token first;
    int depth;        /* of the parentheses that are open */
    bool algebraic;   /* it has a variable, a power or a call */
    xm_token culprit; /* if not XM_END: arithmetic on plain numbers starts here */
} entry;

static exm_status read_sum(entry *e);

/* ---- White space ----------------------------------------------------------------------------- */

static bool is_enclosed(const entry *e)
{
    return e->in->separation == XM_BY_COMMAS || e->depth > 0;
}

/* Whether white space before the token could be what ends the entry. */
static bool stands_apart(const entry *e, xm_token token)
{
    if (!token.spaced || is_enclosed(e))
        return false;
    return e->in->separation != XM_BY_GAPS || token.opens_line || token.tabs > 0 ||
           token.start[-2] == ' ';
}

/* Where spaces separate entries, x - 1 is one and x -1 is two. */
static bool continues_with(const entry *e, const char *operators)
{
    xm_token token = e->in->token;
    if (!xm_is_mark(token, operators))
        return false;
    if (is_enclosed(e))
        return true;
    xm_token operand = xm_next_token(token);
    if (e->in->separation == XM_BY_LINES &&
        (token.opens_line || operand.opens_line || token.tabs > 0 || operand.tabs > 0))
        return false;
    if (e->in->separation == XM_BY_GAPS && (stands_apart(e, token) || stands_apart(e, operand)))
        return false;
    return !token.spaced || operand.spaced;
}

/* ---- Factors --------------------------------------------------------------------------------- */

static exm_status convert(mpz_t view, xm_input *in, const char *digits, size_t count,
                          const char *at)
{
    if (count > MAX_DIGITS)
        return xm_malformed(in, at, "the number has more than %zu digits", MAX_DIGITS);
    return xm_draft_convert(view, &in->draft, digits, count);
}

/* Whether the digits that end at `end` go on after a backslash and an indent. Where spaces separate
 * entries, the indent may be one of them, unless it is Magma's within a bracketed row. */
static bool goes_on_below(const xm_input *in, const char *end)
{
    enum { MAGMA_INDENT = 4 };
    if (*end != '\\' || !xm_line_end(end + 1))
        return false;
    const char *below = end + 1 + xm_line_end(end + 1);
    size_t indent = strspn(below, " ");
    return xm_is_digit(below[indent]) &&
           (in->separation == XM_BY_COMMAS ||
            (in->separation == XM_BY_SPACES && indent == MAGMA_INDENT));
}

static exm_status read_digits(mpz_t view, xm_input *in)
{
    const char *start = in->token.start;
    bool wrapped = goes_on_below(in, in->token.end);
    while (goes_on_below(in, in->token.end))
        in->token = xm_next_token(xm_next_token(in->token));
    const char *end = in->token.end;
    xm_advance(in);
    if (!wrapped)
        return convert(view, in, start, (size_t)(end - start), start);

    char *digits = xm_calloc((size_t)(end - start) + XM_TEXT_PADDING, 1);
    XM_TRY(xm_allocated(digits));
    size_t count = 0;
    for (const char *at = start; at < end; at++)
        if (xm_is_digit(*at))
            digits[count++] = *at;
    exm_status status = convert(view, in, digits, count, start);
    free(digits);
    return status;
}

static exm_status read_digits_of_exponent(size_t *exponent, entry *e)
{
    xm_input *in = e->in;
    xm_token digits = in->token;
    if (!xm_accept(in, XM_NUMBER))
        return xm_expected(in, "an exponent of 0 or more");
    e->algebraic = true;
    *exponent = xm_token_size(digits);
    if (*exponent > XM_MAX_DEGREE)
        return xm_malformed(in, digits.start,
                            "the exponent %s is too large: it must be at most 2^24",
                            xm_token_excerpt(digits).text);
    return EXM_OK;
}

/* Reads ^k, **k or ^{k} if that comes next, and else takes k to be 1. */
static exm_status read_exponent(size_t *exponent, entry *e)
{
    xm_input *in = e->in;
    *exponent = 1;
    if (in->token.kind == '*' && *in->token.end == '*')
        xm_advance(in);
    else if (!continues_with(e, "^"))
        return EXM_OK;
    xm_advance(in);
    bool braced = in->is_tex && xm_accept(in, '{');
    XM_TRY(read_digits_of_exponent(exponent, e));
    return braced ? xm_expect(in, '}') : EXM_OK;
}

/* `leads` says that it is the first factor, where a/b can be rounded as one number. */
static exm_status read_number(entry *e, bool leads)
{
    xm_input *in = e->in;
    const char *at = in->token.start;
    xm_number value;
    if (in->real) {
        XM_TRY(xm_read_float(&value.real, in, e->first, leads));
        return xm_push_number(in, value, at);
    }
    if (in->token.kind != XM_NUMBER)
        return xm_refuse_entry(in, e->first);
    if (xm_is_whole_float(in)) {
        XM_TRY(xm_read_whole_float(value.exact, in));
        return xm_push_number(in, value, at);
    }
    size_t exponent;
    XM_TRY(read_digits(value.exact, in));
    XM_TRY(xm_push_number(in, value, at));
    XM_TRY(read_exponent(&exponent, e));
    return exponent == 1 ? EXM_OK : xm_raise_term(in, exponent);
}

static exm_status read_power_of_variable(entry *e)
{
    const char *at = e->in->token.start;
    size_t power = 0;
    bool is_short = xm_is_short_power(e->in, e->in->token);
    bool is_generator = xm_is_generator(e->in, e->in->token);
    XM_TRY(xm_read_variable(e->in));
    XM_TRY(is_short ? read_digits_of_exponent(&power, e) : read_exponent(&power, e));
    e->algebraic = true;
    XM_TRY(xm_push_power(e->in, is_generator ? 0 : power, at));
    e->in->draft.terms[e->in->draft.term_count - 1].inner_power = is_generator ? power : 0;
    return EXM_OK;
}

static exm_status open_group(entry *e, char mark)
{
    if (e->depth++ == MAX_DEPTH)
        return xm_malformed(e->in, e->in->token.start,
                            "the entry is nested too deep: the limit is %d parentheses", MAX_DEPTH);
    return xm_expect(e->in, mark);
}

static exm_status close_group(entry *e, char mark)
{
    e->depth--;
    return xm_expect(e->in, mark);
}

/* A sum between the two marks. */
static exm_status read_group(entry *e, const char *marks)
{
    xm_input *in = e->in;
    size_t first = in->draft.term_count;
    XM_TRY(open_group(e, marks[0]));
    XM_TRY(read_sum(e));
    if (*marks == '{' && in->token.kind == '\\' && xm_is_word(xm_next_token(in->token), "over")) {
        size_t second = in->draft.term_count;
        in->token = xm_next_token(xm_next_token(in->token));
        XM_TRY(read_sum(e));
        XM_TRY(xm_divide_terms(in, first, second));
    }
    return close_group(e, marks[1]);
}

static exm_status read_tex_fraction(entry *e)
{
    xm_input *in = e->in;
    in->token = xm_next_token(xm_next_token(in->token));
    size_t first = in->draft.term_count;
    XM_TRY(read_group(e, "{}"));
    size_t second = in->draft.term_count;
    XM_TRY(read_group(e, "{}"));
    return xm_divide_terms(in, first, second);
}

/* Reads a modulus, or the order of a field. Either is exact, even if the entries are floats. */
static exm_status read_divisor(entry *e, bool is_order)
{
    xm_input *in = e->in;
    size_t first = in->draft.term_count, degree;
    const char *at = in->token.start;
    bool real = in->real;
    in->real = false;
    XM_TRY(read_sum(e));
    XM_TRY(is_order ? xm_state_field(&degree, in, first, at) : xm_state_divisor(in, first, at));
    in->real = real;
    return EXM_OK;
}

static exm_status push_digits(xm_input *in, const char *what)
{
    const char *at = in->token.start;
    xm_number value;
    if (in->real)
        return xm_fail_at(EXM_BAD_ARGUMENT, in, at,
                          "the file holds residues, so it cannot be read over %s",
                          in->wanted->name);
    if (in->token.kind != XM_NUMBER)
        return xm_expected(in, what);
    XM_TRY(read_digits(value.exact, in));
    return xm_push_number(in, value, at);
}

/* 8 or 2^3. */
static exm_status push_power_of_digits(xm_input *in, const char *what)
{
    size_t exponent = 0;
    XM_TRY(push_digits(in, what));
    if (!xm_accept(in, '^'))
        return EXM_OK;
    XM_TRY(read_digits_of_exponent(&exponent, &(entry){.in = in}));
    return xm_raise_term(in, exponent);
}

/* The rest of GAP's Z(q)^k, or of its Z(p, d)^k in a large field. */
static exm_status read_generator_power(entry *e, const char *at)
{
    xm_input *in = e->in;
    const char *order = in->token.start;
    size_t degree, exponent;
    XM_TRY(push_power_of_digits(in, "the order of a field"));
    XM_TRY(xm_state_field(&degree, in, in->draft.term_count - 1, order));
    if (degree == 1 && xm_accept(in, ',')) {
        degree = in->token.kind == XM_NUMBER ? xm_token_size(in->token) : 0;
        XM_TRY(xm_state_field_degree(in, degree, in->token.start));
        xm_advance(in);
    }
    XM_TRY(close_group(e, ')'));
    XM_TRY(read_exponent(&exponent, e));
    return xm_push_generator_power(in, degree, exponent, at);
}

bool xm_names_entry_call(xm_token name)
{
    return xm_is_among(name, "Mod mod ZmodnZObj ZmodpZObj Fraction Rational Z");
}

/* Mod(a, n), Fraction(a, b), Z(p)^k, and their other spellings. */
static exm_status read_call(entry *e)
{
    xm_input *in = e->in;
    xm_token name = in->token;
    bool fraction = xm_is_among(name, "Fraction Rational"), generator = xm_is_word(name, "Z");
    if (!xm_names_entry_call(name)) {
        bool follows_gap = memchr(e->first.start, ' ', (size_t)(name.start - e->first.start));
        return xm_refuse_entry(in, follows_gap || xm_is_word(name, "O") ? name : e->first);
    }
    e->algebraic = true;
    xm_advance(in);
    XM_TRY(open_group(e, '('));
    if (generator)
        return read_generator_power(e, name.start);
    size_t first = in->draft.term_count;
    XM_TRY(read_sum(e));
    XM_TRY(xm_expect(in, ','));
    size_t second = in->draft.term_count;
    XM_TRY(fraction ? read_sum(e) : read_divisor(e, false));
    if (fraction)
        XM_TRY(xm_divide_terms(in, first, second));
    return close_group(e, ')');
}

bool xm_opens_tight_group(xm_token token)
{
    if (token.kind != '(')
        return false;
    const char *letter = token.end + strspn(token.end, "0123456789+-/*");
    char terms[] = "?0123456789+-/*^";
    *terms = *letter;
    return *letter >= 'a' && *letter <= 'z' && letter[strspn(letter, terms)] == ')';
}

static exm_status read_factor(entry *e, bool leads)
{
    xm_input *in = e->in;
    xm_token token = in->token;
    if (in->is_tex && token.kind == '{')
        return read_group(e, "{}");
    if (in->is_tex && token.kind == '\\' && xm_is_among(xm_next_token(token), "frac dfrac tfrac"))
        return read_tex_fraction(e);
    if (token.kind == XM_END || token.kind == XM_OPEN_COMMENT || xm_is_mark(token, ",;[]{})\""))
        return xm_expected(in, token.start != e->first.start && e->depth == 0 ? "another term"
                               : in->real                                     ? "a number"
                                                                              : "an integer");
    if (token.kind == XM_WORD && *token.end == '(')
        return read_call(e);
    if (xm_is_variable(in, token))
        return read_power_of_variable(e);
    bool may_group = is_enclosed(e) || in->separation == XM_BY_GAPS ||
                     xm_opens_tight_group(token) || xm_wants_generator(in);
    return token.kind == '(' && may_group ? read_group(e, "()") : read_number(e, leads);
}

/* ---- Products and sums ----------------------------------------------------------------------- */

static void suspect(entry *e)
{
    if (e->culprit.kind == XM_END)
        e->culprit = e->in->token.spaced ? e->in->token : e->first;
}

static exm_status read_product(entry *e)
{
    xm_input *in = e->in;
    size_t first = in->draft.term_count;
    bool coefficient = in->token.kind != XM_WORD || xm_is_generator(in, in->token);
    XM_TRY(read_factor(e, true));
    for (int factors = 1;; factors++) {
        bool divides = in->token.kind == '/';
        if (continues_with(e, "*/")) {
            if (!divides || factors > 1)
                suspect(e);
            xm_advance(in);
            if (divides && !in->token.spaced && xm_accept(in, '/'))
                xm_recognise(in, &xm_format_oscar);
        } else if (coefficient && xm_is_variable(in, in->token) && !stands_apart(e, in->token)) {
            coefficient = xm_is_generator(in, in->token);
        } else {
            return EXM_OK;
        }
        if (factors == MAX_FACTORS)
            return xm_refuse_entry(in, e->first);
        size_t second = in->draft.term_count;
        XM_TRY(read_factor(e, false));
        XM_TRY(divides ? xm_divide_terms(in, first, second) : xm_multiply_terms(in, first, second));
    }
}

/* A leading sign must touch what it signs, where a space could be ending another entry. */
static exm_status read_signed_product(entry *e, bool subtracted)
{
    xm_input *in = e->in;
    bool negative = in->token.kind == '-';
    if ((xm_accept(in, '-') || xm_accept(in, '+')) && stands_apart(e, in->token))
        return xm_refuse_entry(in, e->first);
    size_t first = in->draft.term_count;
    XM_TRY(read_product(e));
    for (size_t t = first; negative != subtracted && t < in->draft.term_count; t++)
        xm_number_negate(&in->draft.terms[t].value, in->real);
    return EXM_OK;
}

static exm_status read_sum(entry *e)
{
    XM_TRY(read_signed_product(e, false));
    while (continues_with(e, "+-")) {
        bool subtracted = e->in->token.kind == '-';
        suspect(e);
        xm_advance(e->in);
        XM_TRY(read_signed_product(e, subtracted));
    }
    return EXM_OK;
}

/* ---- Entries --------------------------------------------------------------------------------- */

exm_status xm_end_entry(xm_input *in, size_t first)
{
    xm_draft *draft = &in->draft;
    XM_TRY(xm_collect_terms(in, first));
    if (draft->term_count == first + 1 && draft->terms[first].power == 0 &&
        draft->terms[first].inner_power == 0 && !xm_term_is_fraction(draft->terms + first))
        return xm_draft_add_entry(draft, draft->terms[--draft->term_count].value);
    return xm_draft_add_entry(draft, xm_number_of(0, in->real));
}

__attribute__((noinline)) static exm_status read_any_entry(xm_input *in)
{
    entry e = {.in = in, .first = in->token};
    size_t first = in->draft.term_count;
    XM_TRY(read_sum(&e));
    if (in->is_tex && xm_accept_word(in, "mod")) /* as GP writes a residue */
        XM_TRY(xm_read_modulus(in));
    if (!xm_ends_entry(in->token) && !(in->is_tex && in->token.kind == '\\'))
        return xm_refuse_entry(in, e.first);
    /* 1 - 2 and 1/2/2020 are more likely two entries and a date than arithmetic. */
    if (e.culprit.kind != XM_END && !e.algebraic)
        return xm_refuse_entry(in, e.culprit);
    return xm_end_entry(in, first);
}

/* Nearly every entry is a plain integer, which needs no terms. */
exm_status xm_read_entry(xm_input *in)
{
    enum { STEP_BYTES = 1 << 16 };
    if (in->token.start - in->reported > STEP_BYTES) {
        XM_TRY(xm_task_step(in->task, (double)(in->token.start - in->reported)));
        in->reported = in->token.start;
    }
    bool negative = in->token.kind == '-';
    const char *digits = negative ? in->token.end : in->token.start;
    if (*in->token.start == '0' && xm_is_digit(in->token.start[1])) {
        XM_TRY(xm_check_thousands(in));
        in->leading_zero_at = in->token.start;
    }
    if (in->real || !xm_is_digit(*digits))
        return read_any_entry(in);
    const char *end = xm_end_of_digits(digits);
    xm_token next = xm_next_token((xm_token){.end = end, .kind = XM_NUMBER});
    bool another = next.kind == XM_NUMBER ||
                   (next.kind == '-' && xm_is_digit(*next.end) && in->separation != XM_BY_COMMAS);
    if ((another ? !next.spaced : !xm_is_mark(next, ",;]}")) || (size_t)(end - digits) > MAX_DIGITS)
        return read_any_entry(in);
    in->token = next;
    return xm_draft_add_digits(&in->draft, digits, (size_t)(end - digits), negative);
}

exm_status xm_read_coefficient(xm_input *in, size_t power)
{
    size_t first = in->draft.term_count;
    XM_TRY(read_signed_product(&(entry){.in = in, .first = in->token}, false));
    XM_TRY(xm_push_power(in, power, in->token.start));
    return xm_multiply_terms(in, first, in->draft.term_count - 1);
}

exm_status xm_read_coefficients(size_t *count, xm_input *in)
{
    size_t first = in->draft.term_count;
    for (*count = 0; !xm_is_mark(in->token, ",]"); ++*count) {
        XM_TRY(push_digits(in, "a coefficient, `,` or `]`"));
        in->draft.terms[first + *count].power = *count;
    }
    return xm_end_entry(in, first);
}

exm_status xm_read_modulus(xm_input *in)
{
    const char *at = in->token.start;
    XM_TRY(push_power_of_digits(in, "a positive modulus"));
    return xm_state_divisor(in, in->draft.term_count - 1, at);
}

exm_status xm_read_divisor(xm_input *in)
{
    return read_divisor(&(entry){.in = in, .first = in->token, .depth = 1}, false);
}

exm_status xm_read_field_order(xm_input *in, bool is_sum)
{
    if (is_sum)
        return read_divisor(&(entry){.in = in, .first = in->token, .depth = 1}, true);
    const char *at = in->token.start;
    size_t first = in->draft.term_count, degree;
    XM_TRY(push_power_of_digits(in, "the order of a field"));
    return xm_state_field(&degree, in, first, at);
}

exm_status xm_read_packed_modulus(xm_input *in)
{
    const char *at = in->token.start;
    size_t first = in->draft.term_count, bits = xm_token_size(in->token);
    if (bits < 2 || bits == SIZE_MAX || !xm_accept(in, XM_NUMBER))
        return xm_malformed(in, at, "expected the number of a polynomial");
    for (size_t power = 0; bits > 0; power++, bits /= 2)
        XM_TRY(bits % 2 ? xm_push_power(in, power, at) : EXM_OK);
    in->stated.numbered = true;
    return xm_state_divisor(in, first, at);
}
