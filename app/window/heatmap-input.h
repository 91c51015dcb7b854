/* What the pointer and the keys do on the heatmap. */
#pragma once

#include "app/window/heatmap-view.h"

void ulp_heatmap_input_attach (UlpHeatmapView *widget, UlpComparison *comparison,
                               GtkLabel *readout);
void ulp_heatmap_input_detach (UlpHeatmapView *widget);

/* Zooms every axis about the chosen element. A @factor of 0 shows the whole array. */
void ulp_zoom_about_chosen (UlpComparison *comparison, double factor);

#define ULP_ZOOM_STEP 1.5
