/* ulpscope devices */
#include "app/cli/cli.h"
#include "app/cli/json.h"
#include "app/cli/terminal.h"
#include "device/device.h"

static void
add_device (JsonBuilder *json, const UlpDevice *device)
{
  ulp_json_begin_object (json, NULL);
  ulp_json_text (json, "name", device->name);
  ulp_json_text (json, "kind", device->kind->name);
  ulp_json_text (json, "description", device->description);
  ulp_json_text (json, "compiler", device->compiler);
  ulp_json_text (json, "host",
                 device->remote != NULL ? ulp_remote_get_host (device->remote)
                                        : g_get_host_name ());
  ulp_json_boolean (json, "available", device->reason == NULL);
  ulp_json_text (json, "reason", device->reason != NULL ? device->reason : "");
  ulp_json_begin_object (json, "profiles");
  for (UlpProfile profile = 0; profile < ULP_N_PROFILES; profile++)
    ulp_json_text (json, ulp_profile_names[profile], device->kind->get_flags (device, profile));
  json_builder_end_object (json);
  json_builder_end_object (json);
}

static void
print_devices (GPtrArray *devices)
{
  g_autoptr (UlpTable) table = ulp_table_new ();

  ulp_table_add_column (table, _ ("Device"), 'l');
  ulp_table_add_column (table, _ ("Available"), 'l');
  ulp_table_add_column (table, _ ("Description"), 'l');
  for (guint i = 0; i < devices->len; i++)
    {
      const UlpDevice *device = devices->pdata[i];
      g_autofree char *about = g_strjoin ("\n", device->description, device->compiler, NULL);

      ulp_table_add (table, device->name);
      ulp_table_add (table, device->reason == NULL ? _ ("yes") : _ ("no"));
      ulp_table_add (table, device->reason == NULL ? about : device->reason);
    }
  ulp_print_table (table);
}

GPtrArray *
ulp_call_find_devices (UlpCall *self, GStrv compilers, GStrv remotes, GError **error)
{
  GPtrArray *devices = ulp_devices_find ((const char *const *) compilers,
                                         (const char *const *) remotes, &self->progress, error);

  if (devices == NULL || remotes == NULL)
    return devices;
  if (self->json != NULL)
    ulp_json_begin_list (self->json, "unreached");
  for (guint i = 0; i < devices->len; i++)
    {
      const UlpDevice *device = devices->pdata[i];

      if (device->kind != &ulp_unreached_kind)
        continue;
      ulp_print_error (device->reason);
      if (self->json != NULL)
        add_device (self->json, device);
    }
  if (self->json != NULL)
    json_builder_end_array (self->json);
  return devices;
}

static UlpExit
run (UlpCall *call, GError **error)
{
  g_auto (GStrv) compilers = NULL, remotes = NULL;
  const GOptionEntry options[] = {
    ULP_OPTION_DEVICES (&compilers, &remotes),
    G_OPTION_ENTRY_NULL,
  };

  if (!ulp_call_parse (call, options, error))
    return ULP_EXIT_ERROR;

  g_autoptr (GPtrArray) devices = ulp_devices_find (
      (const char *const *) compilers, (const char *const *) remotes, &call->progress, error);
  if (devices == NULL)
    return ULP_EXIT_ERROR;
  if (call->json == NULL)
    {
      print_devices (devices);
      return ULP_EXIT_DONE;
    }
  ulp_json_begin_list (call->json, "devices");
  for (guint i = 0; i < devices->len; i++)
    add_device (call->json, devices->pdata[i]);
  json_builder_end_array (call->json);
  return ULP_EXIT_DONE;
}

const UlpCommand ulp_devices_command = {
  "devices",
  "",
  N_ ("List what can run here, and why anything cannot"),
  "ulpscope devices --compiler gcc13=gcc-13",
  0,
  run,
};
