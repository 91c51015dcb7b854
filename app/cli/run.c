/* ulpscope run */
#include "run/run.h"
#include "app/cli/cli.h"
#include "app/cli/json.h"
#include "app/cli/terminal.h"
#include "core/draft.h"
#include "run/tables.h"
#include "study/file.h"
#include "ulp/sentence.h"

static void
add_outcome (JsonBuilder *json, UlpStatus status, const char *message, double seconds)
{
  ulp_json_text (json, "status", ulp_status_names[status]);
  ulp_json_text (json, "message", message);
  ulp_json_real (json, "seconds", seconds);
}

static void
add_study (JsonBuilder *json, const UlpStudy *study)
{
  g_autoptr (GPtrArray) answers = ulp_study_group_answers (study);

  ulp_json_begin_list (json, "results");
  for (guint i = 0; i < study->results->len; i++)
    {
      const UlpResult *result = ulp_study_get_result (study, i);

      ulp_json_begin_object (json, NULL);
      ulp_json_text (json, "name", result->name);
      add_outcome (json, result->status, result->message, result->seconds);
      ulp_json_text (json, "origin", ulp_origin_names[result->origin]);
      ulp_json_text (json, "flags", result->flags);
      json_builder_end_object (json);
    }
  json_builder_end_array (json);

  ulp_json_begin_list (json, "answers");
  for (guint i = 0; i < answers->len; i++)
    {
      const GPtrArray *members = answers->pdata[i];

      ulp_json_begin_list (json, NULL);
      for (guint j = 0; j < members->len; j++)
        ulp_json_text (json, NULL, ((const UlpResult *) members->pdata[j])->name);
      json_builder_end_array (json);
    }
  json_builder_end_array (json);

  if (study->exact != NULL)
    {
      ulp_json_begin_object (json, "exact");
      add_outcome (json, study->exact->status, study->exact->message, study->exact->seconds);
      ulp_json_count (json, "assumed_ties", study->exact->assumed_ties);
      ulp_json_count (json, "undecided", study->exact->undecided);
      json_builder_end_object (json);
    }
}

static void
print_notes (const UlpStudy *study, GPtrArray *devices)
{
  g_auto (GStrv) notes = ulp_study_dup_notes (study);
  g_autoptr (GString) missing = g_string_new (NULL);

  for (GStrv note = notes; *note != NULL; note++)
    ulp_print ("%s\n", *note);
  for (guint i = 0; i < devices->len; i++)
    {
      const UlpDevice *device = devices->pdata[i];

      if (device->reason != NULL)
        ulp_list_append (missing, device->name);
    }
  if (missing->len > 0)
    ulp_print (_ ("Not available: %s. “ulpscope devices” says why.\n"), missing->str);
  if (*notes != NULL || missing->len > 0)
    ulp_print ("\n");
}

/* The widest pair of answers, then which is closest. */
static char *
dup_conclusion (const UlpOverview *overview)
{
  g_autofree char *verdict = ulp_overview_dup_verdict (overview);
  GString *text = g_string_new (NULL);
  guint a, b;

  ulp_overview_get_widest_pair (overview, &a, &b);
  if (a != b)
    {
      const UlpStats *stats = ulp_overview_peek (overview, a, b);
      g_autofree char *summary = ulp_stats_dup_summary (stats);
      g_autofree char *name_a = ulp_side_dup_label (stats->pair->a);
      g_autofree char *name_b = ulp_side_dup_label (stats->pair->b);

      g_string_append_printf (text,
                              overview->answers > 2 ? _ ("Furthest apart are %s and %s:\n")
                                                    : _ ("%s against %s:\n"),
                              name_a, name_b);
      g_string_append_printf (text, "%s\n", summary);
    }
  if (overview->answers == 1 && overview->entries[0].members->len > 1)
    g_string_append_printf (text, "%s\n", _ ("All results are identical, bit for bit."));
  g_string_append (text, verdict);
  return g_strchomp (g_string_free (text, FALSE));
}

static gboolean
describe_outputs (UlpCall *call, UlpStudy *study, GError **error)
{
  g_autoptr (GString) summary = g_string_new (NULL);

  for (guint output = 0; output < study->launch->outputs->len; output++)
    {
      g_autoptr (UlpOverview) overview = ulp_overview_new (study, output);

      if (!ulp_overview_measure_all (overview, &call->progress, error))
        return FALSE;

      g_autofree char *subject = ulp_overview_dup_subject (overview);
      g_autofree char *heading = ulp_overview_dup_heading (overview);
      g_autofree char *conclusion = dup_conclusion (overview);
      g_autoptr (UlpTable) table = ulp_tabulate_answers (overview);
      ulp_say (summary, "%s", conclusion);
      if (call->json == NULL)
        {
          ulp_print ("%s%s\n%s\n\n", output > 0 ? "\n" : "", subject, heading);
          ulp_print_table (table);
          ulp_print (*conclusion != '\0' ? "\n%s\n" : "%s", conclusion);
        }
    }
  if (call->json != NULL)
    ulp_json_text (call->json, "summary", g_strdelimit (summary->str, "\n", ' '));
  return TRUE;
}

static gboolean
check_any_result (const UlpStudy *study, const char *path, GError **error)
{
  g_autoptr (GPtrArray) answers = ulp_study_group_answers (study);

  if (answers->len > 0)
    return TRUE;
  ulp_print_log (ulp_study_get_result (study, 0)->log);
  return ulp_fail (error, ULP_ERROR_KERNEL,
                   _ ("No result was made, so “%s” was not written. %s: %s"), path,
                   ulp_study_get_result (study, 0)->name, ulp_study_get_result (study, 0)->message);
}

static gboolean
parse (UlpCall *call, UlpRunOptions *options, char **path, GError **error)
{
  g_autofree char *timeout = NULL;
  const GOptionEntry entries[] = {
    ULP_OPTION ("out", 'o', path, N_ ("The study to write"), "STUDY.h5"),
    ULP_OPTION_LIST ("set", &options->settings,
                     N_ ("A parameter: a number, a list, true, false or an array"), "NAME=VALUE"),
    ULP_OPTION_LIST ("only", &options->only, N_ ("The results to make, such as 'gcc.*'"), "GLOB"),
    ULP_OPTION_LIST ("build", &options->builds, N_ ("One more result, with exactly these flags"),
                     "NAME=DEVICE:FLAGS"),
    ULP_OPTION_LIST ("compiler", &options->compilers,
                     N_ ("One more CPU device, such as gcc13=/usr/bin/gcc-13"), "NAME=PATH"),
    { "no-exact", 0, 0, G_OPTION_ARG_NONE, &options->no_exact,
      N_ ("Do not compute the exact values"), NULL },
    ULP_OPTION ("timeout", 0, &timeout,
                N_ ("Give up on a compiler, a launch or the exact values after this long (120)"),
                "SECONDS"),
    G_OPTION_ENTRY_NULL,
  };

  if (!ulp_call_parse (call, entries, error)
      || !ulp_parse_amount ("--timeout", timeout, &options->timeout, error))
    return FALSE;
  if (timeout != NULL && options->timeout == 0)
    options->timeout = G_MAXDOUBLE;
  return *path != NULL
         || ulp_fail (error, ULP_ERROR_USAGE, _ ("Name the study to write, as in: -o study.h5"));
}

static UlpExit
run (UlpCall *call, GError **error)
{
  g_auto (UlpRunOptions) options = { 0 };
  g_autofree char *path = NULL;
  g_autoptr (UlpCase) spec = NULL;
  g_autoptr (GPtrArray) devices = NULL;
  g_autoptr (UlpStudy) study = NULL;

  if (!parse (call, &options, &path, error)
      || (spec = ulp_case_open (call->operands[0], error)) == NULL || !ulp_draft_check (path, error)
      || (devices
          = ulp_devices_find ((const char *const *) options.compilers, &call->progress, error))
             == NULL
      || (study = ulp_run_case (spec, devices, &options, &call->progress, error)) == NULL)
    return ULP_EXIT_ERROR;

  if (call->json != NULL)
    add_study (call->json, study);
  else
    print_notes (study, devices);
  return check_any_result (study, path, error) && ulp_study_save (study, path, error)
                 && describe_outputs (call, study, error)
             ? ULP_EXIT_DONE
             : ULP_EXIT_ERROR;
}

const UlpCommand ulp_run_command = {
  "run",
  "CASE -o STUDY.h5",
  N_ ("Run a case on every device, and store the results"),
  "ulpscope run fd-step --set size=20,20,40 --build o3='gcc:-O3 -march=native' -o fd.h5",
  1,
  run,
};
