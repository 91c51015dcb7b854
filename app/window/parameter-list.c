#include "app/window/parameter-list.h"

#include "app/window/chooser.h"
#include "app/window/widgets.h"
#include "case/value.h"

struct _UlpParameterList
{
  AdwBin parent_instance;
  GtkListBox *list;

  UlpCase *spec;       /* that the rows were made for, or NULL */
  GPtrArray *editors;  /* for each of the case's values; NULL for one that is no parameter */
  GHashTable *entered; /* texts by name, from earlier rows */
};

G_DEFINE_FINAL_TYPE (UlpParameterList, ulp_parameter_list, ADW_TYPE_BIN)

static gboolean
is_true (const char *text)
{
  gboolean truth = FALSE;

  return ulp_parse_boolean (text, &truth, NULL) && truth;
}

/* A default array is not spelt out, since its path starts at the case's folder. */
static const char *
get_first_text (const UlpValue *value)
{
  if (value->initial != NULL)
    return value->kind == ULP_VALUE_ARRAY ? "" : value->initial;
  return value->example != NULL ? value->example : "";
}

static GtkWidget *
new_choices (const UlpValue *value, const char *text)
{
  GtkWidget *editor = gtk_drop_down_new_from_strings ((const char *const *) value->choices);

  for (guint i = 0; value->choices[i] != NULL; i++)
    if (g_str_equal (value->choices[i], text))
      gtk_drop_down_set_selected (GTK_DROP_DOWN (editor), i);
  return editor;
}

static void
choose_file_cb (GtkWidget *entry)
{
  ulp_choose_files (entry, _ ("Choose an Array"), FALSE, ulp_entry_set_path);
}

static GtkWidget *
add_parameter (UlpParameterList *self, const UlpValue *value)
{
  const char *entered = g_hash_table_lookup (self->entered, value->name);
  const char *text = entered != NULL ? entered : get_first_text (value);
  const char *hint
      = value->initial == NULL && value->example != NULL ? value->example : _ ("default");
  GtkWidget *editor = value->kind == ULP_VALUE_BOOLEAN  ? ulp_switch_new (is_true (text))
                      : value->kind == ULP_VALUE_CHOICE ? new_choices (value, text)
                                                        : ulp_setting_entry_new (text, hint);
  GtkWidget *button = NULL;

  if (value->kind == ULP_VALUE_ARRAY)
    {
      g_autofree char *name = g_strdup_printf (_ ("Choose a File for %s"), value->name);

      button = ulp_icon_button_new ("document-open-symbolic", name);
      g_signal_connect_swapped (button, "clicked", G_CALLBACK (choose_file_cb), editor);
    }
  ulp_add_setting (self->list, value->name, value->description, editor, button);
  return editor;
}

static char *
dup_text (const UlpValue *value, GtkWidget *editor)
{
  if (GTK_IS_SWITCH (editor))
    return g_strdup (gtk_switch_get_active (GTK_SWITCH (editor)) ? "true" : "false");
  if (GTK_IS_DROP_DOWN (editor))
    return g_strdup (value->choices[gtk_drop_down_get_selected (GTK_DROP_DOWN (editor))]);
  return g_strstrip (g_strdup (gtk_editable_get_text (GTK_EDITABLE (editor))));
}

static gboolean
have_same_rows (const UlpCase *a, const UlpCase *b)
{
  if (a->values->len != b->values->len)
    return FALSE;
  for (guint i = 0; i < a->values->len; i++)
    {
      const UlpValue *ours = a->values->pdata[i], *theirs = b->values->pdata[i];

      if (!g_str_equal (ours->name, theirs->name) || ours->kind != theirs->kind
          || !g_str_equal (ours->description, theirs->description))
        return FALSE;
    }
  return TRUE;
}

static void
remove_rows (UlpParameterList *self)
{
  if (self->spec == NULL)
    return;
  for (guint i = 0; i < self->editors->len; i++)
    {
      const UlpValue *value = self->spec->values->pdata[i];
      g_autofree char *text
          = value->is_parameter ? dup_text (value, self->editors->pdata[i]) : NULL;

      if (text != NULL && !g_str_equal (text, get_first_text (value)))
        g_hash_table_insert (self->entered, g_strdup (value->name), g_steal_pointer (&text));
      else
        g_hash_table_remove (self->entered, value->name);
    }
  ulp_remove_children (self->list);
  g_ptr_array_set_size (self->editors, 0);
  g_clear_pointer (&self->spec, ulp_case_unref);
}

void
ulp_parameter_list_show (UlpParameterList *self, UlpCase *spec)
{
  if (self->spec != NULL && have_same_rows (self->spec, spec))
    return;
  remove_rows (self);
  self->spec = ulp_case_ref (spec);
  for (guint i = 0; i < spec->values->len; i++)
    {
      const UlpValue *value = spec->values->pdata[i];

      g_ptr_array_add (self->editors, value->is_parameter ? add_parameter (self, value) : NULL);
    }
  gtk_widget_set_visible (GTK_WIDGET (self), gtk_list_box_get_row_at_index (self->list, 0) != NULL);
}

void
ulp_parameter_list_clear (UlpParameterList *self)
{
  remove_rows (self);
  g_hash_table_remove_all (self->entered);
}

static gboolean
is_default (const UlpValue *value, const char *text)
{
  if (value->initial != NULL && value->kind == ULP_VALUE_BOOLEAN)
    return is_true (text) == is_true (value->initial);
  return *text == '\0' || g_strcmp0 (text, value->initial) == 0;
}

GStrv
ulp_parameter_list_dup_settings (UlpParameterList *self)
{
  g_autoptr (GStrvBuilder) settings = g_strv_builder_new ();

  for (guint i = 0; i < self->editors->len; i++)
    {
      const UlpValue *value = self->spec->values->pdata[i];
      g_autofree char *text
          = value->is_parameter ? dup_text (value, self->editors->pdata[i]) : NULL;
      g_autofree char *setting = g_strconcat (value->name, "=", text, NULL);

      if (text != NULL && !is_default (value, text))
        g_strv_builder_add (settings, setting);
    }
  return g_strv_builder_end (settings);
}

static void
ulp_parameter_list_finalize (GObject *object)
{
  UlpParameterList *self = ULP_PARAMETER_LIST (object);

  ulp_case_unref (self->spec);
  g_ptr_array_unref (self->editors);
  g_hash_table_unref (self->entered);
  G_OBJECT_CLASS (ulp_parameter_list_parent_class)->finalize (object);
}

static void
ulp_parameter_list_class_init (UlpParameterListClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ulp_parameter_list_finalize;
}

static void
ulp_parameter_list_init (UlpParameterList *self)
{
  self->editors = g_ptr_array_new ();
  self->entered = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  self->list = ulp_settings_list_new (_ ("Parameters"));
  adw_bin_set_child (ADW_BIN (self), GTK_WIDGET (self->list));
}
