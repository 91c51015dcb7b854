/* As much of OpenCL C as the built-in cases use, for a C compiler. */
#pragma once

#include "kernels.h"

#include <tgmath.h>

#define __kernel static
#define __global

#define ARGUMENT(type, i) (*(type const *) arguments[i])

static inline size_t
get_global_id (int axis)
{
  return work_item[axis];
}

static inline int
min (int a, int b)
{
  return a < b ? a : b;
}
