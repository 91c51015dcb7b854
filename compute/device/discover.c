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
  GPtrArray *found;
} Question;

typedef struct
{
  GArray *questions;
  UlpLimit limit;
} Survey;

static void
free_device (gpointer data)
{
  UlpDevice *self = data;

  g_free (self->name);
  g_free (self->target);
  g_free (self->description);
  g_free (self->compiler);
  g_free (self->reason);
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
  Survey *survey = data;
  Question *question = &g_array_index (survey->questions, Question, number);
  g_autoptr (GError) failure = NULL;
  g_autoptr (UlpClient) client = ulp_client_new (&survey->limit, &failure);

  if (client == NULL || !read_list (question, client, &failure))
    {
      g_ptr_array_set_size (question->found, 0);
      add_device (question, "")->reason
          = g_strdup_printf (_ ("Looking for it failed: %s"), failure->message);
    }
  return ulp_progress_check (survey->limit.progress, error);
}

static void
clear_question (gpointer data)
{
  Question *question = data;

  g_free (question->name);
  g_clear_pointer (&question->found, g_ptr_array_unref);
}

static void
add_question (GArray *questions, const UlpDeviceKind *kind, const char *name, const char *target)
{
  Question question
      = { kind, g_strdup (name), target, g_ptr_array_new_with_free_func (free_device) };

  g_array_append_val (questions, question);
}

static gboolean
add_compiler (GArray *questions, const char *setting, GError **error)
{
  g_autofree char *name = g_strndup (setting, strcspn (setting, "="));
  const char *path = setting + strlen (name);

  if (!ulp_is_plain_name (name) || strlen (path) < 2 || g_str_has_prefix (name, "opencl")
      || g_str_has_prefix (name, "cuda"))
    return ulp_fail (error, ULP_ERROR_USAGE,
                     _ ("“%s” is not of the form NAME=PATH, with a NAME of letters, digits, “_” "
                        "and “-” that starts with neither opencl nor cuda"),
                     setting);
  for (guint i = 0; i < questions->len; i++)
    if (g_str_equal (g_array_index (questions, Question, i).name, name))
      {
        g_array_index (questions, Question, i).target = path + 1;
        return TRUE;
      }
  add_question (questions, &ulp_cpu_kind, name, path + 1);
  return TRUE;
}

GPtrArray *
ulp_devices_find (const char *const *compilers, const UlpProgress *progress, GError **error)
{
  g_autoptr (GArray) questions = g_array_new (FALSE, FALSE, sizeof (Question));
  Survey survey = { questions, { DISCOVERY_SECONDS, progress } };

  g_array_set_clear_func (questions, clear_question);
  add_question (questions, &ulp_cpu_kind, "gcc", "gcc");
  add_question (questions, &ulp_cpu_kind, "clang", "clang");
  for (; compilers != NULL && *compilers != NULL; compilers++)
    if (!add_compiler (questions, *compilers, error))
      return NULL;
  add_question (questions, &ulp_opencl_kind, "opencl", NULL);
  add_question (questions, &ulp_cuda_kind, "cuda", NULL);
  add_question (questions, &ulp_emulated_kind, "cuda-emulated", "");

  ulp_progress_report (progress, _ ("Looking for devices"), 0);
  if (!ulp_parallel_for (questions->len, questions->len, ask, &survey, NULL, progress, error))
    return NULL;

  GPtrArray *devices = g_ptr_array_new_with_free_func (free_device);
  for (guint i = 0; i < questions->len; i++)
    g_ptr_array_extend_and_steal (devices,
                                  g_steal_pointer (&g_array_index (questions, Question, i).found));
  return devices;
}
