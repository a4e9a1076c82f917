/* Finding where the matrix starts, below any titles, definitions and prompts.
 *
 * To skip a row would give a wrong matrix, while to keep a title gives only an error. So a line is
 * kept if there is any sign of a matrix in it. */
#include <string.h>

#include "io/grammar/grammars.h"

enum { MOST_PROMPTS = 4, LONGEST_PROMPT = 1024 };

/* Whether a matrix opens on the line, after any prompts. If so, the reader is moved there, and is
 * given the print if it is one of the table's. */
static bool opens_matrix(xm_input *in, xm_token line)
{
    xm_scan scan = xm_scan_from(in, line);
    for (int prompts = 0;; prompts++) {
        xm_token token = scan.token;
        in->print = xm_find_print(in, token);
        if (in->print || xm_is_mark(token, "[{<") || xm_opens_pari_call(token)) {
            in->token = token;
            return true;
        }
        if (prompts == MOST_PROMPTS || (prompts > 0 && token.opens_line) || !xm_scan_prompt(&scan))
            return false;
        if (scan.token.opens_line &&
            xm_opens(in, token, "@ : <eol>")) /* a title, as `inverse:` is */
            return false;
    }
}

/* ---- Titles ---- */

/* What a line is, by its first cell. The first phrase that opens there decides. */
static const struct {
    const char *phrase;
    bool is_title;
} first_cells[] = {
    {"# <variable>", false}, /* over a ring with x, `3 x 3` is three entries */
    {"# x|\u00D7 # <eol>", true},
    {"# x|\u00D7 # <name>", true},
    {"# x#|\u00D7# <eol>", true},
    {"# x#|\u00D7# <name>", true},
    {"( # : # ) gp >", true},
    {"<entry>", false},
    {"@ <joined> ( <entry>", false},          /* sqrt(2), but not mass(kg) */
    {"@ <joined> +|*|^ <joined> @|#", false}, /* x1*x2 */
    {"@ .|=|:", true},
    {"@ <name>", true},
    {"@ <eol> [|{|<", true},
    {"@ <eol> <call>", true},
    {"<variable>", false},
    {"<terms-in-one-letter>", false},
    {"", true},
};

/* What no title has anywhere: a part of a matrix, unlike mass [kg] or QQ[x, y]; or a factor of the
 * matrix below. */
static const char *const parts_of_matrices[] = {
    "[|{ <entry>",
    "[|{ [|{|(|\"|'|;",
    "[|{ <eol>",
    "<spaced> [ x|]",
    "Mat|matrix <joined> ( <entry>",
    "#|) * <eol>",
    "= +|- <eol>",
    NULL,
};

static bool is_title(const xm_input *in, xm_token line)
{
    if (line.kind == XM_END || line.kind == XM_OPEN_COMMENT)
        return false;
    if (line.kind == '%') /* a comment in MATLAB's or TeX's manner, which may hold anything */
        return !xm_is_digit(*line.end) && !xm_opens_banner(line);
    xm_token cell = line;
    while (xm_is_mark(cell, ",;\"'=") && !xm_next_token(cell).opens_line)
        cell = xm_next_token(cell);
    size_t kind = 0;
    while (!xm_opens(in, cell, first_cells[kind].phrase))
        kind++;
    if (xm_opens(in, cell, "In [ # ] :")) /* a prompt, whose bracket opens no matrix */
        cell = xm_next_token(xm_next_token(cell));
    do {
        if (!first_cells[kind].is_title || xm_first_to_open(in, cell, parts_of_matrices))
            return false;
        cell = xm_next_token(cell);
    } while (!cell.opens_line);
    return true;
}

/* ---- The lines above the matrix ---- */

static exm_status note_titles(xm_input *in, const char *first, size_t lines)
{
    xm_excerpt title = xm_text_excerpt(first, first + strcspn(first, "\r\n"));
    if (lines == 1)
        return xm_note(in, first, "skipped the title or header `%s`", title.text);
    return xm_note(in, first, "skipped %zu lines of title or header, from `%s` on", lines,
                   title.text);
}

/* A session that is copied whole ends with the system's next prompt. A lone > may instead close a
 * bracket. */
static void drop_last_prompt(xm_input *in)
{
    char *text = in->text.start, *end = text + in->text.size;
    while (end > text && strchr(" \r\n", end[-1]))
        end--;
    char *line = end;
    for (; line > text && !xm_line_end(line - 1); line--)
        if (end - line == LONGEST_PROMPT)
            return;
    xm_scan scan = xm_scan_from(in, xm_first_token(line));
    if (line > in->token.start && (*line != '>' || !strchr(text, '<')) && xm_scan_prompt(&scan) &&
        scan.token.kind == XM_END && scan.token.start == end)
        memset(line, ' ', (size_t)(end - line));
}

exm_status xm_skip_titles(xm_input *in)
{
    drop_last_prompt(in);
    xm_token first = in->token, line = first;
    const char *first_title = NULL;
    size_t titles = 0;
    for (;;) {
        xm_definition definition;
        xm_scan scan = xm_scan_from(in, line);
        in->token = line;
        if (xm_scan_definition(&definition, &scan)) {
            XM_TRY(xm_define(in, definition));
            line = scan.token;
        } else if (opens_matrix(in, line) || !is_title(in, line)) {
            break;
        } else {
            xm_forget_definitions(in, line);
            first_title = titles++ ? first_title : line.start;
            line = xm_next_line(line);
        }
    }
    /* With nothing below them they are no titles, and a reader will say what is wrong with them. */
    if (line.kind == XM_END) {
        in->token = line = first;
        titles = 0;
    }
    in->titles_end = line.start;
    return titles > 0 ? note_titles(in, first_title, titles) : EXM_OK;
}
