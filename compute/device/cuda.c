/* NVIDIA GPUs, compiled for by NVRTC. */
#include "core/resource.h"
#include "device/launcher.h"

static const char *
get_flags (const UlpDevice *self, UlpProfile profile)
{
  static const char *const flags[ULP_N_PROFILES] = {
    "--fmad=false --prec-div=true --prec-sqrt=true --ftz=false",
    "",
    "--use_fast_math",
  };

  return flags[profile];
}

static GString *
compose (const UlpDevice *self, const UlpLaunch *launch, GPtrArray *flags, GError **error)
{
  gboolean is_opencl = ulp_launch_get_dialect (launch) == ULP_DIALECT_OPENCL;

  return ulp_launch_compose (launch, is_opencl ? ulp_get_prelude ("opencl-on-cuda.h") : "");
}

const UlpDeviceKind ulp_cuda_kind
    = { "cuda", ULP_BACKEND_CUDA, ULP_ORIGIN_RUN, get_flags, compose, ulp_device_run_in_worker };
