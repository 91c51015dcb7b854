#include "ulp/totals.h"

#include "core/text.h"

#include <glib/gi18n.h>
#include <inttypes.h>
#include <math.h>

static int
rank_interest (const UlpStats *stats)
{
  return stats == NULL ? 0 : stats->beyond_gate > 0 ? 3 : stats->differing > 0 ? 2 : 1;
}

static void
extend_reach (UlpGate *reach, const UlpStats *stats)
{
  if (stats->pair->truth != NULL)
    reach->max_ulp = MAX (reach->max_ulp, stats->max_ulp);
  else
    reach->max_steps = MAX (reach->max_steps, stats->max_steps);
  reach->atol = MAX (reach->atol, stats->max_apart_absolute);
  reach->rtol = MAX (reach->rtol, stats->max_apart_relative);
}

gboolean
ulp_totals_add (UlpTotals *self, UlpStats *stats)
{
  self->elements += stats->elements;
  self->differing += stats->differing;
  self->beyond_gate += stats->beyond_gate;
  for (gsize i = 0; i < G_N_ELEMENTS (self->related); i++)
    self->related[i] += stats->related[i];
  if (stats->max_ulp > self->max_ulp)
    {
      self->max_ulp = stats->max_ulp;
      self->max_is_fraction = stats->pair->truth != NULL;
    }
  if (stats->pair->truth == NULL)
    self->max_steps = MAX (self->max_steps, stats->max_steps);
  if (stats->differing > 0)
    extend_reach (&self->reach, stats);
  if (rank_interest (stats) <= rank_interest (self->telling))
    return FALSE;
  ulp_stats_unref (self->telling);
  self->telling = ulp_stats_ref (stats);
  return TRUE;
}

void
ulp_totals_clear (UlpTotals *self)
{
  ulp_stats_unref (self->telling);
}

gboolean
ulp_totals_find_tightest_gate (const UlpTotals *self, UlpGate *gate)
{
  *gate = self->reach;
  gate->max_ulp = gate->max_ulp > (double) gate->max_steps ? gate->max_ulp : 0;

  /* The quotient was rounded to nearest, so the next double is above the true one. A difference
   * that underflows a double has no tolerance that is sure to be above it. */
  if (self->differing > 0)
    {
      gate->rtol = gate->rtol > 0 ? nextafter (gate->rtol, INFINITY) : INFINITY;
      gate->atol = gate->atol > 0 ? gate->atol : INFINITY;
    }
  return self->related[ULP_UNDECIDED] + self->related[ULP_INF_MISMATCH]
             + self->related[ULP_NAN_MISMATCH]
         == 0;
}

/* Three digits, in no locale, that read back as no less than @value. */
static UlpText
format_rounded_up (double value)
{
  UlpText digits;

  for (double trial = value;; trial = MAX (trial * 1.0005, nextafter (trial, INFINITY)))
    if (g_ascii_strtod (g_ascii_formatd (digits.text, sizeof digits.text, "%.3g", trial), NULL)
        >= value)
      return digits;
}

char *
ulp_totals_describe_tightest_gate (const UlpTotals *self)
{
  g_autoptr (GString) others = g_string_new (NULL);
  UlpGate gate;

  if (!ulp_totals_find_tightest_gate (self, &gate))
    return g_strdup (
        self->related[ULP_INF_MISMATCH] + self->related[ULP_NAN_MISMATCH] > 0
            ? _ ("No gate would pass: a NaN or an infinity stands against another value.")
            : _ ("No gate would pass: some exact values are undecided."));

  UlpText ulps = gate.max_ulp > 0 ? format_rounded_up (gate.max_ulp)
                                  : ulp_text_printf ("%" PRIu64, gate.max_steps);
  if (gate.atol > 0 && isfinite (gate.atol))
    ulp_list_append (others,
                     ulp_text_printf ("--atol %s", format_rounded_up (gate.atol).text).text);
  if (gate.rtol > 0 && isfinite (gate.rtol))
    ulp_list_append (others,
                     ulp_text_printf ("--rtol %s", format_rounded_up (gate.rtol).text).text);
  return others->len > 0 ? g_strdup_printf (
             _ ("The tightest gate that would pass is --max-ulp %s. Instead of that: %s."),
             ulps.text, others->str)
                         : g_strdup_printf (
                             _ ("The tightest gate that would pass is --max-ulp %s."), ulps.text);
}
