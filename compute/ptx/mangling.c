#include "ptx/mangling.h"

/* C calls a function's own variable "function.name", and PTX spells that dot so. */
#define DOT "_$_"

/* symbol: "_Z" ["L"] length name parameters */
static const char *
find_name (const char *symbol, gsize *length)
{
  char *name;

  if (!g_str_has_prefix (symbol, "_Z"))
    return NULL;
  symbol += symbol[2] == 'L' ? 3 : 2;
  *length = g_ascii_strtoull (symbol, &name, 10);
  return g_ascii_isdigit (*symbol) && *length <= strlen (name) ? name : NULL;
}

/* A function's own variable: "_ZZ" function "E" length name ["_" number] */
static const char *
find_inner_name (const char *symbol, gsize *length)
{
  for (const char *end = strchr (symbol, 'E'); end != NULL; end = strchr (end + 1, 'E'))
    {
      char *name;

      *length = g_ascii_strtoull (end + 1, &name, 10);
      if (g_ascii_isdigit (end[1]) && *length <= strlen (name)
          && name[*length + strspn (name + *length, "_0123456789")] == '\0')
        return name;
    }
  return NULL;
}

char *
ulp_demangle_name (const char *symbol)
{
  gsize length;
  const char *name = g_str_has_prefix (symbol, "_ZZ") ? find_inner_name (symbol, &length)
                                                      : find_name (symbol, &length);
  const char *dot = g_strrstr (symbol, DOT);

  if (dot != NULL)
    return g_strdup (dot + strlen (DOT));
  return name != NULL ? g_strndup (name, length) : g_strdup (symbol);
}

static gboolean
accept (const char **next, const char *text)
{
  gboolean found = g_str_has_prefix (*next, text);

  *next += found ? strlen (text) : 0;
  return found;
}

static gboolean
parse_scalar (const char **next, UlpDtype *dtype)
{
  static const struct
  {
    const char *code;
    UlpDtype dtype;
  } scalars[] = {
    { "f", ULP_FLOAT32 }, { "d", ULP_FLOAT64 }, { "Dh", ULP_FLOAT16 }, { "c", ULP_INT8 },
    { "a", ULP_INT8 },    { "h", ULP_UINT8 },   { "s", ULP_INT16 },    { "t", ULP_UINT16 },
    { "i", ULP_INT32 },   { "j", ULP_UINT32 },  { "l", ULP_INT64 },    { "x", ULP_INT64 },
    { "m", ULP_UINT64 },  { "y", ULP_UINT64 },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (scalars); i++)
    if (accept (next, scalars[i].code))
      {
        *dtype = scalars[i].dtype;
        return TRUE;
      }
  return FALSE;
}

/* parameter: ["P" {qualifier}] (scalar | "Dv" count "_" scalar | "S_"). The substitution S_ is the
 * first type that is not a scalar; @first_compound holds it. */
static gboolean
parse_parameter (const char **next, UlpParameterType *type, UlpParameterType *first_compound)
{
  gboolean is_pointer = accept (next, "P");
  char *end;

  while (is_pointer
         && (accept (next, "K") || accept (next, "V")
             || (accept (next, "U3AS") && **next != '\0' && ++*next)))
    continue;
  *type = (UlpParameterType){ .components = 1 };
  if (accept (next, "S_"))
    *type = *first_compound;
  else
    {
      if (accept (next, "Dv"))
        {
          type->components = (guint) g_ascii_strtoull (*next, &end, 10);
          *next = end + (*end == '_');
        }
      if (!parse_scalar (next, &type->dtype))
        return FALSE;
    }
  if (first_compound->components == 0 && type->components > 1)
    *first_compound = *type;
  type->is_pointer |= is_pointer;
  if (first_compound->components == 0 && is_pointer)
    *first_compound = *type;
  return type->components >= 1 && type->components <= ULP_MAX_COMPONENTS;
}

gboolean
ulp_demangle_signature (const char *symbol, UlpSignature *signature)
{
  UlpParameterType first_compound = { 0 };
  gsize length;
  const char *next = find_name (symbol, &length);

  *signature = (UlpSignature){ 0 };
  if (next == NULL)
    return FALSE;
  next += length;
  accept (&next, "v");
  while (*next != '\0')
    if (signature->count == ULP_MAX_BUILTIN_PARAMETERS
        || !parse_parameter (&next, &signature->types[signature->count++], &first_compound))
      return FALSE;
  return TRUE;
}
