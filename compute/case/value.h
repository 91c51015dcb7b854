/* Reads the texts that --set and case files give for a value. Errors give the cause alone. */
#pragma once

#include "case/case.h"

/* "true" or "false", in any usual spelling. */
gboolean ulp_parse_boolean (const char *text, gboolean *truth, GError **error);

/* "50,50,100": lengths of at least 1. */
gboolean ulp_parse_lengths (const char *text, UlpShape *lengths, GError **error);

/* One number for all of @shape, or a comma list with one for each element. */
UlpArray *ulp_parse_numbers (const char *text, UlpDtype dtype, const UlpShape *shape,
                             GError **error);

/* Whether @text starts as a number, and so is not the name of a file. */
gboolean ulp_looks_like_numbers (const char *text);

/* Whether @text is none of numbers, a truth, a generator and local:BYTES. */
gboolean ulp_looks_like_file (const char *text);

#define ULP_LOCAL_PREFIX "local:"
