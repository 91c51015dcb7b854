/* Between HDF5's types and ours. Call with the lock held. */
#pragma once

#include "array/dtype.h"
#include "array/h5.h"
#include "array/shape.h"

UlpH5 ulp_h5_type_new (UlpDtype dtype);

/* The type in which cells of the @stored type are read into memory, as elements of *@dtype. A cell
 * that is a complex number or an array adds its axes to @shape. The error names the type. */
UlpH5 ulp_h5_type_match (hid_t stored, UlpDtype *dtype, UlpShape *shape, GError **error);
