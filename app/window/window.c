#include "app/window/window.h"

#include "app/window/case-form.h"
#include "app/window/chooser.h"
#include "app/window/document.h"
#include "app/window/export.h"
#include "app/window/job.h"
#include "app/window/raw-dialog.h"
#include "app/window/settings.h"
#include "app/window/start-page.h"
#include "app/window/widgets.h"
#include "study/file.h"

struct _UlpWindow
{
  AdwApplicationWindow parent_instance;
  AdwWindowTitle *title;
  AdwToastOverlay *toasts;
  GtkStack *stack;
  UlpStartPage *start;
  UlpCaseForm *form;
  GtkWidget *busy;
  GtkProgressBar *progress;
  UlpStudyPage *study;

  GtkWidget *before_busy; /* the page to go back to if the work fails */
  char *path;             /* of the open study; NULL for arrays and for a run that is not saved */
  UlpStudy *unsaved;      /* the open study, if it would be lost */

  /* A large file is shown before all of it is read. Until then, this is what it replaced. */
  UlpOverview *former;
  char *former_path;
  UlpStudy *former_unsaved;

  /* What to do once an unsaved run has been dealt with: get this, or with NULL, close. */
  UlpDocumentRequest *next;
  UlpJob device_job, document_job, save_job;
};

G_DEFINE_FINAL_TYPE (UlpWindow, ulp_window, ADW_TYPE_APPLICATION_WINDOW)

static const UlpComparisonState *
get_state (UlpWindow *self)
{
  return ulp_comparison_get_state (ulp_study_page_get_comparison (self->study));
}

static gboolean
is_showing (UlpWindow *self, gpointer page)
{
  return gtk_stack_get_visible_child (self->stack) == page;
}

static void
enable (UlpWindow *self, const char *name, gboolean enabled)
{
  g_simple_action_set_enabled (
      G_SIMPLE_ACTION (g_action_map_lookup_action (G_ACTION_MAP (self), name)), enabled);
}

/* "fd.h5 · float32 (50, 50, 100)" */
static char *
dup_subtitle (UlpWindow *self, const UlpOverview *overview)
{
  g_autofree char *file
      = self->path != NULL ? g_filename_display_basename (self->path) : g_strdup (_ ("Not saved"));
  GString *text = g_string_new (overview->study != NULL ? file : "");

  if (overview->count > 0)
    {
      const UlpArray *values = overview->entries[get_state (self)->a].side->values;
      g_autofree char *shape = ulp_shape_to_string (&values->shape);

      g_string_append_printf (text, "%s%s %s", text->len > 0 ? " · " : "",
                              ulp_dtypes[values->dtype].name, shape);
    }
  return g_string_free (text, FALSE);
}

static void
update_title (UlpWindow *self)
{
  const UlpOverview *overview = is_showing (self, self->study) ? get_state (self)->overview : NULL;
  g_autofree char *subtitle = overview != NULL ? dup_subtitle (self, overview) : g_strdup ("");
  const char *title = is_showing (self, self->form) ? ulp_case_form_get_case (self->form)->name
                      : overview != NULL && overview->study != NULL
                          ? overview->study->launch->case_name
                          : "ulpscope";

  adw_window_title_set_title (self->title, title);
  adw_window_title_set_subtitle (self->title, subtitle);
  gtk_window_set_title (GTK_WINDOW (self), title);
}

static void
update (UlpWindow *self)
{
  const UlpComparisonState *state = get_state (self);
  gboolean on_study = is_showing (self, self->study), is_busy = is_showing (self, self->busy);

  enable (self, "home", !is_busy && !is_showing (self, self->start));
  enable (self, "resume",
          is_showing (self, self->start)
              && (state->overview->count > 0 || state->overview->study != NULL));
  enable (self, "open", !is_busy);
  enable (self, "cancel", is_busy);
  enable (self, "run", is_showing (self, self->form));
  enable (self, "run-again", on_study && state->overview->study != NULL);
  enable (self, "save", on_study && state->overview->study != NULL);
  enable (self, "export", on_study && state->stats != NULL);
  enable (self, "copy-picture", on_study && state->stats != NULL);
  update_title (self);
}

static void
show_page (UlpWindow *self, gpointer page)
{
  /* GTK 4.8 tells screen readers of every page that is not hidden outright. */
  gtk_widget_set_visible (page, TRUE);
  gtk_stack_set_visible_child (self->stack, page);
  for (GtkWidget *other = gtk_widget_get_first_child (GTK_WIDGET (self->stack)); other != NULL;
       other = gtk_widget_get_next_sibling (other))
    gtk_widget_set_visible (other, other == page);
  gtk_widget_insert_action_group (GTK_WIDGET (self), "view",
                                  page == self->study ? ulp_study_page_get_actions (self->study)
                                                      : NULL);
  update (self);
  if (page == self->study)
    gtk_widget_grab_focus (GTK_WIDGET (ulp_study_page_get_heatmap (self->study)));
}

/* Getting a document */

static void
set_path (UlpWindow *self, const char *path)
{
  ulp_set_string (&self->path, path);
  if (path != NULL)
    ulp_settings_add_recent (path);
}

static void
forget_former (UlpWindow *self)
{
  g_clear_pointer (&self->former, ulp_overview_unref);
  g_clear_pointer (&self->former_path, g_free);
}

static void
remember_former (UlpWindow *self)
{
  UlpOverview *open = get_state (self)->overview;

  forget_former (self);
  self->former = open->count > 0 ? ulp_overview_ref (open) : NULL;
  self->former_path = g_strdup (self->path);
  self->former_unsaved = self->unsaved;
}

static void
advanced_cb (UlpWindow *self)
{
  guint a, b;

  if (get_state (self)->stats != NULL
      && !ulp_overview_find_unmeasured (get_state (self)->overview, &a, &b))
    forget_former (self);
  update (self);
}

static void
failed_cb (UlpWindow *self)
{
  g_autoptr (UlpOverview) former = g_steal_pointer (&self->former);

  if (former == NULL)
    return;
  ulp_set_string (&self->path, self->former_path);
  self->unsaved = self->former_unsaved;
  ulp_comparison_set_overview (ulp_study_page_get_comparison (self->study), former);
}

static void files_chosen (gpointer self, GStrv paths);

static void
show_document (gpointer owner, gpointer data, const GError *error)
{
  UlpWindow *self = owner;
  const UlpDocumentRequest *request = data;

  if (error != NULL)
    {
      show_page (self, self->before_busy);
      if (request->untyped != NULL && request->untyped[0] != NULL)
        ulp_ask_raw_form (self, request->paths, request->untyped, files_chosen);
      else
        ulp_show_error (self, request->paths != NULL ? _ ("Cannot Open") : _ ("Cannot Run"), error);
    }
  else if (request->overview == NULL)
    {
      ulp_case_form_set_case (self->form, request->spec);
      show_page (self, self->form);
    }
  else
    {
      remember_former (self);
      set_path (self, request->paths != NULL && request->overview->study != NULL ? request->paths[0]
                                                                                 : NULL);
      self->unsaved = request->paths == NULL && request->overview->count > 0
                          ? request->overview->study
                          : NULL;
      ulp_comparison_set_overview (ulp_study_page_get_comparison (self->study), request->overview);
      show_page (self, self->study);
    }
}

static void
show_progress (gpointer owner, const char *step, double fraction)
{
  gtk_progress_bar_set_text (ULP_WINDOW (owner)->progress, step);
  gtk_accessible_update_property (GTK_ACCESSIBLE (ULP_WINDOW (owner)->progress),
                                  GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, step, -1);
  gtk_progress_bar_set_fraction (ULP_WINDOW (owner)->progress, fraction);
}

static void
go_on (UlpWindow *self)
{
  static const UlpJobKind kind
      = { ulp_document_obtain, show_document, show_progress, ulp_document_request_free };

  if (self->next == NULL)
    {
      gtk_window_destroy (GTK_WINDOW (self));
      return;
    }
  if (!is_showing (self, self->busy))
    self->before_busy = gtk_stack_get_visible_child (self->stack);
  adw_status_page_set_title (ADW_STATUS_PAGE (self->busy),
                             self->next->spec != NULL    ? self->next->spec->name
                             : self->next->study != NULL ? self->next->study->launch->case_name
                                                         : _ ("Opening"));
  show_progress (self, "", 0);
  show_page (self, self->busy);
  ulp_job_start (&self->document_job, &kind, self, g_steal_pointer (&self->next));
}

/* Saving */

typedef struct
{
  UlpStudy *study;
  char *path;
  gboolean then_go_on;
} Save;

static void
free_save (gpointer data)
{
  Save *save = data;

  ulp_study_unref (save->study);
  g_free (save->path);
  g_free (save);
}

static gboolean
write_study (gpointer data, const UlpProgress *progress, GError **error)
{
  return ulp_study_save (((Save *) data)->study, ((Save *) data)->path, error);
}

static void
finish_save (gpointer owner, gpointer data, const GError *error)
{
  UlpWindow *self = owner;
  const Save *save = data;

  if (error != NULL)
    {
      ulp_show_error (self, _ ("Cannot Save"), error);
      return;
    }
  ulp_show_toast (self, _ ("Study saved"));
  if (save->study != get_state (self)->overview->study)
    return;
  self->unsaved = NULL;
  set_path (self, save->path);
  update (self);
  if (save->then_go_on)
    go_on (self);
}

static void
start_save (UlpWindow *self, const char *path, gboolean then_go_on)
{
  static const UlpJobKind kind = { write_study, finish_save, NULL, free_save };
  UlpStudy *study = get_state (self)->overview->study;

  if (study != NULL)
    ulp_job_queue (
        &self->save_job, &kind, self,
        g_memdup2 (&(Save){ ulp_study_ref (study), g_strdup (path), then_go_on }, sizeof (Save)));
}

static void
save_chosen (gpointer self, GStrv paths)
{
  start_save (self, paths[0], FALSE);
}

static void
save_chosen_then_go_on (gpointer self, GStrv paths)
{
  start_save (self, paths[0], TRUE);
}

static void
ask_name (UlpWindow *self, UlpChosenFunc chosen)
{
  g_autofree char *name
      = g_strconcat (get_state (self)->overview->study->launch->case_name, ".h5", NULL);

  ulp_choose_name (self, _ ("Save the Study"), name, chosen);
}

static void
unsaved_response_cb (UlpWindow *self, const char *response)
{
  if (g_str_equal (response, "save"))
    ask_name (self, save_chosen_then_go_on);
  else if (g_str_equal (response, "discard"))
    go_on (self);
}

/* Takes @request, or closes the window if that is NULL; but first asks about an unsaved run. */
static void
leave_document (UlpWindow *self, UlpDocumentRequest *request)
{
  g_clear_pointer (&self->next, ulp_document_request_free);
  self->next = request;
  if (self->unsaved == NULL)
    {
      go_on (self);
      return;
    }

  AdwMessageDialog *dialog
      = ADW_MESSAGE_DIALOG (adw_message_dialog_new (GTK_WINDOW (self), _ ("Save This Run?"), NULL));
  adw_message_dialog_format_body (dialog,
                                  _ ("The results of “%s” will be lost unless they are saved."),
                                  self->unsaved->launch->case_name);
  adw_message_dialog_add_responses (dialog, "cancel", _ ("Cancel"), "discard", _ ("Discard"),
                                    "save", _ ("Save…"), NULL);
  adw_message_dialog_set_response_appearance (dialog, "discard", ADW_RESPONSE_DESTRUCTIVE);
  adw_message_dialog_set_response_appearance (dialog, "save", ADW_RESPONSE_SUGGESTED);
  adw_message_dialog_set_default_response (dialog, "save");
  g_signal_connect_object (dialog, "response", G_CALLBACK (unsaved_response_cb), self,
                           G_CONNECT_SWAPPED);
  gtk_window_present (GTK_WINDOW (dialog));
}

static void
obtain (UlpWindow *self, UlpDocumentRequest request)
{
  leave_document (self, g_memdup2 (&request, sizeof request));
}

void
ulp_window_open (UlpWindow *self, const char *const *paths)
{
  const UlpCatalog *open = get_state (self)->overview->catalog;
  gboolean is_waiting
      = is_showing (self, self->study) && open != NULL && g_strv_length (open->specs) == 1;

  obtain (self, (UlpDocumentRequest){ .paths = g_strdupv ((GStrv) paths),
                                      .waiting = is_waiting ? g_strdup (open->specs[0]) : NULL });
}

static void
files_chosen (gpointer self, GStrv paths)
{
  ulp_window_open (self, (const char *const *) paths);
}

/* Actions */

static void
open_activated (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  ulp_choose_files (self, _ ("Open a Study, a Case or Arrays"), TRUE, files_chosen);
}

static void
open_path_activated (GSimpleAction *action, GVariant *path, gpointer self)
{
  ulp_window_open (self, (const char *[]){ g_variant_get_bytestring (path), NULL });
}

static void
save_activated (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  ask_name (self, save_chosen);
}

static void
export_activated (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  ulp_export_report (ULP_WINDOW (self)->study);
}

static void
copy_picture_activated (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  ulp_export_to_clipboard (ULP_WINDOW (self)->study);
}

static void
case_activated (GSimpleAction *action, GVariant *name, gpointer data)
{
  UlpWindow *self = data;
  g_autoptr (GError) error = NULL;
  g_autoptr (UlpCase) spec = ulp_case_open (g_variant_get_string (name, NULL), &error);

  if (spec == NULL)
    ulp_show_error (self, _ ("Cannot Run"), error);
  else if (g_str_equal (g_action_get_name (G_ACTION (action)), "run-case"))
    obtain (self, (UlpDocumentRequest){ .spec = ulp_case_ref (spec) });
  else
    {
      ulp_case_form_set_case (self->form, spec);
      show_page (self, self->form);
    }
}

static void
run_activated (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  UlpWindow *self = data;
  g_autoptr (GError) error = NULL;
  UlpRunOptions options;

  if (ulp_case_form_get_options (self->form, &options, &error))
    obtain (self, (UlpDocumentRequest){ .spec = ulp_case_ref (ulp_case_form_get_case (self->form)),
                                        .options = options });
  else
    ulp_show_error (self, _ ("Cannot Run"), error);
}

static void
run_again_activated (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  obtain (self, (UlpDocumentRequest){ .study = ulp_study_ref (get_state (self)->overview->study) });
}

static void
cancel_activated (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  UlpWindow *self = data;

  ulp_job_cancel (&self->document_job);
  show_page (self, self->before_busy);
}

static void
home_activated (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  show_page (self, ULP_WINDOW (self)->start);
}

static void
resume_activated (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  show_page (self, ULP_WINDOW (self)->study);
}

static void
toast_activated (GSimpleAction *action, GVariant *text, gpointer self)
{
  g_autofree char *markup = g_markup_escape_text (g_variant_get_string (text, NULL), -1);

  adw_toast_overlay_add_toast (ULP_WINDOW (self)->toasts,
                               g_object_new (ADW_TYPE_TOAST, "title", markup, "timeout", 2,
                                             "priority", ADW_TOAST_PRIORITY_HIGH, NULL));
}

static const GActionEntry actions[] = {
  { "open", open_activated },
  { "open-path", open_path_activated, "ay" },
  { "save", save_activated },
  { "export", export_activated },
  { "copy-picture", copy_picture_activated },
  { "run-case", case_activated, "s" },
  { "edit-case", case_activated, "s" },
  { "run", run_activated },
  { "run-again", run_again_activated },
  { "cancel", cancel_activated },
  { "home", home_activated },
  { "resume", resume_activated },
  { "toast", toast_activated, "s" },
};

static gboolean
drop_cb (UlpWindow *self, const GValue *value)
{
  g_autoptr (GPtrArray) paths = g_ptr_array_new_null_terminated (1, NULL, TRUE);

  for (const GSList *file = g_value_get_boxed (value); file != NULL; file = file->next)
    if (g_file_peek_path (file->data) != NULL)
      g_ptr_array_add (paths, (char *) g_file_peek_path (file->data));
  if (paths->len > 0)
    ulp_window_open (self, (const char *const *) paths->pdata);
  return paths->len > 0;
}

/* Finding the devices, to list them */

static gboolean
find_devices (gpointer devices, const UlpProgress *progress, GError **error)
{
  GPtrArray *found = ulp_devices_find (NULL, progress, error);

  g_ptr_array_add (devices, found != NULL ? found : g_ptr_array_new ());
  return found != NULL;
}

static void
list_devices (gpointer owner, gpointer data, const GError *error)
{
  GPtrArray *devices = ((GPtrArray *) data)->pdata[0];

  ulp_start_page_set_devices (ULP_WINDOW (owner)->start, devices);
  ulp_case_form_set_devices (ULP_WINDOW (owner)->form, devices);
}

/* It starts every compiler, so it waits until a page that lists them is in sight. */
static void
start_finding_devices (UlpWindow *self)
{
  static const UlpJobKind kind
      = { find_devices, list_devices, NULL, (GDestroyNotify) g_ptr_array_unref };

  g_signal_handlers_disconnect_by_func (self->start, start_finding_devices, self);
  g_signal_handlers_disconnect_by_func (self->form, start_finding_devices, self);
  ulp_job_start (&self->device_job, &kind, self,
                 g_ptr_array_new_with_free_func ((GDestroyNotify) g_ptr_array_unref));
}

UlpStudyPage *
ulp_window_get_study_page (UlpWindow *self)
{
  return self->study;
}

static gboolean
ulp_window_close_request (GtkWindow *window)
{
  if (ULP_WINDOW (window)->unsaved == NULL)
    return GTK_WINDOW_CLASS (ulp_window_parent_class)->close_request (window);
  leave_document (ULP_WINDOW (window), NULL);
  return TRUE;
}

static void
ulp_window_dispose (GObject *object)
{
  UlpWindow *self = ULP_WINDOW (object);

  ulp_job_cancel (&self->device_job);
  ulp_job_cancel (&self->document_job);
  ulp_job_cancel (&self->save_job);
  g_clear_pointer (&self->next, ulp_document_request_free);
  g_clear_pointer (&self->path, g_free);
  forget_former (self);
  G_OBJECT_CLASS (ulp_window_parent_class)->dispose (object);
}

static void
ulp_window_class_init (UlpWindowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = ulp_window_dispose;
  GTK_WINDOW_CLASS (klass)->close_request = ulp_window_close_request;
  g_type_ensure (ULP_TYPE_START_PAGE);
  g_type_ensure (ULP_TYPE_CASE_FORM);
  g_type_ensure (ULP_TYPE_STUDY_PAGE);
  gtk_widget_class_set_template_from_resource (widget_class, ULP_UI ("window"));
  gtk_widget_class_bind_template_child (widget_class, UlpWindow, title);
  gtk_widget_class_bind_template_child (widget_class, UlpWindow, toasts);
  gtk_widget_class_bind_template_child (widget_class, UlpWindow, stack);
  gtk_widget_class_bind_template_child (widget_class, UlpWindow, start);
  gtk_widget_class_bind_template_child (widget_class, UlpWindow, form);
  gtk_widget_class_bind_template_child (widget_class, UlpWindow, busy);
  gtk_widget_class_bind_template_child (widget_class, UlpWindow, progress);
  gtk_widget_class_bind_template_child (widget_class, UlpWindow, study);
}

static void
ulp_window_init (UlpWindow *self)
{
  GtkDropTarget *drop = gtk_drop_target_new (GDK_TYPE_FILE_LIST, GDK_ACTION_COPY);

  gtk_widget_init_template (GTK_WIDGET (self));
  g_action_map_add_action_entries (G_ACTION_MAP (self), actions, G_N_ELEMENTS (actions), self);
  g_signal_connect_swapped (drop, "drop", G_CALLBACK (drop_cb), self);
  gtk_widget_add_controller (GTK_WIDGET (self), GTK_EVENT_CONTROLLER (drop));
  ulp_comparison_watch (ulp_study_page_get_comparison (self->study), "reset", update, self);
  ulp_comparison_watch (ulp_study_page_get_comparison (self->study), "advanced", advanced_cb, self);
  ulp_comparison_watch (ulp_study_page_get_comparison (self->study), "failed", failed_cb, self);
  ulp_settings_bind_window (GTK_WINDOW (self));
  show_page (self, self->start);
  g_signal_connect_swapped (self->start, "map", G_CALLBACK (start_finding_devices), self);
  g_signal_connect_swapped (self->form, "map", G_CALLBACK (start_finding_devices), self);
}
