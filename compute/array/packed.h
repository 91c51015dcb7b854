/* Arrays whose elements lie packed, one after another, somewhere in a source. */
#pragma once

#include "array/array.h"
#include "array/encoding.h"
#include "array/source.h"

typedef struct
{
  UlpEncoding encoding;
  UlpShape shape;  /* without the axis that complex numbers add */
  uint64_t offset; /* of the first element */
  gboolean fortran_order;
} UlpPacking;

/* Fails, with the cause alone, if @source is shorter than @packing says. */
UlpArray *ulp_packed_open (UlpSource *source, const UlpPacking *packing, GError **error);

/* A source that is nothing but elements. With a NULL @shape they lie along one axis. */
UlpArray *ulp_packed_open_raw (UlpSource *source, const UlpEncoding *encoding,
                               const UlpShape *shape, GError **error);
