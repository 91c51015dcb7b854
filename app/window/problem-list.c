#include "app/window/problem-list.h"

#include "app/window/widgets.h"
#include "core/text.h"

enum
{
  MOST_ROWS = 50,
  TALLEST = 150
};

typedef struct
{
  guint line, column;
} Place;

struct _UlpProblemList
{
  AdwBin parent_instance;
  GtkListBox *list;
  Place places[MOST_ROWS + 1]; /* by row; line 0 is no place in the source */
  guint count;
};

G_DEFINE_FINAL_TYPE (UlpProblemList, ulp_problem_list, ADW_TYPE_BIN)

static guint chosen_signal;

static void
add_row (UlpProblemList *self, gboolean is_error, Place place, const char *text)
{
  g_autofree char *valid = g_utf8_make_valid (text, -1);
  GtkBox *box = GTK_BOX (gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 8));
  GtkWidget *icon = gtk_image_new_from_icon_name (is_error ? "dialog-error-symbolic"
                                                           : "dialog-warning-symbolic");
  GtkWidget *row
      = g_object_new (GTK_TYPE_LIST_BOX_ROW, "child", box, "activatable", place.line > 0, NULL);

  gtk_widget_add_css_class (icon, is_error ? "error" : "warning");
  gtk_widget_set_valign (icon, GTK_ALIGN_START);
  ulp_set_accessible_name (icon, is_error ? _ ("Error") : _ ("Warning"));
  gtk_box_append (box, icon);
  gtk_box_append (box, ulp_label_new (valid, ""));
  gtk_list_box_append (self->list, row);
  self->places[self->count++] = place;
}

void
ulp_problem_list_set (UlpProblemList *self, const char *source_name, const GPtrArray *diagnostics,
                      const char *problem)
{
  g_autofree char *last = NULL;
  gboolean has_error = FALSE;

  ulp_remove_children (self->list);
  self->count = 0;
  for (guint i = 0; i < diagnostics->len; i++)
    has_error |= ((const UlpDiagnostic *) diagnostics->pdata[i])->is_error;
  if (problem != NULL && !has_error)
    {
      g_autofree char *text = strstr (problem, source_name) != NULL
                                  ? g_strdup (problem)
                                  : g_strjoin (": ", source_name, problem, NULL);

      add_row (self, TRUE, (Place){ 0 }, text);
    }
  for (guint i = 0; i < MIN (diagnostics->len, MOST_ROWS); i++)
    {
      const UlpDiagnostic *found = diagnostics->pdata[i];
      gboolean is_here = g_str_equal (found->file, source_name);
      g_autofree char *text
          = is_here ? g_strdup_printf (_ ("Line %u: %s"), found->line, found->message)
                    : g_strdup_printf ("%s:%u: %s", found->file, found->line, found->message);

      if (g_strcmp0 (text, last) != 0)
        add_row (self, found->is_error, (Place){ is_here ? found->line : 0, found->column }, text);
      ulp_set_string (&last, text);
    }
  gtk_widget_set_visible (GTK_WIDGET (self), self->count > 0);
}

static void
row_activated_cb (UlpProblemList *self, GtkListBoxRow *row)
{
  Place place = self->places[gtk_list_box_row_get_index (row)];

  g_signal_emit (self, chosen_signal, 0, place.line, place.column);
}

static void
ulp_problem_list_class_init (UlpProblemListClass *klass)
{
  gtk_widget_class_set_css_name (GTK_WIDGET_CLASS (klass), "problems");
  chosen_signal = g_signal_new ("chosen", ULP_TYPE_PROBLEM_LIST, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                NULL, G_TYPE_NONE, 2, G_TYPE_UINT, G_TYPE_UINT);
}

static void
ulp_problem_list_init (UlpProblemList *self)
{
  self->list = g_object_new (GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE, NULL);
  ulp_set_accessible_name (self->list, _ ("Problems"));
  g_signal_connect_swapped (self->list, "row-activated", G_CALLBACK (row_activated_cb), self);
  adw_bin_set_child (ADW_BIN (self), g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", self->list,
                                                   "hscrollbar-policy", GTK_POLICY_NEVER,
                                                   "propagate-natural-height", TRUE,
                                                   "max-content-height", TALLEST, NULL));
  gtk_widget_set_visible (GTK_WIDGET (self), FALSE);
}
