/* The distances of a block's elements, a few hundred at a time, in vector loops. They are the very
 * numbers that ulp_block_measure () gives. */
#pragma once

#include "ulp/pair.h"

#include <stdalign.h>

enum
{
  ULP_STRETCH = 512
};

typedef struct
{
  /* The fields of UlpDistance. Only elements that are apart have steps. */
  alignas (64) double a[ULP_STRETCH], b[ULP_STRETCH], ulps[ULP_STRETCH], absolute[ULP_STRETCH];
  uint64_t steps[ULP_STRETCH];

  guint8 gathered[2][ULP_STRETCH * sizeof (uint64_t)];
  const guint8 *bits[2]; /* of both sides: in the block, or gathered */
  guint count;

  /* The elements are the block's from @first on; if they were gathered, those at @offsets from it.
   */
  uint64_t first;
  gboolean is_gathered;
  uint32_t offsets[ULP_STRETCH];

  /* Odd elements are those that the vector loops leave to ulp_block_measure (), as are all that are
   * neither the same nor apart. */
  guint odd_count;
  guint16 odd[ULP_STRETCH];
  guint8 relations[ULP_STRETCH]; /* of all elements, but only if there are odd ones */

  const UlpBlock *block;
  gboolean skips_same;
  uint64_t next;
} UlpStretch;

/* With @skips_same, elements that are at no distance at all may be left out. */
void ulp_stretch_start (UlpStretch *self, const UlpBlock *block, gboolean skips_same);

/* Moves on to the next elements, and measures them. FALSE after the last. */
gboolean ulp_stretch_next (UlpStretch *self);

/* The same in two steps, for a caller that can often do with the bits. */
gboolean ulp_stretch_select (UlpStretch *self);
void ulp_stretch_measure (UlpStretch *self);

/* Where element @i is in the block. */
static inline uint64_t
ulp_stretch_locate (const UlpStretch *self, guint i)
{
  return self->first + (self->is_gathered ? self->offsets[i] : i);
}

static inline UlpDistance
ulp_stretch_get (const UlpStretch *self, guint i)
{
  UlpRelation relation = self->odd_count > 0   ? self->relations[i]
                         : self->steps[i] != 0 ? ULP_APART
                                               : ULP_SAME;

  return (UlpDistance){ relation,       self->a[i],    self->b[i],
                        self->steps[i], self->ulps[i], self->absolute[i] };
}

/* Puts a value of @size bytes for each element in its place among @those_of_block. */
void ulp_stretch_scatter (const UlpStretch *self, const void *values, guint size,
                          void *those_of_block);
