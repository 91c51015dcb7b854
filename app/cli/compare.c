/* ulpscope compare */
#include "app/cli/cli.h"
#include "app/cli/json.h"
#include "app/cli/terminal.h"
#include "array/h5-array.h"
#include "array/npy.h"
#include "plots/report.h"
#include "run/resolve.h"
#include "ulp/sentence.h"

#include <math.h>

enum
{
  DEFAULT_TOP = 5,
  MOST_TOP = 1000000,
  BAR_WIDTH = 40
};

typedef struct
{
  UlpGate gate;
  gboolean has_gate;
  guint top;
  UlpMeasure measure;
  char *output, *png, *map;
} Options;

static void
clear_options (Options *self)
{
  g_free (self->output);
  g_free (self->png);
  g_free (self->map);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Options, clear_options)

static gboolean
is_hdf5_name (const char *path)
{
  return g_str_has_suffix (path, ".h5") || g_str_has_suffix (path, ".hdf5");
}

static gboolean
parse (UlpCall *call, Options *self, GError **error)
{
  g_autofree char *max_ulp = NULL, *atol = NULL, *rtol = NULL, *top = NULL, *measure = NULL;
  const GOptionEntry entries[] = {
    ULP_OPTION ("max-ulp", 0, &max_ulp, N_ ("Elements within this many ULP pass (0)"), "N"),
    ULP_OPTION ("atol", 0, &atol, N_ ("Elements with |A - B| <= atol + rtol * |B| pass too"), "X"),
    ULP_OPTION ("rtol", 0, &rtol, N_ ("See --atol"), "X"),
    ULP_OPTION ("top", 0, &top, N_ ("How many of the worst elements to list (5)"), "N"),
    ULP_OPTION ("output", 0, &self->output, N_ ("One of a kernel’s several outputs"), "NAME"),
    ULP_OPTION ("png", 0, &self->png, N_ ("Draw the comparison"), "FILE"),
    ULP_OPTION_MEASURE (&measure),
    ULP_OPTION ("map", 0, &self->map, N_ ("Write the distances in ULP, as .npy or .h5"), "FILE"),
    G_OPTION_ENTRY_NULL,
  };
  double count = DEFAULT_TOP;

  if (!ulp_call_parse (call, entries, error)
      || !ulp_parse_amount ("--max-ulp", max_ulp, &self->gate.max_ulp, error)
      || !ulp_parse_amount ("--atol", atol, &self->gate.atol, error)
      || !ulp_parse_amount ("--rtol", rtol, &self->gate.rtol, error)
      || !ulp_parse_amount ("--top", top, &count, error)
      || !ulp_parse_measure (measure, &self->measure, error))
    return FALSE;
  self->top = (guint) MIN (count, MOST_TOP);
  self->has_gate = max_ulp != NULL || atol != NULL || rtol != NULL;
  if (max_ulp != NULL && !ulp_dtype_parse (ULP_UINT64, max_ulp, &self->gate.max_steps))
    self->gate.max_steps = self->gate.max_ulp < 0x1p64 ? (uint64_t) self->gate.max_ulp : UINT64_MAX;
  if (self->map != NULL && !is_hdf5_name (self->map) && !g_str_has_suffix (self->map, ".npy"))
    return ulp_fail (error, ULP_ERROR_USAGE,
                     _ ("The name of a map must end in .npy or .h5, and “%s” does not"), self->map);
  return TRUE;
}

static void
print_histogram (const UlpStats *stats)
{
  g_autoptr (UlpTable) table = ulp_table_new ();
  uint64_t highest = 1;

  for (int bin = 1; bin < ULP_N_BINS; bin++)
    highest = MAX (highest, stats->histogram[bin]);
  ulp_table_add_column (table, "ULP", 'l');
  ulp_table_add_column (table, _ ("Elements"), 'r');
  ulp_table_add_column (table, "", 'l');
  for (int bin = 0; bin < ULP_N_BINS; bin++)
    {
      g_autoptr (GString) bar = g_string_new (NULL);

      if (stats->histogram[bin] == 0)
        continue;
      for (int i = 0; bin > 0 && i < BAR_WIDTH * (double) stats->histogram[bin] / (double) highest;
           i++)
        g_string_append (bar, "█");
      ulp_table_add (table, ulp_bin_label (bin, stats->pair->truth != NULL).text);
      ulp_table_add (table, ulp_text_count (stats->histogram[bin]).text);
      ulp_table_add (table, bar->str);
    }
  ulp_print ("\n");
  ulp_print_table (table);
}

static void
add_value (UlpTable *table, const UlpSide *side, uint64_t bits)
{
  ulp_table_add (table, ulp_dtype_format (side->values->dtype, bits).text);
  ulp_table_add (table, ulp_dtype_format_hex (side->values->dtype, bits).text);
}

static void
print_worst (const UlpStats *stats, guint top)
{
  const UlpPair *pair = stats->pair;
  g_autoptr (UlpTable) table = ulp_table_new ();

  ulp_table_add_column (table, _ ("Worst elements"), 'l');
  ulp_table_add_column (table, _ ("Distance"), 'r');
  for (int column = 0; column < 4; column++)
    ulp_table_add_column (table, column == 0 ? "A" : column == 2 ? "B" : "", 'l');
  for (guint i = 0; i < MIN (top, stats->worst->len); i++)
    {
      const UlpElement *element = &g_array_index (stats->worst, UlpElement, i);
      g_autofree char *position = ulp_shape_describe_position (&pair->shape, element->position);

      ulp_table_add (table, position);
      ulp_table_add (table, ulp_distance_describe (&element->distance, pair->truth != NULL).text);
      add_value (table, pair->a, element->a);
      add_value (table, pair->b, element->b);
    }
  ulp_print ("\n");
  ulp_print_table (table);
}

static void
print_stats (const UlpStats *stats, const Options *options, const char *output)
{
  const UlpPair *pair = stats->pair;
  g_autofree char *a = ulp_side_dup_label (pair->a);
  g_autofree char *b = ulp_side_dup_label (pair->b);
  g_autofree char *shape = ulp_shape_to_string (&pair->shape);
  g_autofree char *summary = ulp_stats_dup_summary (stats);

  ulp_print ("A: %s\nB: %s\n%s%s%s %s\n\n%s\n", a, b, output != NULL ? output : "",
             output != NULL ? ", " : "", ulp_dtypes[pair->dtype].name, shape, summary);
  if (stats->differing > 0)
    print_histogram (stats);
  if (stats->max_ulp > 0)
    ulp_print (_ ("\nLargest difference: %s absolute, %s relative, %s ULP at the data’s size\n"),
               ulp_text_real (stats->max_absolute).text, ulp_text_real (stats->max_relative).text,
               ulp_text_real (stats->max_scaled).text);
  if (stats->differing > 0 && options->top > 0)
    print_worst (stats, options->top);
  if (options->has_gate && stats->beyond_gate == 0)
    ulp_print ("\n%s\n", _ ("Every element passes the gate."));
  else if (options->has_gate)
    ulp_print (ngettext ("\n%s element is beyond the gate.\n",
                         "\n%s elements are beyond the gate.\n", ulp_plural (stats->beyond_gate)),
               ulp_text_count (stats->beyond_gate).text);
}

static gboolean
write_files (UlpCall *call, UlpStats *stats, const Options *options, GError **error)
{
  g_autoptr (GString) command = g_string_new ("ulpscope compare");
  g_autoptr (UlpArray) distances = ulp_distance_array_new (stats->pair);

  ulp_command_append (command, call->operands[0]);
  ulp_command_append (command, call->operands[1]);
  if (options->output != NULL)
    {
      ulp_command_append (command, "--output");
      ulp_command_append (command, options->output);
    }
  g_string_append_printf (command, " --png report.png --measure %s",
                          ulp_measure_names[options->measure]);

  UlpReport report = { .stats = stats, .measure = options->measure, .commands = command->str };
  if (options->png != NULL
      && !ulp_report_save (&report, ULP_FORMAT_PNG, options->png, &call->progress, error))
    return FALSE;
  if (options->map == NULL)
    return TRUE;
  return is_hdf5_name (options->map) ? ulp_h5_array_save (distances, options->map, "ulp", error)
                                     : ulp_npy_save (distances, options->map, error);
}

static UlpStats *
measure (UlpCall *call, UlpLocation *const *places, const char *output, const Options *options,
         GError **error)
{
  g_autoptr (UlpSide) a = ulp_location_dup_side (places[0], output, error);
  g_autoptr (UlpSide) b = a != NULL ? ulp_location_dup_side (places[1], output, error) : NULL;
  g_autoptr (UlpPair) pair = b != NULL ? ulp_pair_new (a, b, error) : NULL;

  return pair != NULL
             ? ulp_stats_compute (pair, &options->gate, options->top, &call->progress, error)
             : NULL;
}

/* With two studies and no --output, every output is compared. */
static const UlpLaunch *
find_launch_to_cover (UlpLocation *const *places, const Options *options, GError **error)
{
  gboolean both_are_studies = places[0]->study != NULL && places[1]->study != NULL;

  for (int i = 0; i < 2 && options->output == NULL; i++)
    if (places[i]->study != NULL && places[i]->study->launch->outputs->len > 1)
      {
        if (both_are_studies)
          return places[i]->study->launch;
        g_set_error (error, ULP_ERROR, ULP_ERROR_USAGE,
                     _ ("“%s” has several outputs; pick one with --output"), places[i]->path);
        break;
      }
  return NULL;
}

static void
report_members (UlpCall *call, GPtrArray *all, const UlpLaunch *launch, const Options *options)
{
  if (call->json != NULL)
    ulp_json_begin_list (call->json, "members");
  for (guint i = 0; i < all->len; i++)
    {
      const char *name = ulp_launch_get_output (launch, i)->name;

      if (call->json == NULL)
        {
          ulp_print ("%s", i > 0 ? "\n" : "");
          print_stats (all->pdata[i], options, name);
          continue;
        }
      ulp_json_begin_object (call->json, NULL);
      ulp_json_text (call->json, "name", name);
      ulp_json_stats (call->json, all->pdata[i], options->top);
      json_builder_end_object (call->json);
    }
  if (call->json != NULL)
    json_builder_end_array (call->json);
}

static UlpExit
run (UlpCall *call, GError **error)
{
  g_auto (Options) options = { 0 };
  g_autoptr (UlpLocation) a = NULL;
  g_autoptr (UlpLocation) b = NULL;
  g_autoptr (GPtrArray) all = g_ptr_array_new_with_free_func ((GDestroyNotify) ulp_stats_unref);
  UlpStats *worst = NULL;

  if (!parse (call, &options, error) || (a = ulp_location_open (call->operands[0], error)) == NULL
      || (b = ulp_location_open (call->operands[1], error)) == NULL)
    return ULP_EXIT_ERROR;

  UlpLocation *const places[] = { a, b };
  const UlpLaunch *launch = find_launch_to_cover (places, &options, error);
  for (guint i = 0; *error == NULL && i < (launch != NULL ? launch->outputs->len : 1); i++)
    {
      UlpStats *stats = measure (
          call, places, launch != NULL ? ulp_launch_get_output (launch, i)->name : options.output,
          &options, error);

      g_ptr_array_add (all, stats);
      if (stats != NULL && (worst == NULL || stats->beyond_gate > worst->beyond_gate))
        worst = stats;
    }
  if (*error != NULL || worst == NULL || !write_files (call, worst, &options, error))
    return ULP_EXIT_ERROR;

  if (call->json != NULL)
    ulp_json_stats (call->json, worst, options.top);
  if (launch != NULL)
    report_members (call, all, launch, &options);
  else if (call->json == NULL)
    print_stats (worst, &options, options.output);
  return worst->beyond_gate > 0 ? ULP_EXIT_DIFFERENT : ULP_EXIT_DONE;
}

const UlpCommand ulp_compare_command = {
  "compare",
  "A B",
  N_ ("Tell where two arrays differ; each is FILE or FILE:NAME"),
  "ulpscope compare fd.h5:gcc.strict fd.h5:opencl0.default --max-ulp 2",
  2,
  run,
};
