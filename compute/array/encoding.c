#include "array/encoding.h"

#include "core/error.h"

G_DEFINE_QUARK (ulp_type_error, ulp_type_error)

gboolean
ulp_encoding_from_code (const char *code, UlpEncoding *self)
{
  guint64 size;

  *self = (UlpEncoding){ .big_endian = *code == '>' };
  if (*code != '\0' && strchr ("<>|=", *code) != NULL)
    code++;
  if (*code == '\0' || !g_ascii_string_to_unsigned (code + 1, 10, 1, 16, &size, NULL))
    return FALSE;
  self->is_complex = *code == 'c';
  if (self->is_complex)
    return size % 2 == 0 && ulp_dtype_from_kind ('f', size / 2, &self->dtype);
  return ulp_dtype_from_kind (g_str_equal (code, "b1") ? 'u' : *code, size, &self->dtype);
}

gboolean
ulp_encoding_parse (const char *text, UlpEncoding *self, GError **error)
{
  g_autoptr (GString) names = g_string_new (NULL);
  const char *code = g_str_equal (text, "complex64")    ? "c8"
                     : g_str_equal (text, "complex128") ? "c16"
                                                        : text;

  if (ulp_encoding_from_code (code, self))
    return TRUE;
  for (*self = (UlpEncoding){ 0 }; self->dtype < ULP_N_DTYPES; self->dtype++)
    {
      const UlpDtypeInfo *info = &ulp_dtypes[self->dtype];

      if (g_str_equal (text, info->name) || g_str_equal (text, info->c_name))
        return TRUE;
      ulp_list_append (names, info->name);
    }
  return ulp_fail (error, ULP_ERROR_USAGE,
                   _ ("There is no type “%s”. The types are: %s, complex64, complex128, and "
                      "NumPy’s codes, such as >f4"),
                   text, names->str);
}

gboolean
ulp_refuse_text (GError **error)
{
  g_set_error_literal (error, ULP_TYPE_ERROR, ULP_TYPE_ERROR_TEXT,
                       _ ("it holds strings, not numbers"));
  return FALSE;
}

gboolean
ulp_refuse_type (const char *type, GError **error)
{
  g_set_error (error, ULP_TYPE_ERROR, ULP_TYPE_ERROR_LACKING,
               _ ("it has a type that ulpscope lacks: %s"), type);
  return FALSE;
}
