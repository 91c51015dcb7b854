/* What can be computed from floats: arithmetic, and the C math functions. */
#pragma once

#include <glib.h>

typedef enum
{
  ULP_FN_CONVERT,
  ULP_FN_NEGATE,
  ULP_FN_FABS,
  ULP_FN_ADD,
  ULP_FN_SUBTRACT,
  ULP_FN_MULTIPLY,
  ULP_FN_DIVIDE,
  ULP_FN_FMA,
  ULP_FN_FMIN,
  ULP_FN_FMAX,
  ULP_FN_COPYSIGN,
  ULP_FN_SQRT,
  ULP_FN_RSQRT,

  /* To a whole number */
  ULP_FN_FLOOR,
  ULP_FN_CEIL,
  ULP_FN_TRUNC,
  ULP_FN_RINT,
  ULP_FN_ROUND,

  ULP_FN_CBRT,
  ULP_FN_EXP,
  ULP_FN_EXP2,
  ULP_FN_EXP10,
  ULP_FN_EXPM1,
  ULP_FN_LOG,
  ULP_FN_LOG2,
  ULP_FN_LOG10,
  ULP_FN_LOG1P,
  ULP_FN_LOGB,
  ULP_FN_SIN,
  ULP_FN_COS,
  ULP_FN_TAN,
  ULP_FN_SINPI,
  ULP_FN_COSPI,
  ULP_FN_ASIN,
  ULP_FN_ACOS,
  ULP_FN_ATAN,
  ULP_FN_SINH,
  ULP_FN_COSH,
  ULP_FN_TANH,
  ULP_FN_ASINH,
  ULP_FN_ACOSH,
  ULP_FN_ATANH,
  ULP_FN_ERF,
  ULP_FN_ERFC,
  ULP_FN_TGAMMA,
  ULP_FN_LGAMMA,
  ULP_FN_POW,
  ULP_FN_ATAN2,
  ULP_FN_HYPOT,
  ULP_FN_FMOD,
  ULP_FN_REMAINDER,
  ULP_FN_FDIM,
  ULP_FN_LDEXP,
  ULP_N_FUNCTIONS
} UlpFunction;

static inline gboolean
ulp_function_is_whole (UlpFunction function)
{
  return function >= ULP_FN_FLOOR && function <= ULP_FN_ROUND;
}

int ulp_function_get_arity (UlpFunction function);

/* By its name in C, without the f of the float form. */
gboolean ulp_function_from_name (const char *name, UlpFunction *function);

/* NULL for what C writes as an operator. */
const char *ulp_function_get_name (UlpFunction function);

/* As this machine computes it. Of two zeros, fmax gives +0 and fmin -0, as PTX does. */
double ulp_function_of_doubles (UlpFunction function, double a, double b, double c);
float ulp_function_of_floats (UlpFunction function, float a, float b, float c);
