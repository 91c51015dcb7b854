#include "app/window/start-page.h"

#include "app/window/settings.h"
#include "app/window/widgets.h"
#include "case/case.h"
#include "device/device.h"

struct _UlpStartPage
{
  AdwBin parent_instance;
  GtkListBox *cases, *recent, *devices;
  GtkWidget *recent_group;
};

G_DEFINE_FINAL_TYPE (UlpStartPage, ulp_start_page, ADW_TYPE_BIN)

static void
set_action (gpointer widget, const char *action, GVariant *target)
{
  gtk_actionable_set_action_target_value (widget, target);
  gtk_actionable_set_action_name (widget, action);
}

static void
add_case (UlpStartPage *self, const UlpCase *spec)
{
  g_autofree char *title = g_strdup_printf (_ ("%s: “%s”"), spec->name, spec->title);
  g_autofree char *run_name = g_strdup_printf (_ ("Run %s"), spec->name);
  g_autofree char *edit_name = g_strdup_printf (_ ("Parameters of %s"), spec->name);
  GtkWidget *row = ulp_row_new (title, spec->story);
  GtkWidget *edit = ulp_icon_button_new ("document-edit-symbolic", edit_name);
  GtkWidget *run = g_object_new (GTK_TYPE_BUTTON, "child", gtk_label_new (_ ("Run")), "valign",
                                 GTK_ALIGN_CENTER, NULL);

  gtk_widget_set_css_classes (run, (const char *[]){ "text-button", "suggested-action", NULL });
  ulp_set_accessible_name (run, run_name);
  set_action (edit, "win.edit-case", g_variant_new_string (spec->name));
  set_action (run, "win.run-case", g_variant_new_string (spec->name));
  adw_action_row_add_suffix (ADW_ACTION_ROW (row), edit);
  adw_action_row_add_suffix (ADW_ACTION_ROW (row), run);
  gtk_list_box_append (self->cases, row);
}

static void
list_recent (UlpStartPage *self)
{
  g_auto (GStrv) paths = ulp_settings_dup_recent ();

  ulp_remove_children (self->recent);
  gtk_widget_set_visible (self->recent_group, *paths != NULL);
  for (GStrv path = paths; *path != NULL; path++)
    {
      g_autofree char *name = g_filename_display_basename (*path);
      g_autofree char *folder = g_path_get_dirname (*path);
      g_autofree char *place = g_filename_display_name (folder);
      GtkWidget *row = ulp_row_new (name, place);

      gtk_list_box_row_set_activatable (GTK_LIST_BOX_ROW (row), TRUE);
      set_action (row, "win.open-path", g_variant_new_bytestring (*path));
      adw_action_row_add_suffix (ADW_ACTION_ROW (row),
                                 gtk_image_new_from_icon_name ("go-next-symbolic"));
      gtk_list_box_append (self->recent, row);
    }
}

void
ulp_start_page_set_devices (UlpStartPage *self, GPtrArray *devices)
{
  ulp_remove_children (self->devices);
  for (guint i = 0; i < devices->len; i++)
    {
      const UlpDevice *device = devices->pdata[i];
      g_autofree char *about = g_strjoin (" · ", device->description, device->compiler, NULL);
      GtkWidget *row = ulp_row_new (device->name, device->reason != NULL ? device->reason : about);
      GtkWidget *status
          = gtk_label_new (device->reason != NULL ? _ ("not available") : _ ("ready"));

      gtk_widget_add_css_class (status, device->reason != NULL ? "dim-label" : "success");
      gtk_widget_set_margin_start (status, 18);
      adw_action_row_add_suffix (ADW_ACTION_ROW (row), status);
      gtk_list_box_append (self->devices, row);
    }
}

static void
ulp_start_page_class_init (UlpStartPageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  gtk_widget_class_set_template_from_resource (widget_class, ULP_UI ("start-page"));
  gtk_widget_class_bind_template_child (widget_class, UlpStartPage, cases);
  gtk_widget_class_bind_template_child (widget_class, UlpStartPage, recent);
  gtk_widget_class_bind_template_child (widget_class, UlpStartPage, recent_group);
  gtk_widget_class_bind_template_child (widget_class, UlpStartPage, devices);
}

static void
ulp_start_page_init (UlpStartPage *self)
{
  g_autoptr (GPtrArray) cases = ulp_case_list_built_in ();

  gtk_widget_init_template (GTK_WIDGET (self));
  for (guint i = 0; i < cases->len; i++)
    add_case (self, cases->pdata[i]);
  g_signal_connect (self, "map", G_CALLBACK (list_recent), NULL);
}
