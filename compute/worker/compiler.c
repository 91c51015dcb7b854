#include "worker/compiler.h"

#include "cache/toolchain.h"
#include "worker/support.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char *
describe_processor (void)
{
  FILE *file = fopen ("/proc/cpuinfo", "re");
  char line[256], name[200] = "CPU";

  while (file != NULL && fgets (line, sizeof line, file) != NULL
         && sscanf (line, "model name : %199[^\n]", name) != 1)
    continue;
  if (file != NULL)
    fclose (file);
  return ulp_worker_printf ("%s", name);
}

static bool
has_cxx (const char *compiler, const char *version)
{
  const char *const probe[]
      = { compiler, "-x", "c++", "-E", "-include", "cstddef", "/dev/null", NULL };
  UlpCacheEntry entry = ulp_cache_entry_start ("", probe, ULP_COUNT (probe) - 1);

  ulp_cache_entry_add_compiler (&entry, compiler, version);

  bool has = ulp_cache_entry_load (&entry);
  if (!has && (has = ulp_worker_run (probe) == 0))
    ulp_cache_entry_store (&entry, "", NULL);
  ulp_cache_entry_clear (&entry);
  return has;
}

void
ulp_compiler_list (const char *compiler, UlpMessage *reply)
{
  int status = ulp_worker_run ((const char *[]){ compiler, "--version", NULL });
  const char *said = status < 0 ? ulp_worker_get_failure () : ulp_worker_get_log ();
  char *words = ulp_worker_printf ("%.*s", (int) strcspn (said, "\n"), said);
  char *processor = describe_processor ();
  UlpProblem problem = status != 0                  ? ULP_PROBLEM_NO_COMPILER
                       : !has_cxx (compiler, words) ? ULP_PROBLEM_NO_CXX
                                                    : ULP_PROBLEM_NONE;

  ulp_worker_list_device (
      reply, problem, processor, words,
      problem == ULP_PROBLEM_NONE ? ULP_FEATURE_FLOAT64 | ULP_FEATURE_HOST_MEMORY : 0);
  free (processor);
  free (words);
}

typedef struct
{
  const char *argv[ULP_MAX_ARGUMENTS + 24];
} Command;

/* The request's flags come between ours, so that they can override the first ones. */
static Command
compose (const UlpCompileRequest *request, const char *const *last)
{
  Command command = { { request->target, "-x", "c++", "-fPIC", "-fvisibility=hidden" } };
  size_t count = 5;

  for (size_t i = 0; i < request->flag_count; i++)
    command.argv[count++] = request->flags[i];
  while (*last != NULL)
    command.argv[count++] = *last++;
  return command;
}

static bool
save (const UlpBlob *content, const char *path)
{
  return ulp_blob_save (content, path) || ulp_worker_fail ("%s: %s", path, strerror (errno));
}

static bool
compile (const UlpCompileRequest *request, const char *folder, const char *library,
         UlpCacheEntry *entry)
{
  char *source = ulp_worker_printf ("%s/kernel.cc", folder);
  char *rule_path = ulp_worker_printf ("%s/kernel.d", folder);
  Command command = compose (request, (const char *[]){ "-shared", "-o", library, source, "-lm",
                                                        entry->is_void ? NULL : "-MD", "-MT",
                                                        "kernel", "-MF", rule_path, NULL });
  UlpBlob rule = { 0 }, text = { (char *) request->source, strlen (request->source) };
  int status = save (&text, source) ? ulp_worker_run (command.argv) : -1;

  if (status > 0)
    ulp_worker_fail ("%s exited with status %d", request->target, status);
  if (status == 0 && ulp_blob_add_file (&rule, rule_path)
      && ulp_blob_add_file (&entry->code, library))
    {
      ulp_blob_add (&entry->log, ulp_worker_get_log (), strlen (ulp_worker_get_log ()));
      ulp_cache_entry_store (entry, ulp_blob_get_text (&rule), source);
    }
  ulp_blob_clear (&rule);
  free (source);
  free (rule_path);
  return status == 0;
}

bool
ulp_compiler_build (const UlpCompileRequest *request, const char *folder, const char *library,
                    bool *flushes_subnormals)
{
  UlpCacheEntry entry
      = ulp_cache_entry_start (request->source, request->flags, request->flag_count);
  Command question = compose (request, (const char *[]){ "-###", "/dev/null", NULL });
  const char *plan = ulp_worker_run (question.argv) == 0 ? ulp_worker_get_log () : "";

  /* Only the compiler knows which of its flags undo which, so its plan tells what it would link. */
  *flushes_subnormals = strstr (plan, "crtfastmath") != NULL;
  ulp_cache_entry_add_compiler (&entry, request->target, plan);
  ulp_worker_clear_log ();

  bool is_known = ulp_cache_entry_load (&entry);
  if (is_known)
    ulp_worker_log (entry.log.bytes, entry.log.size);

  bool done = is_known ? save (&entry.code, library) : compile (request, folder, library, &entry);
  ulp_cache_entry_clear (&entry);
  return done;
}
