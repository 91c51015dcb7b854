#include "cache/folder.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Each shelf, a subfolder, keeps to its share of the limit, so a write looks at few files. */
enum
{
  SHELVES = 16,
  NAME_LENGTH = 16,
  DEFAULT_MEBIBYTES = 256,
  BLOCK_SIZE = 4096
};

typedef struct
{
  char name[NAME_LENGTH + 1];
  uint64_t size;
  double used;
} Item;

static const char *
get_setting (const char *name)
{
  const char *value = getenv (name);

  return value != NULL && *value != '\0' ? value : NULL;
}

static uint64_t
get_shelf_size (void)
{
  const char *setting = get_setting ("ULPSCOPE_CACHE_SIZE");

  return (setting != NULL ? (uint32_t) strtoul (setting, NULL, 10) : DEFAULT_MEBIBYTES)
         * (uint64_t) ((1 << 20) / SHELVES);
}

bool
ulp_cache_is_on (void)
{
  return get_shelf_size () > 0;
}

static void
make_folders (char *path)
{
  for (char *slash = path; (slash = strchr (slash + 1, '/')) != NULL; *slash = '/')
    {
      *slash = '\0';
      mkdir (path, S_IRWXU);
    }
}

/* Code is run from there, so a shelf that another user could write to is not used. */
static bool
find_file (uint64_t number, bool makes_shelf, char path[PATH_MAX])
{
  const char *chosen = get_setting ("ULPSCOPE_CACHE"), *caches = get_setting ("XDG_CACHE_HOME");
  const char *root = chosen != NULL ? chosen : caches != NULL ? caches : get_setting ("HOME");
  struct stat status;

  if (root == NULL)
    return false;

  int length = snprintf (path, PATH_MAX, "%s%s/%x/", root,
                         chosen != NULL   ? ""
                         : caches != NULL ? "/ulpscope/compiled"
                                          : "/.cache/ulpscope/compiled",
                         (unsigned) (number % SHELVES));
  if (length + NAME_LENGTH >= PATH_MAX)
    return false;
  if (makes_shelf)
    make_folders (path);
  if (stat (path, &status) != 0 || status.st_uid != geteuid ()
      || (status.st_mode & (S_IWGRP | S_IWOTH)) != 0)
    return false;
  snprintf (path + length, NAME_LENGTH + 1, "%016" PRIx64, number);
  return true;
}

bool
ulp_cache_read (uint64_t number, UlpBlob *content)
{
  char path[PATH_MAX];
  uint64_t checksum;

  if (!find_file (number, false, path) || !ulp_blob_add_file (content, path)
      || content->size < sizeof checksum)
    return false;
  content->size -= sizeof checksum;
  memcpy (&checksum, content->bytes + content->size, sizeof checksum);
  utimensat (AT_FDCWD, path, NULL, 0);
  return checksum == ulp_hash (content->bytes, content->size);
}

static uint64_t
round_to_blocks (uint64_t size)
{
  return (size / BLOCK_SIZE + 1) * BLOCK_SIZE;
}

static int
compare_latest_first (const void *a, const void *b)
{
  double first = ((const Item *) a)->used, second = ((const Item *) b)->used;

  return (first < second) - (first > second);
}

static void
list_items (DIR *shelf, UlpBlob *items)
{
  struct stat status;

  for (const struct dirent *file; (file = readdir (shelf)) != NULL;)
    if (strlen (file->d_name) == NAME_LENGTH
        && strspn (file->d_name, "0123456789abcdef") == NAME_LENGTH
        && fstatat (dirfd (shelf), file->d_name, &status, 0) == 0)
      {
        Item item = { .size = round_to_blocks ((uint64_t) status.st_size),
                      .used = (double) status.st_mtime + 1e-9 * (double) status.st_mtim.tv_nsec };

        memcpy (item.name, file->d_name, NAME_LENGTH);
        ulp_blob_add (items, &item, sizeof item);
      }
}

static void
trim_shelf (const char *path)
{
  DIR *shelf = opendir (path);
  UlpBlob list = { 0 };
  uint64_t total = 0, limit = get_shelf_size ();

  if (shelf == NULL)
    return;
  list_items (shelf, &list);

  Item *items = (Item *) list.bytes;
  size_t count = list.size / sizeof (Item);
  if (items != NULL)
    {
      qsort (items, count, sizeof (Item), compare_latest_first);
      for (size_t i = 0; i < count; i++)
        if ((total += items[i].size) > limit)
          unlinkat (dirfd (shelf), items[i].name, 0);
    }
  ulp_blob_clear (&list);
  closedir (shelf);
}

void
ulp_cache_write (uint64_t number, UlpBlob *content)
{
  uint64_t checksum = ulp_hash (content->bytes, content->size);
  char path[PATH_MAX];

  ulp_blob_add (content, &checksum, sizeof checksum);
  if (round_to_blocks (content->size) > get_shelf_size () || !find_file (number, true, path))
    return;
  if (!ulp_blob_save (content, path))
    unlink (path);
  path[strlen (path) - NAME_LENGTH] = '\0';
  trim_shelf (path);
}
