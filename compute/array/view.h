/* Arrays that show another array's elements, without a copy of them. */
#pragma once

#include "array/array.h"

/* The same elements in C order, in a @shape of the same count. */
UlpArray *ulp_array_new_reshaped (UlpArray *array, const UlpShape *shape);

/* Reads @count elements in C order, from the position @first on. */
gboolean ulp_array_read_range (UlpArray *self, uint64_t first, uint64_t count, void *elements,
                               GError **error);
