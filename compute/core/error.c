#include "core/error.h"

G_DEFINE_QUARK (ulp_error, ulp_error)

void
ulp_prefix_path (GError **error, const char *format, const char *path)
{
  g_autofree char *name = g_utf8_make_valid (path, -1);

  g_prefix_error (error, format, name);
}

gboolean
ulp_error_is_cancelled (const GError *error)
{
  return g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}
