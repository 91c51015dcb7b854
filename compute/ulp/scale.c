#include "ulp/scale.h"

#include "core/parallel.h"

#include <glib/gi18n.h>
#include <math.h>

const char *const ulp_measure_names[]
    = { "ulp", "signed", "scaled", "absolute", "relative", "a", "b", NULL };

const char *
ulp_measure_get_title (UlpMeasure measure)
{
  static const char *const titles[ULP_N_MEASURES] = {
    N_ ("ULP"),      N_ ("Signed ULP"),  N_ ("Scaled ULP"),  N_ ("Absolute"),
    N_ ("Relative"), N_ ("Values of A"), N_ ("Values of B"),
  };

  return measure == ULP_MEASURE_CAUSE ? _ ("Cause") : _ (titles[measure]);
}

/* The measure of one element; NaN if it has none. */
static double
get_number (const UlpScale *self, const UlpDistance *distance)
{
  if (ulp_measure_is_value (self->measure))
    return self->measure == ULP_MEASURE_VALUE_A ? distance->a : distance->b;
  if (ulp_distance_is_mismatch (distance) || distance->relation == ULP_UNDECIDED)
    return NAN;

  switch (self->measure)
    {
    case ULP_MEASURE_SIGNED:
      return distance->ulps;
    case ULP_MEASURE_SCALED:
      return ulp_distance_scaled (distance, self->dtype, self->typical);
    case ULP_MEASURE_ABSOLUTE:
      return distance->absolute;
    case ULP_MEASURE_RELATIVE:
      return ulp_distance_relative (distance);
    default:
      return fabs (distance->ulps);
    }
}

static guint8
level_of_value (const UlpScale *self, double value)
{
  if (!isfinite (value))
    return ULP_LEVEL_MISMATCH;

  /* Halves, since the whole range may be too wide for a double. */
  double share = self->high > self->low
                     ? (value / 2 - self->low / 2) / (self->high / 2 - self->low / 2)
                     : 0.5;
  return (guint8) (1.5 + (share > 0 ? MIN (share, 1) : 0) * (ULP_LEVEL_TOP_VALUE - 1));
}

static guint8
get_level (const UlpScale *self, const UlpDistance *distance)
{
  if (ulp_measure_is_value (self->measure))
    return level_of_value (self, get_number (self, distance));
  if (distance->relation != ULP_APART)
    return ulp_distance_is_mismatch (distance)   ? ULP_LEVEL_MISMATCH
           : distance->relation == ULP_UNDECIDED ? ULP_LEVEL_UNDECIDED
                                                 : ULP_LEVEL_SAME;

  double number = get_number (self, distance);
  int bin = ulp_bin_among (self->limits, fabs (number));
  return (guint8) (self->measure == ULP_MEASURE_SIGNED ? 2 * bin - (number < 0) : bin);
}

/* The first element from @i on that may have a level or a number; else the block's count. */
static uint64_t
skip_quiet (const UlpScale *self, const UlpBlock *block, uint64_t i)
{
  return ulp_measure_is_value (self->measure) ? i : ulp_block_skip_same (block, i, block->count);
}

/* The commonest picture, ULPs between float32 results, in a loop that vectorises. Returns FALSE if
 * it met a NaN or an infinity, whose levels it gets wrong. */
static gboolean
sort_finite_floats (const uint32_t *a, const uint32_t *b, uint64_t count, guint8 *levels)
{
  const uint32_t size_bits = 0x7fffffff, infinity = 0x7f800000;
  uint32_t limits[ULP_BIN_LAST_FINITE], special = 0;

  for (int bin = 0; bin < ULP_BIN_LAST_FINITE; bin++)
    limits[bin] = (uint32_t) ulp_bin_limits[bin];
#pragma omp simd reduction(| : special)
  for (uint64_t i = 0; i < count; i++)
    {
      uint32_t size_a = a[i] & size_bits, size_b = b[i] & size_bits, level = 0;
      uint32_t steps = (a[i] ^ b[i]) > size_bits ? size_a + size_b
                       : size_a > size_b         ? size_a - size_b
                                                 : size_b - size_a;

      special |= (size_a >= infinity) | (size_b >= infinity);
#pragma GCC unroll 8
      for (int bin = 0; bin < ULP_BIN_LAST_FINITE; bin++)
        level += steps > limits[bin];
      levels[i] = (guint8) level;
    }
  return special == 0;
}

void
ulp_scale_sort_block (const UlpScale *self, const UlpBlock *block, guint8 *levels, double *numbers)
{
  if (self->measure == ULP_MEASURE_ULP && self->dtype == ULP_FLOAT32 && !self->fractional
      && numbers == NULL && sort_finite_floats (block->a, block->b, block->count, levels))
    return;
  for (uint64_t i = 0; (i = skip_quiet (self, block, i)) < block->count; i++)
    {
      UlpDistance distance = ulp_block_measure (block, i);

      levels[i] = get_level (self, &distance);
      if (numbers != NULL)
        numbers[i] = get_number (self, &distance);
    }
}

/* A map from a file may name a cause that is not there, which explains nothing. */
gboolean
ulp_scale_sort_causes (const UlpPair *pair, const UlpBox *box, guint8 *levels, GError **error)
{
  uint64_t count = ulp_shape_count (&box->size);
  g_autofree guint16 *marks = g_new (guint16, count);

  if (!ulp_array_read (pair->causes, box, marks, error))
    return FALSE;
  for (uint64_t i = 0; i < count; i++)
    {
      guint cause = (guint) marks[i] - ULP_MAP_FIRST_CAUSE;

      levels[i] = marks[i] == ULP_MAP_SAME    ? ULP_LEVEL_SAME
                  : cause < pair->cause_count ? ulp_cause_level (cause)
                                              : ULP_LEVEL_MISMATCH;
    }
  return TRUE;
}

UlpText
ulp_scale_get_label (const UlpScale *self, int bin)
{
  if (bin == ULP_BIN_SAME || bin == ULP_BIN_MISMATCH || self->measure < ULP_MEASURE_ABSOLUTE)
    return ulp_bin_label (bin, self->fractional
                                   || (self->measure == ULP_MEASURE_SCALED && bin != ULP_BIN_SAME));
  return bin == ULP_BIN_LAST_FINITE ? ulp_text_printf ("> %.1g", self->limits[bin - 1])
                                    : ulp_text_printf ("≤ %.1g", self->limits[bin]);
}

typedef struct
{
  UlpBlock block;
  double low, high;
} Range;

typedef struct
{
  const UlpScale *scale;
  const UlpPair *pair;
  UlpSlabs slabs;
  Range *ranges; /* one for each thread */
} RangePass;

static gboolean
widen_range (uint64_t number, guint thread, gpointer data, GError **error)
{
  RangePass *pass = data;
  Range *range = &pass->ranges[thread];
  UlpBox slab = ulp_slabs_get (&pass->slabs, number);

  if (!ulp_block_read (&range->block, pass->pair, &slab, error))
    return FALSE;

  uint64_t count = range->block.count;
  double low = range->low, high = range->high;
  for (uint64_t i = 0; (i = skip_quiet (pass->scale, &range->block, i)) < count; i++)
    {
      UlpDistance distance = ulp_block_measure (&range->block, i);
      double value = get_number (pass->scale, &distance);

      if (isfinite (value))
        {
          low = MIN (low, value);
          high = MAX (high, value);
        }
    }
  range->low = low;
  range->high = high;
  return TRUE;
}

static gboolean
find_range (UlpScale *self, const UlpPair *pair, const UlpProgress *progress, GError **error)
{
  guint threads = ulp_thread_count ();
  g_autofree Range *ranges = g_new0 (Range, threads);
  RangePass pass = { self, pair, ulp_slabs_of (&pair->shape), ranges };

  self->low = INFINITY;
  self->high = -INFINITY;
  for (guint i = 0; i < threads; i++)
    ranges[i] = (Range){ .low = self->low, .high = self->high };

  gboolean done
      = ulp_parallel_for (pass.slabs.count, threads, widen_range, &pass, NULL, progress, error);
  for (guint i = 0; i < threads; i++)
    {
      self->low = MIN (self->low, ranges[i].low);
      self->high = MAX (self->high, ranges[i].high);
      ulp_block_clear (&ranges[i].block);
    }
  if (self->low > self->high)
    self->low = self->high = 0;
  return done;
}

/* 1, 3, 10, 30 and so on, for steps 0, 1, 2, 3. */
static double
half_decade (int step)
{
  return pow (10, floor (step / 2.0)) * (step % 2 != 0 ? 3 : 1);
}

/* Limits that end just below the largest difference, so that it gets the last bin. */
static void
set_absolute_limits (UlpScale *self)
{
  int top = self->high > 0 ? 2 * (int) ceil (log10 (self->high)) : 0;

  while (self->high > 0 && half_decade (top - 1) >= self->high)
    top--;
  for (int bin = 1; bin < ULP_BIN_LAST_FINITE; bin++)
    self->limits[bin] = half_decade (top - ULP_BIN_LAST_FINITE + bin);
}

/* Limits that start at the type's precision, and widen as they rise. */
static void
set_relative_limits (UlpScale *self)
{
  static const int steps[ULP_BIN_LAST_FINITE] = { 0, 0, 1, 2, 4, 6, 10 };
  int first = ulp_dtype_is_float (self->dtype)
                  ? 2 * (int) floor (log10 (ulp_dtype_spacing (self->dtype, 1)))
                  : -12;

  for (int bin = 1; bin < ULP_BIN_LAST_FINITE; bin++)
    self->limits[bin] = half_decade (first + steps[bin]);
}

/* Stops at the first number, which is nearly always the first element. */
static gboolean
check_all_nan (UlpScale *self, const UlpPair *pair, const UlpProgress *progress, GError **error)
{
  UlpSlabs slabs = ulp_slabs_of (&pair->shape);
  g_auto (UlpBlock) block = { 0 };

  self->is_all_nan = ulp_shape_count (&pair->shape) > 0 && pair->typical == 0;
  for (uint64_t number = 0; self->is_all_nan && number < slabs.count; number++)
    {
      UlpBox slab = ulp_slabs_get (&slabs, number);

      if (!ulp_progress_check (progress, error) || !ulp_block_read (&block, pair, &slab, error))
        return FALSE;
      for (uint64_t i = 0; self->is_all_nan && i < block.count; i++)
        {
          UlpDistance distance = ulp_block_measure (&block, i);

          self->is_all_nan = isnan (distance.a) && isnan (distance.b);
        }
    }
  return TRUE;
}

const char *
ulp_scale_get_remark (const UlpScale *self)
{
  return self->is_all_nan ? _ ("Every element is NaN.") : "";
}

gboolean
ulp_scale_init (UlpScale *self, UlpMeasure measure, const UlpPair *pair,
                const UlpProgress *progress, GError **error)
{
  *self = (UlpScale){ .measure = measure,
                      .fractional = pair->truth != NULL,
                      .dtype = pair->dtype,
                      .typical = pair->typical,
                      .cause_count = pair->cause_count };
  memcpy (self->limits, ulp_bin_limits, sizeof self->limits);

  if ((measure == ULP_MEASURE_ABSOLUTE || ulp_measure_is_value (measure))
      && !find_range (self, pair, progress, error))
    return FALSE;
  if (measure == ULP_MEASURE_ABSOLUTE)
    set_absolute_limits (self);
  if (measure == ULP_MEASURE_RELATIVE)
    set_relative_limits (self);
  return check_all_nan (self, pair, progress, error);
}
