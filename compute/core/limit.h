/* How long one step of slow work may take, and how it is stopped sooner. */
#pragma once

#include "core/error.h"
#include "core/progress.h"

typedef struct
{
  double seconds;
  const UlpProgress *progress; /* may be NULL */
} UlpLimit;

/* The monotonic time at which a step that starts now has run out. */
static inline gint64
ulp_limit_get_deadline (const UlpLimit *self)
{
  return g_get_monotonic_time () + (gint64) (MIN (self->seconds, 1e9) * G_USEC_PER_SEC);
}

/* FALSE, with the reason, once the step is cancelled or past its @deadline. */
static inline gboolean
ulp_limit_check (const UlpLimit *self, gint64 deadline, GError **error)
{
  return ulp_progress_check (self->progress, error)
         && (g_get_monotonic_time () < deadline
             || ulp_fail (error, ULP_ERROR_KERNEL, _ ("timed out after %g s (see --timeout)"),
                          self->seconds));
}
