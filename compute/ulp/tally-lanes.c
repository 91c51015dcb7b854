/* What statistics and maps draw from stretches. Compiled once for each level of simd.h. */
#include "ulp/lanes-private.h"

enum
{
  SHORT_ROW = 16, /* up to here, a vector loop costs more than it saves */
  LONG_ROW = 1 << 14
};

/* Sizes are never negative, so their bits are in the order of their values. */
INLINE int64_t
larger_bits (int64_t bits, double size)
{
  return MAX (bits, (int64_t) ulp_double_to_bits (size));
}

static UlpLargest
find_largest (const UlpStretch *self, double spacing)
{
  /* The reciprocal of a tiny power of two overflows, so that is applied in two exact steps. */
  const double boost = spacing < 0x1p-1000 ? 0x1p100 : 1, scale = 1 / (spacing * boost);
  const size_t count = self->count;
  int64_t ulps = 0, absolute = 0, relative = 0, scaled = 0, apart_absolute = 0, apart_relative = 0;
  uint64_t steps = 0, sum = 0;

  for (size_t i = 0; i < count; i++)
    {
      double size = fabs (self->ulps[i]), gap = self->absolute[i];
      double quotient = gap / fabs (self->b[i]), share = quotient > 0 ? quotient : 0;
      double at_typical = gap * scale * boost;

      steps = MAX (steps, self->steps[i]);
      sum += self->steps[i];
      ulps = larger_bits (ulps, size);
      absolute = larger_bits (absolute, gap);
      relative = larger_bits (relative, share);
      scaled = larger_bits (scaled, MIN (at_typical, size));
      apart_absolute = larger_bits (apart_absolute, self->steps[i] != 0 ? gap : 0);
      apart_relative = larger_bits (apart_relative, self->steps[i] != 0 ? share : 0);
    }
  return (UlpLargest){ steps,
                       sum,
                       ulp_double_from_bits ((uint64_t) ulps),
                       ulp_double_from_bits ((uint64_t) absolute),
                       ulp_double_from_bits ((uint64_t) relative),
                       ulp_double_from_bits ((uint64_t) scaled),
                       ulp_double_from_bits ((uint64_t) apart_absolute),
                       ulp_double_from_bits ((uint64_t) apart_relative) };
}

static guint
count_beyond (const UlpStretch *self, const UlpGate *gate, gboolean fractional)
{
  /* No size is at most a NaN, which turns a rule off. */
  const double max_ulp = fractional ? gate->max_ulp : NAN, rtol = gate->rtol;
  const double atol = gate->atol > 0 || rtol > 0 ? gate->atol : NAN;
  const uint64_t max_steps = fractional ? 0 : gate->max_steps;
  const size_t count = self->count;
  uint64_t beyond = 0;

  for (size_t i = 0; i < count; i++)
    beyond += (self->steps[i] > max_steps) & !(fabs (self->ulps[i]) <= max_ulp)
              & !(self->absolute[i] <= atol + rtol * fabs (self->b[i]));
  return (guint) beyond;
}

INLINE void
sort_among (const UlpStretch *self, const double *restrict numbers, const double *restrict limits,
            int last, guint8 *restrict bins)
{
  const size_t count = self->count;

  for (size_t i = 0; i < count; i++)
    {
      uint64_t bin = 1;

#pragma GCC unroll 8
      for (int below = 1; below < last; below++)
        bin = fabs (numbers[i]) > limits[below] ? (uint64_t) below + 1 : bin;
      bins[i] = (guint8) (self->steps[i] != 0 ? bin : 0);
    }
}

static void
sort (const UlpStretch *self, const double *numbers, const double *limits, double largest,
      guint8 *bins)
{
  if (largest <= limits[2])
    sort_among (self, numbers, limits, 2, bins);
  else if (largest <= limits[4])
    sort_among (self, numbers, limits, 4, bins);
  else
    sort_among (self, numbers, limits, ULP_BIN_LAST_FINITE, bins);
}

INLINE size_t
count_bin (const guint8 *bins, size_t count, int bin)
{
  guint8 wanted[64];
  size_t found = 0, i = 0;

  memset (wanted, bin, sizeof wanted);
  for (; i + 64 <= count; i += 64)
    found += (size_t) __builtin_popcountll (~mask_unequal_bytes (bins + i, wanted));
  for (; i < count; i++)
    found += bins[i] == bin;
  return found;
}

static void
count_bins (const guint8 *bins, guint count, int last, uint64_t *histogram)
{
  for (int bin = 1; bin <= last; bin++)
    histogram[bin] += count_bin (bins, count, bin);
}

INLINE void
fold_row (const guint8 *restrict bins, const uint32_t *restrict counts, size_t columns,
          guint8 *restrict row_bin, uint32_t *restrict row_count, guint8 *restrict column_bins,
          uint32_t *restrict column_counts, gboolean has_counts, gboolean has_columns)
{
  uint32_t total = 0;
  guint8 worst = 0;

  for (size_t i = 0; i < columns; i++)
    {
      uint32_t count = has_counts ? counts[i] : MIN (bins[i], 1);

      total += count;
      worst = MAX (worst, bins[i]);
      if (has_columns)
        {
          column_counts[i] += count;
          column_bins[i] = MAX (column_bins[i], bins[i]);
        }
    }
  *row_count = total;
  *row_bin = worst;
}

INLINE void
fold_rows (UlpCells cells, size_t rows, size_t columns, UlpCells of_rows, UlpCells of_columns,
           gboolean has_counts, gboolean has_columns)
{
  for (size_t row = 0; row < rows; row++)
    fold_row (cells.bins + row * columns, has_counts ? cells.counts + row * columns : NULL, columns,
              of_rows.bins + row, of_rows.counts + row, of_columns.bins, of_columns.counts,
              has_counts, has_columns);
}

/* The first fold of a slab is nearly all the work. Here it counts in bytes, four times as many to a
 * vector, and widens them before they overflow. */
static void
fold_in_bytes (const guint8 *restrict bins, size_t rows, size_t columns, UlpCells of_rows,
               guint8 *restrict column_bins, uint32_t *restrict column_counts)
{
  guint8 recent[LONG_ROW];

  for (size_t row = 0; row < rows;)
    {
      memset (recent, 0, columns);
      for (size_t end = MIN (rows, row + UINT8_MAX); row < end; row++, bins += columns)
        {
          guint8 worst = 0;

          for (size_t i = 0; i < columns; i++)
            {
              recent[i] += MIN (bins[i], 1);
              column_bins[i] = MAX (column_bins[i], bins[i]);
              worst = MAX (worst, bins[i]);
            }
          of_rows.bins[row] = worst;
          of_rows.counts[row] = (uint32_t) (columns - count_bin (bins, columns, 0));
        }
      for (size_t i = 0; i < columns; i++)
        column_counts[i] += recent[i];
    }
}

static void
fold (UlpCells cells, size_t rows, size_t columns, UlpCells of_rows, UlpCells of_columns)
{
  gboolean has_counts = cells.counts != NULL;

  if (of_columns.bins != NULL)
    {
      memset (of_columns.bins, 0, columns);
      memset (of_columns.counts, 0, columns * sizeof (uint32_t));
    }
  if (columns < SHORT_ROW)
    fold_rows (cells, rows, columns % SHORT_ROW, of_rows, of_columns, has_counts,
               of_columns.bins != NULL);
  else if (of_columns.bins == NULL && has_counts)
    fold_rows (cells, rows, columns, of_rows, of_columns, TRUE, FALSE);
  else if (of_columns.bins == NULL)
    fold_rows (cells, rows, columns, of_rows, of_columns, FALSE, FALSE);
  else if (has_counts)
    fold_rows (cells, rows, columns, of_rows, of_columns, TRUE, TRUE);
  else if (columns <= LONG_ROW)
    fold_in_bytes (cells.bins, rows, columns, of_rows, of_columns.bins, of_columns.counts);
  else
    fold_rows (cells, rows, columns, of_rows, of_columns, FALSE, TRUE);
}

static void
pack (const guint8 *bins, size_t count, uint64_t *words)
{
  static const guint8 zeros[64];
  guint8 rest[64] = { 0 };

  for (; count >= 64; count -= 64, bins += 64)
    *words++ = mask_unequal_bytes (bins, zeros);
  memcpy (rest, bins, count);
  if (count > 0)
    *words = mask_unequal_bytes (rest, zeros);
}

const UlpTallyOps ULP_SIMD_NAME (ulp_tally_ops)
    = { find_largest, count_beyond, sort, count_bins, fold, pack };
