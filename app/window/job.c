#include "app/window/job.h"

enum
{
  REPORT_MILLISECONDS = 80
};

struct UlpTask
{
  UlpJob *job; /* NULL once it is cancelled; the owner may then be gone */
  const UlpJobKind *kind;
  gpointer owner, data;
  UlpProgress progress;
  guint reporter;

  GMutex lock; /* of what follows */
  char *step;
  double fraction;
};

static void
free_task (UlpTask *task)
{
  g_clear_handle_id (&task->reporter, g_source_remove);
  task->kind->free_data (task->data);
  g_object_unref (task->progress.cancellable);
  g_mutex_clear (&task->lock);
  g_free (task->step);
  g_free (task);
}

static void
note_progress (const char *step, double fraction, gpointer data)
{
  UlpTask *task = data;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&task->lock);

  g_free (task->step);
  task->step = g_strdup (step);
  task->fraction = fraction;
}

static gboolean
report_cb (gpointer data)
{
  UlpTask *task = data;

  g_mutex_lock (&task->lock);
  g_autofree char *step = g_steal_pointer (&task->step);
  double fraction = task->fraction;
  g_mutex_unlock (&task->lock);

  if (task->job != NULL && step != NULL)
    task->kind->report (task->owner, step, fraction);
  return G_SOURCE_CONTINUE;
}

static void
work_in_thread (GTask *thread, gpointer source, gpointer data, GCancellable *cancellable)
{
  UlpTask *task = data;
  GError *error = NULL;

  ulp_progress_set_current (&task->progress);
  gboolean done = task->kind->work (task->data, &task->progress, &error);
  ulp_progress_set_current (NULL);
  if (done)
    g_task_return_boolean (thread, TRUE);
  else
    g_task_return_error (thread, error);
}

static void launch (UlpTask *task);

static void
finished_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  UlpTask *task = data;
  g_autoptr (GError) error = NULL;

  g_task_propagate_boolean (G_TASK (result), &error);
  if (task->job != NULL)
    {
      task->job->running = NULL;
      if (task->job->waiting != NULL)
        launch (g_steal_pointer (&task->job->waiting));
      task->kind->finish (task->owner, task->data, error);
    }
  free_task (task);
  g_application_release (g_application_get_default ());
}

static void
launch (UlpTask *task)
{
  g_autoptr (GTask) thread = g_task_new (NULL, NULL, finished_cb, task);

  /* The program stays until its files are whole and its workers have gone. */
  g_application_hold (g_application_get_default ());
  task->job->running = task;
  if (task->kind->report != NULL)
    task->reporter = g_timeout_add (REPORT_MILLISECONDS, report_cb, task);
  g_task_set_task_data (thread, task, NULL);
  g_task_run_in_thread (thread, work_in_thread);
}

void
ulp_job_queue (UlpJob *self, const UlpJobKind *kind, gpointer owner, gpointer data)
{
  UlpTask *task = g_new (UlpTask, 1);

  *task = (UlpTask){ self,
                     kind,
                     owner,
                     data,
                     { g_cancellable_new (), kind->report != NULL ? note_progress : NULL, task } };
  g_mutex_init (&task->lock);
  g_clear_pointer (&self->waiting, free_task);
  if (self->running != NULL)
    self->waiting = task;
  else
    launch (task);
}

void
ulp_job_start (UlpJob *self, const UlpJobKind *kind, gpointer owner, gpointer data)
{
  ulp_job_cancel (self);
  ulp_job_queue (self, kind, owner, data);
}

void
ulp_job_cancel (UlpJob *self)
{
  g_clear_pointer (&self->waiting, free_task);
  if (self->running != NULL)
    {
      g_cancellable_cancel (self->running->progress.cancellable);
      self->running->job = NULL;
      self->running = NULL;
    }
}
