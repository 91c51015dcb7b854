/* Which results a run makes. */
#pragma once

#include "device/device.h"

/* One result to make. */
typedef struct
{
  const UlpDevice *device;
  char *profile, *flags;
} UlpBuild;

/* The UlpBuild for each profile of each available device that a glob in @only matches, then those
 * of @extra, which are NAME=DEVICE:FLAGS. Both lists may be NULL. */
GArray *ulp_plan_builds (GPtrArray *devices, const char *const *only, const char *const *extra,
                         GError **error);
