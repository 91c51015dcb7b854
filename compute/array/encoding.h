/* How a file stores its elements, and what to say of elements that are none of our types. */
#pragma once

#include "array/dtype.h"

typedef struct
{
  UlpDtype dtype;
  gboolean big_endian;
  gboolean is_complex; /* pairs of dtype, which become a last axis of two */
} UlpEncoding;

/* The bytes of one number, complex or not. */
static inline uint64_t
ulp_encoding_get_size (const UlpEncoding *self)
{
  return ulp_dtypes[self->dtype].size * (self->is_complex ? 2 : 1);
}

/* From NumPy's code, such as "<f4", ">c16" or "|b1". Booleans are uint8. */
gboolean ulp_encoding_from_code (const char *code, UlpEncoding *self);

/* From a code, or from a name such as "float32", "double" or "complex64". The error lists them. */
gboolean ulp_encoding_parse (const char *text, UlpEncoding *self, GError **error);

/* These leave the rest of a container readable. */
#define ULP_TYPE_ERROR (ulp_type_error_quark ())

typedef enum
{
  ULP_TYPE_ERROR_TEXT,   /* strings, which have no distance */
  ULP_TYPE_ERROR_LACKING /* anything else */
} UlpTypeError;

GQuark ulp_type_error_quark (void);

/* These set @error and return FALSE. */
gboolean ulp_refuse_text (GError **error);
gboolean ulp_refuse_type (const char *type, GError **error);
