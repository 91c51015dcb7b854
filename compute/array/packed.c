#include "array/packed.h"

#include "array/view.h"
#include "core/error.h"

typedef struct
{
  UlpSource *source;
  UlpPacking packing;
} Packed;

static gboolean
read_run (gpointer storage, uint64_t offset, size_t size, void *into, GError **error)
{
  const Packed *packed = storage;

  if (ulp_source_read (packed->source, packed->packing.offset + offset, size, into, error))
    return TRUE;
  ulp_prefix_path (error, _ ("Cannot read “%s”: "), packed->source->name);
  return FALSE;
}

/* Fortran order is C order with the axes reversed. The parts of a complex number stay innermost. */
static int
stored_axis (const Packed *packed, int axis)
{
  int reversed = packed->packing.shape.rank;

  return axis < reversed ? reversed - 1 - axis : axis;
}

static gboolean
read_transposed (UlpArray *self, const UlpBox *box, guint8 *elements, GError **error)
{
  Packed *packed = self->storage;
  int rank = self->shape.rank;
  guint size = ulp_dtypes[self->dtype].size;
  UlpShape stored_shape = { .rank = rank };
  UlpBox stored_box = { .size.rank = rank };
  uint64_t stride[ULP_MAX_AXES] = { 0 }, index[ULP_MAX_AXES] = { 0 }, bytes = size;

  for (int stored = rank - 1; stored >= 0; stored--)
    {
      int axis = stored_axis (packed, stored);

      stored_shape.length[stored] = self->shape.length[axis];
      stored_box.size.length[stored] = box->size.length[axis];
      stored_box.start[stored] = box->start[axis];
      stride[axis] = bytes;
      bytes *= box->size.length[axis];
    }

  g_autofree guint8 *stored = ulp_array_allocate (ULP_UINT8, bytes, error);
  if (stored == NULL
      || !ulp_read_runs (&stored_shape, size, &stored_box, read_run, packed, stored, error))
    return FALSE;
  do
    {
      const guint8 *from = stored;

      for (int axis = 0; axis < rank - 1; axis++)
        from += index[axis] * stride[axis];
      for (uint64_t i = 0; i < box->size.length[rank - 1]; i++, elements += size)
        memcpy (elements, from + i * stride[rank - 1], size);
    }
  while (ulp_shape_step (&box->size, rank - 1, index));
  return TRUE;
}

static void
swap_bytes (guint8 *elements, uint64_t count, guint size)
{
  for (uint64_t i = 0; i < count; i++)
    {
      uint64_t swapped = GUINT64_SWAP_LE_BE (ulp_bits_at (elements, size, i)) >> (64 - 8 * size);

      memcpy (elements + i * size, &swapped, size);
    }
}

static gboolean
is_transposed (const UlpPacking *packing)
{
  return packing->fortran_order && packing->shape.rank > 1;
}

static gboolean
read_packed (UlpArray *self, const UlpBox *box, void *elements, GError **error)
{
  Packed *packed = self->storage;
  guint size = ulp_dtypes[self->dtype].size;

  if (is_transposed (&packed->packing)
          ? !read_transposed (self, box, elements, error)
          : !ulp_read_runs (&self->shape, size, box, read_run, packed, elements, error))
    return FALSE;
  if (packed->packing.encoding.big_endian)
    swap_bytes (elements, ulp_shape_count (&box->size), size);
  return TRUE;
}

static void
free_packed (gpointer data)
{
  Packed *packed = data;

  ulp_source_unref (packed->source);
  g_free (packed);
}

UlpArray *
ulp_packed_open (UlpSource *source, const UlpPacking *packing, GError **error)
{
  static const UlpArrayOps ops = { read_packed, free_packed };
  UlpShape shape = packing->shape;

  if ((packing->encoding.is_complex && !ulp_shape_append_pair (&shape, error))
      || !ulp_shape_check (&shape, error)
      || !ulp_source_check_size (source,
                                 packing->offset
                                     + ulp_shape_count (&packing->shape)
                                           * ulp_encoding_get_size (&packing->encoding),
                                 error))
    return NULL;

  Packed *packed = g_new (Packed, 1);
  *packed = (Packed){ ulp_source_ref (source), *packing };

  g_autoptr (UlpArray) array = ulp_array_new (packing->encoding.dtype, &shape, &ops, packed);
  return is_transposed (packing) ? ulp_array_new_banded (array) : g_steal_pointer (&array);
}

UlpArray *
ulp_packed_open_raw (UlpSource *source, const UlpEncoding *encoding, const UlpShape *shape,
                     GError **error)
{
  uint64_t size = ulp_encoding_get_size (encoding);
  UlpPacking packing
      = { *encoding, shape != NULL ? *shape : (UlpShape){ 1, { source->size / size } } };
  uint64_t needed = ulp_shape_count (&packing.shape) * size;

  if (needed == source->size)
    return ulp_packed_open (source, &packing, error);

  g_autofree char *shape_text = ulp_shape_to_string (&packing.shape);
  if (shape != NULL)
    g_set_error (error, ULP_ERROR, ULP_ERROR_USAGE,
                 _ ("it has %s bytes, but the shape %s needs %s, at %u for each number"),
                 ulp_text_count (source->size).text, shape_text, ulp_text_count (needed).text,
                 (guint) size);
  else
    g_set_error (error, ULP_ERROR, ULP_ERROR_USAGE,
                 _ ("it has %s bytes, which do not divide into numbers of %u"),
                 ulp_text_count (source->size).text, (guint) size);
  return NULL;
}
