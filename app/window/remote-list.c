#include "app/window/remote-list.h"

#include "app/window/job.h"
#include "app/window/remote-dialog.h"
#include "app/window/settings.h"
#include "app/window/widgets.h"
#include "device/device.h"

struct _UlpRemoteList
{
  AdwPreferencesGroup parent_instance;
  GtkListBox *rows;
  GPtrArray *entries; /* Entry */
};

G_DEFINE_FINAL_TYPE (UlpRemoteList, ulp_remote_list, ADW_TYPE_PREFERENCES_GROUP)

typedef struct
{
  char *name, *command;
  GtkWidget *row, *used;
  UlpJob test;
} Entry;

typedef struct
{
  char *setting, *outcome;
} Test;

static void
free_test (gpointer data)
{
  Test *test = data;

  g_free (test->setting);
  g_free (test->outcome);
  g_free (test);
}

static gboolean
try_remote (gpointer data, const UlpProgress *progress, GError **error)
{
  Test *test = data;
  g_autoptr (GPtrArray) devices
      = ulp_devices_find (NULL, (const char *[]){ test->setting, NULL }, progress, error);
  g_autoptr (GString) names = g_string_new (NULL);
  const char *host = NULL;

  for (guint i = 0; devices != NULL && i < devices->len; i++)
    {
      const UlpDevice *device = devices->pdata[i];

      if (device->kind == &ulp_unreached_kind)
        return ulp_fail (error, ULP_ERROR_IO, "%s", device->reason);
      if (device->remote != NULL)
        host = ulp_remote_get_host (device->remote);
      if (device->remote != NULL && device->reason == NULL)
        ulp_list_append (names, device->name);
    }
  if (host != NULL)
    test->outcome = g_strdup_printf (names->len > 0 ? _ ("Ready on %s: %s")
                                                    : _ ("Reached %s, which has no device%s"),
                                     host, names->str);
  return devices != NULL;
}

static void
show_state (gpointer entry, const char *state, double fraction)
{
  Entry *self = entry;
  g_autofree char *subtitle = g_strconcat (self->command, "\n", state, NULL);

  adw_action_row_set_subtitle (ADW_ACTION_ROW (self->row), subtitle);
}

static void
finish_test (gpointer entry, gpointer test, const GError *error)
{
  show_state (entry, error != NULL ? error->message : ((Test *) test)->outcome, 1);
}

static void
test_cb (Entry *self)
{
  static const UlpJobKind kind = { try_remote, finish_test, show_state, free_test };
  Test test = { g_strconcat (self->name, "=", self->command, NULL) };

  show_state (self, _ ("Looking for devices"), 0);
  ulp_job_start (&self->test, &kind, self, g_memdup2 (&test, sizeof test));
}

static void
switched_cb (Entry *self)
{
  ulp_settings_set_remote (self->name, self->command,
                           gtk_switch_get_active (GTK_SWITCH (self->used)));
}

static void
remove_cb (Entry *self)
{
  ulp_settings_set_remote (self->name, NULL, FALSE);
}

static void
free_entry (gpointer data)
{
  Entry *self = data;

  ulp_job_cancel (&self->test);
  g_free (self->name);
  g_free (self->command);
  g_free (self);
}

static Entry *
add_entry (UlpRemoteList *self, const char *name, const char *command, gboolean is_used)
{
  g_autofree char *test_name = g_strdup_printf (_ ("Test %s"), name);
  g_autofree char *remove_name = g_strdup_printf (_ ("Remove %s"), name);
  GtkWidget *test = g_object_new (GTK_TYPE_BUTTON, "child", gtk_label_new (_ ("Test")), "valign",
                                  GTK_ALIGN_CENTER, "css-classes",
                                  (const char *[]){ "text-button", NULL }, NULL);
  GtkWidget *remove = ulp_icon_button_new ("user-trash-symbolic", remove_name);
  Entry *entry = g_new (Entry, 1);

  *entry = (Entry){ g_strdup (name), g_strdup (command), .used = ulp_switch_new (is_used) };
  ulp_set_accessible_name (test, test_name);
  ulp_add_setting (self->rows, name, command, entry->used, test);
  entry->row = gtk_widget_get_ancestor (test, ADW_TYPE_ACTION_ROW);
  adw_action_row_add_suffix (ADW_ACTION_ROW (entry->row), remove);
  g_signal_connect_swapped (test, "clicked", G_CALLBACK (test_cb), entry);
  g_signal_connect_swapped (remove, "clicked", G_CALLBACK (remove_cb), entry);
  g_signal_connect_swapped (entry->used, "notify::active", G_CALLBACK (switched_cb), entry);
  return entry;
}

static gboolean
is_entry_of (gconstpointer entry, gconstpointer remote)
{
  const char *name, *command;

  g_variant_get ((GVariant *) remote, "(&s&sb)", &name, &command, NULL);
  return g_str_equal (((const Entry *) entry)->name, name)
         && g_str_equal (((const Entry *) entry)->command, command);
}

/* Rows that stay keep their focus and their tests. */
static void
follow_settings (UlpRemoteList *self)
{
  g_autoptr (GVariant) remotes = ulp_settings_dup_remotes ();
  g_autoptr (GPtrArray) former = self->entries;

  self->entries = g_ptr_array_new_with_free_func (free_entry);
  for (gsize i = 0; i < g_variant_n_children (remotes); i++)
    {
      g_autoptr (GVariant) remote = g_variant_get_child_value (remotes, i);
      const char *name, *command;
      gboolean is_used;
      guint index;

      g_variant_get (remote, "(&s&sb)", &name, &command, &is_used);

      Entry *entry = g_ptr_array_find_with_equal_func (former, remote, is_entry_of, &index)
                         ? g_ptr_array_steal_index (former, index)
                         : add_entry (self, name, command, is_used);
      g_ptr_array_add (self->entries, entry);
      g_signal_handlers_block_by_func (entry->used, switched_cb, entry);
      gtk_switch_set_active (GTK_SWITCH (entry->used), is_used);
      g_signal_handlers_unblock_by_func (entry->used, switched_cb, entry);
    }
  for (guint i = 0; i < former->len; i++)
    gtk_list_box_remove (self->rows, ((Entry *) former->pdata[i])->row);
  gtk_widget_set_visible (GTK_WIDGET (self->rows), self->entries->len > 0);
}

static void
ask_for_remote (GtkWidget *self)
{
  ulp_ask_for_remote (GTK_WINDOW (gtk_widget_get_root (self)));
}

void
ulp_show_remotes (GtkWindow *parent)
{
  AdwPreferencesWindow *dialog
      = g_object_new (ADW_TYPE_PREFERENCES_WINDOW, "title", _ ("Remotes"), "transient-for", parent,
                      "search-enabled", FALSE, "default-height", 420, NULL);
  AdwPreferencesPage *page = ADW_PREFERENCES_PAGE (adw_preferences_page_new ());

  adw_preferences_page_add (page, g_object_new (ULP_TYPE_REMOTE_LIST, "title", "", NULL));
  adw_preferences_window_add (dialog, page);
  gtk_window_present (GTK_WINDOW (dialog));
}

static void
ulp_remote_list_dispose (GObject *object)
{
  g_clear_pointer (&ULP_REMOTE_LIST (object)->entries, g_ptr_array_unref);
  G_OBJECT_CLASS (ulp_remote_list_parent_class)->dispose (object);
}

static void
ulp_remote_list_class_init (UlpRemoteListClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = ulp_remote_list_dispose;
  gtk_widget_class_set_template_from_resource (widget_class, ULP_UI ("remote-list"));
  gtk_widget_class_bind_template_child (widget_class, UlpRemoteList, rows);
  gtk_widget_class_bind_template_callback (widget_class, ask_for_remote);
}

static void
ulp_remote_list_init (UlpRemoteList *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  self->entries = g_ptr_array_new ();
  follow_settings (self);
  ulp_settings_watch_remotes (G_CALLBACK (follow_settings), self);
}
