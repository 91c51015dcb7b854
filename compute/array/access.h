/* In which boxes arrays are best read, given how they are stored. Where no box of a bounded size
 * will do, an array is unpacked. */
#pragma once

#include "array/array.h"
#include "array/tiles.h"

typedef struct
{
  UlpTiles tiles;
  gboolean is_reversed; /* the order in which to visit them */
  uint64_t tile_count;  /* elements in the largest */
} UlpRoute;

/* Plans a pass over @box of @count arrays of one shape, that reads each in long runs and decodes
 * few chunks twice. A tile of all of them takes at most 32 MiB, or 136 MiB if chunks are so large.
 * Arrays in C order, and all small ones, are passed in the slabs of ulp_slabs_of (). */
gboolean ulp_route_plan (UlpRoute *self, UlpArray *const *arrays, guint count, const UlpBox *box,
                         GError **error);

/* Whether a pass over @array may take hundreds of megabytes, to decode and hold its chunks. */
gboolean ulp_array_has_large_chunks (UlpArray *array);

/* Prepares @array for a pass over its slabs. */
gboolean ulp_array_expect_slabs (UlpArray *array, GError **error);

/* Prepares @array for @count reads of boxes like @box, all over it. */
gboolean ulp_array_expect_samples (UlpArray *array, const UlpBox *box, uint64_t count,
                                   GError **error);
