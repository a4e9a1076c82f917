/* A comment such as `# ring: Z/7`, which states a file's ring where its notation cannot. Other
 * programs skip it. It is read in every text format, wherever it stands. */
#include <string.h>

#include "io/format.h"

#define LABEL "ring:"

static const struct {
    const char *open, *close;
} comments[] = {{"#", "\n"},    {"%", "\n"},  {"//", "\n"}, {"--", "\n"},
                {"\\\\", "\n"}, {"/*", "*/"}, {"(*", "*)"}};

/* The mark that ends the comment whose first word is at `word`, or NULL if there is no such one. */
static const char *closing_mark(const char *text, const char *word)
{
    while (word > text && (word[-1] == ' ' || word[-1] == '\t'))
        word--;
    for (size_t i = 0; i < sizeof comments / sizeof *comments; i++) {
        size_t length = strlen(comments[i].open);
        if ((size_t)(word - text) >= length && memcmp(word - length, comments[i].open, length) == 0)
            return comments[i].close;
    }
    return NULL;
}

exm_status xm_read_ring_comments(xm_input *in)
{
    bool given = in->wanted != NULL;
    for (const char *at = in->text.start; (at = xm_search(at, LABEL));) {
        const char *close = closing_mark(in->text.start, at);
        at += strlen(LABEL);
        if (!close)
            continue;
        const char *spec = at += strspn(at, " \t");
        while (*at && !xm_line_end(at) && strncmp(at, close, strlen(close)) != 0)
            at++;
        const char *end = at;
        while (end > spec && (end[-1] == ' ' || end[-1] == '\t'))
            end--;
        /* A ring in other words, such as `integers mod 7`, is for the caller to name. */
        exm_status status = xm_state_ring(in, spec, end);
        if (status != EXM_UNSUPPORTED)
            XM_TRY(status);
        else if (!given)
            return xm_fail_at(status, in, spec, "the ring `%s` is not known; name it with --ring",
                              xm_text_excerpt(spec, end).text);
        else
            return xm_note(in, spec, "ignored the ring `%s`", xm_text_excerpt(spec, end).text);
    }
    return EXM_OK;
}

bool xm_needs_ring_comment(const exm_ring *ring)
{
    return ring->scalar != XM_INTEGER || ring->numerators || xm_ring_over_extension(ring) ||
           xm_is_doubtful_letter(*ring->variable);
}

bool xm_needs_telling_entry(const exm_ring *ring)
{
    return ring->fractions || (ring->base && ring->degree == 0);
}

void xm_write_ring_comment(FILE *file, const exm_ring *ring, const char *open, const char *close)
{
    fprintf(file, "%s " LABEL " %s%s", open, ring->name, close);
}
