/* ulpscope cases */
#include "app/cli/cli.h"
#include "app/cli/json.h"
#include "app/cli/terminal.h"
#include "case/case.h"

enum
{
  LINE_WIDTH = 88
};

static void
add_case (JsonBuilder *json, const UlpCase *spec)
{
  ulp_json_begin_object (json, NULL);
  ulp_json_text (json, "name", spec->name);
  ulp_json_text (json, "title", spec->title);
  ulp_json_text (json, "story", spec->story);
  ulp_json_begin_list (json, "parameters");
  for (guint i = 0; i < spec->values->len; i++)
    {
      const UlpValue *value = spec->values->pdata[i];

      if (!value->is_parameter)
        continue;
      ulp_json_begin_object (json, NULL);
      ulp_json_text (json, "name", value->name);
      ulp_json_text (json, "description", value->description);
      ulp_json_text (json, "default", value->initial);
      json_builder_end_object (json);
    }
  json_builder_end_array (json);
  json_builder_end_object (json);
}

static void
print_wrapped (const char *text)
{
  g_auto (GStrv) words = g_strsplit (text, " ", -1);
  glong column = 0;

  for (GStrv word = words; *word != NULL; word++)
    {
      glong length = g_utf8_strlen (*word, -1) + 1;
      gboolean fits = column + length <= LINE_WIDTH;

      ulp_print ("%s %s", word == words ? " " : fits ? "" : "\n ", *word);
      column = (fits ? column : 0) + length;
    }
  ulp_print ("\n");
}

static void
print_case (const UlpCase *spec)
{
  g_autoptr (UlpTable) table = ulp_table_new ();

  ulp_print ("%s: “%s”\n", spec->name, spec->title);
  print_wrapped (spec->story);
  ulp_table_add_column (table, "", 'l');
  ulp_table_add_column (table, "", 'l');
  for (guint i = 0; i < spec->values->len; i++)
    {
      const UlpValue *value = spec->values->pdata[i];
      g_autofree char *setting
          = g_strdup_printf ("  --set %s=%s", value->name,
                             value->kind == ULP_VALUE_ARRAY ? "FILE.npy" : value->initial);
      g_autofree char *choices = g_strjoinv (", ", value->choices);
      g_autofree char *about
          = g_strdup_printf (*choices != '\0' ? "%s (%s)" : "%s%s", value->description, choices);

      if (value->is_parameter)
        {
          ulp_table_add (table, setting);
          ulp_table_add (table, about);
        }
    }
  ulp_print_table (table);
}

static UlpExit
run (UlpCall *call, GError **error)
{
  g_autoptr (GPtrArray) cases = ulp_case_list_built_in ();

  if (!ulp_call_parse (call, NULL, error))
    return ULP_EXIT_ERROR;
  if (call->json != NULL)
    {
      ulp_json_begin_list (call->json, "cases");
      for (guint i = 0; i < cases->len; i++)
        add_case (call->json, cases->pdata[i]);
      json_builder_end_array (call->json);
      return ULP_EXIT_DONE;
    }
  for (guint i = 0; i < cases->len; i++)
    {
      ulp_print ("%s", i > 0 ? "\n" : "");
      print_case (cases->pdata[i]);
    }
  return ULP_EXIT_DONE;
}

const UlpCommand ulp_cases_command = {
  "cases", "", N_ ("List the built-in cases and their parameters"), "ulpscope cases", 0, run
};
