/* NumPy's .npz files: zip archives of .npy files, stored or compressed. */
#include "array/container.h"

#include "array/format.h"
#include "array/npy.h"
#include "array/scratch.h"
#include "core/error.h"
#include "core/progress.h"

#include <glib/gstdio.h>
#include <unistd.h>
#include <zip.h>

#define SUFFIX ".npy"

enum
{
  PIECE_BYTES = 1 << 18,
  BEST_DEFLATE_RATIO = 1032
};

/* Shared by reference. libzip is not for concurrent use. */
typedef struct
{
  char *path;
  uint64_t size;
  zip_t *zip;
  GMutex lock;
} Archive;

/* A member is read through once, which checks its checksum. After that a stored one is read where
 * it lies. A compressed one cannot be read at an offset, so that pass unpacks it into a file. */
typedef struct
{
  Archive *archive;
  zip_stat_t about;
  gboolean is_checked;
  zip_file_t *stored;
  int unpacked;
} Member;

G_DEFINE_AUTOPTR_CLEANUP_FUNC (zip_file_t, zip_fclose)

static gboolean
fail_as_libzip (zip_error_t *cause, GError **error)
{
  return ulp_fail (error, ULP_ERROR_FORMAT,
                   _ ("the zip archive is damaged or cut short (libzip says: %s)"),
                   zip_error_strerror (cause));
}

static zip_file_t *
open_entry (const Member *self, GError **error)
{
  zip_file_t *entry = zip_fopen_index (self->archive->zip, self->about.index, 0);

  if (entry == NULL)
    fail_as_libzip (zip_get_error (self->archive->zip), error);
  return entry;
}

static gboolean
read_entry (zip_file_t *entry, size_t size, void *into, GError **error)
{
  zip_int64_t got = zip_fread (entry, into, size);

  if (got < 0)
    return fail_as_libzip (zip_file_get_error (entry), error);
  return (size_t) got == size
         || ulp_fail (error, ULP_ERROR_FORMAT, _ ("it is shorter than the zip archive says"));
}

static gboolean
pass_through (Member *self, zip_file_t *entry, int scratch, GError **error)
{
  g_autofree guint8 *piece = g_malloc (PIECE_BYTES);
  UlpChore chore = ulp_chore_start (scratch >= 0 ? _ ("Unpacking") : _ ("Checking"));

  for (uint64_t done = 0; done < self->about.size; done += PIECE_BYTES)
    {
      size_t size = MIN (PIECE_BYTES, self->about.size - done);

      if (!ulp_chore_advance (&chore, done, self->about.size, error)
          || !read_entry (entry, size, piece, error)
          || (scratch >= 0 && !ulp_scratch_fill (scratch, done, size, piece, error)))
        return FALSE;
    }

  /* The checksum is checked by the read that meets the end. */
  zip_int64_t beyond = zip_fread (entry, piece, 1);
  if (beyond < 0)
    return fail_as_libzip (zip_file_get_error (entry), error);
  return beyond == 0
         || ulp_fail (error, ULP_ERROR_FORMAT, _ ("it is longer than the zip archive says"));
}

static gboolean
check_member (Member *self, GError **error)
{
  g_autoptr (zip_file_t) entry = open_entry (self, error);

  if (entry == NULL)
    return FALSE;
  if (self->about.comp_method == ZIP_CM_STORE)
    {
      self->is_checked = pass_through (self, entry, -1, error);
      if (self->is_checked)
        self->stored = g_steal_pointer (&entry);
      return self->is_checked;
    }
  if (self->unpacked >= 0)
    close (self->unpacked);
  self->unpacked = ulp_scratch_open (self->about.size, error);
  self->is_checked = self->unpacked >= 0 && pass_through (self, entry, self->unpacked, error);
  return self->is_checked;
}

/* So that a header is judged before gigabytes are unpacked. */
static gboolean
peek_member (const Member *self, uint64_t offset, size_t size, void *into, GError **error)
{
  g_autoptr (zip_file_t) entry = open_entry (self, error);
  g_autofree guint8 *skipped = g_malloc (offset + 1);

  return entry != NULL && read_entry (entry, offset, skipped, error)
         && read_entry (entry, size, into, error);
}

static gboolean
read_member (gpointer storage, uint64_t offset, size_t size, void *into, GError **error)
{
  Member *self = storage;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->archive->lock);

  if (!self->is_checked && offset <= ULP_NPY_PREFIX_SIZE)
    return peek_member (self, offset, size, into, error);
  if (!self->is_checked && !check_member (self, error))
    return FALSE;
  if (self->stored == NULL)
    {
      g_clear_pointer (&locker, g_mutex_locker_free);
      return ulp_read_at (self->unpacked, offset, size, into, error);
    }
  if (zip_fseek (self->stored, (zip_int64_t) offset, SEEK_SET) != 0)
    return fail_as_libzip (zip_file_get_error (self->stored), error);
  return read_entry (self->stored, size, into, error);
}

static void
clear_archive (gpointer data)
{
  Archive *self = data;

  zip_discard (self->zip);
  g_mutex_clear (&self->lock);
  g_free (self->path);
}

static void
release_archive (gpointer archive)
{
  g_atomic_rc_box_release_full (archive, clear_archive);
}

static void
free_member (gpointer data)
{
  Member *self = data;

  g_mutex_lock (&self->archive->lock);
  g_clear_pointer (&self->stored, zip_fclose);
  g_mutex_unlock (&self->archive->lock);
  if (self->unpacked >= 0)
    close (self->unpacked);
  release_archive (self->archive);
  g_free (self);
}

static gboolean
find_member (Archive *self, const char *name, zip_stat_t *about, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  g_autofree char *file_name = g_strconcat (name, SUFFIX, NULL);

  if (zip_stat (self->zip, file_name, 0, about) != 0)
    return fail_as_libzip (zip_get_error (self->zip), error);
  if (about->comp_size > self->size
      || (about->comp_method == ZIP_CM_STORE && about->size != about->comp_size)
      || (about->comp_method == ZIP_CM_DEFLATE
          && about->size / BEST_DEFLATE_RATIO > about->comp_size))
    return ulp_fail (error, ULP_ERROR_FORMAT,
                     _ ("the zip archive claims %s bytes for it, which it cannot hold"),
                     ulp_text_count (about->size).text);
  return TRUE;
}

static UlpArray *
open_member (gpointer storage, const char *name, const UlpEncoding *given, GError **error)
{
  static const UlpSourceOps ops = { read_member, free_member };
  Archive *archive = storage;
  Member member = { .unpacked = -1 };

  if (!find_member (archive, name, &member.about, error))
    return NULL;
  member.archive = g_atomic_rc_box_acquire (archive);

  g_autofree char *spec = g_strconcat (archive->path, ":", name, NULL);
  g_autoptr (UlpSource) source
      = ulp_source_new (spec, member.about.size, &ops, g_memdup2 (&member, sizeof member));
  return ulp_npy_read (source, given, error);
}

static gboolean
list_members (UlpContainer *container, Archive *archive, GError **error)
{
  for (zip_int64_t i = 0; i < zip_get_num_entries (archive->zip, 0); i++)
    {
      const char *file_name = zip_get_name (archive->zip, (zip_uint64_t) i, 0);

      if (file_name == NULL)
        return fail_as_libzip (zip_get_error (archive->zip), error);
      if (g_str_has_suffix (file_name, "/data.pkl"))
        return ulp_refuse_torch_file (archive->path, error);
      if (!g_str_has_suffix (file_name, SUFFIX))
        continue;

      g_autofree char *name = g_strndup (file_name, strlen (file_name) - strlen (SUFFIX));
      if (!ulp_container_add (container, name, error))
        return FALSE;
    }
  return container->names->len > 0 || zip_get_num_entries (archive->zip, 0) == 0
         || ulp_fail (error, ULP_ERROR_FORMAT, _ ("it is a zip archive with no .npy file in it"));
}

UlpContainer *
ulp_npz_open (const char *path, GError **error)
{
  static const UlpContainerOps ops = { open_member, NULL, release_archive };
  int code = 0;
  zip_t *zip = zip_open (path, ZIP_RDONLY, &code);
  GStatBuf status = { 0 };

  if (zip == NULL)
    {
      zip_error_t cause;

      zip_error_init_with_code (&cause, code);
      fail_as_libzip (&cause, error);
      zip_error_fini (&cause);
      return NULL;
    }
  g_stat (path, &status);

  Archive *archive = g_atomic_rc_box_new (Archive);
  *archive = (Archive){ g_strdup (path), (uint64_t) status.st_size, zip };
  g_mutex_init (&archive->lock);

  g_autoptr (UlpContainer) container = ulp_container_new (&ops, archive);
  return list_members (container, archive, error) ? g_steal_pointer (&container) : NULL;
}
