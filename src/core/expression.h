/* Integer expressions such as 2^127-1. */
#ifndef XM_CORE_EXPRESSION_H
#define XM_CORE_EXPRESSION_H

#include "core/status.h"

/* Evaluates the whole of `text`: decimal numbers, + - * ^ (or **), parentheses and spaces.
 * Anything else, and values or nesting past the stated limits, is EXM_PARSE_ERROR. */
exm_status xm_parse_expression(mpz_t value, const char *text);

#endif
