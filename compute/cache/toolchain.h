/* What tells one toolchain from another, for the key of a cache entry. */
#pragma once

#include "cache/entry.h"

/* For a compiler that is a library in this process. It lists no headers, so @self is void if its
 * source or its words may bring any. */
void ulp_cache_entry_add_libraries (UlpCacheEntry *self);

/* For a compiler like gcc. @plan is what it has just answered to "-###": the programs that it would
 * start, with -march=native spelt out. No file tells that, least of all for a wrapper. With an
 * empty one, @self is void. */
void ulp_cache_entry_add_compiler (UlpCacheEntry *self, const char *compiler, const char *plan);
