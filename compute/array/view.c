#include "array/view.h"

enum
{
  BAND_BYTES = 32 << 20
};

/* The largest box that starts at @first and holds at most the next @count elements in C order. */
static UlpBox
box_from (const UlpShape *shape, uint64_t first, uint64_t count)
{
  UlpBox box = ulp_box_element (shape, first);

  for (int axis = shape->rank - 1; axis >= 0; axis--)
    {
      box.size.length[axis] = MIN (count, shape->length[axis] - box.start[axis]);
      if (box.size.length[axis] < shape->length[axis])
        break;
      count /= shape->length[axis];
    }
  return box;
}

gboolean
ulp_array_read_range (UlpArray *self, uint64_t first, uint64_t count, void *elements,
                      GError **error)
{
  for (uint64_t done = 0; done < count;)
    {
      UlpBox box = box_from (&self->shape, first + done, count - done);

      if (!ulp_array_read (self, &box, (guint8 *) elements + done * ulp_dtypes[self->dtype].size,
                           error))
        return FALSE;
      done += ulp_shape_count (&box.size);
    }
  return TRUE;
}

static gboolean
read_range_of_bytes (gpointer storage, uint64_t offset, size_t size, void *into, GError **error)
{
  UlpArray *array = storage;
  guint element_size = ulp_dtypes[array->dtype].size;

  return ulp_array_read_range (array, offset / element_size, size / element_size, into, error);
}

static gboolean
read_reshaped (UlpArray *self, const UlpBox *box, void *elements, GError **error)
{
  return ulp_read_runs (&self->shape, ulp_dtypes[self->dtype].size, box, read_range_of_bytes,
                        self->storage, elements, error);
}

UlpArray *
ulp_array_new_reshaped (UlpArray *array, const UlpShape *shape)
{
  static const UlpArrayOps ops = { read_reshaped, (GDestroyNotify) ulp_array_unref };

  g_return_val_if_fail (ulp_shape_count (shape) == ulp_array_count (array), NULL);

  if (ulp_shape_equal (shape, &array->shape))
    return ulp_array_ref (array);
  return ulp_array_new (array->dtype, shape, &ops, ulp_array_ref (array));
}

typedef struct
{
  UlpArray *array;
  uint64_t slab_elements;
  UlpSlabs bands; /* each is a whole number of slabs */

  GMutex lock;
  guint8 *elements;
  uint64_t first, count; /* of the elements that are held */
} Banded;

static gboolean
is_one_range (const UlpShape *shape, const UlpBox *box)
{
  int axis = 0;

  while (axis < shape->rank && box->size.length[axis] == 1)
    axis++;
  while (++axis < shape->rank)
    if (box->size.length[axis] != shape->length[axis])
      return FALSE;
  return TRUE;
}

/* Only a band's first slab loads it, so neither a thread that lags nor a look at one element
 * throws a band away. */
static gboolean
is_first_of_band (const Banded *self, const UlpBox *box)
{
  for (int axis = self->bands.axis + 1; axis < box->size.rank; axis++)
    if (box->start[axis] != 0)
      return FALSE;
  return box->start[self->bands.axis] % self->bands.thickness == 0
         && ulp_shape_count (&box->size) == self->slab_elements;
}

static gboolean
load_band (Banded *self, uint64_t first, GError **error)
{
  UlpBox largest = ulp_slabs_get (&self->bands, 0);
  UlpBox band = box_from (&self->array->shape, first, ulp_shape_count (&largest.size));

  self->count = 0;
  if (self->elements == NULL)
    self->elements
        = g_malloc_n (ulp_shape_count (&largest.size), ulp_dtypes[self->array->dtype].size);
  if (!ulp_array_read (self->array, &band, self->elements, error))
    return FALSE;
  self->first = first;
  self->count = ulp_shape_count (&band.size);
  return TRUE;
}

static gboolean
holds (const Banded *self, uint64_t first, uint64_t count)
{
  return first >= self->first && first + count <= self->first + self->count;
}

static gboolean
read_banded (UlpArray *array, const UlpBox *box, void *elements, GError **error)
{
  Banded *self = array->storage;
  uint64_t first = ulp_shape_ravel (&array->shape, box->start);
  uint64_t count = ulp_shape_count (&box->size), size = ulp_dtypes[array->dtype].size;

  if (is_one_range (&array->shape, box))
    {
      g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

      if (!holds (self, first, count) && is_first_of_band (self, box)
          && !load_band (self, first, error))
        return FALSE;
      if (holds (self, first, count))
        {
          memcpy (elements, self->elements + (first - self->first) * size, count * size);
          return TRUE;
        }
    }
  return ulp_array_read (self->array, box, elements, error);
}

static void
free_banded (gpointer data)
{
  Banded *self = data;

  ulp_array_unref (self->array);
  g_mutex_clear (&self->lock);
  g_free (self->elements);
  g_free (self);
}

UlpArray *
ulp_array_new_banded (UlpArray *array)
{
  static const UlpArrayOps ops = { read_banded, free_banded };
  UlpSlabs slabs = ulp_slabs_of (&array->shape);

  if (slabs.count <= 1)
    return ulp_array_ref (array);

  UlpBox slab = ulp_slabs_get (&slabs, 0);
  uint64_t slab_elements = ulp_shape_count (&slab.size);
  uint64_t slabs_per_band = BAND_BYTES / ulp_dtypes[array->dtype].size / slab_elements;
  Banded *self = g_new (Banded, 1);

  *self = (Banded){ ulp_array_ref (array), slab_elements,
                    ulp_slabs_cut (&slabs.whole, slabs_per_band * slab_elements) };
  g_mutex_init (&self->lock);
  return ulp_array_new (array->dtype, &array->shape, &ops, self);
}
