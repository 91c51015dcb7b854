#include "plots/axis.h"

#include <math.h>

enum
{
  TICK_LENGTH = 4,
  DIGIT_WIDTH = 7,
  NAME_ROOM = 14
};

/* The least of 1, 2 and 5 times a power of ten that is at least @least. */
static double
round_step (double least)
{
  double decade = pow (10, floor (log10 (least)));

  return decade * (least <= decade ? 1 : least <= 2 * decade ? 2 : least <= 5 * decade ? 5 : 10);
}

static double
index_width (double index)
{
  return DIGIT_WIDTH * (floor (log10 (MAX (index, 1))) + 1);
}

double
ulp_axis_get_width (uint64_t length)
{
  return MAX (index_width ((double) length), 2 * DIGIT_WIDTH) + TICK_LENGTH + 6;
}

static void
draw_left_tick (UlpCanvas *canvas, UlpRect plot, double y, const char *text)
{
  ulp_canvas_fill (canvas, (UlpRect){ plot.x - TICK_LENGTH, floor (y), TICK_LENGTH, 1 },
                   canvas->theme->rule);
  ulp_canvas_label (canvas, ULP_STYLE_TICK, plot.x - TICK_LENGTH - 3, y, 1, 0.5, text);
}

void
ulp_axis_draw_across (UlpCanvas *canvas, UlpRect plot, UlpRange range, const char *name)
{
  UlpAxis axis = ulp_axis_across (plot, range);
  double step = round_step (
      MAX (range.span * (index_width (range.first + range.span) + 22) / plot.width, 1));
  double bottom = plot.y + plot.height, right = plot.x + plot.width;

  for (int64_t tick = (int64_t) ceil ((range.first - 0.5) / step);; tick++)
    {
      double index = (double) tick * step, x = ulp_axis_to_pixel (&axis, index + 0.5);

      if (x + index_width (index) / 2 > right - NAME_ROOM)
        break;
      ulp_canvas_fill (canvas, (UlpRect){ floor (x), bottom, 1, TICK_LENGTH }, canvas->theme->rule);
      ulp_canvas_label (canvas, ULP_STYLE_TICK, x, bottom + TICK_LENGTH, 0.5, 0,
                        ulp_text_printf ("%.0f", index).text);
    }
  ulp_canvas_label (canvas, ULP_STYLE_STRONG, right, bottom + 2, 1, 0, name);
}

void
ulp_axis_draw_down (UlpCanvas *canvas, UlpRect plot, UlpRange range, const char *name)
{
  UlpAxis axis = ulp_axis_down (plot, range);
  double step = round_step (MAX (range.span * 26 / plot.height, 1));
  double bottom = plot.y + plot.height;

  for (int64_t tick = (int64_t) ceil ((range.first - 0.5) / step);; tick++)
    {
      double index = (double) tick * step, y = ulp_axis_to_pixel (&axis, index + 0.5);

      if (y > bottom - NAME_ROOM - 6)
        break;
      draw_left_tick (canvas, plot, y, ulp_text_printf ("%.0f", index).text);
    }
  ulp_canvas_label (canvas, ULP_STYLE_STRONG, plot.x - TICK_LENGTH - 3, bottom, 1, 1, name);
}

/* Counts from @longest up get a prefix, and keep @digits. */
static UlpText
format_count (double count, double longest, int digits)
{
  static const char *const prefixes[] = { "k", "M", "G", "T" };
  gsize prefix = 0;

  if (count < longest)
    return ulp_text_printf ("%.0f", count);
  for (count /= 1000; count >= 999.5 && prefix + 1 < G_N_ELEMENTS (prefixes); prefix++)
    count /= 1000;
  return ulp_text_printf ("%.*g%s", count >= 99.5 ? 3 : digits, count, prefixes[prefix]);
}

UlpText
ulp_axis_format_count (double count)
{
  return format_count (count, 10000, 3);
}

UlpText
ulp_axis_round_count (double count)
{
  return format_count (count, 1000, 2);
}

void
ulp_axis_draw_numbers (UlpCanvas *canvas, UlpRect plot, double low, double high, gboolean whole)
{
  double span = high - low;
  double step = round_step (MAX (span * MIN (26 / plot.height, 0.5), whole ? 1 : 0));

  /* A range may be too wide or too narrow for doubles to step through. */
  if (!isnormal (step) || !(MAX (fabs (low), fabs (high)) / step < 1e15))
    return;
  for (int64_t tick = (int64_t) ceil (low / step); (double) tick * step <= high; tick++)
    {
      double value = (double) tick * step;

      draw_left_tick (
          canvas, plot, plot.y + (plot.height - 1) * (high - value) / span,
          (whole ? ulp_axis_format_count (value) : ulp_text_printf ("%.4g", value)).text);
    }
}
