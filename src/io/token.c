/* Cutting text into numbers, words and marks. */
#include "io/token.h"

#include <string.h>

#include "io/text.h"

/* Characters that word processors, spreadsheets and web pages put in place of ASCII ones. */
static const struct {
    const char *utf8;
    char ascii;
} lookalikes[] = {
    {"\u2212", '-'}, {"\u2013", '-'}, {"\u201C", '"'}, {"\u201D", '"'},
    {"\u00A0", ' '}, {"\u2009", ' '}, {"\u202F", ' '},
};

/* The character at `at`, in ASCII if it has a lookalike, and in *length the bytes to step over. */
static int character(const char *at, size_t *length)
{
    *length = 1;
    if (!(*at & 0x80))
        return *at;
    for (size_t i = 0; i < sizeof lookalikes / sizeof *lookalikes; i++) {
        size_t bytes = strlen(lookalikes[i].utf8);
        if (strncmp(at, lookalikes[i].utf8, bytes) == 0) {
            *length = bytes;
            return lookalikes[i].ascii;
        }
    }
    return (unsigned char)*at;
}

static bool is_letter(int c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c >= 0x80;
}

/* GP's comments, and lines that open with "# ". Without the space it could be a cell's #N/A. */
static bool opens_comment(const char *at, bool opens_line)
{
    return (at[0] == '\\' && at[1] == '\\') ||
           (at[0] == '#' && opens_line && strchr("# \t\r\n", at[1]));
}

static const char *skip_space(xm_token *token, const char *at)
{
    for (size_t length;; at += length) {
        int c = character(at, &length);
        if (c == '\n' || c == '\r') {
            token->opens_line = true;
            token->tabs = 0;
        } else if (c == '\t') {
            token->tabs++;
        } else if (opens_comment(at, token->opens_line)) {
            length = strcspn(at, "\r\n");
        } else if (c != ' ') {
            return at;
        }
        token->spaced = true;
    }
}

static const char *end_of_number(const char *at)
{
    for (;;) {
        while (xm_is_digit(*at))
            at++;
        size_t line_end = *at == '\\' ? xm_line_end(at + 1) : 0;
        if (!line_end || !xm_is_digit(at[1 + line_end]))
            return at;
        at += 1 + line_end;
    }
}

static const char *end_of_word(const char *at)
{
    size_t length;
    while (is_letter(character(at, &length)) || xm_is_digit(*at))
        at++;
    return at;
}

/* A typographic space before exactly three digits may separate thousands, and not entries. */
static bool groups_digits(const char *at)
{
    size_t length;
    return character(at, &length) == ' ' && length > 1 && strspn(at + length, "0123456789") == 3;
}

static xm_token scan(const char *at, bool opens_line)
{
    xm_token token = {.opens_line = opens_line};
    token.start = skip_space(&token, at);
    size_t length;
    token.kind = character(token.start, &length);
    if (token.kind == XM_END) {
        token.start = token.end = at; /* so that a message points just past the last thing there */
        token.spaced = token.opens_line = true;
    } else if (xm_is_digit(*token.start)) {
        token.kind = XM_NUMBER;
        token.end = end_of_number(token.start);
    } else if (is_letter(token.kind)) {
        token.kind = XM_WORD;
        token.end = end_of_word(token.start);
    } else {
        token.end = token.start + length;
    }
    return token;
}

xm_token xm_first_token(const char *text)
{
    return scan(text, true);
}

xm_token xm_next_token(xm_token token)
{
    if (token.kind == XM_NUMBER && groups_digits(token.end)) {
        xm_token separator = {.kind = '\'', .start = token.end};
        separator.end = token.end + strcspn(token.end, "0123456789");
        return separator;
    }
    return scan(token.end, false);
}

xm_token xm_next_line(xm_token token)
{
    do
        token = xm_next_token(token);
    while (!token.opens_line);
    return token;
}

bool xm_is_word(xm_token token, const char *word)
{
    size_t length = (size_t)(token.end - token.start);
    return token.kind == XM_WORD && strlen(word) == length && !memcmp(token.start, word, length);
}

bool xm_is_mark(xm_token token, const char *marks)
{
    return token.kind != XM_END && token.kind < XM_NUMBER && strchr(marks, token.kind);
}

size_t xm_token_size(xm_token token)
{
    size_t value = 0;
    for (const char *at = token.start; at < token.end; at++)
        if (xm_is_digit(*at) && __builtin_add_overflow(xm_size_mul(value, 10), *at - '0', &value))
            return SIZE_MAX;
    return value;
}
