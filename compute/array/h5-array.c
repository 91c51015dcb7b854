#include "array/h5-array.h"

#include "array/h5-values.h"
#include "core/error.h"

enum
{
  DEFLATE_LEVEL = 1,
  WORTHWHILE_SHRINK = 4,
  SAMPLE_ELEMENTS = 1 << 14
};

typedef struct
{
  UlpH5 dataset;
  UlpH5 memory_type;
  char *path;
} Dataset;

static UlpH5
new_memory_type (UlpDtype dtype)
{
  const UlpDtypeInfo *info = &ulp_dtypes[dtype];
  hid_t type = H5Tcopy (info->kind == 'i'   ? H5T_STD_I64LE
                        : info->kind == 'u' ? H5T_STD_U64LE
                        : info->size == 8   ? H5T_IEEE_F64LE
                                            : H5T_IEEE_F32LE);

  if (info->kind == 'f' && info->size == 2)
    {
      size_t fraction_bits = (size_t) info->precision - 1;

      H5Tset_fields (type, 15, fraction_bits, 15 - fraction_bits, 0, fraction_bits);
      H5Tset_ebias (type, (size_t) (1 - info->min_exponent));
    }
  H5Tset_size (type, info->size);
  return type;
}

static gboolean
find_dtype (hid_t dataset, UlpDtype *dtype)
{
  g_auto (UlpH5) stored = H5Dget_type (dataset);
  g_auto (UlpH5) little_endian = H5Tcopy (stored);

  H5Tset_order (little_endian, H5T_ORDER_LE);
  for (*dtype = 0; *dtype < ULP_N_DTYPES; ++*dtype)
    {
      g_auto (UlpH5) candidate = new_memory_type (*dtype);

      if (H5Tequal (candidate, little_endian) > 0)
        return TRUE;
    }
  return FALSE;
}

static void
to_hsize (const uint64_t *from, int rank, hsize_t *to)
{
  for (int axis = 0; axis < rank; axis++)
    to[axis] = from[axis];
}

static UlpH5
new_space (const UlpShape *shape)
{
  hsize_t length[ULP_MAX_AXES];

  to_hsize (shape->length, shape->rank, length);
  return H5Screate_simple (shape->rank, length, NULL);
}

static UlpH5
select_box (hid_t dataset, const UlpBox *box)
{
  hsize_t start[ULP_MAX_AXES], count[ULP_MAX_AXES];
  hid_t space = H5Dget_space (dataset);

  to_hsize (box->start, box->size.rank, start);
  to_hsize (box->size.length, box->size.rank, count);
  if (box->size.rank > 0)
    H5Sselect_hyperslab (space, H5S_SELECT_SET, start, NULL, count, NULL);
  return space;
}

static gboolean
read_dataset (UlpArray *self, const UlpBox *box, void *elements, GError **error)
{
  ULP_H5_LOCKED;
  const Dataset *source = self->storage;
  g_auto (UlpH5) in_memory = new_space (&box->size);
  g_auto (UlpH5) in_file = select_box (source->dataset, box);

  if (H5Dread (source->dataset, source->memory_type, in_memory, in_file, H5P_DEFAULT, elements)
      >= 0)
    return TRUE;
  ulp_h5_fail (error);
  ulp_prefix_path (error, _ ("Cannot read “%s”: "), source->path);
  return FALSE;
}

static void
free_dataset (gpointer data)
{
  ULP_H5_LOCKED;
  Dataset *source = data;

  ulp_h5_close (source->memory_type);
  ulp_h5_close (source->dataset);
  g_free (source->path);
  g_free (source);
}

static gboolean
describe_dataset (hid_t dataset, UlpDtype *dtype, UlpShape *shape, GError **error)
{
  hsize_t length[H5S_MAX_RANK];
  char name[256] = "";

  H5Iget_name (dataset, name, sizeof name);
  if (H5Iget_type (dataset) != H5I_DATASET || !find_dtype (dataset, dtype))
    return ulp_fail (error, ULP_ERROR_UNSUPPORTED,
                     _ ("“%s” is not an array of floats or integers of up to 64 bits"), name);

  g_auto (UlpH5) creation = H5Dget_create_plist (dataset);
  if (H5Pget_external_count (creation) != 0 || H5Pget_layout (creation) == H5D_VIRTUAL)
    return ulp_fail (error, ULP_ERROR_UNSUPPORTED, _ ("“%s” keeps its data in another file"), name);

  g_auto (UlpH5) space = H5Dget_space (dataset);
  shape->rank = H5Sget_simple_extent_dims (space, length, NULL);
  if (shape->rank < 0)
    return ulp_h5_fail (error);
  for (int axis = 0; axis < shape->rank; axis++)
    shape->length[axis] = length[axis];
  if (H5Sget_simple_extent_type (space) == H5S_NULL)
    *shape = (UlpShape){ .rank = 1 };
  return ulp_shape_check (shape, error);
}

UlpArray *
ulp_h5_array_new (hid_t dataset, const char *path, GError **error)
{
  static const UlpArrayOps ops = { read_dataset, free_dataset };
  UlpShape shape = { 0 };
  UlpDtype dtype = ULP_FLOAT32;

  if (!describe_dataset (dataset, &dtype, &shape, error))
    return NULL;

  Dataset *source = g_new (Dataset, 1);
  H5Iinc_ref (dataset);
  *source = (Dataset){ dataset, new_memory_type (dtype), g_strdup (path) };
  return ulp_array_new (dtype, &shape, &ops, source);
}

/* On noisy floats, shuffle and deflate cost many times the write and save a sixth. So they are
 * tried on a sample first. */
static gboolean
shrinks_well (UlpArray *array)
{
  UlpBox whole = ulp_box_whole (&array->shape);
  UlpSlabs slabs = ulp_slabs_cut (&whole, SAMPLE_ELEMENTS);
  UlpBox sample = ulp_slabs_get (&slabs, slabs.count / 2);
  size_t count = ulp_shape_count (&sample.size), size = ulp_dtypes[array->dtype].size;
  g_autofree guint8 *elements = g_malloc_n (count, size);
  g_autofree guint8 *shuffled = g_malloc_n (count, size);
  g_autoptr (GZlibCompressor) deflate
      = g_zlib_compressor_new (G_ZLIB_COMPRESSOR_FORMAT_ZLIB, DEFLATE_LEVEL);
  gsize taken, made;

  if (!ulp_array_read (array, &sample, elements, NULL))
    return FALSE;
  for (size_t i = 0; i < count * size; i++)
    shuffled[i % size * count + i / size] = elements[i];
  return g_converter_convert (G_CONVERTER (deflate), shuffled, count * size, elements,
                              count * size / WORTHWHILE_SHRINK + 1, G_CONVERTER_INPUT_AT_END,
                              &taken, &made, NULL)
         == G_CONVERTER_FINISHED;
}

static UlpH5
new_layout (UlpArray *array)
{
  hid_t creation = H5Pcreate (H5P_DATASET_CREATE);
  UlpSlabs slabs = ulp_slabs_of (&array->shape);
  hsize_t chunk[ULP_MAX_AXES];

  /* Scalars cannot be chunked; compact ones are covered by the header's checksum. */
  if (array->shape.rank == 0 || slabs.count == 0)
    {
      H5Pset_layout (creation, H5D_COMPACT);
      return creation;
    }

  UlpBox first = ulp_slabs_get (&slabs, 0);
  to_hsize (first.size.length, first.size.rank, chunk);
  H5Pset_chunk (creation, first.size.rank, chunk);
  if (shrinks_well (array))
    {
      H5Pset_shuffle (creation);
      H5Pset_deflate (creation, DEFLATE_LEVEL);
    }
  H5Pset_fletcher32 (creation);
  return creation;
}

static gboolean
write_slab (const UlpBox *slab, const void *elements, size_t size, gpointer data, GError **error)
{
  const Dataset *target = data;
  g_auto (UlpH5) in_memory = new_space (&slab->size);
  g_auto (UlpH5) in_file = select_box (target->dataset, slab);

  return H5Dwrite (target->dataset, target->memory_type, in_memory, in_file, H5P_DEFAULT, elements)
             >= 0
         || ulp_h5_fail (error);
}

static gboolean
label_axes (hid_t dataset, const UlpShape *shape, GError **error)
{
  UlpText names[ULP_MAX_AXES];
  const char *labels[ULP_MAX_AXES + 1] = { NULL };

  for (int axis = 0; axis < shape->rank; axis++)
    {
      names[axis] = ulp_shape_axis_name (shape, axis);
      labels[axis] = names[axis].text;
    }
  return shape->rank == 0 || ulp_h5_set_texts (dataset, "DIMENSION_LABELS", labels, error);
}

gboolean
ulp_h5_array_write (hid_t parent, const char *name, UlpArray *array, GError **error)
{
  g_auto (UlpH5) type = new_memory_type (array->dtype);
  g_auto (UlpH5) space = new_space (&array->shape);
  g_auto (UlpH5) layout = new_layout (array);
  g_auto (UlpH5) dataset = H5Dcreate2 (parent, name, type, space, H5P_DEFAULT, layout, H5P_DEFAULT);
  Dataset target = { dataset, type, NULL };

  if (dataset < 0)
    return ulp_h5_fail (error);
  return ulp_array_foreach_slab (array, write_slab, &target, error)
         && label_axes (dataset, &array->shape, error);
}

static herr_t
collect_dataset (hid_t root, const char *name, const H5L_info_t *info, void *names)
{
  g_auto (UlpH5) object = ulp_h5_open_object (root, name, NULL);

  if (object >= 0 && H5Iget_type (object) == H5I_DATASET)
    g_ptr_array_add (names, g_strdup (name));
  return 0;
}

static UlpH5
open_dataset (hid_t file, const char *name, GError **error)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new_null_terminated (1, g_free, TRUE);

  if (H5Lvisit (file, H5_INDEX_NAME, H5_ITER_INC, collect_dataset, names) < 0)
    {
      ulp_h5_fail (error);
      return H5I_INVALID_HID;
    }
  if (name == NULL && names->len == 1)
    name = names->pdata[0];
  if (name != NULL && H5Lexists (file, name, H5P_DEFAULT) > 0)
    return ulp_h5_open_object (file, name, error);

  g_autofree char *list = g_strjoinv (", ", (GStrv) names->pdata);
  g_set_error (error, ULP_ERROR, ULP_ERROR_USAGE, _ ("name one of its datasets after a colon: %s"),
               list);
  return H5I_INVALID_HID;
}

UlpArray *
ulp_h5_array_open (const char *path, const char *name, GError **error)
{
  ULP_H5_LOCKED;
  g_auto (UlpH5) file = ulp_h5_open (path, error);
  g_auto (UlpH5) dataset = file >= 0 ? open_dataset (file, name, error) : H5I_INVALID_HID;
  UlpArray *array = dataset >= 0 ? ulp_h5_array_new (dataset, path, error) : NULL;

  if (array == NULL)
    ulp_prefix_path (error, _ ("Cannot read “%s”: "), path);
  return array;
}

typedef struct
{
  const char *name;
  UlpArray *array;
} NamedArray;

static gboolean
write_named (hid_t file, gpointer data, GError **error)
{
  const NamedArray *named = data;

  return ulp_h5_array_write (file, named->name, named->array, error);
}

gboolean
ulp_h5_array_save (UlpArray *array, const char *path, const char *name, GError **error)
{
  return ulp_h5_save (path, write_named, &(NamedArray){ name, array }, error);
}
