#include "study/study.h"

#include "core/error.h"
#include "ulp/sentence.h"
#include "ulp/stats.h"

const char *const ulp_status_names[] = { "ok", "skipped", "failed", NULL };
const char *const ulp_origin_names[] = { "run", "emulated", "imported", NULL };

const UlpResultText ulp_result_texts[] = {
  { "device", G_STRUCT_OFFSET (UlpResult, device) },
  { "profile", G_STRUCT_OFFSET (UlpResult, profile) },
  { "flags", G_STRUCT_OFFSET (UlpResult, flags) },
  { "source", G_STRUCT_OFFSET (UlpResult, source) },
  { "compiler", G_STRUCT_OFFSET (UlpResult, compiler) },
  { "host", G_STRUCT_OFFSET (UlpResult, host) },
  { "description", G_STRUCT_OFFSET (UlpResult, description) },
  { "message", G_STRUCT_OFFSET (UlpResult, message) },
  { "log", G_STRUCT_OFFSET (UlpResult, log) },
  { NULL, 0 },
};

UlpResult *
ulp_result_new (const char *name)
{
  UlpResult *self = g_new0 (UlpResult, 1);

  self->name = g_utf8_make_valid (name, -1);
  self->outputs = ulp_array_list_new ();
  for (const UlpResultText *text = ulp_result_texts; text->name != NULL; text++)
    G_STRUCT_MEMBER (char *, self, text->offset) = g_strdup ("");
  return self;
}

UlpResult *
ulp_results_find (const GPtrArray *results, const char *name)
{
  for (guint i = 0; i < results->len; i++)
    if (g_str_equal (((const UlpResult *) results->pdata[i])->name, name))
      return results->pdata[i];
  return NULL;
}

UlpResult *
ulp_result_copy_as (const UlpResult *self, const char *name)
{
  UlpResult *copy = ulp_result_new (name);

  copy->origin = self->origin;
  copy->status = self->status;
  copy->seconds = self->seconds;
  for (const UlpResultText *text = ulp_result_texts; text->name != NULL; text++)
    ulp_set_string (G_STRUCT_MEMBER_P (copy, text->offset),
                    G_STRUCT_MEMBER (char *, self, text->offset));
  return copy;
}

void
ulp_result_free (UlpResult *self)
{
  for (const UlpResultText *text = ulp_result_texts; text->name != NULL; text++)
    g_free (G_STRUCT_MEMBER (char *, self, text->offset));
  g_free (self->name);
  g_ptr_array_unref (self->outputs);
  g_free (self);
}

const char *
ulp_result_get_caveat (const UlpResult *self)
{
  if (self->origin == ULP_ORIGIN_RUN)
    return NULL;
  return self->origin == ULP_ORIGIN_EMULATED ? _ ("emulated") : _ ("imported");
}

const char *
ulp_status_get_label (UlpStatus status)
{
  return status == ULP_STATUS_OK        ? _ ("ok")
         : status == ULP_STATUS_SKIPPED ? _ ("skipped")
                                        : _ ("failed");
}

UlpExact *
ulp_exact_new (void)
{
  UlpExact *self = g_new0 (UlpExact, 1);

  self->message = g_strdup ("");
  self->values = ulp_array_list_new ();
  self->residuals = ulp_array_list_new ();
  return self;
}

void
ulp_exact_free (UlpExact *self)
{
  g_free (self->message);
  g_ptr_array_unref (self->values);
  g_ptr_array_unref (self->residuals);
  g_free (self);
}

UlpStudy *
ulp_study_new (UlpLaunch *launch)
{
  UlpStudy *self = g_atomic_rc_box_new0 (UlpStudy);

  self->launch = ulp_launch_ref (launch);
  self->agreements = g_ptr_array_new_with_free_func ((GDestroyNotify) ulp_agreement_unref);
  self->explanations = g_ptr_array_new_with_free_func ((GDestroyNotify) ulp_explanation_unref);
  self->results = g_ptr_array_new_with_free_func ((GDestroyNotify) ulp_result_free);
  return self;
}

UlpStudy *
ulp_study_ref (UlpStudy *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear_study (gpointer data)
{
  UlpStudy *self = data;

  ulp_launch_unref (self->launch);
  g_ptr_array_unref (self->results);
  g_ptr_array_unref (self->explanations);
  g_ptr_array_unref (self->agreements);
  g_clear_pointer (&self->exact, ulp_exact_free);
  g_clear_pointer (&self->port_exact, ulp_exact_free);
  g_free (self->command);
  g_free (self->created);
  g_free (self->version);
}

void
ulp_study_unref (UlpStudy *self)
{
  if (self != NULL)
    g_atomic_rc_box_release_full (self, clear_study);
}

static UlpSide *
refuse_side (const char *name, UlpStatus status, const char *message, GError **error)
{
  g_set_error (error, ULP_ERROR, ULP_ERROR_USAGE, _ ("“%s” has no values (%s): %s"), name,
               ulp_status_get_label (status), message);
  return NULL;
}

static gboolean
has_values (const UlpExact *exact)
{
  return exact != NULL && exact->status == ULP_STATUS_OK;
}

static UlpSide *
dup_exact_side (const UlpExact *exact, const char *name, guint output, GError **error)
{
  return has_values (exact) ? ulp_side_new (name, NULL, exact->values->pdata[output],
                                            exact->residuals->pdata[output])
                            : refuse_side (name, exact->status, exact->message, error);
}

char *
ulp_study_compare_ports (const UlpStudy *self, const UlpProgress *progress, GError **error)
{
  uint64_t differing = 0, elements = 0;

  for (guint i = 0;
       has_values (self->exact) && has_values (self->port_exact) && i < self->exact->values->len;
       i++)
    {
      g_autoptr (UlpSide) a
          = ulp_side_new (ULP_EXACT_NAME, NULL, self->exact->values->pdata[i], NULL);
      g_autoptr (UlpSide) b = ulp_side_new (ULP_EXACT_NAME ULP_PORT_MARK, NULL,
                                            self->port_exact->values->pdata[i], NULL);
      g_autoptr (UlpPair) pair = ulp_pair_new (a, b, error);
      g_autoptr (UlpStats) stats
          = pair != NULL ? ulp_stats_compute (pair, NULL, 0, progress, error) : NULL;

      if (stats == NULL)
        return NULL;
      differing += stats->differing;
      elements += stats->elements;
    }
  if (differing == 0)
    return g_strdup ("");
  return g_strdup_printf (
      _ ("%s and %s compute different things: their exact values differ in %s of %s elements."),
      self->launch->source_name, self->launch->port->source_name, ulp_text_count (differing).text,
      ulp_text_count (elements).text);
}

char *
ulp_study_dup_assumptions (const UlpStudy *self)
{
  GString *text = g_string_new (NULL);

  for (const UlpLaunch *launch = self->launch; launch != NULL; launch = launch->port)
    {
      if (launch->assumed->len > 0 && launch == self->launch)
        ulp_say (text, "%s", launch->assumed->str);
      else if (launch->assumed->len > 0 && !g_string_equal (launch->assumed, self->launch->assumed))
        ulp_say (text, "%s: %s", launch->source_name, launch->assumed->str);
      if (launch->left_out->len > 0)
        ulp_say (text, _ ("These includes were not found, and were left out (see -I): %s."),
                 launch->left_out->str);
    }
  return g_string_free (text, FALSE);
}

UlpSide *
ulp_study_dup_side (const UlpStudy *self, const char *name, guint output, GError **error)
{
  g_autoptr (GString) names = g_string_new (NULL);

  if (g_strcmp0 (name, ULP_EXACT_NAME) == 0 && self->exact != NULL)
    return dup_exact_side (self->exact, name, output, error);
  if (g_strcmp0 (name, ULP_EXACT_NAME ULP_PORT_MARK) == 0 && self->port_exact != NULL)
    return dup_exact_side (self->port_exact, name, output, error);

  for (guint i = 0; i < self->results->len; i++)
    {
      const UlpResult *result = ulp_study_get_result (self, i);

      if (g_strcmp0 (result->name, name) == 0)
        return result->status == ULP_STATUS_OK
                   ? ulp_side_new (name, ulp_result_get_caveat (result),
                                   result->outputs->pdata[output], NULL)
                   : refuse_side (name, result->status, result->message, error);
      if (result->status == ULP_STATUS_OK)
        ulp_list_append (names, result->name);
    }
  if (ulp_study_has_exact (self))
    ulp_list_append (names, ULP_EXACT_NAME);
  if (has_values (self->port_exact))
    ulp_list_append (names, ULP_EXACT_NAME ULP_PORT_MARK);
  if (name == NULL)
    g_set_error (error, ULP_ERROR, ULP_ERROR_USAGE,
                 _ ("Name a result after a colon. The results are: %s"), names->str);
  else
    g_set_error (error, ULP_ERROR, ULP_ERROR_USAGE,
                 _ ("There is no result “%s”. The results are: %s"), name, names->str);
  return NULL;
}

static gboolean
answer_takes (gconstpointer answer, gconstpointer candidate)
{
  const UlpResult *first = ((const GPtrArray *) answer)->pdata[0], *result = candidate;

  return memcmp (first->outputs->pdata, result->outputs->pdata,
                 first->outputs->len * sizeof (gpointer))
         == 0;
}

GPtrArray *
ulp_study_group_answers (const UlpStudy *self)
{
  GPtrArray *answers = g_ptr_array_new_with_free_func ((GDestroyNotify) g_ptr_array_unref);

  for (guint i = 0; i < self->results->len; i++)
    {
      UlpResult *result = ulp_study_get_result (self, i);
      guint answer;

      if (result->status != ULP_STATUS_OK)
        continue;
      if (!g_ptr_array_find_with_equal_func (answers, result, answer_takes, &answer))
        {
          answer = answers->len;
          g_ptr_array_add (answers, g_ptr_array_new ());
        }
      g_ptr_array_add (answers->pdata[answer], result);
    }
  return answers;
}

void
ulp_study_add_explanation (UlpStudy *self, UlpExplanation *explanation)
{
  g_autoptr (GPtrArray) former = self->explanations;

  self->explanations = g_ptr_array_new_with_free_func ((GDestroyNotify) ulp_explanation_unref);
  g_ptr_array_add (self->explanations, ulp_explanation_ref (explanation));
  for (guint i = 0; i < former->len; i++)
    if (!ulp_explanation_is_about (former->pdata[i], explanation->a, explanation->b,
                                   explanation->output))
      g_ptr_array_add (self->explanations, ulp_explanation_ref (former->pdata[i]));
}

UlpExplanation *
ulp_study_find_explanation (const UlpStudy *self, const char *a, const char *b, guint output)
{
  for (guint i = 0; i < self->explanations->len; i++)
    if (ulp_explanation_is_about (self->explanations->pdata[i], a, b,
                                  ulp_launch_get_output (self->launch, output)->name))
      return self->explanations->pdata[i];
  return NULL;
}

UlpLaunch *
ulp_study_get_launch_of (const UlpStudy *self, const char *name)
{
  UlpLaunch *port = self->launch->port;
  g_autofree char *device = g_strndup (name, strcspn (name, "."));

  for (guint i = 0; port != NULL && i < self->results->len; i++)
    {
      const UlpResult *result = ulp_study_get_result (self, i);

      /* A device that runs only the port has no mark in its name. */
      if (g_str_equal (result->name, name)
          && !g_str_equal (port->source_name, self->launch->source_name))
        return g_str_equal (result->source, port->source_name) ? port : self->launch;
    }
  return port != NULL && g_str_has_suffix (device, ULP_PORT_MARK) ? port : self->launch;
}
