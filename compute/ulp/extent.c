#include "ulp/extent.h"

#include "array/array.h"

#include <stdatomic.h>

gboolean
ulp_extent_init (UlpExtent *self, uint64_t length, GError **error)
{
  self->length = length;
  self->marks = ulp_array_allocate (ULP_UINT64, length / 64 + 1, error);
  return self->marks != NULL;
}

void
ulp_extent_clear (UlpExtent *self)
{
  g_free ((gpointer) self->marks);
  self->marks = NULL;
}

void
ulp_extent_mark (UlpExtent *self, uint64_t index)
{
  _Atomic uint64_t *word = &self->marks[index / 64];
  uint64_t bit = UINT64_C (1) << index % 64;

  if (!(atomic_load_explicit (word, memory_order_relaxed) & bit))
    atomic_fetch_or_explicit (word, bit, memory_order_relaxed);
}

static uint64_t
find (const UlpExtent *self, uint64_t index, gboolean marked)
{
  for (; index < self->length; index = (index | 63) + 1)
    {
      uint64_t word = self->marks[index / 64];
      uint64_t ahead = (marked ? word : ~word) >> index % 64;

      if (ahead != 0)
        return MIN (index + (uint64_t) __builtin_ctzll (ahead), self->length);
    }
  return self->length;
}

gboolean
ulp_extent_next_run (const UlpExtent *self, uint64_t from, UlpRun *run)
{
  run->first = find (self, from, TRUE);
  run->last = find (self, run->first, FALSE) - 1;
  return run->first < self->length;
}
