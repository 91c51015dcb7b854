/* Arrays that are HDF5 datasets. */
#pragma once

#include "array/array.h"
#include "array/h5.h"

/* Call with the lock held. The array keeps its own reference to @dataset, and names @path when a
 * later read fails. */
UlpArray *ulp_h5_array_new (hid_t dataset, const char *path, GError **error);

/* Call with the lock held. Writes a chunked, checksummed dataset with labelled axes, compressed
 * only where that pays. */
gboolean ulp_h5_array_write (hid_t parent, const char *name, UlpArray *array, GError **error);

/* Whether @array, which is not empty, would be compressed. */
gboolean ulp_h5_array_shrinks_well (UlpArray *array);

/* A new file with the one dataset @name. Errors name the file. */
gboolean ulp_h5_array_save (UlpArray *array, const char *path, const char *name, GError **error);
