#include "array/array.h"

#include "array/access.h"
#include "core/error.h"
#include "core/parallel.h"
#include "core/room.h"

#include <unistd.h>

UlpArray *
ulp_array_new (UlpDtype dtype, const UlpShape *shape, const UlpArrayOps *ops, gpointer storage)
{
  UlpArray *self = g_atomic_rc_box_new (UlpArray);

  *self = (UlpArray){ dtype, *shape, ops, storage };
  return self;
}

UlpArray *
ulp_array_ref (UlpArray *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear_array (gpointer data)
{
  UlpArray *self = data;

  self->ops->free_storage (self->storage);
  ulp_array_unref (self->unpacked);
}

void
ulp_array_unref (UlpArray *self)
{
  if (self != NULL)
    g_atomic_rc_box_release_full (self, clear_array);
}

GPtrArray *
ulp_array_list_new (void)
{
  return g_ptr_array_new_with_free_func ((GDestroyNotify) ulp_array_unref);
}

uint64_t
ulp_array_count (const UlpArray *self)
{
  return ulp_shape_count (&self->shape);
}

uint64_t
ulp_array_size (const UlpArray *self)
{
  return ulp_array_count (self) * ulp_dtypes[self->dtype].size;
}

gboolean
ulp_read_runs (const UlpShape *shape, guint element_size, const UlpBox *box, UlpRunFunc func,
               gpointer storage, void *elements, GError **error)
{
  uint64_t step[ULP_MAX_AXES] = { 0 };
  size_t run = element_size;
  int outer = shape->rank;
  guint8 *into = elements;

  /* A run spans the trailing axes that the box takes whole, and the one before them. */
  for (gboolean whole = TRUE; whole && outer > 0;)
    {
      outer--;
      run *= box->size.length[outer];
      whole = box->size.length[outer] == shape->length[outer];
    }
  do
    {
      uint64_t position = 0;

      for (int axis = 0; axis < shape->rank; axis++)
        position = position * shape->length[axis] + box->start[axis] + step[axis];
      if (!func (storage, position * element_size, run, into, error))
        return FALSE;
      into += run;
    }
  while (ulp_shape_step (&box->size, outer, step));
  return TRUE;
}

gboolean
ulp_array_read_in_tiles (UlpArray *self, const UlpBox *box, const UlpShape *tile, UlpReadFunc func,
                         void *elements, GError **error)
{
  UlpTiles tiles = ulp_tiles_cut (box, tile);
  guint size = ulp_dtypes[self->dtype].size;

  if (tiles.count == 1)
    return func (self, box, elements, error);

  g_autofree void *of_part = g_try_malloc_n (ulp_tile_count_within (tile, &box->size), size);
  if (of_part == NULL)
    return ulp_fail (error, ULP_ERROR_IO, "%s", g_strerror (ENOMEM));
  for (uint64_t i = 0; i < tiles.count; i++)
    {
      UlpBox part = ulp_tiles_get (&tiles, i, self->order == ULP_ORDER_FORTRAN);

      if (!func (self, &part, of_part, error))
        return FALSE;
      ulp_copy_part (box, elements, &part, of_part, size);
    }
  return TRUE;
}

static gboolean
copy_run (gpointer storage, uint64_t offset, size_t size, void *into, GError **error)
{
  memcpy (into, (const guint8 *) storage + offset, size);
  return TRUE;
}

static gboolean
read_memory (UlpArray *self, const UlpBox *box, void *elements, GError **error)
{
  return ulp_read_runs (&self->shape, ulp_dtypes[self->dtype].size, box, copy_run, self->storage,
                        elements, error);
}

static const UlpArrayOps memory_ops = { read_memory, g_free };

UlpArray *
ulp_array_new_take (UlpDtype dtype, const UlpShape *shape, void *elements)
{
  return ulp_array_new (dtype, shape, &memory_ops, elements);
}

static gboolean
read_filled (UlpArray *self, const UlpBox *box, void *elements, GError **error)
{
  size_t filled = ulp_dtypes[self->dtype].size;
  size_t size = filled * ulp_shape_count (&box->size);

  memcpy (elements, self->storage, filled);
  for (; filled < size; filled *= 2)
    memcpy ((guint8 *) elements + filled, elements, MIN (filled, size - filled));
  return TRUE;
}

UlpArray *
ulp_array_new_filled (UlpDtype dtype, const UlpShape *shape, uint64_t bits)
{
  static const UlpArrayOps ops = { read_filled, g_free };
  static const UlpShape scalar = { 0 };

  return ulp_array_new (dtype, shape != NULL ? shape : &scalar, &ops,
                        g_memdup2 (&bits, sizeof bits));
}

gboolean
ulp_array_read (UlpArray *self, const UlpBox *box, void *elements, GError **error)
{
  UlpArray *unpacked = g_atomic_pointer_get (&self->unpacked);

  if (unpacked != NULL)
    self = unpacked;
  return ulp_shape_count (&box->size) == 0 || self->ops->read (self, box, elements, error);
}

gboolean
ulp_array_read_element (UlpArray *self, uint64_t position, uint64_t *bits, GError **error)
{
  UlpBox box = ulp_box_element (&self->shape, position);

  *bits = 0;
  return ulp_array_read (self, &box, bits, error);
}

void *
ulp_array_allocate (UlpDtype dtype, uint64_t count, GError **error)
{
  uint64_t size = count * ulp_dtypes[dtype].size;
  uint64_t installed = (uint64_t) sysconf (_SC_PHYS_PAGES) * (uint64_t) sysconf (_SC_PAGESIZE);
  void *elements = size <= installed ? g_try_malloc0 (MAX (size, 1)) : NULL;

  if (elements == NULL)
    {
      g_autofree char *amount = g_format_size (size);

      g_set_error (error, ULP_ERROR, ULP_ERROR_IO, _ ("an array of %s does not fit in memory"),
                   amount);
    }
  return elements;
}

static uint64_t
locate_slab (const UlpArray *self, const UlpBox *slab)
{
  return ulp_shape_ravel (&self->shape, slab->start) * ulp_dtypes[self->dtype].size;
}

typedef struct
{
  UlpArray *array;
  UlpSlabs slabs;
  UlpChore chore;
  guint8 *elements;
} Loading;

static gboolean
load_slab (uint64_t number, guint thread, gpointer data, GError **error)
{
  const Loading *self = data;
  UlpBox slab = ulp_slabs_get (&self->slabs, number);

  return ulp_chore_advance (&self->chore, number, self->slabs.count, error)
         && ulp_array_read (self->array, &slab, self->elements + locate_slab (self->array, &slab),
                            error);
}

void *
ulp_array_dup_elements (UlpArray *self, GError **error)
{
  g_autofree void *elements = ulp_array_allocate (self->dtype, ulp_array_count (self), error);
  Loading loading
      = { self, ulp_slabs_of (&self->shape), ulp_chore_start (_ ("Reading")), elements };

  if (elements == NULL || !ulp_array_expect_slabs (self, error))
    return NULL;
  ulp_memory_expect_filling (elements, ulp_array_size (self));
  return ulp_parallel_for (loading.slabs.count, ulp_thread_count (), load_slab, &loading, NULL,
                           NULL, error)
             ? g_steal_pointer (&elements)
             : NULL;
}

gboolean
ulp_array_is_in_memory (const UlpArray *self)
{
  return self->ops == &memory_ops;
}

GBytes *
ulp_array_load (UlpArray *self, GError **error)
{
  if (ulp_array_is_in_memory (self))
    return g_bytes_new_with_free_func (self->storage, ulp_array_size (self),
                                       (GDestroyNotify) ulp_array_unref, ulp_array_ref (self));

  void *elements = ulp_array_dup_elements (self, error);
  return elements != NULL ? g_bytes_new_take (elements, ulp_array_size (self)) : NULL;
}

/* Where it lies in memory, or else read into @room. */
static const void *
get_slab (UlpArray *self, const UlpBox *slab, void *room, GError **error)
{
  if (ulp_array_is_in_memory (self))
    return (const guint8 *) self->storage + locate_slab (self, slab);
  return ulp_array_read (self, slab, room, error) ? room : NULL;
}

gboolean
ulp_array_foreach_slab (UlpArray *self, UlpSlabFunc func, gpointer data, GError **error)
{
  UlpSlabs slabs = ulp_slabs_of (&self->shape);
  guint size = ulp_dtypes[self->dtype].size;
  g_autofree void *room = g_malloc_n (ULP_SLAB_ELEMENTS, size);
  const void *elements;
  UlpChore chore = ulp_chore_start (_ ("Copying"));

  if (!ulp_array_expect_slabs (self, error))
    return FALSE;
  for (uint64_t i = 0; i < slabs.count; i++)
    {
      UlpBox slab = ulp_slabs_get (&slabs, i);

      if (!ulp_chore_advance (&chore, i, slabs.count, error)
          || (elements = get_slab (self, &slab, room, error)) == NULL
          || !func (&slab, elements, ulp_shape_count (&slab.size) * size, data, error))
        return FALSE;
    }
  return TRUE;
}

gboolean
ulp_array_compare_bits (UlpArray *self, UlpArray *other, gboolean *same, GError **error)
{
  *same = self->dtype == other->dtype && ulp_shape_equal (&self->shape, &other->shape);
  if (self == other || !*same)
    return TRUE;
  if (!ulp_array_expect_slabs (self, error) || !ulp_array_expect_slabs (other, error))
    return FALSE;

  UlpSlabs slabs = ulp_slabs_of (&self->shape);
  guint size = ulp_dtypes[self->dtype].size;
  g_autofree void *our_room = g_malloc_n (ULP_SLAB_ELEMENTS, size);
  g_autofree void *their_room = g_malloc_n (ULP_SLAB_ELEMENTS, size);
  const void *ours, *theirs;
  UlpChore chore = ulp_chore_start (_ ("Comparing"));
  for (uint64_t i = 0; *same && i < slabs.count; i++)
    {
      UlpBox slab = ulp_slabs_get (&slabs, i);

      if (!ulp_chore_advance (&chore, i, slabs.count, error)
          || (ours = get_slab (self, &slab, our_room, error)) == NULL
          || (theirs = get_slab (other, &slab, their_room, error)) == NULL)
        return FALSE;
      *same = memcmp (ours, theirs, ulp_shape_count (&slab.size) * size) == 0;
    }
  return TRUE;
}
