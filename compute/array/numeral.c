#include "array/numeral.h"

#include <string.h>

#define HEX_DIGITS G_CSET_DIGITS "abcdefABCDEF"

enum
{
  MOST_DIGITS = 2000, /* the longest double has 1,074 decimals */
  MOST_EXPONENT = 9999
};

static gboolean
is_one_of (char letter, const char *letters)
{
  return letter != '\0' && strchr (letters, letter) != NULL;
}

static const char *
scan_special (const char *text, GString *pool)
{
  /* A word comes before those that it starts with. */
  static const char *const words[][2] = {
    { "infinity", "inf" }, { "inf16", "inf" },  { "inf32", "inf" },  { "inf", "inf" },
    { ".inf", "inf" },     { "1.#inf", "inf" }, { "nan16", "nan" },  { "nan32", "nan" },
    { "nanq", "nan" },     { "nans", "nan" },   { "nan", "nan" },    { "qnan", "nan" },
    { "snan", "nan" },     { ".nan", "nan" },   { "1.#ind", "nan" }, { "1.#qnan", "nan" },
    { "1.#snan", "nan" },
  };

  if (g_ascii_isdigit (*text) && !g_str_has_prefix (text, "1.#"))
    return NULL;
  for (gsize i = 0; i < G_N_ELEMENTS (words); i++)
    if (g_ascii_strncasecmp (text, words[i][0], strlen (words[i][0])) == 0)
      {
        const char *end = text + strlen (words[i][0]);

        g_string_append (pool, words[i][1]);
        if (*text == '1')
          return end + strspn (end, "0eE+"); /* as in 1.#INF00e+000 */
        if (*end != '(')
          return end;

        const char *payload_end = end + 1 + strspn (end + 1, G_CSET_a_2_z G_CSET_A_2_Z HEX_DIGITS);
        return *payload_end == ')' ? payload_end + 1 : end;
      }
  return NULL;
}

/* Appends digits and a fraction. Returns their end, or NULL if there is no digit. */
static const char *
scan_mantissa (const char *text, char point, const char *digits, int *decimals, GString *pool)
{
  size_t whole = strspn (text, digits);
  gboolean has_point = text[whole] == point
                       && (point == '.' || (whole > 0 && is_one_of (text[whole + 1], digits)));
  size_t fraction = has_point ? strspn (text + whole + 1, digits) : 0;

  if (whole + fraction == 0 || whole + fraction > MOST_DIGITS)
    return NULL;
  g_string_append_len (pool, text, (gssize) whole);
  *decimals = has_point ? (int) fraction : -1;
  if (!has_point)
    return text + whole;
  g_string_append_c (pool, '.');
  g_string_append_len (pool, text + whole + 1, (gssize) fraction);
  return text + whole + 1 + fraction;
}

/* Appends the signed integer at @text after @letter. Returns its end, or NULL if there is none. */
static const char *
scan_exponent (const char *text, char letter, int *exponent, GString *pool)
{
  const char *digits = text + is_one_of (*text, "+-");
  const char *end = digits + strspn (digits, G_CSET_DIGITS);

  if (end == digits)
    return NULL;

  gint64 value = g_ascii_strtoll (text, NULL, 10);
  *exponent = (int) CLAMP (value, -MOST_EXPONENT, MOST_EXPONENT);
  g_string_append_c (pool, letter);
  g_string_append_len (pool, text, end - text);
  return end;
}

/* Without its exponent it would be a float's bits or an integer, and we do not guess which. */
static const char *
scan_hex (const char *text, char point, GString *pool)
{
  int decimals, exponent;

  g_string_append (pool, "0x");
  text = scan_mantissa (text + 2, point, HEX_DIGITS, &decimals, pool);
  return text != NULL && is_one_of (*text, "pP") ? scan_exponent (text + 1, 'p', &exponent, pool)
                                                 : NULL;
}

/* Fortran leaves the letter out of an exponent of three digits: 0.1+100. */
static gboolean
is_bare_exponent (const char *text)
{
  return is_one_of (*text, "+-") && strspn (text + 1, G_CSET_DIGITS) == 3 && text[1] != '0'
         && !is_one_of (text[4], ".ji");
}

static const char *
scan_decimal (const char *text, char point, UlpNumeral *self, GString *pool)
{
  int decimals, exponent = 0;
  const char *end = scan_mantissa (text, point, G_CSET_DIGITS, &decimals, pool), *after = NULL;

  if (end == NULL)
    return NULL;
  for (const char *digit = text; digit < end; digit++)
    self->digits += *digit != point && (*digit != '0' || self->digits > 0);
  self->is_padded = decimals >= 2 && end[-1] == '0';

  if (is_one_of (*end, "eEdDqQf"))
    after = scan_exponent (end + 1, 'e', &exponent, pool);
  else if (decimals > 0 && is_bare_exponent (end))
    after = scan_exponent (end, 'e', &exponent, pool);
  self->place = (gint16) (exponent - MAX (decimals, 0));
  self->notation = after != NULL   ? ULP_NUMERAL_SCIENTIFIC
                   : decimals >= 0 ? ULP_NUMERAL_POSITIONAL
                                   : ULP_NUMERAL_INTEGER;
  return after != NULL ? after : end;
}

const char *
ulp_numeral_scan (const char *text, char point, UlpNumeral *self, GString *pool)
{
  *self = (UlpNumeral){ .spelling = (guint32) pool->len, .notation = ULP_NUMERAL_SPECIAL };
  if (*text == '-')
    g_string_append_c (pool, '-');
  text += is_one_of (*text, "+-");

  const char *end = scan_special (text, pool);
  if (end == NULL && text[0] == '0' && is_one_of (text[1], "xX"))
    {
      self->notation = ULP_NUMERAL_HEX;
      end = scan_hex (text, point, pool);
    }
  else if (end == NULL)
    end = scan_decimal (text, point, self, pool);
  g_string_append_c (pool, '\0');
  if (end == NULL)
    return NULL;

  self->is_imaginary = *end == 'j';
  gboolean has_c_suffix = is_one_of (*end, "fF") && self->notation != ULP_NUMERAL_INTEGER;
  return end + (self->is_imaginary || has_c_suffix);
}
