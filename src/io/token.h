/* The tokenizer that every text format shares.
 *
 * A token knows where it ends, so it is also the tokenizer's whole state: to look ahead, keep a
 * copy. White space and comments are not tokens, but each token says what came before it. */
#ifndef XM_IO_TOKEN_H
#define XM_IO_TOKEN_H

#include <stdbool.h>
#include <stddef.h>

/* Any other kind is a single ASCII mark, and is that character. The Unicode minus sign has the kind
 * '-', and a typographic quotation mark '"'. */
enum {
    XM_END = 0,
    XM_NUMBER = 256, /* digits, which a backslash and a line end may interrupt */
    XM_WORD,         /* a letter, then letters and digits; all else past ASCII counts as a letter */
};

typedef struct {
    int kind;
    const char *start, *end;
    bool spaced;     /* white space precedes it */
    bool opens_line; /* it is the first on its line, or XM_END */
    size_t tabs;     /* in the white space before it, on its own line */
} xm_token;

xm_token xm_first_token(const char *text);

/* XM_END follows itself. */
xm_token xm_next_token(xm_token token);

/* The first token of the next line that has any. */
xm_token xm_next_line(xm_token token);

bool xm_is_word(xm_token token, const char *word);

/* Whether the token is one of the characters of `marks`. */
bool xm_is_mark(xm_token token, const char *marks);

/* The value of an XM_NUMBER, or SIZE_MAX if it is larger. */
size_t xm_token_size(xm_token token);

static inline bool xm_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

#endif
