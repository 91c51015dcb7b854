/* The linked panes of a pair, with their axes and legend: three for a volume, one for an image,
 * and a line plot for data along x alone. */
#pragma once

#include "plots/pane.h"

typedef struct
{
  int count;
  UlpPane panes[3];
  gboolean is_line;
  UlpRect legend;
} UlpLayout;

/* The maps are by each pane's depth axis. A missing one leaves its pane blank, and one that was
 * made for another zoom is drawn where it belongs. */
typedef struct
{
  UlpScale scale;
  UlpMap *cells[3];
  UlpMap *numbers[3];
} UlpHeatmap;

UlpLayout ulp_layout_new (const UlpView *view, const UlpScale *scale, UlpRect area);

/* NULL between the panes. */
const UlpPane *ulp_layout_find_pane (const UlpLayout *self, double x, double y);

/* Makes the maps that @view needs, keeping those that it has already. @volume, a map of the whole
 * volume, may be NULL; it spares reading the pair. */
gboolean ulp_heatmap_load_cells (UlpHeatmap *self, const UlpPair *pair, const UlpMap *volume,
                                 const UlpView *view, const UlpLayout *layout,
                                 const UlpProgress *progress, GError **error);
gboolean ulp_heatmap_load_numbers (UlpHeatmap *self, const UlpPair *pair, const UlpView *view,
                                   const UlpLayout *layout, const UlpProgress *progress,
                                   GError **error);

void ulp_heatmap_draw (const UlpHeatmap *self, UlpCanvas *canvas, const UlpView *view,
                       const UlpLayout *layout);

/* Shares the maps of @from. */
void ulp_heatmap_assign (UlpHeatmap *self, const UlpHeatmap *from);
void ulp_heatmap_clear (UlpHeatmap *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (UlpHeatmap, ulp_heatmap_clear)
