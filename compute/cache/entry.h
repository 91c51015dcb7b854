/* One compilation, kept so that it need not be done again. The whole key is stored and compared, so
 * nothing rests on a hash. docs/devices.md says what a key holds. */
#pragma once

#include "cache/blob.h"

#include <time.h>

typedef struct
{
  UlpBlob key;
  UlpBlob log, code; /* what the compiler said, and made */
  bool is_void;      /* the key cannot tell all that matters, so nothing is loaded or stored */
  struct timespec started;
} UlpCacheEntry;

/* Starts a key with @source, @count @words, the processor and the environment. The toolchain is to
 * be added by one of the functions in toolchain.h. */
UlpCacheEntry ulp_cache_entry_start (const char *source, const char *const *words, size_t count);
void ulp_cache_entry_clear (UlpCacheEntry *self);

/* Fills in the log and the code, if they are there and none of their headers has changed. */
bool ulp_cache_entry_load (UlpCacheEntry *self);

/* @rule is what the compiler's -MD wrote, or "". Of its files, @source_path is left out; it may be
 * NULL. */
void ulp_cache_entry_store (const UlpCacheEntry *self, const char *rule, const char *source_path);

/* Adds what tells this state of the file from every other, or that it is missing. */
void ulp_blob_add_stamp (UlpBlob *self, const char *path);

/* Whether @text starts with one of @prefixes, which are separated by spaces. */
bool ulp_starts_with_any (const char *text, const char *prefixes);
