/* The worst elements that a pass has met: mismatches first, then by distance, then by position. */
#pragma once

#include "ulp/lanes.h"
#include "ulp/pass.h"

typedef struct
{
  GArray *elements; /* UlpElement; not owned */
  guint top;
  GMutex lock;
  UlpElement threshold; /* an element must be worse than this; at first, every differing one is */
} UlpWorst;

/* Whether an element of the stretch that is apart, and no further than @largest, may get in.
 * @threshold is the thread's own copy, which starts as zeros. */
gboolean ulp_worst_may_take (const UlpElement *threshold, const UlpSlab *slab,
                             const UlpStretch *stretch, const UlpLargest *largest);

/* Safe from several threads at once. */
void ulp_worst_offer (UlpWorst *self, UlpElement *threshold, const UlpSlab *slab,
                      const UlpStretch *stretch, const UlpLargest *largest);

/* Sorts the elements, and keeps the top. */
void ulp_worst_trim (UlpWorst *self);
