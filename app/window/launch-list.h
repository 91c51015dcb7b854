/* Which kernel of a source to run, its size, and its macros and include folders.
 *
 * Signals:
 *   changed  something that bears on how the source is read */
#pragma once

#include "case/options.h"

#include <adwaita.h>

#define ULP_TYPE_LAUNCH_LIST (ulp_launch_list_get_type ())
G_DECLARE_FINAL_TYPE (UlpLaunchList, ulp_launch_list, ULP, LAUNCH_LIST, AdwBin)

/* Empties every entry, and shows what @spec has instead. */
void ulp_launch_list_reset (UlpLaunchList *self, const UlpCase *spec);

/* @current is the one that would run. If that is NULL and nothing is entered, the first is chosen.
 */
void ulp_launch_list_offer_kernels (UlpLaunchList *self, GStrv kernels, const char *current);

/* @options starts zeroed. */
gboolean ulp_launch_list_read (UlpLaunchList *self, UlpCaseOptions *options, GError **error);
