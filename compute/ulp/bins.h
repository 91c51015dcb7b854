/* The logarithmic bins of ULP distances that histograms and heatmaps share. */
#pragma once

#include "ulp/distance.h"

enum
{
  ULP_BIN_SAME,
  ULP_BIN_LAST_FINITE = 7,
  ULP_BIN_MISMATCH,
  ULP_N_BINS,
};

/* The largest distance in each finite bin; the last is infinite. */
extern const double ulp_bin_limits[ULP_BIN_LAST_FINITE + 1];

/* The bin, from 1 up, of a differing element of this @size. */
static inline int
ulp_bin_among (const double *limits, double size)
{
  int bin = 1;

  for (int below = 1; below < ULP_BIN_LAST_FINITE; below++)
    bin += size > limits[below];
  return bin;
}

static inline int
ulp_bin_of (const UlpDistance *distance)
{
  if (distance->relation != ULP_APART)
    return ulp_distance_is_mismatch (distance) ? ULP_BIN_MISMATCH : ULP_BIN_SAME;
  return ulp_bin_among (ulp_bin_limits, ABS (distance->ulps));
}

/* "3–4" for whole distances, "≤ 4" for fractions. */
UlpText ulp_bin_label (int bin, gboolean fractional);

/* Just the bin's upper limit. */
UlpText ulp_bin_short_label (int bin);
