#include "case/value.h"

#include "case/generator.h"
#include "core/error.h"

gboolean
ulp_parse_boolean (const char *text, gboolean *truth, GError **error)
{
  static const char *const spellings[] = { "false", "true", "0", "1", "no", "yes", "off", "on" };

  for (gsize i = 0; i < G_N_ELEMENTS (spellings); i++)
    if (g_ascii_strcasecmp (text, spellings[i]) == 0)
      {
        *truth = i % 2 == 1;
        return TRUE;
      }
  return ulp_fail (error, ULP_ERROR_USAGE, _ ("“%s” is neither true nor false"), text);
}

gboolean
ulp_parse_lengths (const char *text, UlpShape *lengths, GError **error)
{
  g_auto (GStrv) items = ulp_split_list (text);

  for (lengths->rank = 0; items[lengths->rank] != NULL; lengths->rank++)
    {
      if (lengths->rank == ULP_MAX_AXES)
        return ulp_fail (error, ULP_ERROR_UNSUPPORTED, _ ("it has more than %d axes"),
                         ULP_MAX_AXES);
      if (!g_ascii_string_to_unsigned (items[lengths->rank], 10, 1, G_MAXINT32,
                                       &lengths->length[lengths->rank], NULL))
        return ulp_fail (error, ULP_ERROR_USAGE, _ ("“%s” is not a length from 1 to 2^31 - 1"),
                         items[lengths->rank]);
    }
  return ulp_shape_check (lengths, error);
}

static gboolean
parse_number (const char *text, UlpDtype dtype, uint64_t *bits, GError **error)
{
  return ulp_dtype_parse (dtype, text, bits)
         || ulp_fail (error, ULP_ERROR_USAGE, _ ("“%s” is not a number that %s can hold"), text,
                      ulp_dtypes[dtype].name);
}

UlpArray *
ulp_parse_numbers (const char *text, UlpDtype dtype, const UlpShape *shape, GError **error)
{
  g_auto (GStrv) items = ulp_split_list (text);
  guint count = g_strv_length (items), size = ulp_dtypes[dtype].size;
  uint64_t bits;

  if (count == 1 || shape->rank == 0)
    return parse_number (count == 1 ? items[0] : text, dtype, &bits, error)
               ? ulp_array_new_filled (dtype, shape, bits)
               : NULL;
  if (count != ulp_shape_count (shape))
    {
      g_autofree char *wanted = ulp_shape_to_string (shape);

      g_set_error (error, ULP_ERROR, ULP_ERROR_USAGE, _ ("%u numbers do not fill the shape %s"),
                   count, wanted);
      return NULL;
    }

  g_autofree guint8 *elements = g_malloc_n (count, size);
  for (gsize i = 0; i < count; i++)
    {
      if (!parse_number (items[i], dtype, &bits, error))
        return NULL;
      memcpy (elements + i * size, &bits, size);
    }
  return ulp_array_new_take (dtype, shape, g_steal_pointer (&elements));
}

gboolean
ulp_looks_like_numbers (const char *text)
{
  char *end;

  g_ascii_strtod (text, &end);
  return end != text && strchr (", ", *end) != NULL && !g_str_has_suffix (text, ".npy");
}

gboolean
ulp_looks_like_file (const char *text)
{
  gboolean truth;

  return !ulp_looks_like_numbers (text) && !ulp_parse_boolean (text, &truth, NULL)
         && !ulp_is_generator (text) && !g_str_has_prefix (text, ULP_LOCAL_PREFIX);
}
