/* The one parser of entries, and its reasons for refusing what is not an integer. */
#include <string.h>
#include <strings.h>

#include "io/reader.h"

/* Numbers this short fit 64 bits, and skip GMP's general conversion. */
#define SHORT_DIGITS 19

static bool ends_entry(xm_token token)
{
    return token.spaced || xm_is_mark(token, ",;])\"");
}

/* What spreadsheets and statistics programs write where they have no number. */
static bool is_missing_value(xm_token token)
{
    static const char *const words[] = {"na", "nan", "inf", "null", "none", "true", "false"};
    if (token.kind == '#') /* #N/A, #REF!, #DIV/0! */
        return xm_is_mark(xm_next_token(xm_next_token(token)), "/!?");
    if (token.kind != XM_WORD)
        return false;
    size_t length = (size_t)(token.end - token.start);
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        if (strlen(words[i]) == length && strncasecmp(token.start, words[i], length) == 0)
            return true;
    return strncasecmp(token.start, "n/a", 3) == 0;
}

static bool is_variable(xm_token token)
{
    return token.kind == XM_WORD && token.end - token.start == 1;
}

bool xm_resembles_entry(xm_token token)
{
    xm_token next = xm_next_token(token);
    if (xm_is_mark(token, "+-.("))
        return next.kind == XM_NUMBER || is_variable(next);
    if (xm_is_mark(token, "$~*<>?") && next.kind == XM_NUMBER && !next.spaced)
        return true;
    /* In UTF-8 these bytes lead dashes, currency signs and full-width digits. */
    if (token.kind == XM_WORD && strchr("\xE2\xEF", *token.start))
        return true;
    if (is_variable(token) && !next.opens_line && xm_is_mark(next, "+-*^"))
        return true;
    return token.kind == XM_NUMBER || is_missing_value(token) ||
           (xm_is_word(token, "Mod") && next.kind == '(');
}

/* Says why the entry that starts at `first` is not an integer. */
static exm_status refuse(const xm_reader *in, xm_token first)
{
    bool point = false, exponent = false, slash = false, variable = false, other = false;
    bool grouped = false, number = false;
    xm_token last = first;
    for (xm_token t = first; t.start == first.start || !ends_entry(t); t = xm_next_token(t)) {
        if (t.kind == XM_WORD && number && !t.spaced && (*t.start | 0x20) == 'e')
            exponent = true;
        else if (is_variable(t))
            variable = true;
        else if (t.kind != XM_NUMBER && !xm_is_mark(t, "+-*^./'"))
            other = true;
        number |= t.kind == XM_NUMBER;
        point |= t.kind == '.';
        slash |= t.kind == '/';
        grouped |= t.kind == '\'';
        last = t;
    }

    xm_excerpt entry = xm_text_excerpt(first.start, last.end);
    const char *reason = NULL;
    if (!other && !is_missing_value(first)) {
        if (exponent)
            reason = "is in scientific notation, which may have lost digits; export the integers "
                     "in full, as text";
        else if (variable)
            reason = "is not an integer, and polynomial entries are not supported";
        else if (number && point)
            reason = "has a decimal point, and floating-point entries are not supported";
        else if (number && slash)
            reason = "is a fraction, and rational entries are not supported";
        else if (number && grouped)
            return xm_fail_at(EXM_PARSE_ERROR, in, first.start,
                              "`%s` seems to have a thousands separator; remove it", entry.text);
    }
    if (reason)
        return xm_fail_at(EXM_UNSUPPORTED, in, first.start, "`%s` %s", entry.text, reason);
    return xm_fail_at(EXM_PARSE_ERROR, in, first.start, "expected an integer, but found `%s`",
                      entry.text);
}

static exm_status convert(mpz_t value, xm_reader *in, xm_token number)
{
    size_t length = (size_t)(number.end - number.start);
    if (length <= SHORT_DIGITS) {
        mpz_set_ui(value, xm_token_size(number));
        return EXM_OK;
    }
    if (length >= in->digits_size) {
        char *larger = xm_realloc(in->digits, length, 2);
        if (!larger)
            return EXM_NO_MEMORY;
        in->digits = larger;
        in->digits_size = 2 * length;
    }
    char *out = in->digits;
    for (const char *at = number.start; at < number.end; at++)
        if (xm_is_digit(*at))
            *out++ = *at;
    *out = '\0';
    mpz_set_str(value, in->digits, 10);
    return EXM_OK;
}

/* A sign must touch its digits, and nothing else may: so [1 -2] has two entries, while [1 - 2] and
 * [1-2] are errors. */
static exm_status read_integer(mpz_t value, xm_reader *in)
{
    xm_token first = in->token;
    if (first.kind == XM_END || xm_is_mark(first, ",;[])\""))
        return xm_expected(in, "an integer");

    bool has_sign = first.kind == '-' || first.kind == '+';
    xm_token number = has_sign ? xm_next_token(first) : first;
    xm_token next = xm_next_token(number);
    if (number.kind != XM_NUMBER || (has_sign && number.spaced) || !ends_entry(next))
        return refuse(in, first);

    XM_TRY(convert(value, in, number));
    if (first.kind == '-')
        mpz_neg(value, value);
    in->token = next;
    return EXM_OK;
}

static exm_status state_modulus(xm_reader *in, const mpz_t modulus, xm_token token)
{
    if (mpz_sgn(modulus) == 0)
        return xm_fail_at(EXM_PARSE_ERROR, in, token.start, "a modulus must be at least 1");
    if (!in->modulus_at) {
        mpz_set(in->modulus, modulus);
        in->modulus_at = token.start;
    } else if (mpz_cmp(modulus, in->modulus) != 0) {
        xm_token earlier = xm_first_token(in->modulus_at);
        return xm_fail_at(EXM_PARSE_ERROR, in, token.start,
                          "the modulus %s differs from the earlier one, %s",
                          xm_text_excerpt(token.start, token.end).text,
                          xm_text_excerpt(earlier.start, earlier.end).text);
    }
    return EXM_OK;
}

exm_status xm_read_modulus(xm_reader *in)
{
    xm_token token = in->token;
    if (token.kind == XM_WORD)
        return refuse(in, token);
    if (!xm_accept(in, XM_NUMBER))
        return xm_expected(in, "a positive modulus");
    mpz_t modulus;
    mpz_init(modulus);
    exm_status status = convert(modulus, in, token);
    if (status == EXM_OK)
        status = state_modulus(in, modulus, token);
    mpz_clear(modulus);
    return status;
}

static exm_status read_residue(mpz_t value, xm_reader *in)
{
    xm_advance(in);
    XM_TRY(xm_expect(in, '('));
    if (xm_is_word(in->token, "Mod"))
        return xm_fail_at(EXM_UNSUPPORTED, in, in->token.start,
                          "a nested Mod is a polynomial, and polynomial entries are not supported");
    XM_TRY(read_integer(value, in));
    XM_TRY(xm_expect(in, ','));
    XM_TRY(xm_read_modulus(in));
    XM_TRY(xm_expect(in, ')'));
    if (in->token.kind == '*')
        return xm_fail_at(EXM_UNSUPPORTED, in, in->token.start,
                          "expected a plain Mod(a, n): polynomial entries are not supported");
    return ends_entry(in->token) ? EXM_OK : xm_expected(in, "the end of the entry");
}

exm_status xm_read_entry(xm_reader *in)
{
    if (in->count == in->capacity) {
        size_t capacity = 2 * in->capacity + 64;
        mpz_ptr larger = xm_realloc(in->entries, capacity, sizeof *larger);
        if (!larger)
            return EXM_NO_MEMORY;
        in->entries = larger;
        in->capacity = capacity;
    }
    mpz_ptr value = in->entries + in->count++;
    mpz_init(value);
    return xm_is_word(in->token, "Mod") ? read_residue(value, in) : read_integer(value, in);
}
