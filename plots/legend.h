/* What the colours of a heatmap mean. */
#pragma once

#include "plots/canvas.h"

/* Flows across @area, in as many rows as it needs. */
void ulp_legend_draw (UlpCanvas *canvas, UlpRect area, const UlpScale *scale);

double ulp_legend_get_height (double width, const UlpScale *scale);
