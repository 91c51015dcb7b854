#include "plots/legend.h"

#include <glib/gi18n.h>

enum
{
  SWATCH = 12,
  ROW_HEIGHT = 18,
  GAP = 11,
  RAMP_WIDTH = 127
};

typedef struct
{
  UlpCanvas *canvas; /* NULL when only measuring */
  UlpRect area;
  double x, y;
} Flow;

/* Widths are estimated, so that the height is known before there is a canvas. */
static double
text_width (const char *text)
{
  return 6.1 * (double) g_utf8_strlen (text, -1);
}

static double
take_room (Flow *flow, double width)
{
  if (flow->x > flow->area.x && flow->x + width > flow->area.x + flow->area.width)
    {
      flow->x = flow->area.x;
      flow->y += ROW_HEIGHT;
    }
  flow->x += (int) width + GAP;
  return flow->x - (int) width - GAP;
}

static void
add_entry (Flow *flow, UlpMeasure measure, const guint8 *levels, int count, const char *text)
{
  double x = take_room (flow, count * SWATCH + 4 + text_width (text));

  if (flow->canvas == NULL)
    return;
  for (int i = 0; i < count; i++)
    ulp_canvas_fill (flow->canvas, (UlpRect){ x + i * SWATCH, flow->y + 3, SWATCH, SWATCH },
                     ulp_theme_level_color (flow->canvas->theme, measure, levels[i]));
  if (count > 0 && levels[0] == ULP_LEVEL_SAME)
    ulp_canvas_frame (flow->canvas, (UlpRect){ x + 1, flow->y + 4, SWATCH - 2, SWATCH - 2 },
                      flow->canvas->theme->rule);
  ulp_canvas_label (flow->canvas, ULP_STYLE_TICK, x + count * SWATCH + (count > 0 ? 4 : 0),
                    flow->y + ROW_HEIGHT / 2.0, 0, 0.5, text);
}

static void
add_level (Flow *flow, UlpMeasure measure, int level, const char *text)
{
  add_entry (flow, measure, &(guint8){ (guint8) level }, 1, text);
}

static void
add_ramp (Flow *flow, const UlpScale *scale)
{
  add_entry (flow, scale->measure, NULL, 0, ulp_text_printf ("%.6g", scale->low).text);
  flow->x -= GAP;

  double x = take_room (flow, RAMP_WIDTH);
  for (int i = 0; flow->canvas != NULL && i < RAMP_WIDTH; i++)
    ulp_canvas_fill (
        flow->canvas, (UlpRect){ x + i, flow->y + 3, 1.5, SWATCH },
        ulp_theme_level_color (flow->canvas->theme, scale->measure, (guint8) (1 + 2 * i)));
  flow->x -= GAP - 5;
  add_entry (flow, scale->measure, NULL, 0, ulp_text_printf ("%.6g", scale->high).text);
}

static void
add_bins (Flow *flow, const UlpScale *scale)
{
  gboolean is_signed = scale->measure == ULP_MEASURE_SIGNED;

  add_level (flow, scale->measure, ULP_LEVEL_SAME, ulp_scale_get_label (scale, ULP_BIN_SAME).text);
  for (int bin = 1; bin <= ULP_BIN_LAST_FINITE; bin++)
    if (is_signed)
      add_entry (flow, scale->measure,
                 (const guint8[]){ (guint8) (2 * bin - 1), (guint8) (2 * bin) }, 2,
                 ulp_scale_get_label (scale, bin).text);
    else
      add_level (flow, scale->measure, bin, ulp_scale_get_label (scale, bin).text);
  if (is_signed)
    add_entry (flow, scale->measure, NULL, 0, _ ("(blue: A < B, orange: A > B)"));
  if (scale->fractional)
    add_level (flow, scale->measure, ULP_LEVEL_UNDECIDED, _ ("undecided"));
}

static double
flow_legend (UlpCanvas *canvas, UlpRect area, const UlpScale *scale)
{
  Flow flow = { canvas, area, area.x, area.y };
  const char *title = ulp_measure_get_title (scale->measure);
  double x = take_room (&flow, 1.2 * text_width (title));

  if (canvas != NULL)
    ulp_canvas_label (canvas, ULP_STYLE_STRONG, x, flow.y + ROW_HEIGHT / 2.0, 0, 0.5, title);
  if (ulp_measure_is_value (scale->measure))
    add_ramp (&flow, scale);
  else
    add_bins (&flow, scale);
  add_level (&flow, scale->measure, ULP_LEVEL_MISMATCH,
             ulp_scale_get_label (scale, ULP_BIN_MISMATCH).text);
  return flow.y + ROW_HEIGHT - area.y;
}

void
ulp_legend_draw (UlpCanvas *canvas, UlpRect area, const UlpScale *scale)
{
  flow_legend (canvas, area, scale);
}

double
ulp_legend_get_height (double width, const UlpScale *scale)
{
  return flow_legend (NULL, (UlpRect){ .width = width }, scale);
}
