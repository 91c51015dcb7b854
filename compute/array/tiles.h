/* Tiles: the boxes of a grid that starts at an array's first element. */
#pragma once

#include "array/shape.h"

/* The tiles that reach into a box. */
typedef struct
{
  UlpBox whole;
  UlpShape tile;
  UlpShape grid; /* how many along each axis */
  uint64_t count;
} UlpTiles;

UlpTiles ulp_tiles_cut (const UlpBox *whole, const UlpShape *tile);

/* The part of a tile that lies in the box. They are numbered in C order, or with the first axis
 * running fastest if @is_reversed. */
UlpBox ulp_tiles_get (const UlpTiles *self, uint64_t number, gboolean is_reversed);

/* A tile of one element. */
UlpShape ulp_tile_unit (int rank);

/* The elements of @tile, cut down to @limit. */
uint64_t ulp_tile_count_within (const UlpShape *tile, const UlpShape *limit);

/* Repeats @tile, within @limit, to at most @most elements: along the last axis first, or along the
 * first if @is_reversed. */
void ulp_tile_grow (UlpShape *tile, const UlpShape *limit, uint64_t most, gboolean is_reversed);

/* Where the elements of a box lie in memory: the bytes from one to the next along each axis. */
typedef struct
{
  uint64_t along[ULP_MAX_AXES];
} UlpStrides;

UlpStrides ulp_strides_in_c_order (const UlpShape *shape, guint element_size);

/* Copies the elements of a box of @size from one arrangement to another. */
void ulp_copy_strided (const UlpShape *size, guint element_size, void *to,
                       const UlpStrides *to_strides, const void *from,
                       const UlpStrides *from_strides);

/* Puts the @elements of @part in their places among those of @whole. Both are in C order. */
void ulp_copy_part (const UlpBox *whole, void *into, const UlpBox *part, const void *elements,
                    guint element_size);
