/* A study in tables and notes, for the terminal and for reports alike. */
#pragma once

#include "core/table.h"
#include "run/overview.h"

/* Each answer with its members, its distance from the first, and its error against `exact`.
 * Everything must have been measured. */
UlpTable *ulp_tabulate_answers (const UlpOverview *overview);

/* The worst elements, with the values of both sides. */
UlpTable *ulp_tabulate_worst (const UlpStats *stats, guint most);

/* Each device with its compiler, and the flags of its results. */
UlpTable *ulp_tabulate_devices (const UlpStudy *study);

/* Lines about what failed, was skipped or is emulated. Results with one message share a line. */
GStrv ulp_study_dup_notes (const UlpStudy *study);

/* "fd-step: out, float32 (50, 50, 100)" */
char *ulp_overview_dup_subject (const UlpOverview *overview);

/* How a result was built, and all that the compiler and the kernel said. */
char *ulp_result_dup_log (const UlpResult *result);
