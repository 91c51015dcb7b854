/* A slab is folded along its first axis: each layer gives one index of that axis, and the layers
 * merged are a slab with one axis less. So nearly all the work is in long loops. */
#include "ulp/places.h"

#include "ulp/lanes.h"

enum
{
  HALF_SLAB = ULP_SLAB_ELEMENTS / 2
};

struct UlpFolder
{
  /* Rows, columns, columns of those, and buckets. Whatever is folded has at least two of the other
   * kind, so half a slab's room suffices. */
  uint32_t counts[4][HALF_SLAB];
  guint8 bins[4][HALF_SLAB];
  uint64_t words[ULP_SLAB_ELEMENTS / 64];
};

UlpAxisProfile *
ulp_profiles_new (const UlpShape *shape)
{
  UlpAxisProfile *profiles = g_new0 (UlpAxisProfile, MAX (shape->rank, 1));

  for (int axis = 0; axis < shape->rank; axis++)
    {
      UlpAxisProfile *profile = &profiles[axis];
      uint64_t last = MAX (shape->length[axis], 1) - 1;

      while (last >> profile->shift >= ULP_PROFILE_BUCKETS)
        profile->shift++;
      profile->buckets = (guint) (last >> profile->shift) + 1;
    }
  return profiles;
}

UlpFolder *
ulp_folder_new (void)
{
  return g_new (UlpFolder, 1);
}

static UlpCells
get_room (UlpFolder *folder, int number)
{
  return (UlpCells){ folder->bins[number], folder->counts[number] };
}

static UlpCells
skip_cells (UlpCells cells, size_t count)
{
  return (UlpCells){ cells.bins + count, cells.counts != NULL ? cells.counts + count : NULL };
}

static void
add_to_buckets (UlpPlaces *self, int axis, uint64_t first, UlpCells cells, size_t count)
{
  UlpAxisProfile *profile = &self->profiles[axis];
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  g_assert (cells.bins != NULL);
  for (size_t i = 0; i < count; i++)
    {
      profile->differing[first + i] += cells.counts != NULL ? cells.counts[i] : cells.bins[i] != 0;
      profile->worst_bin[first + i] = MAX (profile->worst_bin[first + i], cells.bins[i]);
    }
}

/* Notes @count cells, one for each index of @axis from @first on. */
static gboolean
add_indices (UlpPlaces *self, UlpFolder *folder, int axis, uint64_t first, UlpCells cells,
             size_t count, GError **error)
{
  const UlpTallyOps *ops = ULP_SIMD_CHOOSE (ulp_tally_ops);
  int shift = self->profiles[axis].shift;
  uint64_t width = UINT64_C (1) << shift;
  UlpCells buckets = shift > 0 ? get_room (folder, 3) : cells;
  size_t made = shift > 0 ? 0 : count;

  /* Part of a bucket, whole ones, and part of another. */
  for (size_t done = made; done < count;)
    {
      size_t columns = MIN (width - (first + done) % width, count - done);
      size_t rows = columns == width ? (count - done) / width : 1;

      ops->fold (skip_cells (cells, done), rows, columns, skip_cells (buckets, made),
                 (UlpCells){ NULL });
      done += rows * columns;
      made += rows;
    }
  add_to_buckets (self, axis, first >> shift, buckets, made);
  ops->pack (cells.bins, count, folder->words);
  return ulp_extent_mark (&self->extents[axis], first, folder->words, (count + 63) / 64, error);
}

gboolean
ulp_places_add (UlpPlaces *self, UlpFolder *folder, const UlpBox *slab, guint8 *bins,
                GError **error)
{
  const UlpTallyOps *ops = ULP_SIMD_CHOOSE (ulp_tally_ops);
  UlpCells cells = { bins }, rows = get_room (folder, 0);
  size_t count = ulp_shape_count (&slab->size);
  int folds = 0;

  for (int axis = 0; axis < slab->size.rank; axis++)
    {
      size_t length = slab->size.length[axis];
      UlpCells indices = cells;

      if (length == 1)
        continue;
      if (length < count)
        {
          UlpCells columns = get_room (folder, 1 + folds++ % 2);

          count /= length;
          ops->fold (cells, length, count, rows, columns);
          cells = columns;
          indices = rows;
        }
      if (!add_indices (self, folder, axis, slab->start[axis], indices, length, error))
        return FALSE;
    }

  /* On an axis along which the slab is one thick, all of it has one index. */
  ops->fold (cells, 1, count, rows, (UlpCells){ NULL });
  for (int axis = 0; axis < slab->size.rank; axis++)
    if (slab->size.length[axis] == 1
        && !add_indices (self, folder, axis, slab->start[axis], rows, 1, error))
      return FALSE;
  return TRUE;
}
