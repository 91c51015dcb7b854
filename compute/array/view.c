#include "array/view.h"

#include "array/access.h"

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
  /* Whoever reads so much will come for the rest. */
  if (count > ULP_SLAB_ELEMENTS / 4 && !ulp_array_expect_slabs (self, error))
    return FALSE;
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
