/* A file's contents as one string, and places in it as people count them. */
#ifndef XM_IO_TEXT_H
#define XM_IO_TEXT_H

#include "runtime/calls.h"

/* NULs after the text, so that it may be read by whole words. */
enum { XM_TEXT_PADDING = 16 };

typedef struct {
    char *start;
    size_t size;
    size_t *joins; /* where line ends were taken out, in order */
    size_t join_count, join_capacity;
    xm_claim claim;
} xm_text;

/* Reads the rest of `file` into a text that is all zeros but for its claim's context. The
 * encoding that a byte-order mark names becomes UTF-8, the mark is dropped, and what a system has
 * wrapped is joined. Binary data is refused, so the text holds no NUL.
 * Clear it even after a failure. */
exm_status xm_text_load(xm_text *text, FILE *file, const char *name);
void xm_text_clear(xm_text *text);

/* Its last two steps, in blocks.c and lines.c. */
exm_status xm_join_blocks(xm_text *text, const char *name);
exm_status xm_join_lines(xm_text *text);

/* Whether the file goes on with these bytes, of which there are at most eight. They stay unread. */
bool xm_file_opens_with(FILE *file, const char *bytes);

/* SIZE_MAX where that is not known, as for a pipe. */
size_t xm_bytes_left(FILE *file);

/* Both count from 1, and columns count characters. */
typedef struct {
    size_t line, column;
} xm_text_place;

/* Scans from the start, which spares the readers from counting lines that no message will cite. */
xm_text_place xm_text_locate(const xm_text *text, const char *at);

/* The start of some text, made safe to show in a message. */
typedef struct {
    char text[56];
} xm_excerpt;

xm_excerpt xm_text_excerpt(const char *start, const char *end);

/* As strstr, but many times as quick where the text has only numbers and their punctuation. */
const char *xm_search(const char *text, const char *phrase);

/* The bytes in the line end at `at`: LF, CRLF or a lone CR. 0 if there is none. */
static inline size_t xm_line_end(const char *at)
{
    return at[0] == '\r' ? 1 + (at[1] == '\n') : at[0] == '\n';
}

static inline const char *xm_line_below(const char *at)
{
    at += strcspn(at, "\r\n");
    return at + xm_line_end(at);
}

static inline bool xm_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool xm_is_letter(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

/* xm_realloc, for an array that is about to be filled from start to end. */
void *xm_enlarge(void *array, size_t count, size_t size);

/* The array, with room for one more than `count` items; or NULL, and it stays as it was. */
static inline void *xm_with_room(void *array, size_t count, size_t *capacity, size_t size)
{
    if (count < *capacity)
        return array;
    void *larger = xm_enlarge(array, 2 * count + 64, size);
    if (larger)
        *capacity = 2 * count + 64;
    return larger;
}

#endif
