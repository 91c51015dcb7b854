#include "array/source.h"

#include "array/array.h"
#include "array/scratch.h"
#include "core/error.h"
#include "core/progress.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum
{
  PIECE_BYTES = 1 << 16
};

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

static gboolean
drain (int from, int to, GError **error)
{
  g_autofree guint8 *piece = g_malloc (PIECE_BYTES);
  uint64_t done = 0;

  for (ssize_t got; (got = read (from, piece, PIECE_BYTES)) != 0; done += (uint64_t) MAX (got, 0))
    if (got < 0 && errno != EINTR)
      return ulp_fail_errno (error);
    else if (!ulp_progress_check (ulp_progress_get_current (), error)
             || (got > 0 && !ulp_scratch_fill (to, done, (size_t) got, piece, error)))
      return FALSE;
  return TRUE;
}

/* It is opened without waiting, so that a pipe that nobody writes to reads as empty. */
static int
open_copy_of_pipe (const char *path, GError **error)
{
  int from = open (path, O_RDONLY | O_CLOEXEC | O_NONBLOCK), copy = -1;

  if (from < 0 || fcntl (from, F_SETFL, 0) != 0)
    (void) ulp_fail_errno (error);
  else if ((copy = ulp_scratch_open (UINT64_MAX, error)) >= 0 && !drain (from, copy, error))
    {
      close (copy);
      copy = -1;
    }
  if (from >= 0)
    close (from);
  return copy;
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

UlpSource *
ulp_source_new (const char *name, uint64_t size, const UlpSourceOps *ops, gpointer storage)
{
  UlpSource *self = g_atomic_rc_box_new (UlpSource);

  *self = (UlpSource){ g_strdup (name), size, ops, storage };
  return self;
}

static gboolean
read_file (gpointer fd, uint64_t offset, size_t size, void *into, GError **error)
{
  return ulp_read_at (*(int *) fd, offset, size, into, error);
}

static void
close_file (gpointer fd)
{
  close (*(int *) fd);
  g_free (fd);
}

UlpSource *
ulp_source_open (const char *path, GError **error)
{
  static const UlpSourceOps ops = { read_file, close_file };
  struct stat status;
  gboolean is_pipe = stat (path, &status) == 0 && S_ISFIFO (status.st_mode);
  int fd = is_pipe ? open_copy_of_pipe (path, error) : ulp_open_regular (path, error);

  if (fd < 0)
    return NULL;

  off_t size = lseek (fd, 0, SEEK_END);
  return ulp_source_new (path, (uint64_t) MAX (size, 0), &ops, g_memdup2 (&fd, sizeof fd));
}

UlpSource *
ulp_source_ref (UlpSource *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear_source (gpointer data)
{
  UlpSource *self = data;

  self->ops->free_storage (self->storage);
  g_free (self->name);
}

void
ulp_source_unref (UlpSource *self)
{
  if (self != NULL)
    g_atomic_rc_box_release_full (self, clear_source);
}

gboolean
ulp_source_check_size (const UlpSource *self, uint64_t size, GError **error)
{
  return size <= self->size
         || ulp_fail (error, ULP_ERROR_FORMAT, _ ("it is cut short: it has %s of %s bytes"),
                      ulp_text_count (self->size).text, ulp_text_count (size).text);
}

gboolean
ulp_source_read (UlpSource *self, uint64_t offset, size_t size, void *into, GError **error)
{
  return ulp_source_check_size (self, offset + size, error)
         && self->ops->read (self->storage, offset, size, into, error);
}

char *
ulp_source_dup_text (UlpSource *self, uint64_t offset, uint64_t size, GError **error)
{
  if (!ulp_source_check_size (self, offset + MIN (size, UINT64_MAX - offset), error))
    return NULL;

  g_autofree char *text = ulp_array_allocate (ULP_UINT8, size + 1, error);
  return text != NULL && ulp_source_read (self, offset, size, text, error) ? g_steal_pointer (&text)
                                                                           : NULL;
}
