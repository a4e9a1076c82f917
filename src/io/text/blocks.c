/* Joining a wide display that a system has cut into blocks of columns, one below another. The
 * joined rows overwrite the blocks, and spaces fill the rest. */
#include <stdlib.h>
#include <string.h>

#include "io/text/text.h"

/* The starts of so many lines in a copy of the text, in one allocation with it. */
static const char **list_lines(const char *text, size_t size, size_t count)
{
    const char **lines = xm_calloc(count * sizeof *lines + size + 1, 1);
    for (size_t i = 0; lines && i < count; i++)
        lines[i] = i == 0 ? memcpy(lines + count, text, size) : xm_line_below(lines[i - 1]);
    return lines;
}

/* ---- SymPy ----
 * It cuts at any column, and leaves a blank line between two blocks. A mark ends each line that
 * goes on, and opens its sequel in the next block. */

/* Whether a space and the mark end the line. */
static bool ends_with_mark(const char *line, const char *mark)
{
    size_t whole = strcspn(line, "\r\n"), length = strlen(mark);
    return whole > length && line[whole - length - 1] == ' ' &&
           memcmp(line + whole - length, mark, length) == 0;
}

/* The number of blocks from *line on, each of *height lines, or 0 if they do not fit together. This
 * moves *line past them. */
static size_t count_blocks(size_t *height, const char **line, const char *mark)
{
    size_t blocks = 1, length = strlen(mark);
    for (*height = 0; ends_with_mark(*line, mark); ++*height)
        *line = xm_line_below(*line);
    for (bool more = true; more; blocks++) {
        if (!xm_line_end(*line))
            return 0;
        *line = xm_line_below(*line);
        more = ends_with_mark(*line, mark);
        for (size_t i = 0; i < *height; i++, *line = xm_line_below(*line))
            if (strncmp(*line, mark, length) != 0 || (*line)[length] != ' ' ||
                ends_with_mark(*line + length + 1, mark) != more)
                return 0;
    }
    return blocks;
}

/* Moves each sequel up to the line that it continues. */
static exm_status join_marked_blocks(xm_text *text, const char *mark)
{
    char *first = xm_search(text->start, mark) ? text->start : text->start + text->size;
    while (*first &&
           !((*first == '[' || strncmp(first, "\u23A1", 3) == 0) && ends_with_mark(first, mark)))
        first += xm_line_below(first) - first;
    const char *end = first;
    size_t height, blocks = count_blocks(&height, &end, mark), cut = strlen(mark) + 1;
    if (blocks == 0)
        return EXM_OK;

    size_t size = (size_t)(end - first), count = blocks * (height + 1);
    const char **lines = list_lines(first, size, count);
    XM_TRY(xm_allocated(lines));
    memset(first, ' ', size);
    for (size_t row = 0; row < height; row++) {
        for (size_t i = row; i < count; i += height + 1) {
            const char *piece = lines[i] + (i > row ? cut : 0);
            bool is_last = i + height + 1 >= count;
            first =
                mempcpy(first, piece,
                        is_last ? (size_t)(lines[i + 1] - piece) : strcspn(piece, "\r\n") - cut);
        }
    }
    free(lines);
    return EXM_OK;
}

/* ---- Macaulay2 ----
 * It draws a rule of the page's width between two blocks, and indents all as far as its label. It
 * cuts between two columns if it can in the last two thirds of the page. Else it cuts an entry,
 * beside a sign if it can, or at the full width. Nothing marks which it did. */

typedef struct {
    const char **lines; /* the rows of each block, and then a rule */
    size_t blocks, height, indent, page;
} ruled_display;

typedef struct {
    const char *start;
    size_t length; /* without the spaces at its end */
} piece;

static piece piece_of(const ruled_display *d, size_t block, size_t row)
{
    const char *line = d->lines[block * (d->height + 1) + row];
    size_t length = strcspn(line, "\r\n");
    while (length > d->indent && line[length - 1] == ' ')
        length--;
    return length > d->indent ? (piece){line + d->indent, length - d->indent} : (piece){" ", 0};
}

/* How many of the piece's last characters are among `set`. */
static size_t count_last(piece p, const char *set)
{
    size_t count = 0;
    while (count < p.length && strchr(set, p.start[p.length - 1 - count]))
        count++;
    return count;
}

typedef enum { BETWEEN_ENTRIES, WITHIN_ENTRY, IN_DOUBT } cut;

/* What one row shows of the cut after a block of that width. */
static cut judge_row(piece left, piece right, size_t width, size_t page)
{
    if (*right.start == ' ')
        return WITHIN_ENTRY;
    if (left.length < width || *right.start == '|')
        return BETWEEN_ENTRIES;
    const char *space = memrchr(left.start, ' ', left.length);
    if (space && (size_t)(space - left.start) >= page / 3)
        return BETWEEN_ENTRIES;
    if (count_last(left, "+-/") > 0 || strchr("+/", *right.start) ||
        (*right.start == '0' && xm_is_digit(right.start[1])))
        return WITHIN_ENTRY;
    if (*right.start != '-')
        return width < page ? BETWEEN_ENTRIES : IN_DOUBT;
    /* No term follows a constant. */
    size_t digits = count_last(left, "0123456789");
    bool is_constant = digits == left.length || !xm_is_letter(left.start[left.length - 1 - digits]);
    return is_constant ? BETWEEN_ENTRIES : IN_DOUBT;
}

static cut judge_cut(const ruled_display *d, size_t block)
{
    size_t width = 0;
    for (size_t row = 0; row < d->height; row++)
        width = xm_max(width, piece_of(d, block, row).length);
    cut c = IN_DOUBT;
    for (size_t row = 0; row < d->height && c == IN_DOUBT; row++)
        c = judge_row(piece_of(d, block, row), piece_of(d, block + 1, row), width, d->page);
    return c;
}

/* Writes one row, without its line end. `doubt` stands for each cut that is in doubt. */
static char *join_row(char *to, const ruled_display *d, size_t row, const cut *cuts, cut doubt)
{
    to = mempcpy(to, d->lines[row], d->indent);
    for (size_t block = 0; block < d->blocks; block++) {
        piece p = piece_of(d, block, row);
        if (block > 0 && (cuts[block - 1] == IN_DOUBT ? doubt : cuts[block - 1]) == BETWEEN_ENTRIES)
            *to++ = ' ';
        to = mempcpy(to, p.start, p.length);
    }
    return to;
}

static size_t count_entries(const char *row, const char *end)
{
    size_t entries = 0;
    for (const char *at = (const char *)memchr(row, '|', (size_t)(end - row)) + 1; at < end; at++)
        entries += at[-1] == ' ' && *at != ' ' && *at != '|';
    return entries;
}

/* The type below a matrix ends with the number of its columns, as a raised exponent. 0 if none. */
static size_t stated_columns(const char *below)
{
    const char *at = xm_search(below, " : Matrix ");
    while (at && at > below && !xm_line_end(at))
        at--;
    while (at && at > below && strchr(" \r\n", at[-1]))
        at--;
    while (at && at > below && xm_is_digit(at[-1]))
        at--;
    return at ? strtoull(at, NULL, 10) : 0;
}

/* The cuts in doubt are settled if the number of columns needs all of them to be alike. */
static exm_status join_ruled_rows(char *to, const char *end, const ruled_display *d, cut *cuts,
                                  const xm_text *text, const char *name)
{
    size_t doubts = 0, line = xm_text_locate(text, to).line;
    for (size_t block = d->blocks - 1; block-- > 0;)
        doubts += (cuts[block] = judge_cut(d, block)) == IN_DOUBT;
    size_t fewest = count_entries(to, join_row(to, d, 0, cuts, WITHIN_ENTRY));
    size_t stated = stated_columns(end);
    if (doubts > 0 && stated != fewest && stated != fewest + doubts)
        return xm_fail(
            EXM_PARSE_ERROR,
            "%s:%zu:1: an entry of these rows may go on in a block below; have Macaulay2 "
            "print the matrix with `print toString m`",
            name, line);
    for (size_t row = 0; row < d->height; row++) {
        to = join_row(to, d, row, cuts, stated == fewest ? WITHIN_ENTRY : BETWEEN_ENTRIES);
        *to++ = '\n';
    }
    memset(to - 1, ' ', (size_t)(end - to) + 1);
    return EXM_OK;
}

/* Whether the line has one bar, with an entry after it. */
static bool opens_barred_row(const char *line)
{
    const char *bar = line + strcspn(line, "|\r\n");
    return *bar == '|' && bar[1] == ' ' && bar[1 + strcspn(bar + 1, "|\r\n")] != '|';
}

/* The width of the rule on the line, or 0 if it is none. */
static size_t rule_width(const char *line, size_t indent)
{
    size_t dashes = strspn(line, " ") == indent ? strspn(line + indent, "-") : 0;
    return dashes >= 3 && xm_line_end(line + indent + dashes) ? dashes : 0;
}

static exm_status join_ruled_blocks(xm_text *text, const char *name)
{
    char *first = strchr(text->start, '|') && strstr(text->start, "---") ? text->start
                                                                         : text->start + text->size;
    while (*first && !opens_barred_row(first))
        first += xm_line_below(first) - first;
    ruled_display d = {.blocks = 1};
    const char *line = first, *end = first;
    size_t least_indent = SIZE_MAX;
    for (; opens_barred_row(line); line = xm_line_below(line), d.height++)
        least_indent = xm_min(least_indent, strcspn(line, "|"));
    d.indent = strspn(line, " ");
    d.page = d.indent <= least_indent ? rule_width(line, d.indent) : 0;
    for (; d.page > 0 && rule_width(line, d.indent) == d.page; d.blocks++) {
        for (size_t row = 0; row < d.height; row++) {
            line = xm_line_below(line);
            if (!*line || strspn(line, " ") < xm_min(d.indent, strcspn(line, "\r\n")))
                return EXM_OK;
        }
        end = line + strcspn(line, "\r\n");
        line = xm_line_below(line);
    }
    if (d.blocks == 1)
        return EXM_OK;

    d.lines = list_lines(first, (size_t)(end - first), d.blocks * (d.height + 1));
    cut *cuts = xm_calloc(d.blocks, sizeof *cuts);
    exm_status status = xm_allocated(cuts ? d.lines : NULL);
    if (status == EXM_OK)
        status = join_ruled_rows(first, end, &d, cuts, text, name);
    free(cuts);
    free(d.lines);
    return status;
}

exm_status xm_join_blocks(xm_text *text, const char *name)
{
    XM_TRY(join_marked_blocks(text, "\u21AA"));
    XM_TRY(join_marked_blocks(text, ">"));
    return join_ruled_blocks(text, name);
}
