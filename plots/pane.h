/* One pane of a heatmap: two axes of the array, seen along the third. */
#pragma once

#include "plots/view.h"

typedef struct
{
  UlpRect plot;
  int across, down, depth; /* ULP_Z, ULP_Y or ULP_X */
} UlpPane;

/* The whole volume, cut down along the depth to the slice or the projection that @view asks for. */
UlpRegion ulp_pane_find_depth (const UlpPane *self, const UlpView *view);

/* Paints the cells of @map that are in sight. Where cells are too small to see, each dot has the
 * worst level under it. */
void ulp_pane_draw_cells (const UlpPane *self, UlpCanvas *canvas, const UlpView *view,
                          const UlpMap *map, UlpMeasure measure);

/* Whether cells are large enough to hold their numbers. */
gboolean ulp_pane_fits_numbers (const UlpPane *self, const UlpView *view);
void ulp_pane_draw_numbers (const UlpPane *self, UlpCanvas *canvas, const UlpView *view,
                            const UlpMap *map, const UlpScale *scale);

void ulp_pane_draw_crosshair (const UlpPane *self, UlpCanvas *canvas, const UlpView *view);

/* For data along x alone: the numbers of @map as a line, with their axis and the chosen element. */
void ulp_pane_draw_line (const UlpPane *self, UlpCanvas *canvas, const UlpView *view,
                         const UlpMap *map, UlpMeasure measure);
