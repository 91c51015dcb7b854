/* The cache's files, each named by a number. Past the size limit, those that were used longest ago
 * go. Each has a checksum, which is all that guards against damage, a kill, or two writers at once.
 * Whatever fails here only costs a compilation. */
#pragma once

#include "cache/blob.h"

bool ulp_cache_is_on (void);
bool ulp_cache_read (uint64_t number, UlpBlob *content);

/* Appends the checksum to @content. */
void ulp_cache_write (uint64_t number, UlpBlob *content);
