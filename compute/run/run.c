#include "run/run.h"

#include "case/bind.h"
#include "config.h"
#include "core/parallel.h"
#include "exact/exact.h"
#include "run/plan.h"
#include "run/resolve.h"

/* Compiling takes most of a small run, so its builds go side by side. Large ones go in turn, so
 * that only one device holds the buffers at a time. */
enum
{
  SMALL_RUN_BYTES = 64 << 20,
  MOST_BUILDS_AT_ONCE = 6
};

typedef struct
{
  GPtrArray *devices;
  UlpLimit limit;
  UlpLaunch *launch;
  GArray *builds;
  GPtrArray **results; /* for each build */

  GMutex lock;
  GPtrArray *distinct; /* outputs, no two with the same bits */
  guint finished;
} Runner;

void
ulp_run_options_clear (UlpRunOptions *self)
{
  g_strfreev (self->settings);
  g_strfreev (self->only);
  g_strfreev (self->builds);
  g_strfreev (self->compilers);
  *self = (UlpRunOptions){ 0 };
}

/* Every strict device gives the same bits for + - * / and sqrt, so the first that works will do. */
static UlpArray *
run_setup (UlpLaunch *setup, gpointer data, GError **error)
{
  Runner *self = data;
  g_autofree char *first_failure = NULL;

  ulp_progress_report (self->limit.progress, _ ("Computing the inputs"), 0);
  for (guint i = 0; i < self->devices->len; i++)
    {
      const UlpDevice *device = self->devices->pdata[i];

      if (device->reason != NULL || device->kind->origin != ULP_ORIGIN_RUN)
        continue;

      g_autoptr (GPtrArray) results = ulp_device_run (
          device, setup, ulp_profile_names[ULP_PROFILE_STRICT],
          device->kind->get_flags (device, ULP_PROFILE_STRICT), &self->limit, error);
      if (results == NULL)
        return NULL;

      const UlpResult *result = results->pdata[0];
      if (result->status == ULP_STATUS_OK)
        return ulp_array_ref (result->outputs->pdata[0]);
      if (first_failure == NULL)
        first_failure = g_strdup (result->message);
    }
  g_set_error (error, ULP_ERROR, ULP_ERROR_KERNEL, _ ("no device ran its set-up kernel: %s"),
               first_failure != NULL ? first_failure : "");
  return NULL;
}

static gboolean
have_same_bits (gconstpointer a, gconstpointer b)
{
  gboolean same = FALSE;

  return ulp_array_compare_bits ((UlpArray *) a, (UlpArray *) b, &same, NULL) && same;
}

static void
share_outputs (Runner *self, UlpResult *result)
{
  for (guint i = 0; i < result->outputs->len; i++)
    {
      guint twin;

      if (g_ptr_array_find_with_equal_func (self->distinct, result->outputs->pdata[i],
                                            have_same_bits, &twin))
        {
          ulp_array_unref (result->outputs->pdata[i]);
          result->outputs->pdata[i] = ulp_array_ref (self->distinct->pdata[twin]);
        }
      else
        g_ptr_array_add (self->distinct, result->outputs->pdata[i]);
    }
}

static gboolean
run_build (uint64_t number, guint thread, gpointer data, GError **error)
{
  Runner *self = data;
  const UlpBuild *build = &g_array_index (self->builds, UlpBuild, number);
  g_autofree char *step
      = g_strdup_printf (_ ("Running %s.%s"), build->device->name, build->profile);

  g_mutex_lock (&self->lock);
  ulp_progress_report (self->limit.progress, step, (double) self->finished / self->builds->len);
  g_mutex_unlock (&self->lock);

  GPtrArray *results = self->results[number] = ulp_device_run (
      build->device, self->launch, build->profile, build->flags, &self->limit, error);

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  self->finished++;
  for (guint i = 0; results != NULL && i < results->len; i++)
    share_outputs (self, results->pdata[i]);
  return results != NULL;
}

static guint
count_builds_at_once (const UlpLaunch *launch)
{
  uint64_t bytes = 0;

  for (guint i = 0; i < launch->arguments->len; i++)
    bytes += ulp_array_size (ulp_launch_get_argument (launch, i)->value);
  return bytes <= SMALL_RUN_BYTES ? MIN (ulp_thread_count (), MOST_BUILDS_AT_ONCE) : 1;
}

static UlpStudy *
run_builds (Runner *self, const char *command, gboolean with_exact, GError **error)
{
  g_autoptr (UlpStudy) study = ulp_study_new (self->launch);
  g_autoptr (GPtrArray) distinct = self->distinct = g_ptr_array_new ();
  g_autofree GPtrArray **results = self->results = g_new0 (GPtrArray *, self->builds->len);
  g_autoptr (GDateTime) now = g_date_time_new_now_utc ();

  study->command = g_strdup (command);
  study->version = g_strdup (ULP_VERSION);
  study->created = g_date_time_format (now, "%Y-%m-%dT%H:%M:%SZ");

  g_mutex_init (&self->lock);
  gboolean done = ulp_parallel_for (self->builds->len, count_builds_at_once (self->launch),
                                    run_build, self, NULL, self->limit.progress, error);
  g_mutex_clear (&self->lock);
  for (guint i = 0; i < self->builds->len; i++)
    if (results[i] != NULL)
      g_ptr_array_extend_and_steal (study->results, results[i]);
  if (!done
      || (with_exact
          && (study->exact = ulp_exact_compute (self->launch, &self->limit, error)) == NULL))
    return NULL;
  return g_steal_pointer (&study);
}

static void
append_options (GString *command, const char *option, GStrv values)
{
  for (; values != NULL && *values != NULL; values++)
    {
      ulp_command_append (command, option);
      ulp_command_append (command, *values);
    }
}

static char *
describe_command (const UlpCase *spec, const UlpRunOptions *options)
{
  GString *command = g_string_new ("ulpscope run");

  ulp_command_append (command, spec->path != NULL ? spec->path : spec->name);
  append_options (command, "--set", options->settings);
  append_options (command, "--only", options->only);
  append_options (command, "--build", options->builds);
  append_options (command, "--compiler", options->compilers);
  if (options->no_exact)
    ulp_command_append (command, "--no-exact");
  return g_string_free (command, FALSE);
}

UlpStudy *
ulp_run_case (const UlpCase *spec, GPtrArray *devices, const UlpRunOptions *options,
              const UlpProgress *progress, GError **error)
{
  Runner self
      = { .devices = devices,
          .limit = { options->timeout > 0 ? options->timeout : ULP_DEFAULT_TIMEOUT, progress } };
  const UlpBindHelp help = { ulp_resolve_array, run_setup, &self };
  g_autoptr (GArray) builds = self.builds = ulp_plan_builds (
      devices, (const char *const *) options->only, (const char *const *) options->builds, error);
  g_autoptr (UlpLaunch) launch = self.launch
      = builds != NULL ? ulp_case_bind (spec, (const char *const *) options->settings, &help, error)
                       : NULL;
  g_autofree char *command = describe_command (spec, options);

  return launch != NULL ? run_builds (&self, command, !options->no_exact, error) : NULL;
}

UlpStudy *
ulp_run_again (const UlpStudy *study, GPtrArray *devices, const UlpProgress *progress,
               GError **error)
{
  g_autoptr (GArray) builds = g_array_new (FALSE, FALSE, sizeof (UlpBuild));
  Runner self = { .devices = devices,
                  .limit = { ULP_DEFAULT_TIMEOUT, progress },
                  .launch = study->launch,
                  .builds = builds };

  for (guint i = 0; i < study->results->len; i++)
    {
      const UlpResult *result = ulp_study_get_result (study, i);
      UlpBuild build
          = { ulp_devices_lookup (devices, result->device, NULL), result->profile, result->flags };
      g_autofree char *name = g_strconcat (result->device, ".", result->profile, NULL);

      if (build.device != NULL && g_str_equal (result->name, name))
        g_array_append_val (builds, build);
    }
  if (builds->len == 0)
    {
      g_set_error_literal (error, ULP_ERROR, ULP_ERROR_UNSUPPORTED,
                           _ ("None of this study’s devices is on this machine."));
      return NULL;
    }
  return run_builds (&self, study->command, study->exact != NULL, error);
}
