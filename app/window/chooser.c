#include "app/window/chooser.h"

typedef struct
{
  GtkWidget *widget;
  UlpChosenFunc chosen;
} Question;

static void
response_cb (GtkNativeDialog *dialog, int response, Question *question)
{
  g_autoptr (GListModel) files = gtk_file_chooser_get_files (GTK_FILE_CHOOSER (dialog));
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();

  for (guint i = 0; response == GTK_RESPONSE_ACCEPT && i < g_list_model_get_n_items (files); i++)
    {
      g_autoptr (GFile) file = g_list_model_get_item (files, i);

      if (g_file_peek_path (file) != NULL)
        g_strv_builder_add (builder, g_file_peek_path (file));
    }

  g_auto (GStrv) paths = g_strv_builder_end (builder);
  if (*paths != NULL && question->widget != NULL)
    question->chosen (question->widget, paths);
  g_clear_weak_pointer (&question->widget);
  g_free (question);
  g_object_unref (dialog);
}

static GtkFileChooser *
new_chooser (gpointer widget, const char *title, GtkFileChooserAction action, UlpChosenFunc chosen)
{
  GtkFileChooserNative *dialog = gtk_file_chooser_native_new (
      title, GTK_WINDOW (gtk_widget_get_root (widget)), action, NULL, NULL);
  Question *question = g_new0 (Question, 1);

  question->chosen = chosen;
  g_set_weak_pointer (&question->widget, widget);
  gtk_native_dialog_set_modal (GTK_NATIVE_DIALOG (dialog), TRUE);
  g_signal_connect (dialog, "response", G_CALLBACK (response_cb), question);
  return GTK_FILE_CHOOSER (dialog);
}

void
ulp_choose_files (gpointer widget, const char *title, gboolean several, UlpChosenFunc chosen)
{
  GtkFileChooser *chooser = new_chooser (widget, title, GTK_FILE_CHOOSER_ACTION_OPEN, chosen);

  gtk_file_chooser_set_select_multiple (chooser, several);
  gtk_native_dialog_show (GTK_NATIVE_DIALOG (chooser));
}

void
ulp_choose_name (gpointer widget, const char *title, const char *suggestion, UlpChosenFunc chosen)
{
  GtkFileChooser *chooser = new_chooser (widget, title, GTK_FILE_CHOOSER_ACTION_SAVE, chosen);

  gtk_file_chooser_set_current_name (chooser, suggestion);
  gtk_native_dialog_show (GTK_NATIVE_DIALOG (chooser));
}
