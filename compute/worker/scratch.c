#include "worker/scratch.h"

#include "worker/support.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#define RANDOM_PART "XXXXXX"

static UlpScratch adopted;

static const char *
get_parent (void)
{
  const char *setting = getenv ("TMPDIR");

  return setting != NULL && *setting != '\0' ? setting : P_tmpdir;
}

static int
remove_entry (const char *path, const struct stat *status, int kind, struct FTW *walk)
{
  remove (path);
  return 0;
}

static int
open_folder (const char *path)
{
  return open (path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

void
ulp_scratch_remove (UlpScratch *self)
{
  if (self->path != NULL)
    nftw (self->path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
  if (self->lock >= 0)
    close (self->lock);
  free (self->path);
  *self = (UlpScratch){ .lock = -1 };
}

static void
remove_if_abandoned (const char *name)
{
  UlpScratch other = { ulp_worker_printf ("%s/%s", get_parent (), name) };
  struct stat status;

  other.lock = open_folder (other.path);
  if (other.lock < 0 || fstat (other.lock, &status) != 0 || status.st_uid != getuid ()
      || flock (other.lock, LOCK_EX | LOCK_NB) != 0)
    {
      free (other.path);
      other.path = NULL;
    }
  ulp_scratch_remove (&other);
}

static void
sweep (const char *prefix)
{
  DIR *folder = opendir (get_parent ());

  if (folder == NULL)
    return;
  for (const struct dirent *entry; (entry = readdir (folder)) != NULL;)
    if (strncmp (entry->d_name, prefix, strlen (prefix)) == 0
        && strlen (entry->d_name) == strlen (prefix) + strlen (RANDOM_PART))
      remove_if_abandoned (entry->d_name);
  closedir (folder);
}

/* False if another worker swept the folder away before it was locked. */
static bool
try_making (UlpScratch *self, const char *prefix)
{
  char *path = ulp_worker_printf ("%s/%s" RANDOM_PART, get_parent (), prefix);

  if (mkdtemp (path) == NULL)
    {
      self->failure = errno;
      free (path);
      return true;
    }
  self->path = path;
  self->lock = open_folder (path);
  flock (self->lock, LOCK_EX);
  return access (path, F_OK) == 0;
}

/* The name has the host's, since the nodes of a cluster may share a folder but not its locks. */
UlpScratch
ulp_scratch_make (void)
{
  UlpScratch self = { .lock = -1 };
  char host[128] = "";

  gethostname (host, sizeof host - 1);

  char *prefix = ulp_worker_printf ("ulpscope-scratch-%.*s-", (int) strcspn (host, "/"), host);
  sweep (prefix);
  while (!try_making (&self, prefix))
    ulp_scratch_remove (&self);
  free (prefix);
  return self;
}

void
ulp_scratch_adopt (const UlpScratch *self)
{
  adopted = *self;
  if (self->path != NULL)
    setenv ("TMPDIR", self->path, 1);
}

const char *
ulp_scratch_get (void)
{
  if (adopted.path == NULL)
    ulp_worker_fail ("%s: %s", get_parent (), strerror (adopted.failure));
  return adopted.path;
}
