/* Where along each axis the differing elements lie. */
#pragma once

#include "array/shape.h"
#include "ulp/extent.h"

enum
{
  ULP_PROFILE_BUCKETS = 4096
};

/* The differing elements along one axis. Index i falls into bucket i >> shift. */
typedef struct
{
  int shift;
  guint buckets;
  uint64_t differing[ULP_PROFILE_BUCKETS];
  guint8 worst_bin[ULP_PROFILE_BUCKETS];
} UlpAxisProfile;

/* One for each axis. */
UlpAxisProfile *ulp_profiles_new (const UlpShape *shape);

/* Where a pass notes its slabs. */
typedef struct
{
  UlpAxisProfile *profiles;
  UlpExtent *extents;
  GMutex lock; /* of the profiles */
} UlpPlaces;

/* A thread's working memory. */
typedef struct UlpFolder UlpFolder;
UlpFolder *ulp_folder_new (void); /* for g_free () */

/* Notes the @bins of a slab's elements. Safe from several threads at once. */
gboolean ulp_places_add (UlpPlaces *self, UlpFolder *folder, const UlpBox *slab, guint8 *bins,
                         GError **error);
