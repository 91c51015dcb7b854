/* NumPy's .npy files: versions 1 to 3, either byte order, either memory order. */
#pragma once

#include "array/array.h"

/* Errors name the file. */
UlpArray *ulp_npy_open (const char *path, GError **error);
gboolean ulp_npy_save (UlpArray *array, const char *path, GError **error);
