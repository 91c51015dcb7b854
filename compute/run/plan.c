#include "run/plan.h"

#include <fnmatch.h>

static void
clear_build (gpointer data)
{
  UlpBuild *build = data;

  g_free (build->profile);
  g_free (build->flags);
}

static void
add_build (GArray *builds, const UlpDevice *device, const char *profile, const char *flags)
{
  UlpBuild build = { device, g_strdup (profile), g_strdup (flags) };

  g_array_append_val (builds, build);
}

/* A glob names results, or a whole device. */
static gboolean
matches (const char *glob, const UlpDevice *device, const char *profile)
{
  g_autofree char *name = g_strconcat (device->name, ".", profile, NULL);

  return fnmatch (glob, name, 0) == 0 || g_str_equal (glob, device->name);
}

static gboolean
is_selected (const char *const *only, const UlpDevice *device, const char *profile)
{
  for (const char *const *glob = only; glob != NULL && *glob != NULL; glob++)
    if (matches (*glob, device, profile))
      return TRUE;
  return only == NULL || *only == NULL;
}

static gboolean
add_extra (GArray *builds, GPtrArray *devices, const char *spec, GError **error)
{
  g_auto (GStrv) named = g_strsplit (spec, "=", 2);
  g_auto (GStrv) parts = g_strv_length (named) == 2 ? g_strsplit (named[1], ":", 2) : NULL;

  if (parts == NULL || g_strv_length (parts) != 2 || !ulp_is_plain_name (named[0]))
    return ulp_fail (error, ULP_ERROR_USAGE,
                     _ ("“%s” is not of the form NAME=DEVICE:FLAGS, with a NAME of letters, "
                        "digits, “_” and “-”"),
                     spec);

  const UlpDevice *device = ulp_devices_lookup (devices, parts[0], error);
  g_autoptr (GPtrArray) flags = device != NULL ? ulp_split_flags (parts[1], error) : NULL;
  if (flags == NULL)
    return FALSE;
  for (guint i = 0; i < builds->len; i++)
    if (g_array_index (builds, UlpBuild, i).device == device
        && g_str_equal (g_array_index (builds, UlpBuild, i).profile, named[0]))
      return ulp_fail (error, ULP_ERROR_USAGE, _ ("There is already a result “%s.%s”"),
                       device->name, named[0]);
  add_build (builds, device, named[0], parts[1]);
  return TRUE;
}

static gboolean
check_glob (const char *glob, GArray *builds, GPtrArray *devices, GError **error)
{
  g_autoptr (GString) names = g_string_new (NULL);

  for (guint i = 0; i < builds->len; i++)
    if (matches (glob, g_array_index (builds, UlpBuild, i).device,
                 g_array_index (builds, UlpBuild, i).profile))
      return TRUE;
  for (guint i = 0; i < devices->len * ULP_N_PROFILES; i++)
    {
      const UlpDevice *device = devices->pdata[i / ULP_N_PROFILES];
      g_autofree char *name
          = g_strconcat (device->name, ".", ulp_profile_names[i % ULP_N_PROFILES], NULL);

      if (device->reason == NULL)
        ulp_list_append (names, name);
    }
  return ulp_fail (error, ULP_ERROR_USAGE, _ ("No result matches “%s”. The results are: %s"), glob,
                   names->str);
}

/* A device that is not available is left out, unless the user named it: then its results are
 * skipped, with the reason. */
static gboolean
is_named (const char *const *only, const UlpDevice *device)
{
  for (; only != NULL && *only != NULL; only++)
    if (!g_str_has_prefix (*only, "*")
        && (matches (*only, device, "strict") || matches (*only, device, "default")
            || matches (*only, device, "fast")))
      return TRUE;
  return FALSE;
}

GArray *
ulp_plan_builds (GPtrArray *devices, const char *const *only, const char *const *extra,
                 GError **error)
{
  g_autoptr (GArray) builds = g_array_new (FALSE, FALSE, sizeof (UlpBuild));

  g_array_set_clear_func (builds, clear_build);
  for (guint i = 0; i < devices->len; i++)
    {
      const UlpDevice *device = devices->pdata[i];

      for (UlpProfile profile = 0; profile < ULP_N_PROFILES; profile++)
        if ((device->reason == NULL || is_named (only, device))
            && is_selected (only, device, ulp_profile_names[profile]))
          add_build (builds, device, ulp_profile_names[profile],
                     device->kind->get_flags (device, profile));
    }
  for (; extra != NULL && *extra != NULL; extra++)
    if (!add_extra (builds, devices, *extra, error))
      return NULL;
  for (; only != NULL && *only != NULL; only++)
    if (!check_glob (*only, builds, devices, error))
      return NULL;
  if (builds->len == 0)
    {
      g_set_error_literal (error, ULP_ERROR, ULP_ERROR_UNSUPPORTED,
                           _ ("No device is available. “ulpscope devices” says what to install."));
      return NULL;
    }
  return g_steal_pointer (&builds);
}
