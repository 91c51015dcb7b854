#include "ulp/worst.h"

#include <math.h>

/* Positive if @a is worse. */
static inline int
compare_distances (const UlpDistance *a, const UlpDistance *b)
{
  if (a->relation != b->relation)
    return a->relation > b->relation ? 1 : -1;
  if (fabs (a->ulps) != fabs (b->ulps))
    return fabs (a->ulps) > fabs (b->ulps) ? 1 : -1;
  return (a->steps > b->steps) - (a->steps < b->steps);
}

static int
worst_first (gconstpointer first, gconstpointer second)
{
  const UlpElement *a = first, *b = second;
  int order = compare_distances (&b->distance, &a->distance);

  return order != 0 ? order : (a->position > b->position) - (a->position < b->position);
}

void
ulp_worst_trim (UlpWorst *self)
{
  g_array_sort (self->elements, worst_first);
  g_array_set_size (self->elements, MIN (self->elements->len, self->top));
}

static void
add (UlpWorst *self, const UlpElement *element, UlpElement *threshold)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  if (worst_first (element, &self->threshold) < 0)
    g_array_append_val (self->elements, *element);
  if (self->elements->len >= 2 * self->top)
    {
      ulp_worst_trim (self);
      self->threshold = g_array_index (self->elements, UlpElement, self->top - 1);
    }
  *threshold = self->threshold;
}

/* Whether an element at @distance may get in, if its position is @first or later. */
static inline gboolean
has_chance (const UlpDistance *distance, uint64_t first, const UlpElement *threshold)
{
  return compare_distances (distance, &threshold->distance)
         >= (first < threshold->position ? 0 : 1);
}

gboolean
ulp_worst_may_take (const UlpElement *threshold, const UlpSlab *slab, const UlpStretch *stretch,
                    const UlpLargest *largest)
{
  UlpDistance bound = { ULP_APART, .steps = largest->steps, .ulps = largest->ulps };

  return largest->steps > 0
         && has_chance (&bound, slab->first_position + stretch->first, threshold);
}

void
ulp_worst_offer (UlpWorst *self, UlpElement *threshold, const UlpSlab *slab,
                 const UlpStretch *stretch, const UlpLargest *largest)
{
  uint64_t first = slab->first_position + stretch->first;
  gboolean only_odd = !ulp_worst_may_take (threshold, slab, stretch, largest);

  for (guint k = 0; k < (only_odd ? stretch->odd_count : stretch->count); k++)
    {
      guint i = only_odd ? stretch->odd[k] : k;
      UlpDistance distance = ulp_stretch_get (stretch, i);

      if (ulp_distance_differs (&distance) && has_chance (&distance, first, threshold))
        {
          uint64_t at = ulp_stretch_locate (stretch, i);
          UlpElement element = ulp_block_get (&slab->block, at, ulp_slab_get_position (slab, at));

          first = element.position;
          add (self, &element, threshold);
        }
    }
}
