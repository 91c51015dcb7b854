/* The statistics of several pairs together, and the tightest gate that they all pass. */
#pragma once

#include "ulp/stats.h"

/* Starts zeroed. */
typedef struct
{
  uint64_t elements, differing, beyond_gate, related[ULP_NAN_MISMATCH + 1], max_steps;
  double max_ulp;
  gboolean max_is_fraction;

  /* Of the first pair beyond the gate, else the first that differs, else the first. */
  UlpStats *telling;

  /* private */
  UlpGate reach; /* of the differing elements */
} UlpTotals;

/* TRUE if @stats is now the telling one. */
gboolean ulp_totals_add (UlpTotals *self, UlpStats *stats);
void ulp_totals_clear (UlpTotals *self);

/* Each member of @gate passes every element by itself, or is infinite if no value would. FALSE if
 * there are elements that fail every gate. */
gboolean ulp_totals_find_tightest_gate (const UlpTotals *self, UlpGate *gate);

/* A sentence with that gate, as options that can be pasted. */
char *ulp_totals_describe_tightest_gate (const UlpTotals *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (UlpTotals, ulp_totals_clear)
