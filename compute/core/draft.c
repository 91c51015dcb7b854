#include "core/draft.h"

#include "core/error.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

UlpDraft *
ulp_draft_new (const char *target, GError **error)
{
  g_autoptr (UlpDraft) self = g_new0 (UlpDraft, 1);
  g_autofree char *resolved = realpath (target, NULL);
  struct stat old;

  self->fd = -1;
  self->target = g_strdup (resolved != NULL ? resolved : target);

  gboolean exists = stat (self->target, &old) == 0;
  if (exists && !S_ISREG (old.st_mode))
    {
      g_set_error_literal (error, ULP_ERROR, ULP_ERROR_IO, _ ("it is not a regular file"));
      return NULL;
    }

  g_autofree char *folder = g_path_get_dirname (self->target);
  g_autofree char *path = g_build_filename (folder, ".ulpscope-XXXXXX", NULL);
  if ((exists && access (self->target, W_OK) != 0)
      || (self->fd = g_mkstemp_full (path, O_RDWR | O_CLOEXEC, 0666)) < 0)
    {
      (void) ulp_fail_errno (error);
      return NULL;
    }
  self->path = g_steal_pointer (&path);
  if (exists)
    fchmod (self->fd, (old.st_mode & 0777) | S_IWUSR);
  return g_steal_pointer (&self);
}

gboolean
ulp_draft_write (UlpDraft *self, const void *bytes, size_t size, GError **error)
{
  for (size_t done = 0; done < size;)
    {
      ssize_t written = write (self->fd, (const char *) bytes + done, size - done);

      if (written < 0 && errno != EINTR)
        return ulp_fail_errno (error);
      done += (size_t) MAX (written, 0);
    }
  return TRUE;
}

gboolean
ulp_draft_commit (UlpDraft *self, GError **error)
{
  if (fsync (self->fd) != 0 || rename (self->path, self->target) != 0)
    return ulp_fail_errno (error);
  g_clear_pointer (&self->path, g_free);
  return TRUE;
}

void
ulp_draft_free (UlpDraft *self)
{
  if (self->path != NULL)
    unlink (self->path);
  if (self->fd >= 0)
    close (self->fd);
  g_free (self->path);
  g_free (self->target);
  g_free (self);
}

gboolean
ulp_draft_blame (const char *target, GError **error)
{
  ulp_prefix_path (error, _ ("Cannot write “%s”: "), target);
  return FALSE;
}

gboolean
ulp_draft_check (const char *target, GError **error)
{
  g_autoptr (UlpDraft) draft = ulp_draft_new (target, error);

  return draft != NULL || ulp_draft_blame (target, error);
}

gboolean
ulp_draft_replace (const char *target, GBytes *bytes, GError **error)
{
  g_autoptr (UlpDraft) draft = ulp_draft_new (target, error);

  if (draft == NULL
      || !ulp_draft_write (draft, g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes), error)
      || !ulp_draft_commit (draft, error))
    return ulp_draft_blame (target, error);
  return TRUE;
}
