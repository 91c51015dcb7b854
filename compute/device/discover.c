/* Asks workers what can run here, and puts into words why anything cannot. */
#include "core/parallel.h"
#include "device/client.h"
#include "device/device.h"

enum
{
  DISCOVERY_SECONDS = 30
};

/* Each is asked of its own worker, so that a driver that crashes hides only its own devices. */
typedef struct
{
  const UlpDeviceKind *kind;
  char *name; /* a prefix, if the devices are numbered */
  const char *target;
  UlpRemote *remote;
  GPtrArray *found;
} Question;

typedef struct
{
  UlpRemote *remote; /* NULL for this machine */
  char *prefix;      /* of its devices' names */
  GArray *questions;
  UlpLimit limit;
} Machine;

static void
free_device (gpointer data)
{
  UlpDevice *self = data;

  g_free (self->name);
  g_free (self->target);
  g_free (self->description);
  g_free (self->compiler);
  g_free (self->reason);
  ulp_remote_unref (self->remote);
  g_free (self);
}

static char *
explain_problem (UlpProblem problem, const char *target, const char *words)
{
  switch (problem)
    {
    case ULP_PROBLEM_NO_COMPILER:
      return g_strdup_printf (_ ("The compiler does not start (%s). Install %s."), words, target);
    case ULP_PROBLEM_NO_CXX:
      return g_strdup_printf (_ ("%s cannot compile C++. Install g++ (gcc-c++ on Fedora)."),
                              target);
    case ULP_PROBLEM_NO_OPENCL_LOADER:
      return g_strdup (_ ("There is no OpenCL loader. Install ocl-icd-libopencl1 and "
                          "pocl-opencl-icd (ocl-icd and pocl on Fedora)."));
    case ULP_PROBLEM_NO_OPENCL_DEVICE:
      return g_strdup (_ ("No OpenCL device was found. Install your GPU’s driver, or "
                          "pocl-opencl-icd (pocl on Fedora) for the CPU."));
    case ULP_PROBLEM_NO_DRIVER:
      return g_strdup (_ ("No NVIDIA driver was found (libcuda.so.1). If this machine has an "
                          "NVIDIA GPU, install its driver."));
    case ULP_PROBLEM_NO_GPU:
      return g_strdup_printf (
          _ ("The NVIDIA driver gives no GPU (%s). See whether nvidia-smi lists one."), words);
    case ULP_PROBLEM_NO_NVRTC:
      return g_strdup_printf (
          _ ("NVRTC was not found (%s). Install the CUDA toolkit, or run build-aux/setup --nvrtc."),
          words);
    case ULP_PROBLEM_NVRTC_TOO_NEW:
      return g_strdup_printf (_ ("NVRTC is too new for this driver or GPU (%s). Install an older "
                                 "CUDA toolkit, or name its library in ULPSCOPE_NVRTC."),
                              words);
    default:
      return NULL;
    }
}

static UlpDevice *
add_device (Question *question, const char *description)
{
  UlpDevice *device = g_new0 (UlpDevice, 1);
  gboolean numbered = question->target == NULL;

  device->kind = question->kind;
  device->target
      = numbered ? g_strdup_printf ("%u", question->found->len) : g_strdup (question->target);
  device->name = g_strconcat (question->name, numbered ? device->target : "", NULL);
  device->description = g_utf8_make_valid (description, -1);
  device->compiler = g_strdup ("");
  device->remote = question->remote != NULL ? ulp_remote_ref (question->remote) : NULL;
  g_ptr_array_add (question->found, device);
  return device;
}

static gboolean
read_list (Question *question, UlpClient *client, GError **error)
{
  UlpMessage *request = ulp_client_begin (client, ULP_REQUEST_LIST);

  ulp_message_add_number (request, question->kind->backend);
  ulp_message_add_text (request, question->target != NULL ? question->target : "");
  if (!ulp_client_call (client, error))
    return FALSE;
  while (ulp_message_has_more (&client->reply))
    {
      uint64_t problem = ulp_message_take_number (&client->reply);
      UlpDevice *device = add_device (question, ulp_message_take_text (&client->reply));
      g_autofree char *words = g_utf8_make_valid (ulp_message_take_text (&client->reply), -1);

      device->features = ulp_message_take_number (&client->reply);
      device->reason = explain_problem ((UlpProblem) problem, device->target, words);
      if (device->reason == NULL)
        ulp_set_string (&device->compiler, words);
      if (question->kind->origin == ULP_ORIGIN_EMULATED)
        ulp_set_string (
            &device->description,
            _ ("NVRTC’s code, emulated on the CPU; a GPU may fuse or approximate otherwise"));
    }
  return ulp_client_check_reply (client, error);
}

static gboolean
ask (uint64_t number, guint thread, gpointer data, GError **error)
{
  Machine *machine = data;
  Question *question = &g_array_index (machine->questions, Question, number);
  g_autoptr (GError) failure = NULL;
  g_autoptr (UlpClient) client = ulp_client_new (machine->remote, &machine->limit, &failure);

  if (client == NULL || !read_list (question, client, &failure))
    {
      if (machine->remote != NULL && !ulp_remote_check (machine->remote, error))
        return FALSE;
      g_ptr_array_set_size (question->found, 0);
      add_device (question, "")->reason
          = g_strdup_printf (_ ("Looking for it failed: %s"), failure->message);
    }
  return ulp_progress_check (machine->limit.progress, error);
}

static void
clear_question (gpointer data)
{
  Question *question = data;

  g_free (question->name);
  g_clear_pointer (&question->found, g_ptr_array_unref);
}

static Question *
add_question (Machine *machine, const UlpDeviceKind *kind, const char *name, const char *target)
{
  Question question = { kind, g_strconcat (machine->prefix, name, NULL), target, machine->remote,
                        g_ptr_array_new_with_free_func (free_device) };

  g_array_append_val (machine->questions, question);
  return &g_array_index (machine->questions, Question, machine->questions->len - 1);
}

static void
clear_machine (gpointer data)
{
  Machine *machine = data;

  g_array_unref (machine->questions);
  g_free (machine->prefix);
  ulp_remote_unref (machine->remote);
}

/* Takes @remote. */
static void
add_machine (GArray *machines, UlpRemote *remote, const UlpProgress *progress)
{
  Machine machine
      = { remote,
          remote != NULL ? g_strconcat (ulp_remote_get_name (remote), "-", NULL) : g_strdup (""),
          g_array_new (FALSE, FALSE, sizeof (Question)),
          { DISCOVERY_SECONDS, progress } };

  g_array_set_clear_func (machine.questions, clear_question);
  add_question (&machine, &ulp_cpu_kind, "gcc", "gcc");
  add_question (&machine, &ulp_cpu_kind, "clang", "clang");
  g_array_append_val (machines, machine);
}

/* The machine that a device called @name would be on. */
static Machine *
find_owner (GArray *machines, const char *name)
{
  Machine *owner = &g_array_index (machines, Machine, 0);

  for (guint i = 1; i < machines->len; i++)
    {
      Machine *machine = &g_array_index (machines, Machine, i);

      if (g_str_has_prefix (name, machine->prefix)
          && strlen (machine->prefix) > strlen (owner->prefix))
        owner = machine;
    }
  return owner;
}

static gboolean
is_remote_name (GArray *machines, const char *name)
{
  g_autofree char *prefix = g_strconcat (name, "-", NULL);

  return g_str_equal (find_owner (machines, prefix)->prefix, prefix);
}

static gboolean
add_remote (GArray *machines, const char *setting, const UlpProgress *progress, GError **error)
{
  g_autoptr (UlpRemote) remote = ulp_remote_new (setting, error);

  if (remote == NULL)
    return FALSE;
  if (is_remote_name (machines, ulp_remote_get_name (remote)))
    return ulp_fail (error, ULP_ERROR_USAGE, _ ("There is already a remote “%s”"),
                     ulp_remote_get_name (remote));
  add_machine (machines, g_steal_pointer (&remote), progress);
  return TRUE;
}

static gboolean
add_compiler (GArray *machines, const char *setting, GError **error)
{
  g_autofree char *name = g_strndup (setting, strcspn (setting, "="));
  const char *path = setting + strlen (name);
  Machine *owner = find_owner (machines, name);
  const char *own_name = name + strlen (owner->prefix);

  if (!ulp_is_plain_name (own_name) || strlen (path) < 2 || g_str_has_prefix (own_name, "opencl")
      || g_str_has_prefix (own_name, "cuda"))
    return ulp_fail (error, ULP_ERROR_USAGE,
                     _ ("“%s” is not of the form NAME=PATH, with a NAME of letters, digits, “_” "
                        "and “-” that starts with neither opencl nor cuda"),
                     setting);
  if (is_remote_name (machines, name))
    return ulp_fail (error, ULP_ERROR_USAGE, _ ("There is already a remote “%s”"), name);
  for (guint i = 0; i < owner->questions->len; i++)
    if (g_str_equal (g_array_index (owner->questions, Question, i).name, name))
      {
        g_array_index (owner->questions, Question, i).target = path + 1;
        return TRUE;
      }
  add_question (owner, &ulp_cpu_kind, own_name, path + 1);
  return TRUE;
}

static void
replace_by_reason (Machine *machine, const char *reason)
{
  g_array_set_size (machine->questions, 0);
  machine->prefix[strlen (machine->prefix) - 1] = '\0';

  UlpDevice *device = add_device (add_question (machine, &ulp_unreached_kind, "", ""), "");
  device->reason = g_strdup (reason);
  g_clear_pointer (&device->remote, ulp_remote_unref);
}

static gboolean
survey (uint64_t number, guint thread, gpointer machines, GError **error)
{
  Machine *machine = &g_array_index ((GArray *) machines, Machine, number);
  const UlpProgress *progress = machine->limit.progress;
  g_autoptr (GError) failure = NULL;

  add_question (machine, &ulp_opencl_kind, "opencl", NULL);
  add_question (machine, &ulp_cuda_kind, "cuda", NULL);
  add_question (machine, &ulp_emulated_kind, "cuda-emulated", "");

  guint count = machine->questions->len;
  gboolean is_reached
      = (machine->remote == NULL || ulp_remote_connect (machine->remote, progress, &failure))
        && ulp_parallel_for (count, count, ask, machine, NULL, progress, &failure);
  if (!ulp_progress_check (progress, error))
    return FALSE;
  if (!is_reached)
    replace_by_reason (machine, failure->message);
  return TRUE;
}

GPtrArray *
ulp_devices_find (const char *const *compilers, const char *const *remotes,
                  const UlpProgress *progress, GError **error)
{
  g_autoptr (GArray) machines = g_array_new (FALSE, FALSE, sizeof (Machine));

  g_array_set_clear_func (machines, clear_machine);
  add_machine (machines, NULL, progress);
  for (; remotes != NULL && *remotes != NULL; remotes++)
    if (!add_remote (machines, *remotes, progress, error))
      return NULL;
  for (; compilers != NULL && *compilers != NULL; compilers++)
    if (!add_compiler (machines, *compilers, error))
      return NULL;

  ulp_progress_report (progress, _ ("Looking for devices"), 0);
  if (!ulp_parallel_for (machines->len, machines->len, survey, machines, NULL, progress, error))
    return NULL;

  GPtrArray *devices = g_ptr_array_new_with_free_func (free_device);
  for (guint i = 0; i < machines->len; i++)
    {
      GArray *questions = g_array_index (machines, Machine, i).questions;

      for (guint j = 0; j < questions->len; j++)
        g_ptr_array_extend_and_steal (
            devices, g_steal_pointer (&g_array_index (questions, Question, j).found));
    }
  return devices;
}
