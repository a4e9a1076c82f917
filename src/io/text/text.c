/* Loading a text file, whichever way it was encoded. */
#include "io/text/text.h"

#include <errno.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FIRST_READ = 1 << 16, WORTH_HUGE_PAGES = 8 << 20 };

/* Faults on small pages would take as long as all the parsing. The advice covers the array's first
 * page too, since a mapping that it split could not be enlarged in place. */
void *xm_enlarge(void *array, size_t count, size_t size)
{
    char *larger = xm_realloc(array, count, size);
#ifdef MADV_HUGEPAGE
    if (larger && count * size >= WORTH_HUGE_PAGES) {
        size_t before = (uintptr_t)larger % (size_t)sysconf(_SC_PAGESIZE);
        (void)madvise(larger - before, before + count * size, MADV_HUGEPAGE);
    }
#endif
    return larger;
}

/* ---- Decoding -------------------------------------------------------------------------------- */

static bool opens_with(const xm_text *text, const char *bytes)
{
    return text->size >= strlen(bytes) && memcmp(text->start, bytes, strlen(bytes)) == 0;
}

/* The encoding that the text's byte-order mark names, or NULL if it is to be taken as UTF-8. */
static const char *marked_encoding(const xm_text *text)
{
    static const struct {
        const char *name, *mark;
        size_t size;
    } encodings[] = {
        {"UTF-32LE", "\xFF\xFE\0\0", 4},
        {"UTF-32BE", "\0\0\xFE\xFF", 4},
        {"UTF-16LE", "\xFF\xFE", 2},
        {"UTF-16BE", "\xFE\xFF", 2},
    };
    for (size_t i = 0; i < sizeof encodings / sizeof *encodings; i++)
        if (text->size >= encodings[i].size &&
            memcmp(text->start, encodings[i].mark, encodings[i].size) == 0)
            return encodings[i].name;
    return NULL;
}

/* What the file is, if it is a kind of binary file that people may take for a matrix. */
static const char *binary_kind(const xm_text *text)
{
    static const char *const kinds[][2] = {
        {"PK\3\4", "a zip archive; save a spreadsheet as csv, and unzip an .npz"},
        {"\xD0\xCF\x11\xE0", "an Office document; if it is a spreadsheet, save it as csv"},
        {"\x78\x9C", "compressed, as Sage's .sobj is; have Sage write the matrix's .str()"},
    };
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        if (opens_with(text, kinds[i][0]))
            return kinds[i][1];
    return NULL;
}

static exm_status refuse_binary(const xm_text *text, const char *name)
{
    const char *kind = binary_kind(text);
    return xm_fail(EXM_PARSE_ERROR, "%s: the file is %s", name,
                   kind ? kind
                        : "binary data, or UTF-16 without a byte-order mark; if it is text, save "
                          "it as UTF-8");
}

/* The C libraries of Linux take back at least eight bytes. */
bool xm_file_opens_with(FILE *file, const char *bytes)
{
    size_t same = 0;
    int next = 0;
    while (bytes[same] && (next = getc(file)) == (unsigned char)bytes[same])
        same++;
    bool whole = !bytes[same];
    if (!whole)
        ungetc(next, file);
    while (same > 0)
        ungetc((unsigned char)bytes[--same], file);
    return whole;
}

size_t xm_bytes_left(FILE *file)
{
    struct stat status;
    off_t position = ftello(file);
    bool known = position >= 0 && fstat(fileno(file), &status) == 0 && S_ISREG(status.st_mode);
    return known && status.st_size > position ? (size_t)(status.st_size - position) : SIZE_MAX;
}

/* Leaves room for the padding. Stops at the first sign of binary data, which may have no end. */
static exm_status read_all(xm_text *text, FILE *file, const char *name)
{
    size_t whole = xm_bytes_left(file);
    for (size_t room = FIRST_READ;; room += room / 4) {
        if (text->size > 0)
            XM_TRY(
                xm_claim_resize(&text->claim, whole < SIZE_MAX ? xm_max(whole, text->size) : room));
        char *larger = xm_enlarge(text->start, room, 1);
        XM_TRY(xm_allocated(larger));
        text->start = larger;

        char *fresh = text->start + text->size;
        size_t wanted = room - XM_TEXT_PADDING - text->size, got = fread(fresh, 1, wanted, file);
        if (ferror(file))
            return xm_fail(EXM_IO_ERROR, "cannot read %s: %s", name, strerror(errno));
        text->size += got;
        if (binary_kind(text) || (!marked_encoding(text) && memchr(fresh, 0, got)))
            return refuse_binary(text, name);
        if (got < wanted)
            return xm_claim_resize(&text->claim, text->size);
    }
}

/* Two bytes of UTF-16 make at most three of UTF-8, and four bytes of any encoding at most four. */
static exm_status convert_to_utf8(xm_text *text, const char *encoding, const char *name)
{
    size_t left = text->size, room = left + left / 2;
    XM_TRY(xm_claim_resize(&text->claim, room));
    char *utf8 = xm_malloc(room + XM_TEXT_PADDING, 1), *from = text->start, *to = utf8;
    XM_TRY(xm_allocated(utf8));
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1) {
        free(utf8);
        return xm_fail(EXM_UNSUPPORTED, "%s: iconv cannot convert %s here; save the file as UTF-8",
                       name, encoding);
    }
    int error = iconv(converter, &from, &left, &to, &room) == (size_t)-1 ? errno : 0;
    iconv_close(converter);
    size_t converted = text->size - left;
    free(text->start);
    text->start = utf8;
    text->size = (size_t)(to - utf8);
    if (error)
        return xm_fail(EXM_PARSE_ERROR, "%s: the %s text is %s after %zu bytes", name, encoding,
                       error == EINVAL ? "cut off within a character" : "invalid", converted);
    if (memchr(utf8, 0, text->size))
        return xm_fail(EXM_PARSE_ERROR, "%s: the file is binary data, not text", name);
    return EXM_OK;
}

exm_status xm_text_load(xm_text *text, FILE *file, const char *name)
{
    XM_TRY(read_all(text, file, name));
    const char *encoding = marked_encoding(text);
    if (encoding)
        XM_TRY(convert_to_utf8(text, encoding, name));
    if (opens_with(text, "\xEF\xBB\xBF")) {
        text->size -= 3;
        memmove(text->start, text->start + 3, text->size);
    }
    memset(text->start + text->size, 0, XM_TEXT_PADDING);
    XM_TRY(xm_join_blocks(text, name));
    return xm_join_lines(text);
}

void xm_text_clear(xm_text *text)
{
    free(text->start);
    free(text->joins);
    (void)xm_claim_resize(&text->claim, 0);
    *text = (xm_text){0};
}

/* ---- Places ---------------------------------------------------------------------------------- */

static bool continues_character(char c)
{
    return (c & 0xC0) == 0x80;
}

xm_text_place xm_text_locate(const xm_text *text, const char *at)
{
    xm_text_place place = {1, 1};
    size_t join = 0;
    for (const char *c = text->start;; c++) {
        for (; join < text->join_count && text->start + text->joins[join] == c; join++)
            place = (xm_text_place){place.line + 1, 1};
        if (c == at)
            return place;
        if (xm_line_end(c) == 1)
            place = (xm_text_place){place.line + 1, 1};
        else if (!continues_character(*c))
            place.column++;
    }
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

/* ---- Searching ---- */

const char *xm_search(const char *text, const char *phrase)
{
    size_t common = strspn(phrase, " 0123456789,;-[]");
    const char *first = strchr(text, phrase[common] ? phrase[common] : *phrase);
    return first ? strstr(first - xm_min(common, (size_t)(first - text)), phrase) : NULL;
}
