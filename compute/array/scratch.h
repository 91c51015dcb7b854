/* Temporary files that have no name, so that nothing is left behind. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* A file for up to @size bytes, or -1. A small one is kept in memory. */
int ulp_scratch_open (uint64_t size, GError **error);

gboolean ulp_scratch_write (int fd, uint64_t offset, size_t size, const void *bytes,
                            GError **error);

/* The same for a place that was never written, where zeros take no room. */
gboolean ulp_scratch_fill (int fd, uint64_t offset, size_t size, const void *bytes, GError **error);
