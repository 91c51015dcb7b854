#include "ulp/stats.h"

#include "core/error.h"
#include "core/parallel.h"

#include <math.h>

/* Each thread tallies into statistics of its own, which are merged at the end. */
typedef struct
{
  UlpStats *stats;
  UlpBlock block;
  gboolean has_threshold;
  UlpElement threshold; /* an element must be worse than this to be among the worst */
} Tally;

typedef struct
{
  UlpStats *total;
  UlpGate gate;
  guint top;
  UlpSlabs slabs;
  Tally *tallies;
  double *slab_sums; /* of distances; added in order, so that the mean is the same on any cores */
} Pass;

static UlpStats *
new_stats (UlpPair *pair)
{
  UlpStats *self = g_atomic_rc_box_new0 (UlpStats);

  self->pair = ulp_pair_ref (pair);
  self->elements = ulp_shape_count (&pair->shape);
  self->worst = g_array_new (FALSE, FALSE, sizeof (UlpElement));
  self->profiles = g_new0 (UlpAxisProfile, MAX (pair->shape.rank, 1));
  for (int axis = 0; axis < pair->shape.rank; axis++)
    {
      UlpAxisProfile *profile = &self->profiles[axis];
      uint64_t last = MAX (pair->shape.length[axis], 1) - 1;

      while (last >> profile->shift >= ULP_PROFILE_BUCKETS)
        profile->shift++;
      profile->buckets = (guint) (last >> profile->shift) + 1;
    }
  return self;
}

UlpStats *
ulp_stats_ref (UlpStats *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear_stats (gpointer data)
{
  UlpStats *self = data;

  for (int axis = 0; axis < self->pair->shape.rank; axis++)
    ulp_extent_clear (&self->extent[axis]);
  ulp_pair_unref (self->pair);
  g_array_unref (self->worst);
  g_free (self->profiles);
}

void
ulp_stats_unref (UlpStats *self)
{
  if (self != NULL)
    g_atomic_rc_box_release_full (self, clear_stats);
}

static gboolean
is_worse (const UlpDistance *a, const UlpDistance *b)
{
  if (a->relation != b->relation)
    return a->relation > b->relation;
  return fabs (a->ulps) != fabs (b->ulps) ? fabs (a->ulps) > fabs (b->ulps) : a->steps > b->steps;
}

static int
worst_first (gconstpointer first, gconstpointer second)
{
  const UlpElement *a = first, *b = second;

  if (is_worse (&a->distance, &b->distance))
    return -1;
  return is_worse (&b->distance, &a->distance)
             ? 1
             : (a->position > b->position) - (a->position < b->position);
}

static void
keep_worst (GArray *worst, guint top)
{
  g_array_sort (worst, worst_first);
  g_array_set_size (worst, MIN (worst->len, top));
}

/* A thread meets elements in rising order, so one that only equals the threshold has lost. */
static void
offer_worst (Tally *tally, guint top, const UlpDistance *distance, uint64_t i, uint64_t position)
{
  GArray *worst = tally->stats->worst;

  if (tally->has_threshold && !is_worse (distance, &tally->threshold.distance))
    return;

  UlpElement element = ulp_block_get (&tally->block, i, position);
  g_array_append_val (worst, element);
  if (worst->len >= 2 * top)
    {
      keep_worst (worst, top);
      tally->threshold = g_array_index (worst, UlpElement, top - 1);
      tally->has_threshold = TRUE;
    }
}

static void
add_to_bucket (UlpAxisProfile *profile, uint64_t bucket, uint64_t count, int bin)
{
  profile->differing[bucket] += count;
  profile->worst_bin[bucket] = (guint8) MAX (profile->worst_bin[bucket], bin);
}

static void
mark_index (Pass *pass, UlpStats *stats, int axis, uint64_t index, uint64_t count, int bin)
{
  add_to_bucket (&stats->profiles[axis], index >> stats->profiles[axis].shift, count, bin);
  ulp_extent_mark (&pass->total->extent[axis], index);
}

static void
raise_to (double *largest, double value)
{
  if (value > *largest)
    *largest = value;
}

static void
tally_sizes (UlpStats *stats, const UlpDistance *distance)
{
  stats->related[distance->relation]++;
  stats->max_steps = MAX (stats->max_steps, distance->steps);
  raise_to (&stats->max_ulp, fabs (distance->ulps));
  raise_to (&stats->max_absolute, distance->absolute);
  raise_to (&stats->max_relative, ulp_distance_relative (distance));
  if (fabs (distance->ulps) > stats->max_scaled)
    raise_to (&stats->max_scaled,
              ulp_distance_scaled (distance, stats->pair->dtype, stats->pair->typical));
}

/* Tallies the block's elements from @start to @end, which are one row of @slab at @row_index.
 * Returns the sum of their distances. */
static double
tally_row (Pass *pass, Tally *tally, const UlpBox *slab, const uint64_t *row_index, uint64_t start,
           uint64_t end)
{
  UlpStats *stats = tally->stats;
  const UlpPair *pair = stats->pair;
  int last_axis = pair->shape.rank - 1, worst_bin = 0;
  uint64_t differing = 0, slab_position = ulp_shape_ravel (&pair->shape, slab->start);
  double sum = 0;

  for (uint64_t i = start; (i = ulp_block_skip_same (&tally->block, i, end)) < end; i++)
    {
      UlpDistance distance = ulp_block_measure (&tally->block, i);

      tally_sizes (stats, &distance);
      sum += fabs (distance.ulps);
      stats->beyond_gate += !ulp_gate_passes (&pass->gate, &distance, pair->truth != NULL);
      if (!ulp_distance_differs (&distance))
        continue;

      int bin = ulp_bin_of (&distance);
      if (stats->histogram[bin]++ == 0)
        stats->first_in_bin[bin] = slab_position + i;
      differing++;
      worst_bin = MAX (worst_bin, bin);
      offer_worst (tally, pass->top, &distance, i, slab_position + i);
      if (last_axis >= 0)
        mark_index (pass, stats, last_axis, slab->start[last_axis] + i - start, 1, bin);
    }
  stats->differing += differing;
  for (int axis = 0; differing > 0 && axis < last_axis; axis++)
    mark_index (pass, stats, axis, slab->start[axis] + row_index[axis], differing, worst_bin);
  return sum;
}

static gboolean
tally_slab (uint64_t number, guint thread, gpointer data, GError **error)
{
  Pass *pass = data;
  Tally *tally = &pass->tallies[thread];
  UlpBox slab = ulp_slabs_get (&pass->slabs, number);
  int rank = slab.size.rank;
  uint64_t row_length = rank > 0 ? slab.size.length[rank - 1] : 1, row_index[ULP_MAX_AXES] = { 0 };
  double sum = 0;

  if (tally->stats == NULL)
    tally->stats = new_stats (pass->total->pair);
  if (!ulp_block_read (&tally->block, pass->total->pair, &slab, error))
    return FALSE;
  for (uint64_t start = 0; start < tally->block.count; start += row_length)
    {
      sum += tally_row (pass, tally, &slab, row_index, start, start + row_length);
      ulp_shape_step (&slab.size, rank - 1, row_index);
    }
  pass->slab_sums[number] = sum;
  return TRUE;
}

static void
merge (UlpStats *self, const UlpStats *part)
{
  self->differing += part->differing;
  self->beyond_gate += part->beyond_gate;
  for (gsize i = 0; i < G_N_ELEMENTS (self->related); i++)
    self->related[i] += part->related[i];
  for (int bin = 0; bin < ULP_N_BINS; bin++)
    {
      if (part->histogram[bin] > 0
          && (self->histogram[bin] == 0 || part->first_in_bin[bin] < self->first_in_bin[bin]))
        self->first_in_bin[bin] = part->first_in_bin[bin];
      self->histogram[bin] += part->histogram[bin];
    }
  self->max_steps = MAX (self->max_steps, part->max_steps);
  raise_to (&self->max_ulp, part->max_ulp);
  raise_to (&self->max_absolute, part->max_absolute);
  raise_to (&self->max_relative, part->max_relative);
  raise_to (&self->max_scaled, part->max_scaled);
  g_array_append_vals (self->worst, part->worst->data, part->worst->len);
  for (int axis = 0; axis < self->pair->shape.rank; axis++)
    {
      const UlpAxisProfile *profile = &part->profiles[axis];

      for (guint bucket = 0; bucket < profile->buckets; bucket++)
        add_to_bucket (&self->profiles[axis], bucket, profile->differing[bucket],
                       profile->worst_bin[bucket]);
    }
}

static void
finish (Pass *pass)
{
  UlpStats *self = pass->total;
  uint64_t measured
      = self->elements - self->related[ULP_UNDECIDED] - ulp_stats_count_mismatches (self);

  keep_worst (self->worst, pass->top);
  self->histogram[ULP_BIN_SAME] = ulp_stats_count_agreeing (self);
  self->related[ULP_SAME] = self->histogram[ULP_BIN_SAME] - self->related[ULP_ZERO_SIGN]
                            - self->related[ULP_NAN_PAYLOAD];
  for (uint64_t i = 0; i < pass->slabs.count; i++)
    self->mean_ulp += pass->slab_sums[i];
  self->mean_ulp /= (double) MAX (measured, 1);
}

UlpStats *
ulp_stats_compute (UlpPair *pair, const UlpGate *gate, guint top, const UlpProgress *progress,
                   GError **error)
{
  g_autoptr (UlpStats) self = new_stats (pair);
  UlpSlabs slabs = ulp_slabs_of (&pair->shape);
  guint threads = ulp_thread_count ();
  g_autofree Tally *tallies = g_new0 (Tally, threads);
  g_autofree double *slab_sums = ulp_array_allocate (ULP_FLOAT64, slabs.count, error);
  Pass pass
      = { self, gate != NULL ? *gate : (UlpGate){ 0 }, MAX (top, 1), slabs, tallies, slab_sums };

  if (slab_sums == NULL)
    return NULL;
  for (int axis = 0; axis < pair->shape.rank; axis++)
    if (!ulp_extent_init (&self->extent[axis], self->elements > 0 ? pair->shape.length[axis] : 0,
                          error))
      return NULL;

  gboolean done = ulp_parallel_for (slabs.count, threads, tally_slab, &pass, _ ("Comparing"),
                                    progress, error);
  for (guint i = 0; i < threads; i++)
    {
      if (tallies[i].stats != NULL)
        merge (self, tallies[i].stats);
      ulp_stats_unref (tallies[i].stats);
      ulp_block_clear (&tallies[i].block);
    }
  if (!done)
    return NULL;
  finish (&pass);
  return g_steal_pointer (&self);
}

uint64_t
ulp_stats_count_mismatches (const UlpStats *self)
{
  return self->related[ULP_NAN_MISMATCH] + self->related[ULP_INF_MISMATCH];
}

uint64_t
ulp_stats_count_agreeing (const UlpStats *self)
{
  return self->elements - self->differing - self->related[ULP_UNDECIDED];
}

const UlpElement *
ulp_stats_get_worst (const UlpStats *self)
{
  return self->worst->len > 0 ? &g_array_index (self->worst, UlpElement, 0) : NULL;
}
