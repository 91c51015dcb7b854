#include "app/window/case-form.h"

#include "app/window/chooser.h"
#include "app/window/widgets.h"
#include "case/value.h"

struct _UlpCaseForm
{
  AdwBin parent_instance;
  AdwPreferencesGroup *parameter_group;
  GtkListBox *parameters, *devices, *profiles;
  GtkSwitch *exact;

  UlpCase *spec;
  GPtrArray *editors; /* for each of the case's values; NULL for an argument */
};

G_DEFINE_FINAL_TYPE (UlpCaseForm, ulp_case_form, ADW_TYPE_BIN)

static void
add_row (GtkListBox *list, const char *name, const char *about, GtkWidget *control,
         GtkWidget *extra)
{
  AdwActionRow *row = ADW_ACTION_ROW (ulp_row_new (name, about));

  gtk_widget_set_valign (control, GTK_ALIGN_CENTER);
  if (extra != NULL)
    adw_action_row_add_suffix (row, extra);
  adw_action_row_add_suffix (row, control);
  adw_action_row_set_activatable_widget (row, control);
  ulp_set_accessible_name (control, name);
  gtk_list_box_append (list, GTK_WIDGET (row));
}

static GtkWidget *
new_switch (gboolean active)
{
  return g_object_new (GTK_TYPE_SWITCH, "active", active, NULL);
}

static gboolean
get_default_truth (const UlpValue *value)
{
  gboolean truth = FALSE;

  return value->initial != NULL && ulp_parse_boolean (value->initial, &truth, NULL) && truth;
}

static GtkWidget *
new_choices (const UlpValue *value)
{
  GtkWidget *editor = gtk_drop_down_new_from_strings ((const char *const *) value->choices);

  for (guint i = 0; value->choices[i] != NULL; i++)
    if (g_strcmp0 (value->choices[i], value->initial) == 0)
      gtk_drop_down_set_selected (GTK_DROP_DOWN (editor), i);
  return editor;
}

static void
run_cb (GtkWidget *entry)
{
  gtk_widget_activate_action (entry, "win.run", NULL);
}

static GtkWidget *
new_editor (const UlpValue *value)
{
  if (value->kind == ULP_VALUE_BOOLEAN)
    return new_switch (get_default_truth (value));
  if (value->kind == ULP_VALUE_CHOICE)
    return new_choices (value);

  gboolean is_array = value->kind == ULP_VALUE_ARRAY;
  GtkWidget *entry = g_object_new (GTK_TYPE_ENTRY, "text",
                                   is_array || value->initial == NULL ? "" : value->initial,
                                   "placeholder-text", _ ("default"), "width-chars", 14, NULL);
  g_signal_connect (entry, "activate", G_CALLBACK (run_cb), NULL);
  return entry;
}

static void
file_chosen (gpointer entry, GStrv paths)
{
  g_autofree char *path = g_filename_display_name (paths[0]);

  gtk_editable_set_text (entry, path);
  gtk_editable_set_position (entry, -1);
}

static void
choose_file_cb (GtkWidget *entry)
{
  ulp_choose_files (entry, _ ("Choose an Array"), FALSE, file_chosen);
}

static GtkWidget *
add_parameter (UlpCaseForm *self, const UlpValue *value)
{
  GtkWidget *editor = new_editor (value), *button = NULL;

  if (value->kind == ULP_VALUE_ARRAY)
    {
      g_autofree char *name = g_strdup_printf (_ ("Choose a File for %s"), value->name);

      button = ulp_icon_button_new ("document-open-symbolic", name);
      g_signal_connect_swapped (button, "clicked", G_CALLBACK (choose_file_cb), editor);
    }
  add_row (self->parameters, value->name, value->description, editor, button);
  return editor;
}

void
ulp_case_form_set_case (UlpCaseForm *self, UlpCase *spec)
{
  g_autofree char *title
      = g_markup_escape_text (*spec->title != '\0' ? spec->title : spec->name, -1);
  g_autofree char *story = g_markup_escape_text (
      *spec->story != '\0' ? spec->story : _ ("Choose what to run it with."), -1);

  if (self->spec != NULL && self->spec->path == NULL && spec->path == NULL
      && g_str_equal (self->spec->name, spec->name))
    return;
  ulp_case_unref (self->spec);
  self->spec = ulp_case_ref (spec);
  adw_preferences_group_set_title (self->parameter_group, title);
  adw_preferences_group_set_description (self->parameter_group, story);
  ulp_remove_children (self->parameters);
  g_ptr_array_set_size (self->editors, 0);
  for (guint i = 0; i < spec->values->len; i++)
    {
      const UlpValue *value = spec->values->pdata[i];

      g_ptr_array_add (self->editors, value->is_parameter ? add_parameter (self, value) : NULL);
    }
  gtk_widget_set_visible (GTK_WIDGET (self->parameters),
                          gtk_list_box_get_row_at_index (self->parameters, 0) != NULL);
}

UlpCase *
ulp_case_form_get_case (UlpCaseForm *self)
{
  return self->spec;
}

void
ulp_case_form_set_devices (UlpCaseForm *self, GPtrArray *devices)
{
  for (guint i = 0; i < devices->len; i++)
    {
      const UlpDevice *device = devices->pdata[i];

      if (device->reason == NULL)
        add_row (self->devices, device->name, device->description, new_switch (TRUE), NULL);
    }
}

/* NULL if it is the default. */
static char *
dup_changed_text (const UlpValue *value, GtkWidget *editor)
{
  if (GTK_IS_SWITCH (editor))
    {
      gboolean truth = gtk_switch_get_active (GTK_SWITCH (editor));

      return value->initial == NULL || truth != get_default_truth (value)
                 ? g_strdup (truth ? "true" : "false")
                 : NULL;
    }

  g_autofree char *text = g_strstrip (
      g_strdup (GTK_IS_DROP_DOWN (editor)
                    ? value->choices[gtk_drop_down_get_selected (GTK_DROP_DOWN (editor))]
                    : gtk_editable_get_text (GTK_EDITABLE (editor))));
  return *text != '\0' && g_strcmp0 (text, value->initial) != 0 ? g_steal_pointer (&text) : NULL;
}

static GStrv
dup_settings (UlpCaseForm *self)
{
  g_autoptr (GStrvBuilder) settings = g_strv_builder_new ();

  for (guint i = 0; i < self->editors->len; i++)
    {
      const UlpValue *value = self->spec->values->pdata[i];
      g_autofree char *text
          = value->is_parameter ? dup_changed_text (value, self->editors->pdata[i]) : NULL;
      g_autofree char *setting = g_strconcat (value->name, "=", text, NULL);

      if (text != NULL)
        g_strv_builder_add (settings, setting);
    }
  return g_strv_builder_end (settings);
}

/* The names of the rows that are on; or just "*" if all are. */
static GPtrArray *
list_chosen (GtkListBox *list)
{
  GPtrArray *names = g_ptr_array_new ();
  GtkListBoxRow *row;
  int count = 0;

  for (; (row = gtk_list_box_get_row_at_index (list, count)) != NULL; count++)
    if (gtk_switch_get_active (
            GTK_SWITCH (adw_action_row_get_activatable_widget (ADW_ACTION_ROW (row)))))
      g_ptr_array_add (names, (char *) adw_preferences_row_get_title (ADW_PREFERENCES_ROW (row)));
  if (names->len == (guint) count)
    {
      g_ptr_array_set_size (names, 0);
      g_ptr_array_add (names, "*");
    }
  return names;
}

gboolean
ulp_case_form_get_options (UlpCaseForm *self, UlpRunOptions *options, GError **error)
{
  g_autoptr (GPtrArray) devices = list_chosen (self->devices);
  g_autoptr (GPtrArray) profiles = list_chosen (self->profiles);
  g_autoptr (GStrvBuilder) only = g_strv_builder_new ();

  if (devices->len == 0 || profiles->len == 0)
    return ulp_fail (error, ULP_ERROR_USAGE, _ ("Switch on at least one device and one profile."));
  for (guint i = 0; i < devices->len * profiles->len; i++)
    {
      g_autofree char *glob = g_strjoin (".", devices->pdata[i / profiles->len],
                                         profiles->pdata[i % profiles->len], NULL);

      if (!g_str_equal (glob, "*.*"))
        g_strv_builder_add (only, glob);
    }
  *options = (UlpRunOptions){ .settings = dup_settings (self),
                              .only = g_strv_builder_end (only),
                              .no_exact = !gtk_switch_get_active (self->exact) };
  return TRUE;
}

static void
ulp_case_form_finalize (GObject *object)
{
  UlpCaseForm *self = ULP_CASE_FORM (object);

  ulp_case_unref (self->spec);
  g_ptr_array_unref (self->editors);
  G_OBJECT_CLASS (ulp_case_form_parent_class)->finalize (object);
}

static void
ulp_case_form_class_init (UlpCaseFormClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = ulp_case_form_finalize;
  gtk_widget_class_set_template_from_resource (widget_class, ULP_UI ("case-form"));
  gtk_widget_class_bind_template_child (widget_class, UlpCaseForm, parameter_group);
  gtk_widget_class_bind_template_child (widget_class, UlpCaseForm, parameters);
  gtk_widget_class_bind_template_child (widget_class, UlpCaseForm, devices);
  gtk_widget_class_bind_template_child (widget_class, UlpCaseForm, profiles);
  gtk_widget_class_bind_template_child (widget_class, UlpCaseForm, exact);
}

static void
ulp_case_form_init (UlpCaseForm *self)
{
  const char *const about[ULP_N_PROFILES] = {
    _ ("Each operation rounded once, as written"),
    _ ("What an ordinary release build does"),
    _ ("The toolchain’s fast-math switch"),
  };

  self->editors = g_ptr_array_new ();
  gtk_widget_init_template (GTK_WIDGET (self));
  ulp_set_accessible_name (self->exact, _ ("Exact Values"));
  for (UlpProfile profile = 0; profile < ULP_N_PROFILES; profile++)
    add_row (self->profiles, ulp_profile_names[profile], about[profile], new_switch (TRUE), NULL);
}
