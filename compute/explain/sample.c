#include "explain/sample.h"

#include <math.h>

enum
{
  WRONG_WORK_ITEMS = 320,
  OTHER_WORK_ITEMS = 192,
  LEAST_UNITS = 4,
  COST_OF_BEING_WRONG = 4,
  COST_OF_A_MISMATCH = 32
};

struct UlpSample
{
  const UlpReplayer *replayer;
  UlpElements target;
  guint8 *is_chosen; /* for each element */
  GArray *units;
  GArray *positions; /* of all that those units write */
  UlpSplit split;
  guint part;
};

UlpSample *
ulp_sample_new (const UlpReplayer *replayer, GBytes *target)
{
  UlpSample *self = g_new (UlpSample, 1);

  *self
      = (UlpSample){ replayer, ulp_elements (replayer->dtype, target), g_malloc0 (replayer->count),
                     .positions = g_array_new (FALSE, FALSE, sizeof (uint64_t)) };
  return self;
}

void
ulp_sample_free (UlpSample *self)
{
  g_free (self->is_chosen);
  g_clear_pointer (&self->units, g_array_unref);
  g_array_unref (self->positions);
  g_free (self);
}

/* The fractions of multiples of the golden ratio spread evenly, and fall in step with no row. */
static uint64_t
spread (guint i, uint64_t count)
{
  return (uint64_t) (fmod ((i + 0.5) * 0.6180339887498949, 1) * (double) count);
}

static guint
count_picks (const UlpSample *self, guint work_items)
{
  return MAX (LEAST_UNITS, work_items / self->replayer->unit_size);
}

static void
list_positions (UlpSample *self)
{
  const UlpReplayer *replayer = self->replayer;
  uint64_t end
      = self->units->len > 0 ? g_array_index (self->units, uint64_t, self->units->len - 1) + 1 : 0;
  g_autofree guint8 *runs = g_malloc0 (end * replayer->unit_size + 1);
  const guint32 *writers = g_bytes_get_data (replayer->writers, NULL);

  for (guint i = 0; i < self->units->len; i++)
    memset (runs + 1 + g_array_index (self->units, uint64_t, i) * replayer->unit_size, TRUE,
            replayer->unit_size);
  g_array_set_size (self->positions, 0);
  EACH_ELEMENT (i, replayer->count)
    if (writers[i] <= end * replayer->unit_size && runs[writers[i]])
      g_array_append_val (self->positions, i);
}

void
ulp_sample_extend (UlpSample *self, GBytes *replayed)
{
  const UlpReplayer *replayer = self->replayer;
  UlpElements found = ulp_elements (replayer->dtype, replayed);
  g_autoptr (GArray) wrong = g_array_new (FALSE, FALSE, sizeof (uint64_t));

  /* Of very many, every so many will do. */
  EACH_ELEMENT (i, replayer->count)
    if (ulp_elements_differ (found, self->target, i))
      {
        g_array_append_val (wrong, i);
        i += wrong->len / 64;
      }

  guint picks = MIN (count_picks (self, WRONG_WORK_ITEMS), wrong->len);
  for (guint i = 0; i < picks; i++)
    self->is_chosen[g_array_index (wrong, uint64_t,
                                   picks < wrong->len ? spread (i, wrong->len) : i)]
        = TRUE;
  for (guint i = 0; i < count_picks (self, OTHER_WORK_ITEMS); i++)
    self->is_chosen[spread (i, replayer->count)] = TRUE;

  g_clear_pointer (&self->units, g_array_unref);
  self->units = ulp_replayer_find_units (replayer, self->is_chosen);
  list_positions (self);
}

void
ulp_sample_restrict (UlpSample *self, UlpSplit split, guint part)
{
  self->split = split;
  self->part = part;
}

UlpScore
ulp_sample_score (const UlpSample *self, const UlpHypothesis *hypothesis)
{
  g_autoptr (GBytes) values = ulp_replay (self->replayer, hypothesis, self->units);
  UlpScore score = { 0 };

  if (values == NULL)
    return (UlpScore){ G_MAXUINT32, INFINITY };

  UlpElements found = ulp_elements (self->target.dtype, values);
  for (guint i = 0; i < self->positions->len; i++)
    {
      uint64_t position = g_array_index (self->positions, uint64_t, i);
      uint64_t a = ulp_elements_get (found, position),
               b = ulp_elements_get (self->target, position);
      UlpDistance distance
          = a != b ? ulp_distance_between (found.dtype, a, b) : (UlpDistance){ ULP_SAME };

      if (!ulp_distance_differs (&distance)
          || ulp_split_get_part (self->split, self->replayer, position) != self->part)
        continue;
      score.wrong++;
      score.cost += COST_OF_BEING_WRONG
                    + (ulp_distance_is_mismatch (&distance) ? COST_OF_A_MISMATCH
                                                            : log2 ((double) distance.steps));
    }
  return score;
}
