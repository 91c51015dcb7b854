/* A copy of an array in a temporary file, for one whose storage does not suit the way it is read.
 */
#pragma once

#include "array/array.h"

/* Reads @array once, in the order that suits its storage. From then on it is read from the copy,
 * whose slabs are cheap. Follows the thread's progress. */
gboolean ulp_array_unpack (UlpArray *array, GError **error);

gboolean ulp_array_is_unpacked (UlpArray *array);
