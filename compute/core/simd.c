#include "core/simd.h"

#include <glib.h>

const char *const ulp_simd_names[ULP_N_SIMD_LEVELS] = { "baseline", "avx2", "avx512" };

static UlpSimdLevel
ask_processor (void)
{
#ifdef __x86_64__
  if (!__builtin_cpu_supports ("avx2") || !__builtin_cpu_supports ("fma"))
    return ULP_SIMD_BASELINE;
  if (!__builtin_cpu_supports ("avx512f") || !__builtin_cpu_supports ("avx512dq")
      || !__builtin_cpu_supports ("avx512vl") || !__builtin_cpu_supports ("avx512bw"))
    return ULP_SIMD_AVX2;
  return ULP_SIMD_AVX512;
#else
  return ULP_SIMD_BASELINE;
#endif
}

static gpointer
choose (gpointer unused)
{
  UlpSimdLevel best = ask_processor (), level = ULP_SIMD_BASELINE;

  while (level < best && g_strcmp0 (g_getenv ("ULPSCOPE_SIMD"), ulp_simd_names[level]) != 0)
    level++;
  return GUINT_TO_POINTER (level);
}

UlpSimdLevel
ulp_simd_get_level (void)
{
  static GOnce once = G_ONCE_INIT;

  return (UlpSimdLevel) GPOINTER_TO_UINT (g_once (&once, choose, NULL));
}
