#include "app/window/raw-dialog.h"

#include "app/window/widgets.h"
#include "array/dtype.h"

typedef struct
{
  AdwComboRow *type;
  GtkEditable *shape;
  GStrv specs, untyped;
  UlpChosenFunc chosen;
} Question;

static void
free_question (gpointer data, GClosure *closure)
{
  Question *question = data;

  g_strfreev (question->specs);
  g_strfreev (question->untyped);
  g_free (question);
}

static void
open_cb (GtkWindow *dialog, const char *response, const Question *question)
{
  const char *type = ulp_dtypes[adw_combo_row_get_selected (question->type)].name;
  g_autofree char *shape = g_strstrip (g_strdup (gtk_editable_get_text (question->shape)));

  for (GStrv spec = question->specs; *spec != NULL; spec++)
    if (g_strv_contains ((const char *const *) question->untyped, *spec))
      {
        g_autofree char *path = *spec;

        *spec = g_strjoin (":", path, type, *shape != '\0' ? shape : NULL, NULL);
      }
  question->chosen (gtk_window_get_transient_for (dialog), question->specs);
}

void
ulp_ask_raw_form (gpointer window, GStrv specs, GStrv untyped, UlpChosenFunc chosen)
{
  g_autoptr (GtkBuilder) builder = gtk_builder_new_from_resource (ULP_UI ("raw-dialog"));
  g_autoptr (GtkStringList) types = gtk_string_list_new (NULL);
  g_autofree char *name = g_filename_display_basename (untyped[0]);
  AdwMessageDialog *dialog = ADW_MESSAGE_DIALOG (gtk_builder_get_object (builder, "dialog"));
  Question question = { ADW_COMBO_ROW (gtk_builder_get_object (builder, "type")),
                        GTK_EDITABLE (gtk_builder_get_object (builder, "shape")), g_strdupv (specs),
                        g_strdupv (untyped), chosen };

  for (UlpDtype dtype = 0; dtype < ULP_N_DTYPES; dtype++)
    gtk_string_list_append (types, ulp_dtypes[dtype].name);
  adw_combo_row_set_model (question.type, G_LIST_MODEL (types));
  adw_combo_row_set_selected (question.type, ULP_FLOAT32);
  ulp_set_accessible_name (question.shape, _ ("Shape"));
  adw_message_dialog_format_body (
      dialog, _ ("“%s” is of no known format. It can be read as little-endian numbers."), name);
  g_signal_connect_data (dialog, "response::open", G_CALLBACK (open_cb),
                         g_memdup2 (&question, sizeof question), free_question, G_CONNECT_DEFAULT);
  gtk_window_set_transient_for (GTK_WINDOW (dialog), window);
  gtk_window_present (GTK_WINDOW (dialog));
}
