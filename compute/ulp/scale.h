/* What a heatmap shows of each element, and the levels into which that is sorted. A higher level
 * is a worse element, so the maximum of levels is the level of the worst. */
#pragma once

#include "ulp/stats.h"

typedef enum
{
  ULP_MEASURE_ULP,
  ULP_MEASURE_SIGNED,
  ULP_MEASURE_SCALED,
  ULP_MEASURE_ABSOLUTE,
  ULP_MEASURE_RELATIVE,
  ULP_MEASURE_VALUE_A,
  ULP_MEASURE_VALUE_B,
  ULP_N_MEASURES
} UlpMeasure;

/* As --measure spells them. NULL-terminated. */
extern const char *const ulp_measure_names[];

/* Between these lie the bins, from 1 up. Signed bin n is level 2n - 1 below zero and 2n above.
 * Values spread evenly from 1 to ULP_LEVEL_TOP_VALUE. */
enum
{
  ULP_LEVEL_SAME = 0,
  ULP_LEVEL_TOP_VALUE = 253,
  ULP_LEVEL_UNDECIDED = 254,
  ULP_LEVEL_MISMATCH = 255,
};

typedef struct
{
  UlpMeasure measure;
  gboolean fractional;
  UlpDtype dtype;
  double typical;
  double limits[ULP_BIN_LAST_FINITE + 1]; /* the largest size in each bin */
  double low, high;                       /* of values */
} UlpScale;

const char *ulp_measure_get_title (UlpMeasure measure);

static inline gboolean
ulp_measure_is_value (UlpMeasure measure)
{
  return measure >= ULP_MEASURE_VALUE_A;
}

/* Absolute differences and values need a pass over the pair, to find their range. */
gboolean ulp_scale_init (UlpScale *self, UlpMeasure measure, const UlpPair *pair,
                         const UlpProgress *progress, GError **error);

/* The measure of one element; NaN if it has none. */
double ulp_scale_get_number (const UlpScale *self, const UlpDistance *distance);

guint8 ulp_scale_get_level (const UlpScale *self, const UlpDistance *distance);

/* The first element from @i on, and before @end, that may have a level or a number; else @end. */
static inline uint64_t
ulp_scale_skip_quiet (const UlpScale *self, const UlpBlock *block, uint64_t i, uint64_t end)
{
  return ulp_measure_is_value (self->measure) ? i : ulp_block_skip_same (block, i, end);
}

/* The range of a bin, or "identical". */
UlpText ulp_scale_get_label (const UlpScale *self, int bin);
