#include "run/resolve.h"

#include "array/h5-array.h"
#include "array/npy.h"
#include "core/error.h"
#include "study/file.h"

void
ulp_location_free (UlpLocation *self)
{
  g_free (self->path);
  g_free (self->name);
  ulp_study_unref (self->study);
  g_free (self);
}

UlpLocation *
ulp_location_open (const char *spec, GError **error)
{
  g_autoptr (UlpLocation) self = g_new0 (UlpLocation, 1);

  self->path = g_strdup (spec);
  for (char *colon; !g_file_test (self->path, G_FILE_TEST_EXISTS)
                    && (colon = strrchr (self->path, ':')) != NULL;)
    *colon = '\0';
  if (!g_file_test (self->path, G_FILE_TEST_EXISTS))
    {
      g_set_error_literal (error, ULP_ERROR, ULP_ERROR_IO, g_strerror (ENOENT));
      ulp_prefix_path (error, _ ("Cannot read “%s”: "), spec);
      return NULL;
    }
  if (spec[strlen (self->path)] == ':' && spec[strlen (self->path) + 1] != '\0')
    self->name = g_strdup (spec + strlen (self->path) + 1);

  gboolean is_dataset_path = self->name != NULL && strchr (self->name, '/') != NULL;
  if (!is_dataset_path && ulp_study_file_probe (self->path)
      && (self->study = ulp_study_load (self->path, error)) == NULL)
    return NULL;
  return g_steal_pointer (&self);
}

static UlpArray *
open_plain_array (const UlpLocation *self, GError **error)
{
  if (ulp_h5_is_hdf5 (self->path) || self->name != NULL)
    return ulp_h5_array_open (self->path, self->name, error);
  return ulp_npy_open (self->path, error);
}

UlpSide *
ulp_location_dup_side (const UlpLocation *self, const char *output, GError **error)
{
  if (self->study != NULL)
    {
      guint number;
      UlpSide *side = ulp_launch_find_output (self->study->launch, output, &number, error)
                          ? ulp_study_dup_side (self->study, self->name, number, error)
                          : NULL;

      if (side == NULL)
        ulp_prefix_path (error, "%s: ", self->path);
      return side;
    }

  g_autoptr (UlpArray) array = open_plain_array (self, error);
  g_autofree char *name = g_strjoin (":", self->path, self->name, NULL);
  return array != NULL ? ulp_side_new (name, NULL, array, NULL) : NULL;
}

UlpSide *
ulp_resolve_side (const char *spec, GError **error)
{
  g_autoptr (UlpLocation) location = ulp_location_open (spec, error);

  return location != NULL ? ulp_location_dup_side (location, NULL, error) : NULL;
}

UlpArray *
ulp_resolve_array (const char *spec, GError **error)
{
  g_autoptr (UlpSide) side = ulp_resolve_side (spec, error);

  return side != NULL ? ulp_array_ref (side->values) : NULL;
}
