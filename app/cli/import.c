/* ulpscope import */
#include "run/import.h"
#include "app/cli/cli.h"
#include "app/cli/json-findings.h"
#include "app/cli/terminal.h"
#include "run/tables.h"
#include "study/file.h"
#include "ulp/sentence.h"

static gboolean
is_among (GStrv names, const UlpResult *result)
{
  return g_strv_contains ((const char *const *) names, result->name);
}

/* The first of an answer's results that the study had before, or NULL. */
static const UlpResult *
find_earlier (const UlpEntry *answer, GStrv imported)
{
  for (guint i = 0; i < answer->members->len; i++)
    if (!is_among (imported, answer->members->pdata[i]))
      return answer->members->pdata[i];
  return NULL;
}

/* How the result called @name stands to the nearest of the earlier ones. */
static void
say_nearest (GString *text, const UlpOverview *overview, const char *name, GStrv imported)
{
  const UlpResult *nearest = NULL;
  const UlpStats *least = NULL;
  guint own = ulp_overview_find (overview, name);

  if ((nearest = find_earlier (&overview->entries[own], imported)) != NULL)
    {
      ulp_say (text, _ ("%s (imported) has the bits of %s."), name, nearest->name);
      return;
    }
  for (guint other = 0; other < overview->answers; other++)
    {
      const UlpResult *earlier = find_earlier (&overview->entries[other], imported);
      const UlpStats *stats = ulp_overview_peek (overview, MIN (own, other), MAX (own, other));

      if (earlier != NULL && (least == NULL || stats->differing < least->differing))
        {
          nearest = earlier;
          least = stats;
        }
    }
  if (least != NULL)
    {
      g_autofree char *summary = ulp_stats_dup_summary (least);

      ulp_say (text, _ ("%s (imported) is nearest to %s: %s"), name, nearest->name, summary);
    }
}

static gboolean
describe_output (UlpCall *call, UlpStudy *study, guint output, GStrv imported, GString *summary,
                 GError **error)
{
  g_autoptr (UlpOverview) overview = ulp_overview_new (study, output);

  if (!ulp_overview_measure_all (overview, &call->progress, error))
    return FALSE;
  if (call->json == NULL)
    {
      g_autofree char *subject = ulp_overview_dup_subject (overview);
      g_autofree char *heading = ulp_overview_dup_heading (overview);
      g_autoptr (UlpTable) table = ulp_tabulate_answers (overview);

      ulp_print ("%s%s\n%s\n\n", output > 0 ? "\n" : "", subject, heading);
      ulp_print_table (table);
      ulp_print ("\n");
    }
  for (GStrv name = imported; *name != NULL; name++)
    {
      g_autoptr (GString) line = g_string_new (NULL);

      say_nearest (line, overview, *name, imported);
      ulp_say (summary, "%s", line->str);
      if (call->json == NULL)
        ulp_print ("%s\n", line->str);
    }
  return TRUE;
}

static void
report_results (UlpCall *call, const UlpStudy *study, GStrv imported)
{
  if (call->json != NULL)
    ulp_json_begin_list (call->json, "results");
  for (guint i = 0; i < study->results->len; i++)
    {
      const UlpResult *result = ulp_study_get_result (study, i);

      if (!is_among (imported, result))
        continue;
      if (*result->message != '\0')
        ulp_print_error (result->message);
      if (call->json == NULL)
        continue;
      ulp_json_begin_object (call->json, NULL);
      ulp_json_text (call->json, "name", result->name);
      ulp_json_text (call->json, "status", ulp_status_names[result->status]);
      ulp_json_text (call->json, "message", result->message);
      ulp_json_text (call->json, "origin", ulp_origin_names[result->origin]);
      json_builder_end_object (call->json);
    }
  if (call->json != NULL)
    {
      json_builder_end_array (call->json);
      ulp_json_answers (call->json, study);
    }
}

static UlpExit
run (UlpCall *call, GError **error)
{
  g_autofree char *dtype = NULL, *shape = NULL;
  UlpImport import = { 0 };
  const GOptionEntry options[] = {
    ULP_OPTION ("dtype", 0, &dtype, N_ ("The type of raw binary or text; by default, the output’s"),
                "TYPE"),
    ULP_OPTION ("shape", 0, &shape, N_ ("Reshape the arrays; flat ones take the output’s shape"),
                "Z,Y,X"),
    { "replace", 0, 0, G_OPTION_ARG_NONE, &import.replace,
      N_ ("Replace results that were imported before"), NULL },
    G_OPTION_ENTRY_NULL,
  };

  if (!ulp_call_parse (call, options, error) || !ulp_form_parse (&import.form, dtype, shape, error))
    return ULP_EXIT_ERROR;
  import.assignments = (const char *const *) call->operands + 1;

  g_auto (GStrv) imported = ulp_import (call->operands[0], &import, &call->progress, error);
  g_autoptr (UlpStudy) study = imported != NULL ? ulp_study_load (call->operands[0], error) : NULL;
  g_autoptr (GString) summary = g_string_new (NULL);
  if (study == NULL)
    return ULP_EXIT_ERROR;

  report_results (call, study, imported);
  for (guint output = 0; output < study->launch->outputs->len; output++)
    if (!describe_output (call, study, output, imported, summary, error))
      return ULP_EXIT_ERROR;
  if (call->json != NULL)
    ulp_json_text (call->json, "summary", summary->str);
  return ULP_EXIT_DONE;
}

const UlpCommand ulp_import_command = {
  "import",
  "STUDY.h5 NAME=ARRAY...",
  N_ ("Add arrays that were computed elsewhere to a study, as results"),
  "ulpscope import up.h5 torch-cpu=cpu.npy torch-gpu=gpu.safetensors:out",
  2,
  run,
};
