/* Turns FILE and FILE:NAME into arrays. */
#pragma once

#include "study/study.h"

typedef struct
{
  char *path;
  char *name;      /* after the colon; NULL if there is none */
  UlpStudy *study; /* NULL unless the file is one */
} UlpLocation;

/* Splits @spec after the longest part that is a file, so that both parts may hold colons. */
UlpLocation *ulp_location_open (const char *spec, GError **error);
void ulp_location_free (UlpLocation *self);

/* @output picks one of a study's outputs; NULL is the first. */
UlpSide *ulp_location_dup_side (const UlpLocation *self, const char *output, GError **error);

UlpSide *ulp_resolve_side (const char *spec, GError **error);
UlpArray *ulp_resolve_array (const char *spec, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (UlpLocation, ulp_location_free)
