#include "cache/entry.h"

#include "cache/folder.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define FORMAT "ulpscope cache 1"

/* Those that compilers, linkers and drivers read. */
#define VARIABLES                                                                                  \
  "PATH= CPATH= C_INCLUDE_PATH= CPLUS_INCLUDE_PATH= LIBRARY_PATH= COMPILER_PATH= GCC_ CLANG_ "     \
  "CCC_ LLVM_ LD_ NIX_ SOURCE_DATE_EPOCH= CUDA_ NV OCL CL_ POCL_ AMD_ ROC HSA_ GPU_ IGC_ NEO "     \
  "RUSTICL_ MESA_ CLOVER_ LP_"

/* What -march=native goes by, as /proc/cpuinfo has it on x86, Arm and POWER. */
#define PROCESSOR_FACTS "vendor_id cpu\t model stepping cache flags Features CPU"

/* With these, a compiler reads or writes files that it does not list. */
#define UNTRACKED_FLAGS                                                                            \
  "@ -B -L -l -T -M -Wl, -Wp, -Wa, -Xlinker -specs --specs --config -wrapper -fplugin "            \
  "-fpass-plugin -fprofile -fauto-profile -fbranch-prob -fsave- -fdump -fopt-info -fmodule "       \
  "-save-temps -include-pch --coverage"

enum
{
  STAMP_FIELDS = 6,
  PARTS = 4
};

bool
ulp_starts_with_any (const char *text, const char *prefixes)
{
  for (size_t length; (length = strcspn (prefixes, " ")) > 0;
       prefixes += length + (prefixes[length] != '\0'))
    if (strncmp (text, prefixes, length) == 0)
      return true;
  return false;
}

void
ulp_blob_add_stamp (UlpBlob *self, const char *path)
{
  struct stat status = { 0 };

  stat (path, &status);
  ulp_blob_add_text (self, path);
  ulp_blob_add (self,
                (int64_t[STAMP_FIELDS]){ (int64_t) status.st_ino, status.st_size, status.st_mtime,
                                         status.st_mtim.tv_nsec, status.st_ctime,
                                         status.st_ctim.tv_nsec },
                sizeof (int64_t[STAMP_FIELDS]));
}

static void
add_processor (UlpBlob *key)
{
  FILE *file = fopen ("/proc/cpuinfo", "re");
  char *line = NULL;
  size_t room = 0;

  if (file == NULL)
    return;
  while (getline (&line, &room, file) > 1)
    if (ulp_starts_with_any (line, PROCESSOR_FACTS) || strstr (line, "family") != NULL)
      ulp_blob_add_text (key, line);
  free (line);
  fclose (file);
}

/* In any order. The worker's own folder for PoCL is new each time, and changes nothing. */
static void
add_environment (UlpBlob *key)
{
  uint64_t sum = 0;

  for (char **setting = environ; *setting != NULL; setting++)
    if (ulp_starts_with_any (*setting, VARIABLES)
        && !ulp_starts_with_any (*setting, "POCL_CACHE_DIR="))
      sum += ulp_hash (*setting, strlen (*setting));
  ulp_blob_add (key, &sum, sizeof sum);
}

static bool
depends_on_more (const char *source)
{
  static const char *const words[] = { "__DATE__", "__TIME", "__has_include", ".incbin", "#embed" };

  for (size_t i = 0; i < sizeof words / sizeof *words; i++)
    if (strstr (source, words[i]) != NULL)
      return true;
  return false;
}

UlpCacheEntry
ulp_cache_entry_start (const char *source, const char *const *words, size_t count)
{
  UlpCacheEntry self = { .is_void = !ulp_cache_is_on () || depends_on_more (source) };

  clock_gettime (CLOCK_REALTIME, &self.started);
  ulp_blob_add_text (&self.key, FORMAT);
  ulp_blob_add_text (&self.key, source);
  ulp_blob_add (&self.key, &count, sizeof count);
  for (size_t i = 0; i < count; i++)
    {
      ulp_blob_add_text (&self.key, words[i]);
      self.is_void |= ulp_starts_with_any (words[i], UNTRACKED_FLAGS) || depends_on_more (words[i]);
    }
  add_processor (&self.key);
  add_environment (&self.key);

  /* Any upgrade of the system's libraries or packages starts afresh. */
  ulp_blob_add_stamp (&self.key, "/etc/ld.so.cache");
  ulp_blob_add_stamp (&self.key, "/var/lib/dpkg/status");
  return self;
}

void
ulp_cache_entry_clear (UlpCacheEntry *self)
{
  ulp_blob_clear (&self->key);
  ulp_blob_clear (&self->log);
  ulp_blob_clear (&self->code);
}

static bool
are_equal (const UlpBlob *a, const UlpBlob *b)
{
  return a->size == b->size && memcmp (ulp_blob_get_text (a), ulp_blob_get_text (b), a->size) == 0;
}

static bool
are_unchanged (const UlpBlob *stamps)
{
  UlpBlob now = { 0 };

  while (now.size < stamps->size)
    ulp_blob_add_stamp (&now, stamps->bytes + now.size);

  bool same = are_equal (&now, stamps);
  ulp_blob_clear (&now);
  return same;
}

/* A file has the sizes of its parts, and then the parts. */
static bool
split (const UlpBlob *content, UlpBlob *const parts[PARTS])
{
  uint64_t sizes[PARTS];
  size_t offset = sizeof sizes;

  if (content->size < offset)
    return false;
  memcpy (sizes, content->bytes, sizeof sizes);
  for (int i = 0; i < PARTS; offset += sizes[i++])
    {
      if (sizes[i] > content->size - offset)
        return false;
      ulp_blob_add (parts[i], content->bytes + offset, sizes[i]);
    }
  return true;
}

bool
ulp_cache_entry_load (UlpCacheEntry *self)
{
  UlpBlob content = { 0 }, key = { 0 }, stamps = { 0 };
  bool is_found = !self->is_void
                  && ulp_cache_read (ulp_hash (self->key.bytes, self->key.size), &content)
                  && split (&content, (UlpBlob *[]){ &key, &stamps, &self->log, &self->code })
                  && are_equal (&key, &self->key) && are_unchanged (&stamps);

  if (!is_found)
    {
      ulp_blob_clear (&self->log);
      ulp_blob_clear (&self->code);
    }
  ulp_blob_clear (&content);
  ulp_blob_clear (&key);
  ulp_blob_clear (&stamps);
  return is_found;
}

/* Takes the next name from a rule for make. */
static bool
take_name (const char **rule, UlpBlob *name)
{
  const char *next = *rule;

  while (*next == ' ' || *next == '\n' || (*next == '\\' && next[1] == '\n'))
    next++;
  for (name->size = 0; *next != '\0' && *next != ' ' && *next != '\n'; next++)
    {
      next += (*next == '\\' && (next[1] == ' ' || next[1] == '#'))
              || (*next == '$' && next[1] == '$');
      ulp_blob_add (name, next, 1);
    }
  *rule = next;
  return name->size > 0;
}

/* Whether a stamp taken now is of what the compiler read. File times advance in steps: of a few
 * milliseconds, or on some file systems of seconds. */
static bool
is_settled (const char *path, const struct timespec *started)
{
  struct stat status;

  return stat (path, &status) == 0
         && (double) (started->tv_sec - status.st_ctime)
                    + 1e-9 * (double) (started->tv_nsec - status.st_ctim.tv_nsec)
                > (status.st_ctim.tv_nsec == 0 ? 2 : 0.02);
}

static bool
stamp_headers (const UlpCacheEntry *self, const char *rule, const char *source_path,
               UlpBlob *stamps)
{
  UlpBlob name = { 0 };
  bool are_settled = true;

  rule += strcspn (rule, ":");
  for (rule += *rule == ':'; are_settled && take_name (&rule, &name);)
    if (source_path == NULL || strcmp (name.bytes, source_path) != 0)
      {
        ulp_blob_add_stamp (stamps, name.bytes);
        are_settled = is_settled (name.bytes, &self->started);
      }
  ulp_blob_clear (&name);
  return are_settled;
}

void
ulp_cache_entry_store (const UlpCacheEntry *self, const char *rule, const char *source_path)
{
  UlpBlob content = { 0 }, stamps = { 0 };
  const UlpBlob *parts[PARTS] = { &self->key, &stamps, &self->log, &self->code };

  if (!self->is_void && stamp_headers (self, rule, source_path, &stamps))
    {
      for (int i = 0; i < PARTS; i++)
        ulp_blob_add (&content, &(uint64_t){ parts[i]->size }, sizeof (uint64_t));
      for (int i = 0; i < PARTS; i++)
        ulp_blob_add (&content, parts[i]->bytes, parts[i]->size);
      ulp_cache_write (ulp_hash (self->key.bytes, self->key.size), &content);
    }
  ulp_blob_clear (&content);
  ulp_blob_clear (&stamps);
}
