/* Loading a text file, whichever way it was encoded. */
#include "io/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define FIRST_READ 65536

typedef enum { BYTES, UTF16_LITTLE, UTF16_BIG } encoding;

static encoding encoding_of(const char *data, size_t size)
{
    if (size >= 2 && memcmp(data, "\xFF\xFE", 2) == 0)
        return UTF16_LITTLE;
    if (size >= 2 && memcmp(data, "\xFE\xFF", 2) == 0)
        return UTF16_BIG;
    return BYTES;
}

static exm_status refuse_binary(const char *data, size_t size, const char *name)
{
    const char *what = "binary data, not text";
    if (size >= 2 && memcmp(data, "\x1F\x8B", 2) == 0)
        what = "compressed; pass it through gunzip";
    else if (size >= 4 && memcmp(data, "PK\3\4", 4) == 0)
        what = "a zip archive; if it is a spreadsheet, save it as csv";
    return xm_fail(EXM_PARSE_ERROR, "%s: the file is %s", name, what);
}

/* Leaves room for a terminator. Stops at the first sign of binary data, which may have no end. */
static exm_status read_all(char **data, size_t *size, FILE *file, const char *name)
{
    for (size_t room = FIRST_READ;; room = xm_size_mul(room, 2)) {
        char *larger = xm_realloc(*data, room, 1);
        if (!larger)
            return EXM_NO_MEMORY;
        *data = larger;

        char *fresh = *data + *size;
        size_t wanted = room - 1 - *size, got = fread(fresh, 1, wanted, file);
        if (ferror(file))
            return xm_fail(EXM_IO_ERROR, "cannot read %s: %s", name, strerror(errno));
        *size += got;
        if (encoding_of(*data, *size) == BYTES && memchr(fresh, 0, got))
            return refuse_binary(*data, *size, name);
        if (got < wanted)
            return EXM_OK;
    }
}

static exm_status utf16_to_utf8(char **data, size_t *size, encoding from, const char *name)
{
    if (*size % 2)
        return xm_fail(EXM_PARSE_ERROR, "%s: the UTF-16 text is cut off within a character", name);
    unsigned char *utf8 = xm_malloc(*size / 2 + 1, 3), *out = utf8;
    if (!utf8)
        return EXM_NO_MEMORY;

    const unsigned char *in = (const unsigned char *)*data;
    for (size_t i = 0; i < *size; i += 2) {
        unsigned c = from == UTF16_BIG ? in[i] << 8 | in[i + 1] : in[i + 1] << 8 | in[i];
        if (c == 0) {
            free(utf8);
            return refuse_binary(*data, *size, name);
        }
        if (c >= 0xD800 && c < 0xE000) /* nothing in a matrix needs a surrogate pair */
            c = 0xFFFD;
        if (c < 0x80) {
            *out++ = c;
        } else if (c < 0x800) {
            *out++ = 0xC0 | c >> 6;
            *out++ = 0x80 | (c & 0x3F);
        } else {
            *out++ = 0xE0 | c >> 12;
            *out++ = 0x80 | (c >> 6 & 0x3F);
            *out++ = 0x80 | (c & 0x3F);
        }
    }
    free(*data);
    *data = (char *)utf8;
    *size = (size_t)(out - utf8);
    return EXM_OK;
}

exm_status xm_text_load(char **text, FILE *file, const char *name)
{
    char *data = NULL;
    size_t size = 0;
    exm_status status = read_all(&data, &size, file, name);
    if (status == EXM_OK && encoding_of(data, size) != BYTES)
        status = utf16_to_utf8(&data, &size, encoding_of(data, size), name);
    if (status != EXM_OK) {
        free(data);
        return status;
    }
    data[size] = '\0';
    if (strncmp(data, "\xEF\xBB\xBF", 3) == 0)
        memmove(data, data + 3, size - 2);
    *text = data;
    return EXM_OK;
}

static bool continues_character(char c)
{
    return (c & 0xC0) == 0x80;
}

xm_place xm_text_place(const char *text, const char *at)
{
    xm_place place = {1, 1};
    for (; text < at; text++) {
        if (xm_line_end(text) == 1)
            place = (xm_place){place.line + 1, 1};
        else if (!continues_character(*text))
            place.column++;
    }
    return place;
}

xm_excerpt xm_text_excerpt(const char *start, const char *end)
{
    xm_excerpt excerpt = {""};
    size_t whole = (size_t)(end - start), length = whole;
    if (length > sizeof excerpt.text - sizeof "...") {
        length = sizeof excerpt.text - sizeof "...";
        while (length > 0 && continues_character(start[length]))
            length--;
    }
    for (size_t i = 0; i < length; i++) {
        excerpt.text[i] = start[i];
        if ((unsigned char)start[i] < ' ' || start[i] == 0x7F)
            excerpt.text[i] = start[i] == '\t' ? ' ' : '?';
    }
    if (length < whole)
        memcpy(excerpt.text + length, "...", sizeof "...");
    return excerpt;
}
