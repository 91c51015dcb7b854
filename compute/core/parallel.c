#include "core/parallel.h"

#include <sched.h>

enum
{
  MAX_THREADS = 256
};

typedef struct
{
  UlpPieceFunc func;
  gpointer data;
  const char *step;
  const UlpProgress *progress, *inherited;
  uint64_t pieces;

  GMutex lock;
  uint64_t next;
  guint threads_started;
  uint64_t failed_piece;
  GError *error;
} Crew;

guint
ulp_thread_count (void)
{
  const char *setting = g_getenv ("ULPSCOPE_THREADS");
  guint64 count;
  cpu_set_t allowed;

  if (setting != NULL && g_ascii_string_to_unsigned (setting, 10, 1, MAX_THREADS, &count, NULL))
    return (guint) count;
  if (sched_getaffinity (0, sizeof allowed, &allowed) == 0)
    return (guint) CLAMP (CPU_COUNT (&allowed), 1, MAX_THREADS);
  return MIN (g_get_num_processors (), MAX_THREADS);
}

static gpointer
work (gpointer data)
{
  Crew *crew = data;

  ulp_progress_set_current (crew->inherited);
  g_mutex_lock (&crew->lock);
  guint thread = crew->threads_started++;
  while (crew->error == NULL && crew->next < crew->pieces)
    {
      g_autoptr (GError) error = NULL;
      uint64_t piece = crew->next++;

      if (crew->step != NULL)
        ulp_progress_report (crew->progress, crew->step, (double) piece / (double) crew->pieces);
      g_mutex_unlock (&crew->lock);
      gboolean done = ulp_progress_check (crew->progress, &error)
                      && crew->func (piece, thread, crew->data, &error);
      g_mutex_lock (&crew->lock);

      if (!done && (crew->error == NULL || piece < crew->failed_piece))
        {
          g_clear_error (&crew->error);
          crew->error = g_steal_pointer (&error);
          crew->failed_piece = piece;
        }
    }
  g_mutex_unlock (&crew->lock);
  return NULL;
}

gboolean
ulp_parallel_for (uint64_t pieces, guint threads, UlpPieceFunc func, gpointer data,
                  const char *step, const UlpProgress *progress, GError **error)
{
  Crew crew = { .func = func,
                .data = data,
                .step = step,
                .progress = progress,
                .inherited = ulp_progress_get_current (),
                .pieces = pieces };
  g_autoptr (GPtrArray) helpers = g_ptr_array_new ();

  g_mutex_init (&crew.lock);
  for (uint64_t i = 1; i < MIN (threads, pieces); i++)
    g_ptr_array_add (helpers, g_thread_new ("ulpscope-crew", work, &crew));
  work (&crew);
  for (guint i = 0; i < helpers->len; i++)
    g_thread_join (helpers->pdata[i]);
  g_mutex_clear (&crew.lock);

  if (crew.error == NULL)
    return TRUE;
  g_propagate_error (error, crew.error);
  return FALSE;
}
