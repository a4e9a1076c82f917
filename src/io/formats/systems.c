/* The formats that are expressions in some system's language. Each is a spelling to write by
 * (spelling.h), and a way to read what has nothing around it. All else that the system prints is in
 * the table of grammar/prints.c. */
#include <string.h>

#include "io/grammar/grammars.h"
#include "io/spelling.h"

/* ---- What bare text is whose ---- */

static xm_fit fit_sage(const xm_input *in)
{
    if (in->token.kind != '[')
        return XM_FIT_NONE;
    xm_token close = xm_first_separator(in->token);
    xm_scan next = xm_scan_from(in, xm_next_token(close));
    if (next.token.opens_line && next.token.kind != '[')
        xm_scan_prompt(&next);
    return close.kind == ']' && next.token.kind == '[' ? XM_FIT_CERTAIN : XM_FIT_NONE;
}

static xm_fit fit_list(const xm_input *in)
{
    xm_token first = in->token, row = xm_next_token(first);
    if (xm_opens_printed_rows(first))
        return XM_FIT_CERTAIN;
    xm_fit vectors = xm_fit_short_vectors(first);
    if (vectors != XM_FIT_NONE)
        return vectors;
    if (!xm_is_mark(first, "[(") || !xm_opens_list(row))
        return first.kind == '[' && row.kind == ']' ? XM_FIT_NAMED : XM_FIT_NONE;
    xm_token separator = xm_first_separator(row), next = xm_next_token(separator);
    if (row.kind == '(' || separator.kind == ',' || next.kind == ',' ||
        xm_is_mark(xm_next_token(row), "\"'"))
        return XM_FIT_CERTAIN;
    return next.kind == ']' ? XM_FIT_NAMED : XM_FIT_NONE;
}

/* A list is of a narrower format if it has one of that format's signs, or its extension. */
static xm_fit fit_list_with(const xm_input *in, const char *const *signs)
{
    if (in->token.kind != '[' || fit_list(in) == XM_FIT_NONE)
        return XM_FIT_NONE;
    while (*signs && !xm_search(in->token.start, *signs))
        signs++;
    return *signs ? XM_FIT_CERTAIN : XM_FIT_NAMED;
}

static xm_fit fit_json(const xm_input *in)
{
    return fit_list_with(in, XM_PHRASES("\""));
}

static xm_fit fit_gap(const xm_input *in)
{
    return fit_list_with(in, XM_PHRASES("Z(", "ZObj(", "One("));
}

static exm_status read_gap(xm_input *in)
{
    return in->token.kind == '[' ? xm_read_bare_lists(in) : xm_read_dotted_rows(in);
}

static exm_status read_oscar(xm_input *in)
{
    return in->token.kind == '[' ? xm_read_display(in) : xm_read_table(in);
}

static xm_fit fit_mathematica(const xm_input *in)
{
    return in->token.kind == '{' ? XM_FIT_CERTAIN : XM_FIT_NONE;
}

static exm_status read_latex(xm_input *in)
{
    return xm_expected(in, "\\begin{pmatrix} or its like");
}

/* ---- Spellings ---- */

#define NESTED .between_entries = ", ", .between_rows = "], ["
#define IN_BRACES .between_entries = ", ", .between_rows = "}, {"
#define FLAT .between_entries = ", ", .between_rows = ", "

/* A larger modulus is written as one that may be composite, which spares a long test. */
enum { MOST_FIELD_BITS = 4096 };

static const xm_spelling list = {"[[$E]]", NESTED, XM_SPACED_TERMS, .none = "[]"};

static const xm_spelling json = {"[[$E]]", NESTED, XM_JSON_TERMS, .none = "[]"};

static const xm_spelling sage = {
    "matrix($R, [[$E]])",
    NESTED,
    XM_SPACED_TERMS,
    .empty = "matrix($R, $r, $c)",
    .integers = "ZZ",
    .rationals = "QQ",
    .residues = "Zmod($n)",
    .floats = "RDF",
    .polynomials = "$S['$x']",
    .quotient = "$S['$x'].quotient$f",
    .extension = "GF($n^$k, '$x')",
    .extension_polynomials = "GF($n^$k, '$a')['$x']",
    .comment = "  # ring: $s",
};

/* Julia's [1; 2] is no matrix, so the entries are a flat list. */
static const xm_spelling oscar = {
    "matrix($R, $r, $c, [$E])",
    FLAT,
    XM_JULIA_TERMS,
    .empty = "zero_matrix($R, $r, $c)",
    .integers = "ZZ",
    .rationals = "QQ",
    .residues = "residue_ring(ZZ, $n)[1]",
    .field = "GF($n)",
    .field_bits = MOST_FIELD_BITS,
    .floats = "RDF",
    .polynomials = "R$x",
    .quotient = "S$x",
    .extension = "F$x",
    .extension_polynomials = "R$x",
    .over_extension = "F$x, $x = finite_field($n, $k, :$x)\n$M",
    .over_extension_polynomials =
        "F$a, $a = finite_field($n, $k, :$a)\nR$x, $x = polynomial_ring(F$a, :$x)\n$M",
    .over_polynomials = "R$x, $x = polynomial_ring($S, :$x)\n$M",
    .over_quotient = "R$x, $x = polynomial_ring($S, :$x)\nS$x, _ = residue_ring(R$x, $f)\n$M",
    .comment = "  # ring: $s",
};

/* It has ZZ/n only for a prime of one word, but any quotient of a ring with no variables. */
static const xm_spelling macaulay2 = {
    "matrix($R, {{$E}})",      IN_BRACES,
    XM_SPACED_TERMS,           .empty = "matrix mutableMatrix($R, $r, $c)",
    .integers = "ZZ",          .rationals = "QQ",
    .residues = "(ZZ[]/$n)",   .field = "ZZ/$n",
    .field_bits = 62,          .floats = "RR",
    .polynomials = "$S[$x]",   .quotient = "$S[$x]/$f",
    .comment = " -- ring: $s",
};

/* Every ring of Singular's has a variable. */
static const xm_spelling singular = {
    "ring Rx = $R;\nmatrix result[$r][$c] = $E;",
    FLAT,
    XM_SPACED_TERMS,
    .empty = "ring Rx = $R;\nmatrix result[$r][$c];",
    .integers = "integer",
    .rationals = "0",
    .residues = "(integer, $n)",
    .field = "$n",
    .field_bits = 31,
    .floats = "(real, 17)",
    .scalars = "$S, x, dp",
    .polynomials = "$S, $x, dp",
    .quotient = "$S, $x, dp;\nqring Sx = std$f",
    .hides_variable = true,
    .comment = " /* ring: $s */",
};

static const xm_spelling gap = {
    "[[$E]]",
    NESTED,
    XM_SPACED_TERMS,
    .none = "[]",
    .integers = "Integers",
    .rationals = "Rationals",
    .residues = "ZmodnZ($n)",
    .field = "GF($n)",
    .field_bits = MOST_FIELD_BITS,
    .polynomials = "Indeterminate($S, \"$x\")",
    .extension = "Z($n^$k)",
    .over_residues = "$M * One($R)",
    .over_extension = "CallFuncList($x -> $M * One($x), [$R])",
    .over_polynomials = "CallFuncList($x -> $M * One($x), [$R])",
    .comment = "  # ring: $s",
};

static const xm_spelling magma = {
    "Matrix($R, [[$E]])",
    NESTED,
    XM_SPACED_TERMS,
    .empty = "Matrix($R, $r, $c, [])",
    .integers = "Integers()",
    .rationals = "RationalField()",
    .residues = "Integers($n)",
    .field = "GF($n)",
    .field_bits = MOST_FIELD_BITS,
    .floats = "RealField(17)",
    .polynomials = "R$x",
    .quotient = "S$x",
    .hides_variable = true,
    .extension = "F$x",
    .over_extension = "F$x<$x> := GF($n, $k);\nreturn $M;",
    .over_polynomials = "R$x<$x> := PolynomialRing($S);\nreturn $M;",
    .over_quotient = "R$x<$x> := PolynomialRing($S);\nS$x := quo<R$x | $f>;\nreturn $M;",
    .comment = " /* ring: $s */",
};

static const xm_spelling maple = {"Matrix([[$E]])", NESTED, XM_SPACED_TERMS,
                                  .empty = "Matrix($r, $c, [])", .comment = "  # ring: $s"};

static const xm_spelling mathematica = {"{{$E}}", IN_BRACES, XM_WOLFRAM_TERMS, .none = "{}",
                                        .comment = " (* ring: $s *)"};

static const xm_spelling maxima = {"matrix([$E]);", NESTED, XM_SPACED_TERMS,
                                   .empty = "zeromatrix($r, $c);", .comment = " /* ring: $s */"};

static const xm_spelling latex = {"\\begin{pmatrix}\n$E\n\\end{pmatrix}", " & ", " \\\\\n",
                                  XM_TEX_TERMS, .comment = " % ring: $s"};

/* ---- The formats ---- */

const xm_format xm_format_list = {
    "list", {"list"}, fit_list, xm_read_bare_lists, .spelling = &list};
const xm_format xm_format_json = {
    "json", {"json"}, fit_json, xm_read_bare_lists, .spelling = &json};
const xm_format xm_format_sage = {"sage",          {"sage"},          fit_sage,
                                  xm_read_display, .spelling = &sage, .keeps_ring = true};
const xm_format xm_format_oscar = {"oscar",    {"oscar", "jl"},    NULL,
                                   read_oscar, .spelling = &oscar, .keeps_ring = true};
const xm_format xm_format_macaulay2 = {
    "macaulay2",        {"macaulay2", "m2"},    NULL,
    xm_read_bare_lists, .spelling = &macaulay2, .keeps_ring = true};
const xm_format xm_format_singular = {
    "singular",         {"singular", "sing"},  NULL,
    xm_read_comma_rows, .spelling = &singular, .keeps_ring = true};
const xm_format xm_format_gap = {"gap",    {"gap", "g"},     fit_gap,
                                 read_gap, .spelling = &gap, .keeps_ring = true};
const xm_format xm_format_magma = {
    "magma", {"magma"}, NULL, xm_read_bare_lists, .spelling = &magma, .keeps_ring = true};
const xm_format xm_format_maple = {
    "maple", {"maple", "mpl"}, NULL, xm_read_bare_lists, .spelling = &maple, .keeps_ring = true};
const xm_format xm_format_mathematica = {
    "mathematica",      {"mathematica", "wl"},    fit_mathematica,
    xm_read_bare_lists, .spelling = &mathematica, .keeps_ring = true};
const xm_format xm_format_maxima = {"maxima",           {"maxima", "mac"},   NULL,
                                    xm_read_bare_lists, .spelling = &maxima, .keeps_ring = true};
const xm_format xm_format_latex = {"latex",    {"latex", "tex"},   NULL,
                                   read_latex, .spelling = &latex, .keeps_ring = true};
