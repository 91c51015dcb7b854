/* Does the work of HDF5's filters on all cores, where the library would take one. */
#pragma once

#include "array/array.h"
#include "array/h5.h"

enum
{
  ULP_DEFLATE_LEVEL = 1
};

/* Call with the lock held. The chunks of @dataset are the slabs of @array, and its filters are
 * shuffle and deflate if it @is_compressed, and then Fletcher-32. */
gboolean ulp_h5_write_chunks (hid_t dataset, UlpArray *array, gboolean is_compressed,
                              GError **error);

/* The first byte of each element, then the second of each, and so on. */
void ulp_shuffle (const guint8 *elements, size_t count, size_t size, guint8 *shuffled);
