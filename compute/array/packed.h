/* Arrays whose elements lie packed, one after another, somewhere in a file. */
#pragma once

#include "array/array.h"

typedef struct
{
  UlpDtype dtype;
  UlpShape shape;
  uint64_t offset; /* of the first element */
  gboolean big_endian;
  gboolean fortran_order;
} UlpPacking;

/* Opens a regular file for reading, without waiting on a pipe. The error gives the cause alone. */
int ulp_open_regular (const char *path, GError **error);

/* Reads exactly @size bytes. The error gives the cause alone. */
gboolean ulp_read_at (int fd, uint64_t offset, size_t size, void *into, GError **error);

/* Keeps its own copy of @fd. Fails if the file is shorter than @packing says. */
UlpArray *ulp_packed_open (int fd, const char *path, const UlpPacking *packing, GError **error);
