/* The copy is a row of large tiles, each in C order. So the array is read and the copy is written
 * in long runs, and a slab is one run from each tile that it reaches into. */
#include "array/unpack.h"

#include "array/scratch.h"
#include "array/source.h"
#include "array/tiles.h"
#include "core/error.h"
#include "core/progress.h"

#include <unistd.h>

enum
{
  TILE_BYTES = 16 << 20,
  FORTRAN_RUN = 1024
};

typedef struct
{
  int fd;
  UlpShape tile;
} Copy;

/* Before a tile lie those that come first on some axis, and are level with it on the axes before.
 */
static uint64_t
count_before (const UlpShape *shape, const UlpBox *tile)
{
  UlpShape part = *shape;
  uint64_t count = 0;

  for (int axis = 0; axis < shape->rank; axis++)
    {
      part.length[axis] = tile->start[axis];
      count += ulp_shape_count (&part);
      part.length[axis] = tile->size.length[axis];
    }
  return count;
}

typedef struct
{
  int fd;
  uint64_t offset;
} Place;

static gboolean
read_run (gpointer storage, uint64_t offset, size_t size, void *into, GError **error)
{
  const Place *place = storage;

  return ulp_read_at (place->fd, place->offset + offset, size, into, error);
}

static gboolean
read_part (UlpArray *self, const UlpBox *part, void *elements, GError **error)
{
  const Copy *copy = self->storage;
  guint size = ulp_dtypes[self->dtype].size;
  UlpBox tile = *part, within = *part;

  for (int axis = 0; axis < self->shape.rank; axis++)
    {
      within.start[axis] %= copy->tile.length[axis];
      tile.start[axis] -= within.start[axis];
      tile.size.length[axis]
          = MIN (copy->tile.length[axis], self->shape.length[axis] - tile.start[axis]);
    }

  Place place = { copy->fd, count_before (&self->shape, &tile) * size };
  return ulp_read_runs (&tile.size, size, &within, read_run, &place, elements, error);
}

static gboolean
read_copy (UlpArray *self, const UlpBox *box, void *elements, GError **error)
{
  return ulp_array_read_in_tiles (self, box, &((const Copy *) self->storage)->tile, read_part,
                                  elements, error);
}

static void
free_copy (gpointer data)
{
  close (((Copy *) data)->fd);
  g_free (data);
}

static UlpShape
choose_tile (const UlpArray *array)
{
  UlpShape tile
      = array->order == ULP_ORDER_CHUNKS ? array->chunk : ulp_tile_unit (array->shape.rank);

  if (array->order == ULP_ORDER_FORTRAN)
    ulp_tile_grow (&tile, &array->shape, FORTRAN_RUN, TRUE);
  ulp_tile_grow (&tile, &array->shape, TILE_BYTES / ulp_dtypes[array->dtype].size, FALSE);
  return tile;
}

static gboolean
fill_copy (UlpArray *array, const Copy *copy, GError **error)
{
  UlpBox whole = ulp_box_whole (&array->shape);
  UlpTiles tiles = ulp_tiles_cut (&whole, &copy->tile);
  UlpChore chore = ulp_chore_start (_ ("Unpacking"));
  g_autofree void *elements
      = ulp_array_allocate (array->dtype, ulp_shape_count (&copy->tile), error);
  guint size = ulp_dtypes[array->dtype].size;

  for (uint64_t i = 0; elements != NULL && i < tiles.count; i++)
    {
      UlpBox tile = ulp_tiles_get (&tiles, i, array->order == ULP_ORDER_FORTRAN);

      if (!ulp_chore_advance (&chore, i, tiles.count, error)
          || !ulp_array_read (array, &tile, elements, error)
          || !ulp_scratch_fill (copy->fd, count_before (&array->shape, &tile) * size,
                                ulp_shape_count (&tile.size) * size, elements, error))
        return FALSE;
    }
  return elements != NULL;
}

gboolean
ulp_array_unpack (UlpArray *array, GError **error)
{
  static const UlpArrayOps ops = { read_copy, free_copy };
  static GMutex one_at_a_time;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&one_at_a_time);

  if (ulp_array_is_unpacked (array))
    return TRUE;

  Copy copy = { ulp_scratch_open (ulp_array_size (array), error), choose_tile (array) };
  if (copy.fd < 0)
    return FALSE;

  g_autoptr (UlpArray) unpacked
      = ulp_array_new (array->dtype, &array->shape, &ops, g_memdup2 (&copy, sizeof copy));
  if (!fill_copy (array, &copy, error))
    return FALSE;
  g_atomic_pointer_set (&array->unpacked, g_steal_pointer (&unpacked));
  return TRUE;
}

gboolean
ulp_array_is_unpacked (UlpArray *array)
{
  return g_atomic_pointer_get (&array->unpacked) != NULL;
}
