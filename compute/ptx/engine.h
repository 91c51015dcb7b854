/* Runs a whole launch on all cores. */
#pragma once

#include "core/limit.h"
#include "ptx/domain.h"

typedef struct
{
  GPtrArray *values;     /* UlpArray, as the launch's outputs */
  GPtrArray *residuals;  /* the same; NULL in the IEEE domain */
  uint64_t assumed_ties; /* work-items that assumed one */
  uint64_t undecided;    /* elements */
} UlpOutcome;

/* Each of the @count @domains runs what the one before could not decide. What the last cannot
 * decide has a residual of NaN. */
gboolean ulp_engine_run (const UlpProgram *program, const UlpDomain *const *domains, guint count,
                         const UlpLimit *limit, const char *step, UlpOutcome *outcome,
                         GError **error);
