#include "core/resource.h"

#include <gio/gio.h>

const char *
ulp_get_prelude (const char *name)
{
  g_autofree char *path = g_strconcat (ULP_RESOURCE_ROOT "/preludes/", name, NULL);
  g_autoptr (GBytes) text = g_resources_lookup_data (path, G_RESOURCE_LOOKUP_FLAGS_NONE, NULL);

  /* An uncompressed resource points into the executable, and ends in a NUL. */
  g_assert (text != NULL);
  return g_bytes_get_data (text, NULL);
}
