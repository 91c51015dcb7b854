#include "core/room.h"

#include "core/error.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define UNLIMITED G_MAXUINT64

enum
{
  HUGE_PAGE = 2 << 20
};

/* The files of a control group, in one version of them. */
typedef struct
{
  const char *controller, *root, *limit, *taken[2];
} Hierarchy;

static const Hierarchy hierarchies[] = {
  { "::", "/sys/fs/cgroup", "memory.max", { "anon ", "shmem " } },
  { ":memory:",
    "/sys/fs/cgroup/memory",
    "memory.limit_in_bytes",
    { "total_rss ", "total_shmem " } },
};

/* The number after @label in a file, or else @otherwise. */
static uint64_t
read_number (const char *folder, const char *name, const char *label, uint64_t otherwise)
{
  g_autofree char *path = g_build_filename (folder, name, NULL), *text = NULL;
  const char *found = g_file_get_contents (path, &text, NULL, NULL) ? strstr (text, label) : NULL;
  char *end = NULL;
  uint64_t number = found != NULL ? g_ascii_strtoull (found + strlen (label), &end, 10) : 0;

  return found != NULL && end != found + strlen (label) ? number : otherwise;
}

static uint64_t
subtract (uint64_t a, uint64_t b)
{
  return a - MIN (a, b);
}

/* Each group above ours limits it too. Cached files give way, and so do not count. */
static uint64_t
measure_groups (const Hierarchy *self, const char *memberships)
{
  const char *line = strstr (memberships, self->controller);
  uint64_t least = UNLIMITED;

  if (line == NULL)
    return least;
  line += strlen (self->controller);

  g_autofree char *folder
      = g_strdup_printf ("%s%.*s", self->root, (int) strcspn (line, "\n"), line);
  for (; strlen (folder) >= strlen (self->root); *strrchr (folder, '/') = '\0')
    {
      uint64_t limit = read_number (folder, self->limit, "", UNLIMITED);

      if (limit > G_MAXINT64 / 2)
        continue;

      uint64_t left
          = subtract (limit, read_number (folder, "memory.stat", self->taken[0], 0)
                                 + read_number (folder, "memory.stat", self->taken[1], 0));
      least = MIN (least, left);
    }
  return least;
}

static uint64_t
measure_free_memory (void)
{
  g_autofree char *memberships = NULL;
  uint64_t least = read_number ("/proc", "meminfo", "MemAvailable:", UNLIMITED);

  if (least != UNLIMITED)
    least = (least + read_number ("/proc", "meminfo", "SwapFree:", 0)) << 10;
  g_file_get_contents ("/proc/self/cgroup", &memberships, NULL, NULL);
  for (gsize i = 0; memberships != NULL && i < G_N_ELEMENTS (hierarchies); i++)
    {
      uint64_t left = measure_groups (&hierarchies[i], memberships);

      least = MIN (least, left);
    }
  return least;
}

static gboolean
check_fit (const char *format, uint64_t need, uint64_t left, GError **error)
{
  if (need <= left)
    return TRUE;

  g_autofree char *needed = g_format_size (need), *available = g_format_size (left);
  return ulp_fail (error, ULP_ERROR_IO, format, needed, available);
}

gboolean
ulp_check_memory (UlpMemoryNeed need, GError **error)
{
  const char *format = _ ("it needs %s of memory, and %s is free");
  struct rlimit space;

  if (!check_fit (format, need.own + need.workers, measure_free_memory (), error))
    return FALSE;
  if (getrlimit (RLIMIT_AS, &space) != 0 || space.rlim_cur == RLIM_INFINITY)
    return TRUE;

  uint64_t mapped = read_number ("/proc/self", "status", "VmSize:", 0) << 10;
  return check_fit (format, need.own, subtract (space.rlim_cur, mapped), error)
         && check_fit (format, need.workers, space.rlim_cur, error);
}

gboolean
ulp_check_disk (const char *path, uint64_t size, GError **error)
{
  g_autofree char *folder = g_path_get_dirname (path);
  struct statvfs disk;

  if ((statvfs (path, &disk) != 0 && statvfs (folder, &disk) != 0) || disk.f_blocks == 0)
    return TRUE;
  return check_fit (_ ("it needs %s on disk, and %s is free"), size,
                    (uint64_t) disk.f_bavail * disk.f_frsize, error);
}

void
ulp_memory_expect_filling (void *memory, size_t size)
{
  size_t lead = -(uintptr_t) memory % HUGE_PAGE;

  if (size >= lead + HUGE_PAGE)
    madvise ((char *) memory + lead, (size - lead) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
}
