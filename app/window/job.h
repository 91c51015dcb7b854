/* Slow work off the main thread, of which only the latest request matters. */
#pragma once

#include "core/progress.h"

typedef struct
{
  /* In a thread. It may touch only @data. */
  gboolean (*work) (gpointer data, const UlpProgress *progress, GError **error);

  /* In the main thread, and never once the job is cancelled. @error is NULL if the work was done.
   */
  void (*finish) (gpointer owner, gpointer data, const GError *error);
  void (*report) (gpointer owner, const char *step, double fraction); /* may be NULL */

  GDestroyNotify free_data;
} UlpJobKind;

typedef struct UlpTask UlpTask;

/* A member of its owner, which starts it zeroed and cancels it when it is disposed. */
typedef struct
{
  UlpTask *running, *waiting;
} UlpJob;

/* Cancels what runs, and starts at once. Takes @data. */
void ulp_job_start (UlpJob *self, const UlpJobKind *kind, gpointer owner, gpointer data);

/* Starts when what runs has finished, so that a stream of requests cannot starve them all. */
void ulp_job_queue (UlpJob *self, const UlpJobKind *kind, gpointer owner, gpointer data);

void ulp_job_cancel (UlpJob *self);

static inline gboolean
ulp_job_is_running (const UlpJob *self)
{
  return self->running != NULL;
}
