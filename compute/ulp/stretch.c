#include "ulp/stretch.h"

#include "ulp/lanes.h"

#include <math.h>

void
ulp_stretch_start (UlpStretch *self, const UlpBlock *block, gboolean skips_same)
{
  self->block = block;
  self->skips_same = skips_same && block->pair->truth == NULL;
  self->next = 0;
}

static void
measure_odd (UlpStretch *self)
{
  for (guint i = 0; i < self->count; i++)
    {
      self->relations[i] = self->steps[i] != 0 ? ULP_APART : ULP_SAME;
      if (isfinite (self->ulps[i]))
        continue;

      UlpDistance distance = ulp_block_measure (self->block, ulp_stretch_locate (self, i));
      self->odd[self->odd_count++] = (guint16) i;
      self->relations[i] = distance.relation;
      self->a[i] = distance.a;
      self->b[i] = distance.b;
      self->steps[i] = distance.steps;
      self->ulps[i] = distance.ulps;
      self->absolute[i] = distance.absolute;
    }
}

gboolean
ulp_stretch_select (UlpStretch *self)
{
  const UlpBlock *block = self->block;

  for (self->count = 0; self->count == 0 && self->next < block->count;)
    {
      UlpBlock rest
          = ulp_block_slice (block, self->next, MIN (block->count - self->next, UINT32_MAX));
      size_t passed
          = self->skips_same ? ULP_SIMD_CHOOSE (ulp_measure_ops)->gather (self, &rest) : 0;

      self->is_gathered = passed > 0;
      self->bits[0] = self->is_gathered ? self->gathered[0] : rest.a;
      self->bits[1] = self->is_gathered ? self->gathered[1] : rest.b;
      if (!self->is_gathered)
        passed = self->count = (guint) MIN (rest.count, ULP_STRETCH);
      self->first = self->next;
      self->next += passed;
    }
  return self->count > 0;
}

void
ulp_stretch_measure (UlpStretch *self)
{
  self->odd_count = 0;
  if (ULP_SIMD_CHOOSE (ulp_measure_ops)->measure (self))
    measure_odd (self);
}

gboolean
ulp_stretch_next (UlpStretch *self)
{
  if (!ulp_stretch_select (self))
    return FALSE;
  ulp_stretch_measure (self);
  return TRUE;
}

void
ulp_stretch_scatter (const UlpStretch *self, const void *values, guint size, void *those_of_block)
{
  guint8 *to = (guint8 *) those_of_block + self->first * size;
  const guint8 *from = values;

  if (!self->is_gathered)
    memcpy (to, from, (size_t) self->count * size);
  else if (size == 1)
    for (guint i = 0, count = self->count; i < count; i++)
      to[self->offsets[i]] = from[i];
  else
    for (guint i = 0; i < self->count; i++)
      memcpy (to + (size_t) self->offsets[i] * size, from + (size_t) i * size, size);
}
