#include "core/progress.h"

enum
{
  QUIET_MICROSECONDS = 300 * 1000
};

static _Thread_local const UlpProgress *current;

void
ulp_progress_set_current (const UlpProgress *self)
{
  current = self;
}

const UlpProgress *
ulp_progress_get_current (void)
{
  return current;
}

UlpChore
ulp_chore_start (const char *step)
{
  return (UlpChore){ step, g_get_monotonic_time () };
}

gboolean
ulp_chore_advance (const UlpChore *self, guint64 done, guint64 total, GError **error)
{
  if (g_get_monotonic_time () - self->start >= QUIET_MICROSECONDS)
    ulp_progress_report (current, self->step, (double) done / (double) MAX (total, 1));
  return ulp_progress_check (current, error);
}
