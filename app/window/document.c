#include "app/window/document.h"

#include "run/opening.h"
#include "study/file.h"

/* Up to here, everything is measured before it is shown: the page then opens on the right pair,
 * and a damaged file never replaces the open one. */
enum
{
  QUICK_ELEMENTS = 1 << 22
};

void
ulp_document_request_free (gpointer data)
{
  UlpDocumentRequest *self = data;

  g_strfreev (self->paths);
  g_free (self->waiting);
  g_strfreev (self->untyped);
  ulp_case_unref (self->spec);
  ulp_run_options_clear (&self->options);
  ulp_study_unref (self->study);
  ulp_overview_unref (self->overview);
  g_free (self);
}

static UlpOverview *
open_paths (UlpDocumentRequest *self, const UlpProgress *progress, GError **error)
{
  if (self->waiting != NULL && self->paths[1] == NULL && !ulp_study_file_probe (self->paths[0]))
    {
      g_auto (GStrv) second = self->paths;

      self->paths = g_strdupv ((char *[]){ self->waiting, second[0], NULL });
    }

  UlpOverview *overview = ulp_open_files ((const char *const *) self->paths, progress, error);
  if (overview == NULL)
    self->untyped = ulp_dup_untyped ((const char *const *) self->paths);
  return overview;
}

static UlpOverview *
run (UlpDocumentRequest *self, const UlpProgress *progress, GError **error)
{
  g_autoptr (GPtrArray) devices = ulp_devices_find (NULL, progress, error);

  if (devices == NULL)
    return NULL;

  g_autoptr (UlpStudy) study
      = self->spec != NULL ? ulp_run_case (self->spec, devices, &self->options, progress, error)
                           : ulp_run_again (self->study, devices, progress, error);
  return study != NULL ? ulp_overview_new (study, 0) : NULL;
}

gboolean
ulp_document_obtain (gpointer request, const UlpProgress *progress, GError **error)
{
  UlpDocumentRequest *self = request;

  if (self->paths != NULL && g_str_has_suffix (self->paths[0], ".case"))
    {
      self->spec = ulp_case_open (self->paths[0], error);
      return self->spec != NULL;
    }

  UlpOverview *overview = self->overview
      = self->paths != NULL ? open_paths (self, progress, error) : run (self, progress, error);
  if (overview == NULL)
    return FALSE;
  if (overview->count == 0 || ulp_array_count (overview->entries[0].side->values) > QUICK_ELEMENTS)
    return TRUE;
  return overview->count == 1 ? ulp_overview_measure (overview, 0, 0, progress, error) != NULL
                              : ulp_overview_measure_all (overview, progress, error);
}
