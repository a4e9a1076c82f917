/* A file's contents as one string, and places in it as people count them. */
#ifndef XM_IO_TEXT_H
#define XM_IO_TEXT_H

#include "core/status.h"

/* Reads the rest of `file` into a string for the caller to free, without its byte-order mark.
 * UTF-16 becomes UTF-8. Binary data is refused, so the only NUL is the one at the end. */
exm_status xm_text_load(char **text, FILE *file, const char *name);

/* Both count from 1, and columns count characters. */
typedef struct {
    size_t line, column;
} xm_place;

/* Scans from the start, which spares the readers from counting lines that no message will cite. */
xm_place xm_text_place(const char *text, const char *at);

/* The start of some text, made safe to show in a message. */
typedef struct {
    char text[56];
} xm_excerpt;

xm_excerpt xm_text_excerpt(const char *start, const char *end);

/* The bytes in the line end at `at`: LF, CRLF or a lone CR. 0 if there is none. */
static inline size_t xm_line_end(const char *at)
{
    return at[0] == '\r' ? 1 + (at[1] == '\n') : at[0] == '\n';
}

#endif
