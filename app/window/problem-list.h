/* What compilers say of a source, a row for each thing. It hides while there is nothing.
 *
 * Signals:
 *   chosen  (line, column) of a row that is about the source itself */
#pragma once

#include "core/diagnostic.h"

#include <adwaita.h>

#define ULP_TYPE_PROBLEM_LIST (ulp_problem_list_get_type ())
G_DECLARE_FINAL_TYPE (UlpProblemList, ulp_problem_list, ULP, PROBLEM_LIST, AdwBin)

/* @problem, which may be NULL, is shown if none of @diagnostics is an error. */
void ulp_problem_list_set (UlpProblemList *self, const char *source_name,
                           const GPtrArray *diagnostics, const char *problem);
