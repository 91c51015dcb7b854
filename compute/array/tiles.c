#include "array/tiles.h"

#include <string.h>

enum
{
  SQUARE = 16 /* the side of what a transposition turns at once, so that it stays in the cache */
};

UlpTiles
ulp_tiles_cut (const UlpBox *whole, const UlpShape *tile)
{
  UlpTiles self = { *whole, *tile, { .rank = tile->rank } };

  if (ulp_shape_count (&whole->size) == 0)
    return self;
  for (int axis = 0; axis < tile->rank; axis++)
    {
      uint64_t first = whole->start[axis], last = first + whole->size.length[axis] - 1;

      self.grid.length[axis] = last / tile->length[axis] - first / tile->length[axis] + 1;
    }
  self.count = ulp_shape_count (&self.grid);
  return self;
}

UlpBox
ulp_tiles_get (const UlpTiles *self, uint64_t number, gboolean is_reversed)
{
  UlpBox box = self->whole;

  for (int i = 0; i < box.size.rank; i++)
    {
      int axis = is_reversed ? i : box.size.rank - 1 - i;
      uint64_t length = self->tile.length[axis], end = box.start[axis] + box.size.length[axis];
      uint64_t start = (box.start[axis] / length + number % self->grid.length[axis]) * length;

      box.start[axis] = MAX (box.start[axis], start);
      box.size.length[axis] = MIN (end, start + length) - box.start[axis];
      number /= self->grid.length[axis];
    }
  return box;
}

UlpShape
ulp_tile_unit (int rank)
{
  UlpShape tile = { .rank = rank };

  for (int axis = 0; axis < rank; axis++)
    tile.length[axis] = 1;
  return tile;
}

uint64_t
ulp_tile_count_within (const UlpShape *tile, const UlpShape *limit)
{
  uint64_t count = 1;

  for (int axis = 0; axis < tile->rank; axis++)
    count *= MIN (tile->length[axis], limit->length[axis]);
  return count;
}

void
ulp_tile_grow (UlpShape *tile, const UlpShape *limit, uint64_t most, gboolean is_reversed)
{
  for (int i = 0; i < tile->rank; i++)
    {
      int axis = is_reversed ? i : tile->rank - 1 - i;
      uint64_t longest = tile->length[axis] * MAX (most / ulp_shape_count (tile), 1);

      tile->length[axis] = MAX (MIN (longest, limit->length[axis]), 1);
      if (longest < limit->length[axis])
        break;
    }
}

UlpStrides
ulp_strides_in_c_order (const UlpShape *shape, guint element_size)
{
  UlpStrides self = { 0 };
  uint64_t bytes = element_size;

  for (int axis = shape->rank - 1; axis >= 0; axis--)
    {
      self.along[axis] = bytes;
      bytes *= shape->length[axis];
    }
  return self;
}

/* Two axes of a copy. */
typedef struct
{
  uint64_t rows, to_row, from_row;
  uint64_t columns, to_column, from_column;
} Sheet;

G_ALWAYS_INLINE static inline void
copy_squares (Sheet sheet, guint size, guint8 *restrict to, const guint8 *restrict from)
{
  for (uint64_t left = 0; left < sheet.columns; left += SQUARE)
    {
      uint64_t width = MIN (SQUARE, sheet.columns - left);

      for (uint64_t row = 0; row < sheet.rows; row++)
        {
          guint8 *target = to + row * sheet.to_row + left * sheet.to_column;
          const guint8 *source = from + row * sheet.from_row + left * sheet.from_column;

#pragma GCC unroll 4
          for (uint64_t i = 0; i < width; i++)
            memcpy (target + i * sheet.to_column, source + i * sheet.from_column, size);
        }
    }
}

static void
copy_sheet (Sheet sheet, guint size, guint8 *to, const guint8 *from)
{
  if (sheet.to_column == size && sheet.from_column == size && sheet.columns >= SQUARE)
    for (uint64_t row = 0; row < sheet.rows; row++)
      memcpy (to + row * sheet.to_row, from + row * sheet.from_row, sheet.columns * size);
  else if (size == 8)
    copy_squares (sheet, 8, to, from);
  else if (size == 4)
    copy_squares (sheet, 4, to, from);
  else if (size == 2)
    copy_squares (sheet, 2, to, from);
  else
    copy_squares (sheet, 1, to, from);
}

/* Takes the axis with the shortest stride out of @rest, and returns its length. */
static uint64_t
take_tightest_axis (UlpShape *rest, const UlpStrides *strides, int *axis)
{
  *axis = 0;
  for (int other = 1; other < rest->rank; other++)
    if (rest->length[other] > 1
        && (rest->length[*axis] == 1 || strides->along[other] < strides->along[*axis]))
      *axis = other;

  uint64_t length = rest->rank > 0 ? rest->length[*axis] : 1;
  rest->length[*axis] = 1;
  return length;
}

void
ulp_copy_strided (const UlpShape *size, guint element_size, void *to, const UlpStrides *to_strides,
                  const void *from, const UlpStrides *from_strides)
{
  UlpShape rest = *size;
  uint64_t index[ULP_MAX_AXES] = { 0 };
  int across, down;
  uint64_t columns = take_tightest_axis (&rest, to_strides, &across);
  uint64_t rows = take_tightest_axis (&rest, from_strides, &down);
  Sheet sheet = { rows,    to_strides->along[down],   from_strides->along[down],
                  columns, to_strides->along[across], from_strides->along[across] };

  do
    {
      uint64_t to_offset = 0, from_offset = 0;

      for (int axis = 0; axis < rest.rank; axis++)
        {
          to_offset += index[axis] * to_strides->along[axis];
          from_offset += index[axis] * from_strides->along[axis];
        }
      copy_sheet (sheet, element_size, (guint8 *) to + to_offset,
                  (const guint8 *) from + from_offset);
    }
  while (ulp_shape_step (&rest, rest.rank, index));
}

void
ulp_copy_part (const UlpBox *whole, void *into, const UlpBox *part, const void *elements,
               guint element_size)
{
  UlpStrides to = ulp_strides_in_c_order (&whole->size, element_size);
  UlpStrides from = ulp_strides_in_c_order (&part->size, element_size);
  guint8 *corner = into;

  for (int axis = 0; axis < whole->size.rank; axis++)
    corner += (part->start[axis] - whole->start[axis]) * to.along[axis];
  ulp_copy_strided (&part->size, element_size, corner, &to, elements, &from);
}
