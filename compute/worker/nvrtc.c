#include "worker/nvrtc.h"

#include "cache/toolchain.h"
#include "worker/support.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum
{
  MAX_ARCHITECTURES = 256,
  EMULATED_ARCHITECTURE = 75
};

typedef struct Program *Program;

static struct
{
  int (*Version) (int *major, int *minor);
  int (*GetNumSupportedArchs) (int *count);
  int (*GetSupportedArchs) (int *architectures);
  const char *(*GetErrorString) (int status);
  int (*CreateProgram) (Program *program, const char *source, const char *name, int header_count,
                        const char *const *headers, const char *const *header_names);
  int (*DestroyProgram) (Program *program);
  int (*AddNameExpression) (Program program, const char *expression);
  int (*CompileProgram) (Program program, int count, const char *const *options);
  int (*GetLoweredName) (Program program, const char *expression, const char **name);
  int (*GetProgramLogSize) (Program program, size_t *size);
  int (*GetProgramLog) (Program program, char *log);
  int (*GetPTXSize) (Program program, size_t *size);
  int (*GetPTX) (Program program, char *ptx);
  int (*GetCUBINSize) (Program program, size_t *size);
  int (*GetCUBIN) (Program program, char *cubin);
} nvrtc;

#define SYMBOL(name)                                                                               \
  {                                                                                                \
    "nvrtc" #name, &nvrtc.name                                                                     \
  }

static const UlpSymbol symbols[] = {
  SYMBOL (Version),
  SYMBOL (GetNumSupportedArchs),
  SYMBOL (GetSupportedArchs),
  SYMBOL (GetErrorString),
  SYMBOL (CreateProgram),
  SYMBOL (DestroyProgram),
  SYMBOL (AddNameExpression),
  SYMBOL (CompileProgram),
  SYMBOL (GetLoweredName),
  SYMBOL (GetProgramLogSize),
  SYMBOL (GetProgramLog),
  SYMBOL (GetPTXSize),
  SYMBOL (GetPTX),
  SYMBOL (GetCUBINSize),
  SYMBOL (GetCUBIN),
};

static void *library;

static void
try_folder (const char *root, const char *below, const char *name)
{
  if (library != NULL || root == NULL)
    return;

  char *path = ulp_worker_printf ("%s%s%s", root, below, name);
  library = dlopen (path, RTLD_NOW | RTLD_LOCAL);
  free (path);
}

static void
try_everywhere (const char *name)
{
  const char *data_home = getenv ("XDG_DATA_HOME");

  try_folder ("", "", name);
  try_folder (getenv ("CUDA_HOME"), "/lib64/", name);
  try_folder (getenv ("CUDA_PATH"), "/lib64/", name);
  try_folder ("/usr/local/cuda", "/lib64/", name);
  try_folder (getenv ("CONDA_PREFIX"), "/lib/", name);
  if (data_home != NULL && *data_home != '\0')
    try_folder (data_home, "/ulpscope/cuda/lib/", name);
  else
    try_folder (getenv ("HOME"), "/.local/share/ulpscope/cuda/lib/", name);
}

/* NVRTC opens its built-ins by name alone, and a wheel's folder is on no search path. Once they are
 * loaded, that name finds them. */
static void
load_builtins (void)
{
  int version = ulp_nvrtc_get_version ();
  Dl_info origin;

  if (dladdr (dlsym (library, "nvrtcVersion"), &origin) == 0)
    return;

  const char *slash = strrchr (origin.dli_fname, '/');
  char *path = ulp_worker_printf ("%.*slibnvrtc-builtins.so.%d.%d",
                                  slash != NULL ? (int) (slash + 1 - origin.dli_fname) : 0,
                                  origin.dli_fname, version / 1000, version % 1000 / 10);
  dlopen (path, RTLD_NOW | RTLD_LOCAL);
  free (path);
}

bool
ulp_nvrtc_open (int newest_major)
{
  static const struct
  {
    int major;
    const char *name;
  } releases[] = {
    { 13, "libnvrtc.so.13" },
    { 12, "libnvrtc.so.12" },
    { 11, "libnvrtc.so.11.2" },
  };
  const char *chosen = getenv ("ULPSCOPE_NVRTC");

  if (chosen != NULL && *chosen != '\0')
    {
      if ((library = dlopen (chosen, RTLD_NOW | RTLD_LOCAL)) == NULL)
        return ulp_worker_fail ("%s", dlerror ());
    }
  for (size_t i = 0; i < 2 * ULP_COUNT (releases); i++)
    if (i >= ULP_COUNT (releases) || releases[i].major <= newest_major)
      try_everywhere (releases[i % ULP_COUNT (releases)].name);
  if (library == NULL)
    return ulp_worker_fail ("libnvrtc.so.13, .12, .11.2");
  if (!ulp_worker_load_symbols (library, symbols, ULP_COUNT (symbols)))
    return false;
  load_builtins ();
  return true;
}

int
ulp_nvrtc_get_version (void)
{
  int major = 0, minor = 0;

  nvrtc.Version (&major, &minor);
  return major * 1000 + minor * 10;
}

int
ulp_nvrtc_best_architecture (int limit)
{
  int architectures[MAX_ARCHITECTURES], count = 0, best = 0;

  if (nvrtc.GetNumSupportedArchs (&count) != 0 || count > MAX_ARCHITECTURES
      || nvrtc.GetSupportedArchs (architectures) != 0)
    return 0;
  for (int i = 0; i < count; i++)
    if (architectures[i] <= limit && architectures[i] > best)
      best = architectures[i];
  return best;
}

static bool
check (int status)
{
  return status == 0 || ulp_worker_fail ("%s", nvrtc.GetErrorString (status));
}

static void
fetch (Program program, int (*get_size) (Program, size_t *), int (*get) (Program, char *),
       UlpBlob *into)
{
  size_t size = 0;

  get_size (program, &size);

  char *bytes = ulp_worker_allocate (size);
  get (program, bytes);
  ulp_blob_add (into, bytes, size);
  free (bytes);
}

/* The entry's code is the kernel's symbol, a NUL, and the image. */
static bool
compile (const UlpCompileRequest *request, const char *const *options, size_t count, bool cubin,
         UlpCacheEntry *entry)
{
  const char *lowered = NULL;
  Program program = NULL;
  bool done = false;

  if (!check (nvrtc.CreateProgram (&program, request->source, "<prelude>", 0, NULL, NULL))
      || !check (nvrtc.AddNameExpression (program, request->kernel)))
    goto out;

  int status = nvrtc.CompileProgram (program, (int) count, options);
  fetch (program, nvrtc.GetProgramLogSize, nvrtc.GetProgramLog, &entry->log);
  if (!check (status) || !check (nvrtc.GetLoweredName (program, request->kernel, &lowered)))
    goto out;

  ulp_blob_add_text (&entry->code, lowered);
  fetch (program, cubin ? nvrtc.GetCUBINSize : nvrtc.GetPTXSize,
         cubin ? nvrtc.GetCUBIN : nvrtc.GetPTX, &entry->code);
  ulp_cache_entry_store (entry, "", NULL);
  done = true;

out:
  if (program != NULL)
    nvrtc.DestroyProgram (&program);
  return done;
}

bool
ulp_nvrtc_compile (const UlpCompileRequest *request, int architecture, bool cubin, char **image,
                   char **symbol)
{
  char *target
      = ulp_worker_printf ("--gpu-architecture=%s_%d", cubin ? "sm" : "compute", architecture);
  const char *options[ULP_MAX_ARGUMENTS + 4]
      = { target, "--std=c++17", "--device-as-default-execution-space", "--generate-line-info" };
  size_t count = request->flag_count + 4;

  memcpy (options + 4, request->flags, request->flag_count * sizeof (char *));

  UlpCacheEntry entry = ulp_cache_entry_start (request->source, options, count);
  ulp_cache_entry_add_libraries (&entry);
  ulp_blob_add_text (&entry.key, request->kernel);

  bool done = ulp_cache_entry_load (&entry) || compile (request, options, count, cubin, &entry);
  ulp_worker_log (ulp_blob_get_text (&entry.log), strlen (ulp_blob_get_text (&entry.log)));
  if (done)
    {
      *symbol = ulp_worker_printf ("%s", entry.code.bytes);

      size_t start = strlen (*symbol) + 1, size = entry.code.size - start;
      *image = memcpy (ulp_worker_allocate (size), entry.code.bytes + start, size);
    }
  ulp_cache_entry_clear (&entry);
  free (target);
  return done;
}

static void
list_compiler (const char *target, UlpMessage *reply)
{
  if (!ulp_nvrtc_open (0))
    {
      ulp_worker_list_device (reply, ULP_PROBLEM_NO_NVRTC, "", ulp_worker_get_failure (), 0);
      return;
    }

  char *version = ulp_worker_printf ("NVRTC %d.%d", ulp_nvrtc_get_version () / 1000,
                                     ulp_nvrtc_get_version () % 1000 / 10);
  ulp_worker_list_device (reply, ULP_PROBLEM_NONE, "", version, ULP_FEATURE_FLOAT64);
  free (version);
}

/* The PTX gets a first line, "// SYMBOL", that names the kernel in it. */
static bool
compile_to_ptx (const UlpCompileRequest *request, char **ptx)
{
  char *text, *symbol;

  if (!ulp_nvrtc_open (0)
      || !ulp_nvrtc_compile (request, EMULATED_ARCHITECTURE, false, &text, &symbol))
    return false;
  *ptx = ulp_worker_printf ("// %s\n%s", symbol, text);
  free (text);
  free (symbol);
  return true;
}

const UlpBackend ulp_nvrtc_backend = { .list = list_compiler, .compile = compile_to_ptx };
