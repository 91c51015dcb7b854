/* Bytes that grow. Only libc may be used in this folder, since the worker has it too. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Starts zeroed. Once anything is added, a NUL follows the bytes. */
typedef struct
{
  char *bytes;
  size_t size, capacity;
} UlpBlob;

void ulp_blob_clear (UlpBlob *self);
void ulp_blob_add (UlpBlob *self, const void *bytes, size_t size);

/* With its NUL, so that two texts never read as one. */
void ulp_blob_add_text (UlpBlob *self, const char *text);

bool ulp_blob_add_file (UlpBlob *self, const char *path);

/* Leaves the reason for a failure in errno. */
bool ulp_blob_save (const UlpBlob *self, const char *path);

static inline const char *
ulp_blob_get_text (const UlpBlob *self)
{
  return self->bytes != NULL ? self->bytes : "";
}

/* Good against accidents only. Each step is one to one, so any one changed byte changes it. */
uint64_t ulp_hash (const void *bytes, size_t size);
