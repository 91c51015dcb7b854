#include "array/h5-chunks.h"

#include "core/error.h"
#include "core/parallel.h"

#include <fcntl.h>

enum
{
  BATCH = 16,
  FLETCHER_LANES = 16,
  FLETCHER_ROWS = 256 /* after which a sum of sums might not fit in 32 bits */
};

typedef struct
{
  UlpBox slab;
  guint8 *elements;
  gboolean repeats; /* the chunk before it in the batch, as zeros and flat fields do */
  guint8 *packed;
  size_t stored_size;
} Chunk;

typedef struct
{
  hid_t dataset;
  gboolean is_compressed;
  size_t element_size, size; /* of a chunk, even at the array's edge */
  Chunk chunks[BATCH];
  guint count;
} Batch;

void
ulp_shuffle (const guint8 *elements, size_t count, size_t size, guint8 *shuffled)
{
  for (size_t byte = 0; byte < size; byte++)
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++)
      shuffled[byte * count + i] = elements[i * size + byte];
}

/* HDF5 adds with an end-around carry, so only zeros give 0. */
static guint32
fold (uint64_t sum, gboolean is_all_zeros)
{
  return is_all_zeros ? 0 : (guint32) ((sum + G_MAXUINT16 - 1) % G_MAXUINT16 + 1);
}

/* The sum of the big-endian 16-bit words, and the sum of its partial sums. In a block of n words,
 * word r × lanes + k is in n − r × lanes − k of those: lanes times for each row from r on, less k.
 */
static guint32
compute_fletcher32 (const guint8 *bytes, size_t size)
{
  const size_t block = sizeof (guint16[FLETCHER_ROWS][FLETCHER_LANES]);
  uint64_t sum = 0, sums = 0;

  for (; size >= block; size -= block)
    {
      guint32 column[FLETCHER_LANES] = { 0 }, partial[FLETCHER_LANES] = { 0 };

      for (int row = 0; row < FLETCHER_ROWS; row++, bytes += sizeof (guint16[FLETCHER_LANES]))
        {
          guint16 words[FLETCHER_LANES];

          memcpy (words, bytes, sizeof words);
#pragma omp simd
          for (int k = 0; k < FLETCHER_LANES; k++)
            {
              column[k] += (guint16) (words[k] << 8 | words[k] >> 8);
              partial[k] += column[k];
            }
        }
      sums += sum * (block / 2);
      for (uint64_t k = 0; k < FLETCHER_LANES; k++)
        {
          sum += column[k];
          sums += (uint64_t) partial[k] * FLETCHER_LANES - k * column[k];
        }
    }
  for (size_t i = 0; i < size; i += 2)
    {
      sum += (guint) bytes[i] << 8 | (i + 1 < size ? bytes[i + 1] : 0U);
      sums += sum;
    }
  return fold (sums, sum == 0) << 16 | fold (sum, sum == 0);
}

static gboolean
compress_chunk (const Batch *self, Chunk *chunk, GError **error)
{
  g_autoptr (GZlibCompressor) deflate
      = g_zlib_compressor_new (G_ZLIB_COMPRESSOR_FORMAT_ZLIB, ULP_DEFLATE_LEVEL);
  g_autofree guint8 *shuffled = g_malloc (self->size);
  gsize room = self->size + self->size / 4 + 64, taken;

  if (chunk->packed == NULL)
    chunk->packed = g_malloc (room + sizeof (guint32));
  ulp_shuffle (chunk->elements, self->size / self->element_size, self->element_size, shuffled);

  GConverterResult result
      = g_converter_convert (G_CONVERTER (deflate), shuffled, self->size, chunk->packed, room,
                             G_CONVERTER_INPUT_AT_END, &taken, &chunk->stored_size, error);
  g_assert (result != G_CONVERTER_CONVERTED); /* deflate adds at most an eighth */
  return result == G_CONVERTER_FINISHED;
}

static guint8 *
get_stored (const Batch *self, const Chunk *chunk)
{
  return self->is_compressed ? chunk->packed : chunk->elements;
}

static gboolean
encode_chunk (uint64_t number, guint thread, gpointer data, GError **error)
{
  Batch *self = data;
  Chunk *chunk = &self->chunks[number];

  if (chunk->repeats)
    return TRUE;
  chunk->stored_size = self->size;
  if (self->is_compressed && !compress_chunk (self, chunk, error))
    return FALSE;

  guint32 checksum = compute_fletcher32 (get_stored (self, chunk), chunk->stored_size);
  memcpy (get_stored (self, chunk) + chunk->stored_size, &checksum, sizeof checksum);
  chunk->stored_size += sizeof checksum;
  return TRUE;
}

/* So that the disk works while the next chunks are encoded. */
static void
start_writeback (hid_t dataset)
{
  g_auto (UlpH5) file = H5Iget_file_id (dataset);
  int *fd = NULL;

  if (H5Fget_vfd_handle (file, H5P_DEFAULT, (void **) &fd) >= 0)
    sync_file_range (*fd, 0, 0, SYNC_FILE_RANGE_WRITE);
}

static gboolean
write_batch (Batch *self, GError **error)
{
  const Chunk *encoded = self->chunks;

  if (!ulp_parallel_for (self->count, ulp_thread_count (), encode_chunk, self, NULL, NULL, error))
    return FALSE;
  for (const Chunk *chunk = self->chunks; chunk < self->chunks + self->count; chunk++)
    {
      hsize_t corner[ULP_MAX_AXES];

      for (int axis = 0; axis < chunk->slab.size.rank; axis++)
        corner[axis] = chunk->slab.start[axis];
      encoded = chunk->repeats ? encoded : chunk;
      if (!ulp_progress_check (ulp_progress_get_current (), error))
        return FALSE;
      if (H5Dwrite_chunk (self->dataset, H5P_DEFAULT, 0, corner, encoded->stored_size,
                          get_stored (self, encoded))
          < 0)
        return ulp_h5_fail (error);
    }
  if (self->count == BATCH)
    start_writeback (self->dataset);
  self->count = 0;
  return TRUE;
}

/* The first slab is a whole chunk, and one at the edge is the start of one. */
static gboolean
add_slab (const UlpBox *slab, const void *elements, size_t size, gpointer data, GError **error)
{
  Batch *self = data;
  Chunk *chunk = &self->chunks[self->count];

  self->size = MAX (self->size, size);
  if (chunk->elements == NULL)
    chunk->elements = g_malloc (self->size + sizeof (guint32));
  memcpy (chunk->elements, elements, size);
  memset (chunk->elements + size, 0, self->size - size);
  chunk->slab = *slab;
  chunk->repeats = self->count > 0 && memcmp (chunk[-1].elements, chunk->elements, self->size) == 0;
  return ++self->count < BATCH || write_batch (self, error);
}

gboolean
ulp_h5_write_chunks (hid_t dataset, UlpArray *array, gboolean is_compressed, GError **error)
{
  Batch self = { dataset, is_compressed, ulp_dtypes[array->dtype].size };
  gboolean done
      = ulp_array_foreach_slab (array, add_slab, &self, error) && write_batch (&self, error);

  for (int i = 0; i < BATCH; i++)
    {
      g_free (self.chunks[i].elements);
      g_free (self.chunks[i].packed);
    }
  return done;
}
