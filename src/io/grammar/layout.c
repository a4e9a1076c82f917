/* Checks on the layout of rows that stand one to a line, as in a table or a display.
 *
 * The grammars see tokens, and not the white space and the comments between them. These checks run
 * once the rows have been read, and refuse a file whose layout shows that it means something else.
 */
#include <string.h>

#include "base/primes.h"
#include "io/format.h"

/* ---- Rows that look like comments ------------------------------------------------------------ */

/* The number of cells on a line where each is ##, ### or longer; 0 for any other line. */
static size_t hashed_cells(const char *line)
{
    size_t cells = 0;
    for (line += strspn(line, " \t"); strncmp(line, "##", 2) == 0; line += strspn(line, " \t")) {
        line += strspn(line, "#");
        cells++;
    }
    return *line == '\0' || xm_line_end(line) ? cells : 0;
}

/* A spreadsheet shows #### for a number that is too wide for its column. Above or below the rows,
 * such a line is a decoration, unless it has a row's width and is not part of a longer comment. */
static exm_status check_hashes(const xm_input *in, const char *first, const char *last)
{
    const char *after_comment = NULL;
    for (const char *at = strchr(in->text.start, '#'); at; at = strchr(after_comment, '#')) {
        const char *line = xm_start_of_line(in, at), *below = xm_line_below(at);
        size_t cells = hashed_cells(line);
        bool among = at > first && at < last;
        bool alone = cells == in->draft.cols && line != after_comment && *below != '#';
        after_comment = below;
        if (cells > 0 && (among || alone))
            return xm_malformed(in, at,
                                "a line of # may be a row that a spreadsheet had no room to show; "
                                "widen the columns there, or remove the line");
    }
    return EXM_OK;
}

/* ---- Digits without spaces ------------------------------------------------------------------- */

/* Matrices over small fields are often printed with one digit to an entry and no spaces, or with a
 * space after every few. Numbers of one length show this if some open with a zero. */
static exm_status check_unspaced_digits(const xm_input *in, xm_token token)
{
    size_t length = 0;
    const char *digits = in->draft.cols == 1 ? "0123456789" : "01";
    if (!in->leading_zero_at || in->format_named || in->elements == EXM_READ_INTEGERS)
        return EXM_OK;
    for (; token.start < in->token.start; token = xm_next_token(token)) {
        if (xm_is_mark(token, "[]|\""))
            continue;
        length = length ? length : (size_t)(token.end - token.start);
        if (token.start + length != token.end || strspn(token.start, digits) != length)
            return EXM_OK;
    }
    if (in->draft.cols > 1 && length < 4)
        return EXM_OK;
    return xm_malformed(in, in->leading_zero_at,
                        "`%s` may be one number, or entries of one digit each; put spaces between "
                        "the entries, or say --from %s if it is one",
                        xm_text_excerpt(in->leading_zero_at, in->leading_zero_at + length).text,
                        in->info->format);
}

enum { MOST_DIGITS = 7 };

/* The order of the field that the caller or a heading named, if it is at most MOST_DIGITS; else 0.
 */
static size_t digits_in_field(const xm_input *in)
{
    const exm_ring *ring = in->wanted;
    mpz_srcptr p = ring ? ring->n : in->stated.modulus;
    size_t degree = ring ? ring->degree : in->stated.degree;
    if (mpz_cmp_ui(p, MOST_DIGITS) > 0 || !xm_is_probable_prime(p) ||
        (ring && ring->base && degree == 0))
        return 0;
    if (degree <= 1)
        return mpz_get_ui(p);
    return degree == 2 && mpz_cmp_ui(p, 2) == 0 && (!ring || ring->f.count == 2) ? 4 : 0;
}

/* A leading zero shows that a line is no number. */
exm_status xm_read_unspaced_rows(bool *was_read, xm_input *in)
{
    char digits[] = "0123456";
    digits[digits_in_field(in)] = '\0';
    const xm_token first = in->token;
    size_t cols = (size_t)(first.end - first.start);
    bool shown = in->elements == EXM_READ_DIGITS;
    xm_token line = first;
    for (; line.kind == XM_NUMBER && (line.start == first.start || line.opens_line) &&
           line.start + cols == line.end && strspn(line.start, digits) == cols;
         line = xm_next_token(line))
        shown |= *line.start == '0';
    *was_read = line.kind == XM_END && cols > 1 && in->elements != EXM_READ_INTEGERS;
    if (*was_read && !shown)
        return xm_malformed(in, first.start,
                            "`%s` may be one number, or entries of one digit each; say --elements "
                            "integers or --elements digits",
                            xm_token_excerpt(first).text);
    for (; *was_read && in->token.kind != XM_END; xm_advance(in)) {
        for (const char *digit = in->token.start; digit < in->token.end; digit++)
            XM_TRY(xm_draft_add_digits(&in->draft, digit, 1, false));
        XM_TRY(xm_end_row(in, in->token.start));
        in->elements = EXM_READ_DIGITS;
    }
    return EXM_OK;
}

/* ---- Formulas in two dimensions -------------------------------------------------------------- */

/* A raised exponent stands on the line above its variable, one column to the right. */
exm_status xm_check_exponents(const xm_input *in, xm_token first)
{
    if (in->stated.variable.kind == XM_END)
        return EXM_OK;
    for (const char *line = xm_start_of_line(in, first.start), *below; line < in->token.start;
         line = below) {
        below = xm_line_below(line);
        size_t column = line < first.start ? (size_t)(first.start - line) : 0; /* after a label */
        column += strspn(line + column, " [\u23A1\u23A2"); /* with the pieces of a tall bracket */
        if (column > 0 && xm_is_digit(line[column]) && column <= strcspn(below, "\r\n") &&
            below[column - 1] == in->stated.variable.end[-1] && strchr(" \r\n", below[column]))
            return xm_malformed(
                in, line + column,
                "this line seems to hold the raised exponents of the one below; " XM_ONE_LINE_HINT);
    }
    return EXM_OK;
}

/* How the entries of a display with polynomials are spaced. */
typedef struct {
    const char *product;   /* the first number with one space and then the variable after it */
    const char *negative;  /* the first minus sign with more spaces before it than after */
    bool operators;        /* it has * or ^, which no display in two dimensions has */
    bool wide;             /* two entries are two spaces or more apart */
    bool airy;             /* a blank line or empty brackets lie between two rows */
    bool indented, padded; /* a space follows an opening bracket; one precedes a closing bracket */
} spacing;

static spacing spacing_of(const xm_input *in, xm_token token)
{
    spacing s = {0};
    for (xm_token next; (next = xm_next_token(token)).start < in->token.start; token = next) {
        size_t gap = (size_t)(next.start - token.end);
        s.operators |= xm_is_mark(token, "*^");
        if (next.opens_line) {
            s.airy |=
                next.kind != '[' && xm_line_below(token.end) < xm_start_of_line(in, next.start);
        } else if (token.kind == '[' || next.kind == ']') {
            s.airy |= token.kind == '[' && next.kind == ']';
            s.indented |= token.kind == '[' && gap > 0;
            s.padded |= next.kind == ']' && gap > 0;
        } else if (gap > 1) {
            s.wide = true;
            if (!s.negative && next.kind == '-' && *next.end == ' ' && next.end[1] != ' ')
                s.negative = next.start;
        } else if (!s.product && token.kind == XM_NUMBER && *token.end == ' ' &&
                   next.kind == XM_WORD) {
            s.product = token.start;
        }
    }
    return s;
}

/* Maxima, Maple and Mathematica write a product with one space, and Maxima a negative entry as
 * `- 2`. They keep entries further apart, and leave room between rows. Sage and GP do not, though
 * they indent a narrow entry. */
static exm_status check_products(const xm_input *in, xm_token first)
{
    spacing s = spacing_of(in, first);
    if (s.negative && !s.operators)
        return xm_malformed(
            in, s.negative,
            "this minus sign may subtract from an entry or open the next; " XM_ONE_LINE_HINT);
    bool typeset = in->draft.rows > 1 ? s.airy && (s.wide || first.kind == '[')
                   : s.indented       ? s.padded
                                      : s.wide;
    if (!s.product || s.operators || !typeset || (in->format_named && !s.airy))
        return EXM_OK;
    return xm_malformed(
        in, s.product,
        "`%s` may be a product or two entries; write a product with *, or " XM_ONE_LINE_HINT,
        xm_text_excerpt(s.product, xm_end_of_digits(s.product) + 2).text);
}

exm_status xm_check_row_layout(const xm_input *in, xm_token first, const char *last_row,
                               bool spaced)
{
    XM_TRY(check_hashes(in, first.start, last_row));
    if (!spaced)
        return EXM_OK;
    XM_TRY(check_unspaced_digits(in, first));
    if (in->stated.variable.kind == XM_END)
        return EXM_OK;
    XM_TRY(xm_check_exponents(in, first));
    return in->separation == XM_BY_GAPS ? EXM_OK : check_products(in, first);
}
