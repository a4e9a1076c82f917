/* The holes that phrases may have: for each, how to step over it and how to read it. */
#include <string.h>

#include "io/grammar/grammars.h"

/* ---- The shape ---- */

static bool scan_number(xm_scan *scan)
{
    scan->line = scan->token.start;
    return xm_scan_phrase(scan, "#");
}

static exm_status claim(xm_claimed_size *size, xm_input *in)
{
    xm_token number = in->token;
    if (!xm_accept(in, XM_NUMBER))
        return xm_expected(in, "a number");
    *size = (xm_claimed_size){number.start, xm_token_size(number)};
    return EXM_OK;
}

static exm_status read_rows(xm_input *in)
{
    return claim(&in->heading.rows, in);
}

static exm_status read_cols(xm_input *in)
{
    return claim(&in->heading.cols, in);
}

static exm_status read_side(xm_input *in)
{
    XM_TRY(read_rows(in));
    in->heading.cols = in->heading.rows;
    return EXM_OK;
}

static exm_status read_count(xm_input *in)
{
    return claim(&in->heading.count, in);
}

/* ---- The ring ---- */

static bool scan_power(xm_scan *scan)
{
    return xm_scan_phrase(scan, "# ^ #") || xm_scan_phrase(scan, "#");
}

/* Steps over an expression, up to the mark that ends an argument or a statement. The limit on its
 * depth keeps a line of unclosed parentheses from being searched once for each. */
static bool scan_expression(xm_scan *scan)
{
    enum { MAX_DEPTH = 16 };
    xm_token first = scan->token, token = first;
    for (int depth = 0; token.kind != XM_END; token = xm_next_token(token)) {
        bool leaves_line = token.opens_line && token.start != first.start && !scan->parentheses;
        if (depth == 0 && (leaves_line || xm_is_mark(token, ",;)]}>")))
            break;
        depth += xm_is_mark(token, "([{") - xm_is_mark(token, ")]}");
        if (depth > MAX_DEPTH || token.kind == '=')
            return false;
    }
    scan->token = token;
    return token.start != first.start;
}

static exm_status skip_expression(xm_input *in)
{
    xm_scan scan = xm_scan_from(in, in->token);
    if (!scan_expression(&scan))
        return xm_expected(in, "an expression");
    in->token = scan.token;
    return EXM_OK;
}

static exm_status read_field_power(xm_input *in)
{
    return xm_read_field_order(in, false);
}

static exm_status read_field_order(xm_input *in)
{
    return xm_read_field_order(in, true);
}

static exm_status read_field_degree(xm_input *in)
{
    xm_claimed_size degree = {0};
    XM_TRY(claim(&degree, in));
    return xm_state_field_degree(in, degree.value, degree.at);
}

static exm_status read_numbered(xm_input *in)
{
    in->stated.numbered = true;
    return EXM_OK;
}

static exm_status allow_short_powers(xm_input *in)
{
    in->short_powers = in->stated.bare_variable = true;
    return EXM_OK;
}

/* x, 'x', "x" or :x. */
static bool scan_variable(xm_scan *scan)
{
    xm_token name = xm_is_mark(scan->token, "'\":") ? xm_next_token(scan->token) : scan->token;
    if (!xm_is_one_letter(name))
        return false;
    xm_token next = xm_next_token(name);
    scan->token = xm_is_mark(scan->token, "'\"") ? xm_next_token(next) : next;
    return true;
}

static exm_status read_variable(xm_input *in)
{
    char quote = xm_accept(in, ':') ? '\0' : xm_accept_quote(in);
    in->any_variable = true;
    XM_TRY(xm_read_variable(in));
    return quote ? xm_expect(in, quote) : EXM_OK;
}

/* Oscar's ZZ[1 2] or R[1 2; 3 4], but not a header's mass[kg]. */
static bool opens_ring_before_rows(xm_scan *scan)
{
    if (scan->token.kind != XM_WORD)
        return false;
    if (xm_scan_known_ring(scan))
        return scan->token.kind == '[' && !scan->token.spaced;
    return *scan->token.end == '[' && xm_first_separator(xm_next_token(scan->token)).kind == ';';
}

/* Macaulay2 draws most rings in two dimensions. Whatever is left of the text must be that. */
static exm_status read_unknown_map(xm_input *in)
{
    const char *at = in->token.start, *map = xm_search(at, " : Matrix ");
    if (in->token.kind == XM_END && in->draft.count > 0)
        return EXM_OK;
    if (!map || strchr(at, '=') || in->draft.count == 0)
        return xm_expected(in, "the type of the matrix, with its shape");
    if (!in->wanted)
        return xm_fail_at(EXM_UNSUPPORTED, in, map + strlen(" : Matrix "),
                          "this ring is not known; name it with --ring");
    in->token = xm_first_token(at + strlen(at));
    return EXM_OK;
}

/* ---- Words ---- */

static bool scan_rest_of_line(xm_scan *scan)
{
    *scan = xm_scan_from(scan->in, xm_next_line(scan->token));
    return true;
}

static exm_status skip_rest_of_line(xm_input *in)
{
    in->token = xm_next_line(in->token);
    return EXM_OK;
}

/* What Normaliz is to compute. Any further input has numbers, and is a second matrix. */
static exm_status skip_goals(xm_input *in)
{
    while (in->token.kind == XM_WORD && xm_next_token(in->token).opens_line)
        xm_advance(in);
    return EXM_OK;
}

/* ---- Kinds of token, which are only scanned ---- */

static bool is_spaced(xm_scan *scan)
{
    return scan->token.spaced;
}

static bool is_joined(xm_scan *scan)
{
    return !scan->token.spaced;
}

static bool scan_letter(xm_scan *scan)
{
    return xm_is_one_letter(scan->token) && xm_scan_phrase(scan, "@");
}

static bool scan_name(xm_scan *scan)
{
    return !xm_is_one_letter(scan->token) && xm_scan_phrase(scan, "@");
}

static bool opens_entry(xm_scan *scan)
{
    return xm_resembles_entry(scan->token);
}

static bool is_variable_of_ring(xm_scan *scan)
{
    return scan->in->any_variable && xm_is_variable(scan->in, scan->token);
}

/* The rest of the line has no word but one letter, which is x or comes twice. */
static bool opens_terms_in_one_letter(xm_scan *scan)
{
    xm_token letter = scan->token;
    bool is_variable = *letter.start == 'x';
    for (xm_token t = xm_next_token(letter); !t.opens_line; t = xm_next_token(t)) {
        if (t.kind == XM_WORD && (!xm_is_one_letter(t) || *t.start != *letter.start))
            return false;
        is_variable |= t.kind == XM_WORD;
    }
    return xm_is_one_letter(letter) && is_variable;
}

/* ---- Lists ---- */

static exm_status read_list(xm_input *in)
{
    bool flat;
    XM_TRY(xm_read_lists(&flat, in, false));
    in->arrangement = flat ? XM_FLAT : XM_IN_ROWS;
    return EXM_OK;
}

static exm_status read_entries(xm_input *in)
{
    size_t base;
    return xm_opens_keyed_list(in, in->token) ? xm_read_keyed_list(&base, in) : read_list(in);
}

static exm_status read_diagonal(xm_input *in)
{
    const char *start = in->token.start;
    in->separation = XM_BY_COMMAS;
    in->any_variable = true;
    XM_TRY(xm_read_list_row(in, false));
    return xm_place_on_diagonal(in, start);
}

static exm_status read_zero(xm_input *in)
{
    in->arrangement = XM_PLACED;
    return EXM_OK;
}

static exm_status read_empty(xm_input *in)
{
    in->arrangement = XM_FLAT;
    return EXM_OK;
}

static bool is_at_end(xm_scan *scan)
{
    return scan->token.kind == XM_END;
}

/* The rest of Singular's declaration: `= 1, 2, 3, 4;`, or only `;` for zero. */
static exm_status read_items(xm_input *in)
{
    in->separation = XM_BY_COMMAS;
    in->any_variable = in->short_powers = true;
    in->arrangement = xm_accept(in, '=') ? XM_FLAT : XM_PLACED;
    for (bool more = in->arrangement == XM_FLAT; more; more = xm_accept(in, ','))
        XM_TRY(xm_read_entry(in));
    return xm_expect(in, ';');
}

static bool opens_call(xm_scan *scan)
{
    return xm_opens_call(scan->token);
}

static bool opens_angles(xm_scan *scan)
{
    return xm_opens_angles(scan->token);
}

/* ---- Grids ---- */

static bool opens_labelled_table(xm_scan *scan)
{
    return xm_opens_labelled_table(scan->token);
}

static bool opens_barred_rows(xm_scan *scan)
{
    return xm_opens_barred_rows(scan->in, scan->token);
}

static bool opens_named_columns(xm_scan *scan)
{
    return xm_opens_named_columns(scan->in, scan->token);
}

static bool opens_dotted_rows(xm_scan *scan)
{
    return xm_opens_dotted_rows(scan->in, scan->token);
}

static bool opens_comma_rows(xm_scan *scan)
{
    return xm_opens_comma_rows(scan->in, scan->token);
}

/* Magma's (1 0 3), which has two entries at least, since (5) may be an accountant's -5. */
static bool opens_vectors(xm_scan *scan)
{
    if (scan->token.kind != '(')
        return false;
    const char *first = scan->token.end + strspn(scan->token.end, " ");
    const char *second = first + strspn(first, "0123456789-/");
    return second > first && *second == ' ' && second[strspn(second, "0123456789-/ \r\n")] == ')';
}

static exm_status read_vectors(xm_input *in)
{
    return xm_read_grid(in, &(xm_row_marks){.open = '(', .close = ')', .separation = XM_BY_SPACES});
}

static bool opens_padded_display(xm_scan *scan)
{
    return scan->token.kind == '[' && *scan->token.end == ' ';
}

static exm_status read_padded_display(xm_input *in)
{
    in->separation = XM_BY_GAPS;
    return xm_read_display(in);
}

static bool opens_spread_rows(xm_scan *scan)
{
    return !xm_is_mark(scan->token, "[{");
}

static exm_status read_spread_rows(xm_input *in)
{
    in->any_variable = true;
    return xm_read_grid(in, &(xm_row_marks){.separation = XM_BY_GAPS});
}

static exm_status read_rows_above_words(xm_input *in)
{
    return xm_read_grid(in, &(xm_row_marks){.end = "@"});
}

static bool opens_tex_rows(xm_scan *scan)
{
    return scan->in->is_tex;
}

static exm_status read_tex_rows(xm_input *in)
{
    in->any_variable = true;
    const char *end = xm_search(in->token.start, "\\end{") ? "\\ end" : "}";
    return xm_read_grid(in,
                        &(xm_row_marks){.between = '&', .end = end, .separation = XM_BY_COMMAS});
}

static exm_status read_stream(xm_input *in)
{
    return xm_read_stream(in, false);
}

/* The MeatAxe gives an element of a field of fewer than ten one digit, and no space. */
static exm_status read_field_stream(xm_input *in)
{
    in->stated.numbered = true;
    return xm_read_stream(in, xm_small_field_order(in) < 10);
}

/* ---- Coordinates ---- */

static bool opens_sparse_rows(xm_scan *scan)
{
    return xm_first_to_open(scan->in, scan->token, XM_PHRASES("\\ [", "[ #", "[ <eol> #")) != NULL;
}

/* Singular lists every entry, zero or not. */
static exm_status read_listing(xm_input *in)
{
    in->any_variable = in->short_powers = true;
    XM_TRY(xm_read_keyed_lines(in));
    if (in->draft.count < xm_size_mul(in->draft.rows, in->draft.cols))
        return xm_malformed(in, in->token.start,
                            "the listing lacks some of its %zu x %zu entries; it may be cut off",
                            in->draft.rows, in->draft.cols);
    return EXM_OK;
}

static exm_status read_diagonal_stream(xm_input *in)
{
    const char *start = in->token.start;
    XM_TRY(xm_read_stream(in, false));
    in->heading.count =
        (xm_claimed_size){start, xm_min(in->heading.rows.value, in->heading.cols.value)};
    return xm_place_on_diagonal(in, start);
}

/* ---- The table ---- */

static const xm_hole holes[] = {
    {"rows", read_rows, .scan = scan_number},
    {"cols", read_cols, .scan = scan_number},
    {"side", read_side, .scan = scan_number},
    {"count", read_count, .scan = scan_number}, /* of the entries that are given */

    {"ring", xm_read_ring, .scan = xm_scan_ring},
    {"known", xm_read_ring, .scan = xm_scan_known_ring},
    {"ring-in-prose", xm_read_ring_in_prose, .scan = xm_scan_ring_in_prose},
    {"n", xm_read_modulus, .scan = scan_power},            /* 8 or 2^3 */
    {"modulus", xm_read_divisor, .scan = scan_expression}, /* any n or f */
    {"q", read_field_power, .scan = scan_power},           /* the order of a field, as 7 or 2^3 */
    {"order", read_field_order, .scan = scan_expression},  /* the same, as any expression */
    {"degree", read_field_degree, .scan = scan_number},    /* of that field, over a prime one */
    {"packed-f", xm_read_packed_modulus, .scan = scan_number},
    {"x", read_variable, .scan = scan_variable},
    {"any", skip_expression, .scan = scan_expression},
    {"rest-of-line", skip_rest_of_line, .scan = scan_rest_of_line},

    {"spaced", .scan = is_spaced}, /* these two stand between tokens */
    {"joined", .scan = is_joined},
    {"letter", .scan = scan_letter},
    {"name", .scan = scan_name},        /* a longer word */
    {"entry", NULL, opens_entry, true}, /* or what was meant as one */
    {"variable", NULL, is_variable_of_ring, true},
    {"terms-in-one-letter", NULL, opens_terms_in_one_letter, true},

    {"ring-before-rows", xm_read_ring, opens_ring_before_rows, true},
    {"base-ring", xm_read_base_ring, NULL, true},
    {"numbered", read_numbered, NULL, true},
    {"short-powers", allow_short_powers, NULL, true},
    {"unknown-map", read_unknown_map, NULL, true},
    {"goals", skip_goals, NULL, true},
    {"zero", read_zero, NULL, true},
    {"empty", read_empty, is_at_end, true},

    {"list", read_list, NULL, true},
    {"lists", xm_read_bare_lists, NULL, true},
    {"entries", read_entries, NULL, true}, /* a list, with or without positions */
    {"diagonal", read_diagonal, NULL, true},
    {"items", read_items, NULL, true},
    {"angles", xm_read_angles, opens_angles, true},
    {"call", xm_read_call, opens_call, true},
    {"document", xm_read_document, NULL, true},

    {"table", xm_read_table, NULL, true},
    {"labelled-table", xm_read_labelled_table, opens_labelled_table, true},
    {"julia-rows", xm_read_julia_rows, NULL, true},
    {"barred-rows", xm_read_barred_rows, opens_barred_rows, true},
    {"named-columns", xm_read_named_columns, opens_named_columns, true},
    {"dotted-rows", xm_read_dotted_rows, opens_dotted_rows, true},
    {"comma-rows", xm_read_comma_rows, opens_comma_rows, true},
    {"vectors", read_vectors, opens_vectors, true},
    {"padded-display", read_padded_display, opens_padded_display, true},
    {"spread-rows", read_spread_rows, opens_spread_rows, true},
    {"rows-above-words", read_rows_above_words, NULL, true},
    {"tex-rows", read_tex_rows, opens_tex_rows, true},
    {"stream", read_stream, NULL, true},
    {"field-stream", read_field_stream, NULL, true},

    {"keyed-lines", xm_read_keyed_lines, NULL, true},
    {"keyed-rows", xm_read_keyed_rows, NULL, true},
    {"listing", read_listing, NULL, true},
    {"triples", xm_read_triples, NULL, true},
    {"sparse-rows", xm_read_sparse_rows, opens_sparse_rows, true},
    {"compressed-rows", xm_read_compressed_rows, NULL, true},
    {"permutation", xm_read_permutation, NULL, true},
    {"diagonal-stream", read_diagonal_stream, NULL, true},
};

const xm_hole *xm_find_hole(const char *name, size_t length)
{
    const xm_hole *hole = holes;
    while (*hole->name != *name || strncmp(hole->name, name, length) != 0 || hole->name[length]) {
        hole++;
        XM_ASSERT(hole < holes + sizeof holes / sizeof *holes);
    }
    return hole;
}
