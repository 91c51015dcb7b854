#include "explain/overrides.h"

#include "exact/number.h"

#include <math.h>

#ifdef __x86_64__
#include <immintrin.h>
#endif

static uint64_t
round_correctly (const UlpOverride *self, UlpFunction function, UlpDtype dtype, uint64_t a,
                 uint64_t b)
{
  double x = ulp_dtype_to_double (dtype, a), y = ulp_dtype_to_double (dtype, b);
  double estimate = ulp_function_of_doubles (function, x, y, 0);

  /* The C library's double is within a few of its ULPs, which decides nearly every shorter float.
   */
  if (dtype != ULP_FLOAT64
      && ulp_dtype_round (dtype, estimate * (1 - 0x1p-44))
             == ulp_dtype_round (dtype, estimate * (1 + 0x1p-44)))
    return ulp_dtype_round (dtype, estimate);

  UlpNumberContext context = { 256, dtype, TRUE };
  g_auto (UlpNumber) first = { 0 }, second = { 0 }, result = { 0 };
  float residual;

  ulp_number_prepare_thread ();
  ulp_number_set_double (&first, x);
  ulp_number_set_double (&second, y);
  ulp_number_apply (&context, function, &result, (const UlpNumber *[]){ &first, &second, &second });

  uint64_t bits = ulp_number_round (&context, &result, &residual);
  return isnan (residual) ? ulp_dtype_round (dtype, estimate) : bits;
}

const UlpOverride ulp_correctly_rounded = { round_correctly };

#ifdef __x86_64__
static uint64_t
estimate_roughly (const UlpOverride *self, UlpFunction function, UlpDtype dtype, uint64_t a,
                  uint64_t b)
{
  __m128 x = _mm_set_ss (ulp_float_from_bits ((uint32_t) (function == ULP_FN_RSQRT ? a : b)));

  return ulp_float_to_bits (
      _mm_cvtss_f32 (function == ULP_FN_RSQRT ? _mm_rsqrt_ss (x) : _mm_rcp_ss (x)));
}

__attribute__ ((target ("avx512f"))) static uint64_t
estimate_finely (const UlpOverride *self, UlpFunction function, UlpDtype dtype, uint64_t a,
                 uint64_t b)
{
  __m128 x = _mm_set_ss (ulp_float_from_bits ((uint32_t) (function == ULP_FN_RSQRT ? a : b)));

  return ulp_float_to_bits (
      _mm_cvtss_f32 (function == ULP_FN_RSQRT ? _mm_rsqrt14_ss (x, x) : _mm_rcp14_ss (x, x)));
}
#endif

const UlpOverride *
ulp_get_estimate (gboolean is_fine)
{
#ifdef __x86_64__
  static const UlpOverride estimates[] = { { estimate_roughly }, { estimate_finely } };

  return !is_fine || __builtin_cpu_supports ("avx512f") ? &estimates[is_fine] : NULL;
#else
  return NULL;
#endif
}
