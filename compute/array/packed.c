#include "array/packed.h"

#include "core/error.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct
{
  int fd;
  char *path;
  UlpPacking packing;
} PackedFile;

int
ulp_open_regular (const char *path, GError **error)
{
  int fd = open (path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  struct stat status;

  if (fd < 0)
    {
      (void) ulp_fail_errno (error);
      return -1;
    }
  if (fstat (fd, &status) != 0 || !S_ISREG (status.st_mode))
    {
      g_set_error_literal (error, ULP_ERROR, ULP_ERROR_IO, _ ("it is not a regular file"));
      close (fd);
      return -1;
    }
  return fd;
}

gboolean
ulp_read_at (int fd, uint64_t offset, size_t size, void *into, GError **error)
{
  for (size_t done = 0; done < size;)
    {
      ssize_t got = pread (fd, (char *) into + done, size - done, (off_t) (offset + done));

      if (got == 0)
        return ulp_fail (error, ULP_ERROR_FORMAT, _ ("the file ends too soon"));
      if (got < 0 && errno != EINTR)
        return ulp_fail_errno (error);
      done += (size_t) MAX (got, 0);
    }
  return TRUE;
}

static gboolean
read_run (gpointer storage, uint64_t offset, size_t size, void *into, GError **error)
{
  const PackedFile *file = storage;

  if (ulp_read_at (file->fd, file->packing.offset + offset, size, into, error))
    return TRUE;
  ulp_prefix_path (error, _ ("Cannot read “%s”: "), file->path);
  return FALSE;
}

static void
reverse_axes (const uint64_t *from, int rank, uint64_t *to)
{
  for (int axis = 0; axis < rank; axis++)
    to[axis] = from[rank - 1 - axis];
}

/* A Fortran-order array is the C-order array with its axes reversed. */
static gboolean
read_transposed (UlpArray *self, const UlpBox *box, guint8 *elements, GError **error)
{
  int rank = self->shape.rank;
  guint size = ulp_dtypes[self->dtype].size;
  UlpShape stored_shape = { .rank = rank };
  UlpBox stored_box = { .size.rank = rank };
  g_autofree guint8 *stored = ulp_array_allocate (self->dtype, ulp_shape_count (&box->size), error);

  reverse_axes (self->shape.length, rank, stored_shape.length);
  reverse_axes (box->size.length, rank, stored_box.size.length);
  reverse_axes (box->start, rank, stored_box.start);
  if (stored == NULL
      || !ulp_read_runs (&stored_shape, size, &stored_box, read_run, self->storage, stored, error))
    return FALSE;

  uint64_t index[ULP_MAX_AXES] = { 0 };
  do
    {
      uint64_t position = 0;

      for (int axis = rank - 1; axis >= 0; axis--)
        position = position * box->size.length[axis] + index[axis];
      memcpy (elements, stored + position * size, size);
      elements += size;
    }
  while (ulp_shape_step (&box->size, rank, index));
  return TRUE;
}

static void
swap_bytes (guint8 *elements, uint64_t count, guint size)
{
  for (uint64_t i = 0; i < count; i++)
    {
      uint64_t swapped = GUINT64_SWAP_LE_BE (ulp_bits_at (elements, size, i)) >> (64 - 8 * size);

      memcpy (elements + i * size, &swapped, size);
    }
}

static gboolean
read_packed (UlpArray *self, const UlpBox *box, void *elements, GError **error)
{
  PackedFile *file = self->storage;
  guint size = ulp_dtypes[self->dtype].size;

  if (file->packing.fortran_order
          ? !read_transposed (self, box, elements, error)
          : !ulp_read_runs (&self->shape, size, box, read_run, file, elements, error))
    return FALSE;
  if (file->packing.big_endian)
    swap_bytes (elements, ulp_shape_count (&box->size), size);
  return TRUE;
}

static void
free_file (gpointer data)
{
  PackedFile *file = data;

  close (file->fd);
  g_free (file->path);
  g_free (file);
}

static gboolean
check_length (int fd, const UlpPacking *packing, GError **error)
{
  uint64_t needed
      = packing->offset + ulp_shape_count (&packing->shape) * ulp_dtypes[packing->dtype].size;
  struct stat status;

  if (fstat (fd, &status) != 0)
    return ulp_fail_errno (error);
  if ((uint64_t) status.st_size < needed)
    return ulp_fail (error, ULP_ERROR_FORMAT, _ ("the file is cut short: it has %s of %s bytes"),
                     ulp_text_count ((uint64_t) status.st_size).text, ulp_text_count (needed).text);
  return TRUE;
}

UlpArray *
ulp_packed_open (int fd, const char *path, const UlpPacking *packing, GError **error)
{
  static const UlpArrayOps ops = { read_packed, free_file };

  if (!ulp_shape_check (&packing->shape, error) || !check_length (fd, packing, error))
    return NULL;

  int copy = fcntl (fd, F_DUPFD_CLOEXEC, 3);
  if (copy < 0)
    {
      (void) ulp_fail_errno (error);
      return NULL;
    }

  PackedFile *file = g_new (PackedFile, 1);
  *file = (PackedFile){ copy, g_strdup (path), *packing };
  return ulp_array_new (packing->dtype, &packing->shape, &ops, file);
}
