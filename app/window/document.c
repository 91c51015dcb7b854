#include "app/window/document.h"

#include "run/resolve.h"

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
  ulp_side_unref (self->lone_array);
  ulp_case_unref (self->spec);
  ulp_run_options_clear (&self->options);
  ulp_study_unref (self->study);
  ulp_overview_unref (self->overview);
  g_free (self);
}

static UlpOverview *
open_paths (GStrv paths, UlpSide *lone_array, GError **error)
{
  g_autoptr (GPtrArray) sides = g_ptr_array_new_with_free_func ((GDestroyNotify) ulp_side_unref);

  if (lone_array != NULL && g_strv_length (paths) == 1)
    g_ptr_array_add (sides, ulp_side_ref (lone_array));
  for (GStrv path = paths; *path != NULL; path++)
    {
      g_autoptr (UlpLocation) location = ulp_location_open (*path, error);

      if (location == NULL)
        return NULL;
      if (location->study != NULL && location->name == NULL && g_strv_length (paths) == 1)
        return ulp_overview_new (location->study, 0);

      g_autoptr (UlpSide) side = ulp_location_dup_side (location, NULL, error);
      if (side == NULL)
        return NULL;
      g_ptr_array_add (sides, ulp_side_new (*path, side->caveat, side->values, side->residuals));

      g_autoptr (UlpPair) with_first = ulp_pair_new (sides->pdata[0], side, error);
      if (with_first == NULL)
        return NULL;
    }
  return ulp_overview_new_for_sides ((UlpSide *const *) sides->pdata, sides->len);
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

  UlpOverview *overview = self->overview = self->paths != NULL
                                               ? open_paths (self->paths, self->lone_array, error)
                                               : run (self, progress, error);
  if (overview == NULL)
    return FALSE;
  if (overview->count == 0 || ulp_array_count (overview->entries[0].side->values) > QUICK_ELEMENTS)
    return TRUE;
  return overview->count == 1 ? ulp_overview_measure (overview, 0, 0, progress, error) != NULL
                              : ulp_overview_measure_all (overview, progress, error);
}
