/* Saying why a text that could not be read is no matrix, and what was meant as an entry in it. */
#include <string.h>

#include "io/grammar/floats.h"
#include "io/grammar/grammars.h"

#define ABBREVIATED "; the print leaves entries out, so have the system write them all"

/* What spreadsheets and statistics programs write where they have no number. */
#define NO_NUMBER "na|nan|inf|infinity|null|none|true|false"
static const char *const missing_values[] = {
    NO_NUMBER, "n / a", ".|- <eol>", ".|- ,|;", ".|- <spaced> #|.|-", NULL,
};

/* How else an entry opens, if not with a digit. */
static const char *const entry_openings[] = {
    "+|-|.|( #",          "( (|[|+|-",
    "+|-|.|( <letter>",   "+|- . #",
    "<letter> +|-|*|/|^", "$|~|*|<|>|? <joined> #",
    ("+|- " NO_NUMBER),   NULL,
};

/* Forms that are no entries, and what to do about each. */
static const struct {
    const char *phrase, *hint;
} causes[] = {
    {". . .", ABBREVIATED},
    {"\u2026|\u22EE|\u22EF|\u22F1", ABBREVIATED},
    {"O (", "; a series is written without its last term, as PARI's truncate gives it"},
    {"( # ) (", "; have polymake print dense() of the matrix, or save it with save_data"},
    {"\u03B1", "; have galois print integers, as it does after GF.repr('int')"},
    {"\\ @", "; of LaTeX's commands, only \\frac is read in an entry"},
};

/* ---- What was meant as an entry ---- */

static bool is_missing_value(xm_token token)
{
    return token.kind == '#' || xm_first_to_open(NULL, token, missing_values);
}

/* A number after a dash or a currency sign in some encoding, or one in full-width digits. */
static bool is_foreign_number(xm_token token)
{
    const char *at = token.start;
    while (at < token.end && (*at & 0x80))
        at++;
    return token.kind == XM_WORD && at > token.start && at - token.start <= 3
               ? xm_is_digit(*at) || strchr("\xE2\xEF", *token.start)
               : strncmp(token.start, "\xEF\xBC", 2) == 0;
}

bool xm_resembles_entry(xm_token token)
{
    return token.kind == XM_NUMBER || xm_first_to_open(NULL, token, entry_openings) ||
           is_missing_value(token) || is_foreign_number(token) ||
           (xm_names_entry_call(token) && *token.end == '(');
}

exm_status xm_check_thousands(const xm_input *in)
{
    const char *text = in->text.start, *group = in->token.start;
    if (in->format_named || *group != '0' || in->token.end - group != 3 || group == text ||
        !strchr(", ", group[-1]))
        return EXM_OK;
    const char *start = group - 1;
    while (start > text && xm_is_digit(start[-1]))
        start--;
    if (!xm_is_digit(*start) || *start == '0' || group - start > 4 ||
        (start > text && strchr(".^", start[-1])))
        return EXM_OK;
    return xm_malformed(in, start,
                        "`%s` seems to have a thousands separator; remove it, or say --from %s if "
                        "these are two entries",
                        xm_text_excerpt(start, in->token.end).text, in->info->format);
}

/* ---- Why it is none ---- */

/* The extent of a would-be entry, and what its tokens hold. */
typedef struct {
    const char *end, *numeral; /* the first float, or NULL */
    bool letter, grouped, parenthesis, other;
} symptoms;

static symptoms symptoms_of(xm_token first)
{
    symptoms s = {.end = first.end};
    size_t depth = 0;
    for (xm_token t = first;
         t.kind != XM_END && (size_t)(t.start - first.start) < sizeof(xm_excerpt) * 4;
         t = xm_next_token(t)) {
        if (t.start != first.start && (depth > 0 ? t.opens_line : xm_ends_entry(t)))
            break;
        if (!s.numeral && xm_reason_against_float(t.start))
            s.numeral = t.start;
        bool is_exponent = s.numeral && (*t.start | 0x20) == 'e';
        s.letter |= xm_is_one_letter(t) && !is_exponent;
        s.other |= t.kind == XM_WORD ? !xm_is_one_letter(t) && !is_exponent
                                     : t.kind != XM_NUMBER && !xm_is_mark(t, "+-*^./'()`");
        depth += t.kind == '(';
        depth -= t.kind == ')' && depth > 0;
        s.grouped |= t.kind == '\'';
        s.parenthesis |= t.kind == '(';
        s.end = t.end;
    }
    return s;
}

static const char *hint_for(const xm_input *in, xm_token first, symptoms s)
{
    for (size_t i = 0; i < sizeof causes / sizeof *causes; i++)
        if (xm_opens(in, first, causes[i].phrase))
            return causes[i].hint;
    if (is_missing_value(first))
        return "; write 0 if it stands for zero";
    if (s.end[-1] == '\\' && s.end[xm_line_end(s.end)] == '\0')
        return "; the file seems to be cut off";
    if (s.end[-1] == '\\' && xm_line_end(s.end))
        return "; if the number goes on below, remove the indent there, and else the backslash";
    if (first.start == in->titles_end && first.kind == XM_WORD && s.end == first.end)
        return "; a table must have a row of numbers";
    if (s.letter && s.parenthesis && !s.other && !in->real)
        return "; expand it, if it is a polynomial";
    if (xm_is_word(in->token, "xbar") ||
        (xm_is_one_letter(in->token) && !in->wanted && !xm_is_variable(in, in->token)))
        return "; if that has a variable, name a ring with [x] in --ring";
    return "";
}

exm_status xm_refuse_entry(const xm_input *in, xm_token first)
{
    symptoms s = symptoms_of(first);
    xm_excerpt entry = xm_text_excerpt(first.start, s.end);
    bool is_numeric = !in->real && !s.other && !is_missing_value(first);
    if (is_numeric && s.numeral)
        return xm_fail_at(EXM_UNSUPPORTED, in, first.start, "`%s` %s", entry.text,
                          xm_reason_against_float(s.numeral));
    if (is_numeric && s.grouped && !s.letter)
        return xm_malformed(in, first.start, "`%s` seems to have a thousands separator; remove it",
                            entry.text);
    return xm_malformed(in, first.start, "expected %s, but found `%s`%s",
                        in->real                 ? "a float"
                        : is_numeric && s.letter ? "an integer or a sum of terms such as 3*x^2"
                                                 : "an integer",
                        entry.text, hint_for(in, first, s));
}

/* ---- Prints that cannot be read ---- */

static const struct {
    const char *phrase, *system, *remedy;
} summaries[] = {
    {"# x # dense|sparse", "Sage", "write the matrix's .str()"},
    {"< # x# - matrix over @ >", "GAP", "Display it"},
    {"< mutable|immutable compressed matrix", "GAP", "Display it"},
    {"< a|an immutable? # x# matrix over", "GAP", "Display it"},
    {"[ < a|an immutable? GF2 vector", "GAP", "Display it"},
    {"[ < mutable|immutable compressed vector", "GAP", "Display it"},
    {"< # x# sparse matrix|array", "SciPy", "write it with scipy.io.mmwrite"},
    {"Sparse matrix with # rows|row", "Magma", "print it with :Magma"},
    {"SparseArray [ < # >", "Mathematica", "print its InputForm"},
    {"[ # x # Matrix", "Maple", "lprint it"},
};

static exm_status check_summary(const xm_input *in)
{
    xm_scan scan = xm_scan_from(in, xm_first_token(in->titles_end));
    const char *first = scan.token.start;
    do {
        for (size_t i = 0; i < sizeof summaries / sizeof *summaries; i++)
            if (xm_opens(in, scan.token, summaries[i].phrase))
                return xm_malformed(in, scan.token.start,
                                    "this is %s's summary of a matrix, without the entries; have "
                                    "%s %s",
                                    summaries[i].system, summaries[i].system, summaries[i].remedy);
    } while (scan.token.start == first && xm_scan_prompt(&scan));
    return EXM_OK;
}

/* Singular prints the name of a long entry in its place: m[2,3], or in a bigintmat only [2,3]. */
static exm_status check_placeholder(const xm_input *in)
{
    const char *bracket = strchr(in->titles_end, '['), *before = bracket;
    if (!bracket || (in->print && in->print->format != &xm_format_singular) ||
        !xm_opens(in, xm_first_token(bracket), "[ # , # ]") ||
        xm_opens(in, xm_first_token(bracket), "[ # , # ] ="))
        return EXM_OK;
    while (before > in->titles_end && strchr(" \r\n", before[-1]))
        before--;
    bool follows_name = before == bracket && bracket > in->titles_end &&
                        xm_is_one_letter(xm_first_token(bracket - 1));
    if (!follows_name && (before == in->titles_end || before[-1] != ','))
        return EXM_OK;
    return xm_malformed(in, bracket,
                        "Singular's print leaves out long entries, so use print(m, \"%%l\")");
}

/* Macaulay2 and Maxima put the label of a formula on its main line, below any exponents and
 * numerators. Only a display with empty brackets between its rows may have other lines above it. */
static exm_status check_label_below(const xm_input *in)
{
    enum { TALLEST = 4 };
    const xm_token first = xm_first_token(in->titles_end);
    xm_token line = first;
    for (int i = 0; i < TALLEST && (line.kind == XM_NUMBER || line.kind == '['); i++) {
        line = xm_next_line(line);
        if (xm_first_to_open(in, line, XM_PHRASES("[ ]", "( % o# ) [ ]", "( % o# ) Col")))
            break;
        if (xm_first_to_open(in, line, XM_PHRASES("o# =", "( % o# )")))
            return xm_malformed(in, first.start, "a row takes several lines; " XM_ONE_LINE_HINT);
    }
    return EXM_OK;
}

exm_status xm_explain_failure(const xm_input *in)
{
    XM_TRY(check_summary(in));
    XM_TRY(check_placeholder(in));
    XM_TRY(check_label_below(in));
    return EXM_PARSE_ERROR;
}
