#include "cache/blob.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void
ulp_blob_clear (UlpBlob *self)
{
  free (self->bytes);
  *self = (UlpBlob){ 0 };
}

void
ulp_blob_add (UlpBlob *self, const void *bytes, size_t size)
{
  if (self->bytes == NULL || self->size + size >= self->capacity)
    {
      self->capacity = 2 * self->capacity + size + 1;
      self->bytes = realloc (self->bytes, self->capacity);
      if (self->bytes == NULL)
        abort ();
    }
  if (size > 0)
    memcpy (self->bytes + self->size, bytes, size);
  self->size += size;
  self->bytes[self->size] = '\0';
}

void
ulp_blob_add_text (UlpBlob *self, const char *text)
{
  ulp_blob_add (self, text, strlen (text) + 1);
}

bool
ulp_blob_add_file (UlpBlob *self, const char *path)
{
  FILE *file = fopen (path, "re");
  char chunk[1 << 14];

  if (file == NULL)
    return false;
  while (!feof (file) && !ferror (file))
    ulp_blob_add (self, chunk, fread (chunk, 1, sizeof chunk, file));

  bool is_whole = !ferror (file);
  fclose (file);
  return is_whole;
}

bool
ulp_blob_save (const UlpBlob *self, const char *path)
{
  FILE *file = fopen (path, "we");
  bool written
      = file != NULL && fwrite (ulp_blob_get_text (self), 1, self->size, file) == self->size;

  return file != NULL && fclose (file) == 0 && written;
}

uint64_t
ulp_hash (const void *bytes, size_t size)
{
  const uint64_t golden_ratio = UINT64_C (0x9e3779b97f4a7c15);
  uint64_t hash = size;

  for (size_t i = 0; i < size; i += sizeof hash)
    {
      uint64_t word = 0;

      memcpy (&word, (const char *) bytes + i, size - i < sizeof word ? size - i : sizeof word);
      hash = (hash ^ word) * golden_ratio;
      hash ^= hash >> 32;
    }
  return hash;
}
