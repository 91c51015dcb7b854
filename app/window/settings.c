#include "app/window/settings.h"

#include "config.h"
#include "core/resource.h"

#define RECENT_KEY "recent-studies"

enum
{
  MOST_RECENT = 6
};

/* NULL if the schema is missing: the window then works, and forgets. */
static GSettings *
get_settings (void)
{
  static GSettings *settings;

  if (settings != NULL)
    return settings;

  g_autofree char *folder = ulp_find_beside_program ("data", "share/glib-2.0/schemas");
  GSettingsSchemaSource *system = g_settings_schema_source_get_default ();
  GSettingsSchemaSource *own
      = g_settings_schema_source_new_from_directory (folder, system, FALSE, NULL);
  GSettingsSchemaSource *source = own != NULL ? own : system;
  g_autoptr (GSettingsSchema) schema
      = source != NULL ? g_settings_schema_source_lookup (source, ULP_APP_ID, TRUE) : NULL;

  if (schema != NULL)
    settings = g_settings_new_full (schema, NULL, NULL);
  g_clear_pointer (&own, g_settings_schema_source_unref);
  return settings;
}

void
ulp_settings_bind_window (GtkWindow *window)
{
  static const char *const keys[] = { "default-width", "default-height", "maximized" };

  for (gsize i = 0; get_settings () != NULL && i < G_N_ELEMENTS (keys); i++)
    g_settings_bind (get_settings (), keys[i], window, keys[i],
                     G_SETTINGS_BIND_DEFAULT | G_SETTINGS_BIND_GET_NO_CHANGES);
}

GStrv
ulp_settings_dup_recent (void)
{
  g_autoptr (GStrvBuilder) existing = g_strv_builder_new ();
  g_auto (GStrv) paths = NULL;

  if (get_settings () != NULL)
    g_settings_get (get_settings (), RECENT_KEY, "^aay", &paths);
  for (GStrv path = paths; path != NULL && *path != NULL; path++)
    if (g_file_test (*path, G_FILE_TEST_IS_REGULAR))
      g_strv_builder_add (existing, *path);
  return g_strv_builder_end (existing);
}

void
ulp_settings_add_recent (const char *path)
{
  g_autofree char *absolute = g_canonicalize_filename (path, NULL);
  g_auto (GStrv) earlier = ulp_settings_dup_recent ();
  const char *paths[MOST_RECENT + 1] = { absolute };
  int count = 1;

  for (GStrv other = earlier; *other != NULL && count < MOST_RECENT; other++)
    if (!g_str_equal (*other, absolute))
      paths[count++] = *other;
  if (get_settings () != NULL)
    g_settings_set (get_settings (), RECENT_KEY, "^aay", paths);
}
