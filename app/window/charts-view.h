/* The profiles and the histogram as a widget. A click chooses what it lands on. */
#pragma once

#include "app/window/comparison.h"

#include <gtk/gtk.h>

#define ULP_TYPE_CHARTS_VIEW (ulp_charts_view_get_type ())
G_DECLARE_FINAL_TYPE (UlpChartsView, ulp_charts_view, ULP, CHARTS_VIEW, GtkDrawingArea)

void ulp_charts_view_bind (UlpChartsView *self, UlpComparison *comparison);

/* Marks the bin of the chosen element. */
void ulp_charts_view_mark_bin (UlpChartsView *self, int bin);
