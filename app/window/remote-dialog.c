#include "app/window/remote-dialog.h"

#include "app/window/settings.h"
#include "app/window/widgets.h"
#include "device/remote.h"

static const char *
get_text (GtkBuilder *form, const char *id)
{
  return gtk_editable_get_text (GTK_EDITABLE (gtk_builder_get_object (form, id)));
}

static gboolean
check_remote (const char *name, const char *command, GError **error)
{
  g_autofree char *setting = g_strconcat (name, "=", command, NULL);
  g_autoptr (UlpRemote) remote = NULL;

  if (strchr (name, '=') != NULL)
    *strchr (setting, '=') = ' ';
  if (ulp_settings_has_remote (name))
    return ulp_fail (error, ULP_ERROR_USAGE, _ ("There is already a remote “%s”"), name);
  return (remote = ulp_remote_new (setting, error)) != NULL;
}

static void
changed_cb (GtkBuilder *form)
{
  const char *name = get_text (form, "name"), *command = get_text (form, "command");
  GObject *problem = gtk_builder_get_object (form, "problem");
  g_autoptr (GError) error = NULL;

  adw_message_dialog_set_response_enabled (
      ADW_MESSAGE_DIALOG (gtk_builder_get_object (form, "dialog")), "add",
      *name != '\0' && *command != '\0' && check_remote (name, command, &error));
  g_object_set (problem, "visible", error != NULL, "label", error != NULL ? error->message : "",
                NULL);
}

static void
respond_cb (GtkBuilder *form, const char *response)
{
  const char *name = get_text (form, "name"), *command = get_text (form, "command");

  if (g_str_equal (response, "add") && check_remote (name, command, NULL))
    ulp_settings_set_remote (name, command, TRUE);
  g_signal_handlers_disconnect_by_data (gtk_builder_get_object (form, "dialog"), form);
  g_object_unref (form);
}

static void
watch_entry (GtkBuilder *form, const char *id, const char *name)
{
  GObject *entry = gtk_builder_get_object (form, id);

  ulp_set_accessible_name (entry, name);
  g_signal_connect_object (entry, "changed", G_CALLBACK (changed_cb), form, G_CONNECT_SWAPPED);
}

void
ulp_ask_for_remote (GtkWindow *parent)
{
  GtkBuilder *form = gtk_builder_new_from_resource (ULP_UI ("remote-dialog"));
  GtkWindow *dialog = GTK_WINDOW (gtk_builder_get_object (form, "dialog"));

  watch_entry (form, "name", _ ("Name"));
  watch_entry (form, "command", _ ("Command"));
  g_signal_connect_swapped (dialog, "response", G_CALLBACK (respond_cb), form);
  gtk_window_set_transient_for (dialog, parent);
  gtk_window_present (dialog);
  gtk_widget_grab_focus (GTK_WIDGET (gtk_builder_get_object (form, "name")));
}
