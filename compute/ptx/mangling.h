/* As much of C++'s name mangling as built-in functions need. */
#pragma once

#include "array/dtype.h"

enum
{
  ULP_MAX_BUILTIN_PARAMETERS = 5,
  ULP_MAX_COMPONENTS = 16
};

typedef struct
{
  UlpDtype dtype;   /* of a pointer, what it points to */
  guint components; /* 1 for a scalar */
  gboolean is_pointer;
} UlpParameterType;

typedef struct
{
  guint count;
  UlpParameterType types[ULP_MAX_BUILTIN_PARAMETERS];
} UlpSignature;

/* "sqrt" from "_Z4sqrtf", and "tile" from "_ZZ1kPfE4tile". Any other symbol is its own name. */
char *ulp_demangle_name (const char *symbol);

/* FALSE unless all parameters are numbers, vectors, or pointers to those. */
gboolean ulp_demangle_signature (const char *symbol, UlpSignature *signature);
