/* Joining the lines that a system has wrapped. The text is closed up in place. */
#include <string.h>

#include "io/text/text.h"

typedef struct {
    xm_text *text;
    const char *from; /* the first that is yet to be kept or cut */
    char *to;
} joiner;

/* Takes out what lies from `at` up to `sequel`, and notes where its line ends were. */
static exm_status join(joiner *j, const char *at, const char *sequel)
{
    xm_text *text = j->text;
    j->to = (char *)memmove(j->to, j->from, (size_t)(at - j->from)) + (at - j->from);
    j->from = sequel;
    for (; at < sequel; at++) {
        if (xm_line_end(at) != 1)
            continue;
        size_t *joins =
            xm_with_room(text->joins, text->join_count, &text->join_capacity, sizeof *joins);
        XM_TRY(xm_allocated(joins));
        text->joins = joins;
        joins[text->join_count++] = (size_t)(j->to - text->start);
    }
    return EXM_OK;
}

static void keep_rest(const joiner *j)
{
    if (j->to == j->from)
        return;
    memmove(j->to, j->from, j->text->size - (size_t)(j->from - j->text->start) + XM_TEXT_PADDING);
    j->text->size -= (size_t)(j->from - j->to);
}

/* ---- After a backslash ---- */

/* Two slashes within a number are Oscar's bar of a fraction, as in 3//4. */
static bool opens_slash_comment(const char *start, const char *at)
{
    if (at[0] != '/' || at[1] != '/')
        return false;
    return at == start || !xm_is_digit(at[-1]) || !(xm_is_digit(at[2]) || at[2] == '\\');
}

/* Whether the number before the backslash and the one that opens the line below, each with the
 * spaces before it, are equally wide, as the columns of GAP's display are. */
static bool is_between_columns(const char *start, const char *backslash, const char *below)
{
    const char *at = backslash;
    while (at > start && xm_is_digit(at[-1]))
        at--;
    while (at > start && at[-1] == ' ')
        at--;
    size_t indent = strspn(below, " ");
    return *at == ' ' && (size_t)(backslash - at) == indent + strspn(below + indent, "0123456789");
}

/* Whether the backslash ends a line that the next continues. GAP cuts anywhere, even within a word.
 * A comment or a path must not swallow the row below it. And digits above indented digits may be
 * one number or two, which only a parser can tell, unless the text is a bare table. `start` bounds
 * the search for the line. */
static bool continues_line(const char *start, const char *backslash, bool is_table)
{
    const char *below = backslash + 1 + xm_line_end(backslash + 1);
    if (below == backslash + 1 || *below == '\0')
        return false;
    size_t indent = strspn(below, " ");
    if (backslash > start && xm_is_digit(backslash[-1]) && indent > 1 &&
        xm_is_digit(below[indent]) && !(is_table && is_between_columns(start, backslash, below)))
        return false;
    for (const char *at = backslash; at-- > start && !xm_line_end(at);)
        if (*at == '#' || (*at == '%' && !xm_is_digit(at[1 + (at[1] == 'o')])) ||
            opens_slash_comment(start, at) || (*at == '\\' && at[1] != '[') ||
            (*at == ':' && at[1] == '\\'))
            return false;
    return true;
}

/* Mathematica goes on below an empty line, and after a `>` and an indent. Returns the length of
 * those, if they are here. */
static size_t continuation_length(const char *line)
{
    const char *at = line + strspn(line, " ");
    if (!xm_line_end(at) || strncmp(at += xm_line_end(at), ">   ", 4) != 0)
        return 0;
    return (size_t)(at + 1 - line) + strspn(at + 1, " ");
}

static exm_status join_after_backslashes(joiner *j)
{
    const char *at = strchr(j->from, '\\');
    bool is_table = at && !strpbrk(j->from, "[{,");
    bool never_indents = at && xm_search(j->from, "z2 = z^2, etc."); /* GAP, over a large field */
    for (; at; at = strchr(at + 1, '\\')) {
        const char *below = at + 1 + xm_line_end(at + 1);
        if (never_indents ? below > at + 1 && *below : continues_line(j->from, at, is_table))
            XM_TRY(join(j, at, below + continuation_length(below)));
    }
    return EXM_OK;
}

/* ---- Below Macaulay2's label ----
 * It wraps an expression at a space if it can, and else anywhere, and indents each further piece as
 * far as the label `o12 = `. Between the pieces of a list, though not of a string, it draws rules.
 */

/* The end of the label, if the line has such an expression. */
static const char *after_output_label(const char *line)
{
    static const char *const openings[] = {"{{", "matrix {{", "mutableMatrix {{", "map("};
    const char *at = line + 1 + (*line == 'o' ? strspn(line + 1, "0123456789") : 0);
    if (at == line + 1 || strncmp(at, " = ", 3) != 0)
        return NULL;
    for (size_t i = 0; i < sizeof openings / sizeof *openings; i++)
        if (strncmp(at + 3, openings[i], strlen(openings[i])) == 0)
            return at + 3;
    return NULL;
}

/* The next piece, or NULL. A formula of several lines has none, since its rules are further apart.
 */
static const char *next_piece(const char *piece, size_t indent, bool has_rules)
{
    const char *line = xm_line_below(piece);
    if (has_rules) {
        if (strspn(line, " ") != indent || strspn(line + indent, "-") < strcspn(piece, "\r\n") ||
            strspn(line + indent, "-") != strcspn(line + indent, "\r\n"))
            return NULL;
        line = xm_line_below(line);
    }
    return strspn(line, " ") == indent && line[indent] > ' ' ? line + indent : NULL;
}

static exm_status join_below_label(joiner *j)
{
    const char *line = xm_search(j->from, " = ") ? j->from : "";
    while (*line && !after_output_label(line))
        line = xm_line_below(line);
    if (!*line)
        return EXM_OK;
    const char *piece = after_output_label(line), *next;
    size_t indent = (size_t)(piece - line);
    for (bool has_rules = *piece == '{'; (next = next_piece(piece, indent, has_rules));
         piece = next)
        XM_TRY(join(j, piece + strcspn(piece, "\r\n"), next));
    return EXM_OK;
}

/* ---- At a margin ----
 * A terminal, and GP with `linewrap`, end a line at a fixed column, even within a number, and leave
 * no mark. An editor wraps at a space, and drops it. So lines are joined only if all those that end
 * within brackets reach the margin, and something shows that no space was dropped. */

enum { NARROWEST_MARGIN = 20 };

/* One line of such a text. */
typedef struct {
    const char *start, *end;
    long depth; /* of the brackets that are open at its end */
} line;

static line line_at(const char *start, long depth)
{
    line l = {start, start + strcspn(start, "\r\n"), depth};
    for (const char *at = start; (at += strcspn(at, "[]{}()\r\n")) < l.end; at++)
        l.depth += strchr("[{(", *at) ? 1 : -1;
    return l;
}

static const char *after(line l)
{
    return l.end + xm_line_end(l.end);
}

static line line_below(line l)
{
    return line_at(after(l), l.depth);
}

static bool ends_with(line l, const char *ending)
{
    size_t length = strlen(ending);
    return (size_t)(l.end - l.start) >= length && memcmp(l.end - length, ending, length) == 0;
}

/* GP ends some lines of its TeX by itself: after the brace, after \cr and before a term. */
static bool is_cut(line l)
{
    bool ends_tex_row = ends_with(l, "cr") || (*l.start == 'r' && l.end == l.start + 1);
    return l.depth > 0 && l.end > l.start && *after(l) && !ends_with(l, "\\pmatrix{") &&
           !ends_tex_row && strncmp(after(l), " + ", 3) != 0 && strncmp(after(l), " - ", 3) != 0;
}

/* Whether all lines that are cut have one length, and no other is longer. */
static bool has_margin(const char *text)
{
    size_t margin = 0, longest = 0;
    for (line l = line_at(text, 0); *l.start; l = line_below(l)) {
        size_t length = (size_t)(l.end - l.start);
        longest = xm_max(longest, length);
        if (!is_cut(l))
            continue;
        if (margin > 0 && length != margin)
            return false;
        margin = length;
    }
    return margin == longest && margin >= NARROWEST_MARGIN;
}

/* Whether the cut is within a name, beside a mark that has no space on that side, or before digits
 * that open no number. */
static bool is_within_term(char last, const char *next)
{
    return (xm_is_letter(last) && xm_is_letter(*next) && last != *next) || strchr("(^*/\\", last) ||
           strchr("),;^*/", *next) || (last == '-' && xm_is_digit(*next)) ||
           (xm_is_digit(last) && *next == '0' && xm_is_digit(next[1]));
}

/* Whether marks, and not spaces, part both the entries and the rows: as in GP's [1, 2; 3, 4] and
 * [1; 2], between its calls, and in TeX. */
static bool is_punctuated(const char *text)
{
    const char *first = text + strcspn(text, "["), *semicolon = strchr(first, ';');
    return (semicolon && strchr(semicolon, ']') &&
            (strchr(first, ',') || first + strcspn(first, " ;") == semicolon)) ||
           xm_search(text, "Mat(") || xm_search(text, "Mod(") || xm_search(text, "\\pmatrix{");
}

/* Where spaces part the entries, a tight cut makes one of two. If two rows differ in their numbers
 * of those, then at most one reading gives rows of equal length. Without any, the cuts matter only
 * to MATLAB, which has no label such as GP's `%1 =`. */
static bool shows_margin(const char *text)
{
    bool shown = is_punctuated(text), harmless = *text == '%' && xm_is_digit(text[1]);
    size_t tight = 0, tight_above = SIZE_MAX;
    for (line l = line_at(text, 0); *l.start && !shown; l = line_below(l)) {
        if (is_cut(l)) {
            tight += l.end[-1] != ' ' && *after(l) != ' ' && *after(l) != ']';
            harmless &= tight == 0;
            shown = is_within_term(l.end[-1], after(l));
        } else if (l.depth == 0 && ends_with(l, "]")) {
            shown = tight_above != SIZE_MAX && tight != tight_above;
            tight_above = tight;
            tight = 0;
        }
    }
    return shown || harmless;
}

/* Comments, strings and colours may hold stray brackets, and a backslash marks another way. */
static exm_status join_at_margin(joiner *j)
{
    const char *text = j->from;
    if (!strpbrk(text, "[{(") || !has_margin(text) ||
        strpbrk(text, xm_search(text, "\\pmatrix{") ? "#" : "#\"\033\\") || !shows_margin(text))
        return EXM_OK;
    for (line l = line_at(text, 0); *l.start; l = line_below(l))
        XM_TRY(is_cut(l) ? join(j, l.end, after(l)) : EXM_OK);
    return EXM_OK;
}

/* A text has been wrapped in one way at most. */
exm_status xm_join_lines(xm_text *text)
{
    static exm_status (*const ways[])(joiner *) = {join_below_label, join_at_margin,
                                                   join_after_backslashes};
    joiner j = {text, text->start, text->start};
    for (size_t i = 0; i < sizeof ways / sizeof *ways && text->join_count == 0; i++)
        XM_TRY(ways[i](&j));
    keep_rest(&j);
    return EXM_OK;
}
