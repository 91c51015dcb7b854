#include "ptx/function.h"

#include <math.h>

/* lgamma () is not safe in threads. */
static double
log_gamma (double x)
{
  int sign;
  return lgamma_r (x, &sign);
}

/* x is reduced first, so that whole and half numbers give the zeros that they should. */
static double
sin_pi (double x)
{
  return x == trunc (x) ? 0 * x : sin (G_PI * remainder (x, 2));
}

static double
cos_pi (double x)
{
  return sin_pi (0.5 - fabs (remainder (x, 2)));
}

static double
scale (double x, double exponent)
{
  return ldexp (x, (int) fmax (fmin (exponent, 1e5), -1e5));
}

static double
reciprocal_sqrt (double x)
{
  return 1 / sqrt (x);
}

static double
least (double a, double b)
{
  return a == b && signbit (b) ? b : a == b ? a : fmin (a, b);
}

static double
greatest (double a, double b)
{
  return a == b && signbit (a) ? b : a == b ? a : fmax (a, b);
}

/* Where the float form is missing, the double one is rounded. */
static const struct
{
  const char *name;
  double (*unary) (double);
  float (*unary_float) (float);
  double (*binary) (double, double);
  float (*binary_float) (float, float);
} library[ULP_N_FUNCTIONS] = {
  [ULP_FN_FABS] = { "fabs", fabs, fabsf },
  [ULP_FN_FMA] = { "fma" },
  [ULP_FN_FMIN] = { "fmin", .binary = least },
  [ULP_FN_FMAX] = { "fmax", .binary = greatest },
  [ULP_FN_COPYSIGN] = { "copysign", NULL, NULL, copysign, copysignf },
  [ULP_FN_SQRT] = { "sqrt", sqrt, sqrtf },
  [ULP_FN_RSQRT] = { "rsqrt", reciprocal_sqrt },
  [ULP_FN_FLOOR] = { "floor", floor },
  [ULP_FN_CEIL] = { "ceil", ceil },
  [ULP_FN_TRUNC] = { "trunc", trunc },
  [ULP_FN_RINT] = { "rint", rint },
  [ULP_FN_ROUND] = { "round", round },
  [ULP_FN_CBRT] = { "cbrt", cbrt, cbrtf },
  [ULP_FN_EXP] = { "exp", exp, expf },
  [ULP_FN_EXP2] = { "exp2", exp2, exp2f },
  [ULP_FN_EXP10] = { "exp10", exp10, exp10f },
  [ULP_FN_EXPM1] = { "expm1", expm1, expm1f },
  [ULP_FN_LOG] = { "log", log, logf },
  [ULP_FN_LOG2] = { "log2", log2, log2f },
  [ULP_FN_LOG10] = { "log10", log10, log10f },
  [ULP_FN_LOG1P] = { "log1p", log1p, log1pf },
  [ULP_FN_LOGB] = { "logb", logb },
  [ULP_FN_SIN] = { "sin", sin, sinf },
  [ULP_FN_COS] = { "cos", cos, cosf },
  [ULP_FN_TAN] = { "tan", tan, tanf },
  [ULP_FN_SINPI] = { "sinpi", sin_pi },
  [ULP_FN_COSPI] = { "cospi", cos_pi },
  [ULP_FN_ASIN] = { "asin", asin, asinf },
  [ULP_FN_ACOS] = { "acos", acos, acosf },
  [ULP_FN_ATAN] = { "atan", atan, atanf },
  [ULP_FN_SINH] = { "sinh", sinh, sinhf },
  [ULP_FN_COSH] = { "cosh", cosh, coshf },
  [ULP_FN_TANH] = { "tanh", tanh, tanhf },
  [ULP_FN_ASINH] = { "asinh", asinh, asinhf },
  [ULP_FN_ACOSH] = { "acosh", acosh, acoshf },
  [ULP_FN_ATANH] = { "atanh", atanh, atanhf },
  [ULP_FN_ERF] = { "erf", erf, erff },
  [ULP_FN_ERFC] = { "erfc", erfc, erfcf },
  [ULP_FN_TGAMMA] = { "tgamma", tgamma, tgammaf },
  [ULP_FN_LGAMMA] = { "lgamma", log_gamma },
  [ULP_FN_POW] = { "pow", NULL, NULL, pow, powf },
  [ULP_FN_ATAN2] = { "atan2", NULL, NULL, atan2, atan2f },
  [ULP_FN_HYPOT] = { "hypot", NULL, NULL, hypot, hypotf },
  [ULP_FN_FMOD] = { "fmod", .binary = fmod },
  [ULP_FN_REMAINDER] = { "remainder", .binary = remainder },
  [ULP_FN_FDIM] = { "fdim", NULL, NULL, fdim, fdimf },
  [ULP_FN_LDEXP] = { "ldexp", .binary = scale },
};

int
ulp_function_get_arity (UlpFunction function)
{
  if (function == ULP_FN_FMA)
    return 3;
  return library[function].binary != NULL || (function >= ULP_FN_ADD && function <= ULP_FN_DIVIDE)
             ? 2
             : 1;
}

const char *
ulp_function_get_name (UlpFunction function)
{
  return library[function].name;
}

gboolean
ulp_function_from_name (const char *name, UlpFunction *function)
{
  for (*function = 0; *function < ULP_N_FUNCTIONS; ++*function)
    if (g_strcmp0 (name, library[*function].name) == 0)
      return TRUE;
  return FALSE;
}

double
ulp_function_of_doubles (UlpFunction function, double a, double b, double c)
{
  switch (function)
    {
    case ULP_FN_CONVERT:
      return a;
    case ULP_FN_NEGATE:
      return -a;
    case ULP_FN_ADD:
      return a + b;
    case ULP_FN_SUBTRACT:
      return a - b;
    case ULP_FN_MULTIPLY:
      return a * b;
    case ULP_FN_DIVIDE:
      return a / b;
    case ULP_FN_FMA:
      return fma (a, b, c);
    default:
      return library[function].unary != NULL ? library[function].unary (a)
                                             : library[function].binary (a, b);
    }
}

/* A double has more than twice a float's digits, so + - * / through it round as they would alone.
 */
float
ulp_function_of_floats (UlpFunction function, float a, float b, float c)
{
  if (function == ULP_FN_FMA)
    return fmaf (a, b, c);
  if (library[function].unary_float != NULL)
    return library[function].unary_float (a);
  if (library[function].binary_float != NULL)
    return library[function].binary_float (a, b);
  return (float) ulp_function_of_doubles (function, a, b, c);
}
