#include "array/scratch.h"

#include "core/error.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/vfs.h>
#include <unistd.h>

#define FOLDER_ON_DISK "/var/tmp"

enum
{
  MOST_BYTES_IN_MEMORY = 16 << 20
};

/* Many systems keep /tmp in memory, which is what these files are meant to spare. */
static const char *
get_folder (void)
{
  struct statfs system;

  return g_getenv ("TMPDIR") == NULL && statfs (g_get_tmp_dir (), &system) == 0
                 && system.f_type == TMPFS_MAGIC && g_access (FOLDER_ON_DISK, W_OK) == 0
             ? FOLDER_ON_DISK
             : g_get_tmp_dir ();
}

static gboolean
fail (GError **error)
{
  (void) ulp_fail_errno (error);
  ulp_prefix_path (error, _ ("no temporary file can be written in “%s” (see TMPDIR): "),
                   get_folder ());
  return FALSE;
}

int
ulp_scratch_open (uint64_t size, GError **error)
{
  g_autofree char *path = g_build_filename (get_folder (), "ulpscope-XXXXXX", NULL);
  int fd = size <= MOST_BYTES_IN_MEMORY ? memfd_create ("ulpscope", MFD_CLOEXEC) : -1;

  if (fd < 0 && (fd = g_mkstemp_full (path, O_RDWR | O_CLOEXEC, 0600)) >= 0)
    g_unlink (path);
  if (fd < 0)
    fail (error);
  return fd;
}

gboolean
ulp_scratch_write (int fd, uint64_t offset, size_t size, const void *bytes, GError **error)
{
  for (size_t done = 0; done < size;)
    {
      ssize_t put = pwrite (fd, (const char *) bytes + done, size - done, (off_t) (offset + done));

      if (put < 0 && errno != EINTR)
        return fail (error);
      done += (size_t) MAX (put, 0);
    }
  return TRUE;
}

gboolean
ulp_scratch_fill (int fd, uint64_t offset, size_t size, const void *bytes, GError **error)
{
  const char *first = bytes;

  /* The last byte makes the file long enough. */
  if (size > 0 && *first == 0 && memcmp (first, first + 1, size - 1) == 0)
    return ulp_scratch_write (fd, offset + size - 1, 1, bytes, error);
  return ulp_scratch_write (fd, offset, size, bytes, error);
}
