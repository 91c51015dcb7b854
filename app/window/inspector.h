/* The chosen element: each entry's value and bits, and all of them on a number line. */
#pragma once

#include "app/window/charts-view.h"

#include <adwaita.h>

#define ULP_TYPE_INSPECTOR (ulp_inspector_get_type ())
G_DECLARE_FINAL_TYPE (UlpInspector, ulp_inspector, ULP, INSPECTOR, AdwBin)

/* @charts is told which bin the element is in. */
void ulp_inspector_bind (UlpInspector *self, UlpComparison *comparison, UlpChartsView *charts);

void ulp_inspector_copy (UlpInspector *self);
