/* The grid that has each row in brackets, with its rules, spacers and labels. */
#include <string.h>

#include "io/grammar/grammars.h"

static exm_status refuse_fraction_bar(const xm_input *in, const char *at, const char *hint)
{
    return xm_malformed(in, at,
                        "this line may hold the bars of stacked fractions; have the system print "
                        "the matrix on one line, with / in its fractions%s",
                        hint);
}

/* Steps over a rule between blocks, such as [---+--], and sets *rule to its bracket; or else does
 * nothing. A rule has no gaps, while the bars of fractions have one between any two. */
static exm_status skip_rule(xm_token *rule, xm_input *in)
{
    xm_token token = xm_next_token(in->token);
    if (in->token.kind != '[' || !xm_is_mark(token, "-+"))
        return EXM_OK;
    bool gaps = false;
    for (; xm_is_mark(token, "-+"); token = xm_next_token(token))
        gaps |= token.spaced;
    /* A lone dash may stand for a missing entry. */
    if (token.kind != ']' || token.start == in->token.start + 2)
        return EXM_OK;
    if (gaps || token.spaced)
        return refuse_fraction_bar(in, in->token.start, "");
    *rule = in->token;
    in->token = xm_next_token(token);
    return EXM_OK;
}

static bool is_spacer(xm_token token)
{
    xm_token next = xm_next_token(token);
    return token.kind == '[' && next.kind == ']' && next.spaced;
}

/* Maple and Maxima put the label of a display on its middle line. */
static xm_token after_label(const xm_input *in, xm_token token)
{
    xm_scan scan = xm_scan_from(in, token);
    bool labelled = token.opens_line && xm_scan_prompt(&scan) && scan.token.kind == '[';
    return labelled && !scan.token.opens_line ? scan.token : token;
}

/* Maple, Maxima and SymPy put [   ] between the rows. Returns the number of lines above the first
 * such, or 0 if none comes as soon as the tallest formula would let it. */
static size_t height_of_first_row(const xm_input *in)
{
    enum { TALLEST = 8 };
    xm_token line = in->token;
    for (size_t height = 0; height <= TALLEST && line.kind == '['; height++) {
        if (is_spacer(line))
            return height;
        line = after_label(in, xm_next_line(line));
    }
    return 0;
}

static exm_status refuse_tall_row(const xm_input *in, const char *at)
{
    return xm_malformed(in, at, "a row takes several lines; " XM_ONE_LINE_HINT);
}

static exm_status read_spaced_rows(const char **last, xm_input *in)
{
    in->separation = XM_BY_GAPS;
    for (;;) {
        xm_token below = after_label(in, xm_next_line(in->token));
        if (below.kind == '[' && !is_spacer(below))
            return refuse_tall_row(in, below.start);
        *last = in->token.start;
        XM_TRY(xm_read_bracketed_row(in));
        if (below.kind != '[' || !in->token.opens_line)
            return EXM_OK;
        in->token = after_label(in, xm_next_token(xm_next_token(below)));
    }
}

/* Sets *rule to the last rule between blocks, if there is one. */
static exm_status read_close_rows(const char **last, xm_token *rule, xm_input *in)
{
    do {
        *last = in->token.start;
        XM_TRY(skip_rule(rule, in));
        if (in->token.start == *last)
            XM_TRY(xm_read_bracketed_row(in));
    } while (in->token.kind == '[' && in->token.opens_line);
    return EXM_OK;
}

static bool opens_with(const char *line, const char *piece, const char *other_piece)
{
    return strncmp(line, piece, strlen(piece)) == 0 ||
           strncmp(line, other_piece, strlen(other_piece)) == 0;
}

/* A tall bracket is drawn from a top piece, middle pieces and a bottom piece. */
static exm_status check_tall_bracket(const xm_input *in, const char *first, const char *last)
{
    bool lacks_top = opens_with(first, "\u239C", "\u23A2") || opens_with(first, "\u239D", "\u23A3");
    if (lacks_top || opens_with(last, "\u239B", "\u23A1") || opens_with(last, "\u239C", "\u23A2"))
        return xm_malformed(in, lacks_top ? first : last,
                            "the tall bracket has no %s, so the file seems to be cut off",
                            lacks_top ? "top" : "bottom");
    return EXM_OK;
}

exm_status xm_read_display(xm_input *in)
{
    xm_token first = in->token, rule = {0};
    const char *last = first.start;
    in->any_variable = true;
    exm_status status = height_of_first_row(in) > 0 ? read_spaced_rows(&last, in)
                                                    : read_close_rows(&last, &rule, in);
    if (status == EXM_PARSE_ERROR)
        XM_TRY(xm_check_exponents(in, first));
    XM_TRY(status);

    /* One entry above a rule and one below it are also one fraction. */
    if (rule.kind != XM_END && rule.start < last && in->draft.count == 2 && in->draft.rows == 2 &&
        !in->format_named)
        return refuse_fraction_bar(in, rule.start, ", or say --from sage if it is a rule");
    XM_TRY(check_tall_bracket(in, first.start, last));
    return xm_check_row_layout(in, first, last, true);
}

/* ---- Maxima's wide display ---- */

bool xm_opens_named_columns(const xm_input *in, xm_token token)
{
    return xm_opens(in, token, "Col 1 = [") ||
           (token.kind == '[' && xm_search(token.start, " Col 1 = ["));
}

/* Reads a line of a band of columns, whose entries go from `next` to the right. */
static exm_status read_band_line(xm_position *next, size_t *named, xm_input *in)
{
    XM_TRY(xm_follow(in, in->token.kind == '(' ? "( % o# )" : ""));
    do {
        size_t zero;
        if (xm_accept_word(in, "Col")) {
            XM_TRY(xm_read_index(&zero, in, "column", ++*named, 1));
            XM_TRY(xm_expect(in, '='));
        }
        XM_TRY(xm_expect(in, '['));
        if (in->token.kind != ']') {
            XM_TRY(xm_draft_add_position(&in->draft,
                                         (xm_position){next->row, next->col++, in->token.start}));
            XM_TRY(xm_read_entry(in));
        }
        XM_TRY(xm_expect(in, ']'));
    } while (!in->token.opens_line);
    return EXM_OK;
}

/* Empty brackets lie between the rows of a band, and nothing between two bands. A formula of
 * several lines would make a band whose columns have no names. */
exm_status xm_read_named_columns(xm_input *in)
{
    const char *const *spacers = XM_PHRASES("[ ]", "Col # = [ ]", "( % o# ) Col # = [ ]");
    xm_draft *draft = &in->draft;
    in->any_variable = draft->sparse = true;
    in->separation = XM_BY_GAPS;
    for (size_t named = 0, row = 0, before = 0; in->token.kind != XM_END;) {
        const char *start = in->token.start;
        xm_position next = {.row = row++, .col = draft->cols};
        XM_TRY(read_band_line(&next, &named, in));
        if (xm_first_to_open(in, in->token, spacers)) {
            XM_TRY(read_band_line(&next, &named, in));
            continue;
        }
        if (next.col != named || draft->count - before != row * (named - draft->cols) ||
            (before > 0 && row != draft->rows))
            return refuse_tall_row(in, start);
        draft->rows = row;
        draft->cols = named;
        before = draft->count;
        row = 0;
    }
    return draft->count == draft->rows * draft->cols ? EXM_OK : xm_expected(in, "another row");
}
