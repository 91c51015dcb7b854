/* gcc, clang and compilers like them. The kernel is C++ behind a prelude, inlined into a loop. */
#include "core/resource.h"
#include "device/launcher.h"

static const char *
get_flags (const UlpDevice *self, UlpProfile profile)
{
  static const char *const flags[ULP_N_PROFILES] = {
    "-O2 -march=native -ffp-contract=off",
    "-O2 -march=native",
    "-O2 -march=native -ffast-math",
  };

  return flags[profile];
}

/* The function that worker/cpu.c calls. The prelude defines the names that it uses. */
static void
append_entry (GString *text, const UlpLaunch *launch)
{
  g_autoptr (GString) call = g_string_new (NULL);

  g_string_append (text, "#line 1 \"<launch>\"\nULP_ENTRY\n{\n");
  for (guint i = 0; i < launch->arguments->len; i++)
    {
      const UlpArgument *argument = ulp_launch_get_argument (launch, i);

      g_string_append_printf (text, "  const ulp_%s<ulp_%s> ulp_argument%u (ulp_arguments[%u]);\n",
                              argument->access == ULP_ACCESS_VALUE ? "value" : "buffer",
                              ulp_dtypes[argument->value->dtype].name, i, i);
      ulp_list_append (call, ulp_text_printf ("ulp_argument%u", i).text);
    }
  g_string_append_printf (text, "  ULP_EACH_WORK_ITEM %s (%s);\n}\n", launch->kernel, call->str);
}

static GString *
compose (const UlpDevice *self, const UlpLaunch *launch, GPtrArray *flags, GError **error)
{
  const char *dialect
      = ulp_launch_get_dialect (launch) == ULP_DIALECT_CUDA ? "cuda-on-cpu.h" : "opencl-on-cpu.h";
  g_autofree char *prelude
      = g_strconcat (ulp_get_prelude ("cpu.h"), ulp_get_prelude (dialect), NULL);
  GString *text = ulp_launch_compose (launch, prelude);

  append_entry (text, launch);
  return text;
}

const UlpDeviceKind ulp_cpu_kind
    = { "cpu", ULP_BACKEND_CPU, ULP_ORIGIN_RUN, get_flags, compose, ulp_device_run_in_worker };
