/* Variable-length strings lie in HDF5's global heap, which has no checksum, and the library trusts
 * the sizes there: one damaged byte makes it crash or loop. So we walk the heap before it does. */
#pragma once

#include "array/h5.h"

/* Checks the @count strings of @object, an attribute or a dataset. Damage to the characters
 * themselves cannot be seen. */
gboolean ulp_h5_check_heap (hid_t object, size_t count, GError **error);
