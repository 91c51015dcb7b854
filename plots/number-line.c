#include "plots/number-line.h"

#include <glib/gi18n.h>
#include <math.h>

enum
{
  CLOSEST_TICKS = 4,
  LABEL_ROOM = 16
};

typedef struct
{
  UlpRect area;
  UlpDtype dtype;
  uint64_t lowest, highest; /* ranks */
  double y;
} Line;

static gboolean
is_finite (UlpDtype dtype, uint64_t bits)
{
  return isfinite (ulp_dtype_to_double (dtype, bits));
}

static void
include (Line *self, uint64_t bits)
{
  if (is_finite (self->dtype, bits))
    {
      self->lowest = MIN (self->lowest, ulp_rank_of (self->dtype, bits));
      self->highest = MAX (self->highest, ulp_rank_of (self->dtype, bits));
    }
}

static double
count_steps (const Line *self)
{
  return (double) (self->highest - self->lowest);
}

/* In steps, with at least one more in sight at either end. */
static double
get_margin (const Line *self)
{
  return MAX (1.5, count_steps (self) / 10);
}

static double
x_of_step (const Line *self, double step)
{
  return round (self->area.x
                + self->area.width * (step + get_margin (self))
                      / (count_steps (self) + 2 * get_margin (self)));
}

static double
x_of (const Line *self, uint64_t bits, double residual)
{
  return x_of_step (self, (double) (ulp_rank_of (self->dtype, bits) - self->lowest) + residual);
}

static void
draw_rule (const Line *self, UlpCanvas *canvas)
{
  double steps = count_steps (self), margin = floor (get_margin (self));

  ulp_canvas_fill (canvas, (UlpRect){ self->area.x, self->y, self->area.width, 1 },
                   canvas->theme->faint_ink);
  if (self->area.width / (steps + 2 * margin) < CLOSEST_TICKS)
    {
      ulp_canvas_label (
          canvas, ULP_STYLE_TICK, self->area.x + self->area.width / 2, self->area.y, 0.5, 0,
          ulp_text_printf (_ ("%s steps from end to end"), ulp_text_real (steps).text).text);
      return;
    }
  for (int step = (int) -margin; step <= steps + margin; step++)
    ulp_canvas_fill (canvas, (UlpRect){ x_of_step (self, step), self->y - 4, 1, 9 },
                     canvas->theme->faint_ink);
}

static void
draw_label (const Line *self, UlpCanvas *canvas, UlpColor color, double x, double y, double align_y,
            const char *text)
{
  double half = ulp_canvas_measure (canvas, ULP_STYLE_NOTE, text) / 2;

  ulp_canvas_label_in (canvas, ULP_STYLE_NOTE, color,
                       MAX (MIN (x, self->area.x + self->area.width - half), self->area.x + half),
                       y, 0.5, align_y, text);
}

static int
by_rank (gconstpointer first, gconstpointer second, gpointer dtype)
{
  uint64_t a = ulp_rank_of (*(UlpDtype *) dtype, ((const UlpMark *) first)->bits);
  uint64_t b = ulp_rank_of (*(UlpDtype *) dtype, ((const UlpMark *) second)->bits);

  return (a > b) - (a < b);
}

/* Marks too near each other for a label each share one. */
static void
draw_marks (Line *self, UlpCanvas *canvas, GArray *marks)
{
  g_autoptr (GString) label = g_string_new (NULL);

  g_array_sort_with_data (marks, by_rank, &self->dtype);
  for (guint i = 0; i < marks->len; i++)
    {
      const UlpMark *mark = &g_array_index (marks, UlpMark, i);
      double x = x_of (self, mark->bits, 0);

      ulp_canvas_set_color (canvas, canvas->theme->accent);
      cairo_arc (canvas->cr, x + 0.5, self->y + 0.5, mark->emphasised ? 5 : 3, 0, 2 * G_PI);
      cairo_fill (canvas->cr);
      g_string_append_printf (label, "%s%s", label->len > 0 ? "," : "", mark->label);
      if (i + 1 < marks->len && x_of (self, mark[1].bits, 0) - x < LABEL_ROOM)
        continue;
      draw_label (self, canvas, canvas->theme->ink, x, self->y - 6, 1, label->str);
      g_string_truncate (label, 0);
    }
}

static void
draw_truth (const Line *self, UlpCanvas *canvas, const UlpTruth *truth)
{
  double x = x_of (self, truth->bits, truth->residual);

  ulp_canvas_set_color (canvas, canvas->theme->truth);
  cairo_move_to (canvas->cr, x + 0.5, self->y + 3);
  cairo_rel_line_to (canvas->cr, -5, 9);
  cairo_rel_line_to (canvas->cr, 10, 0);
  cairo_fill (canvas->cr);
  draw_label (self, canvas, canvas->theme->truth, x, self->y + 12, 0, _ ("true value"));
}

void
ulp_number_line_draw (UlpCanvas *canvas, UlpRect area, UlpDtype dtype, const UlpMark *marks,
                      guint count, const UlpTruth *truth)
{
  Line line = { area, dtype, UINT64_MAX, 0, round (area.y + area.height - 30) };
  g_autoptr (GArray) finite = g_array_new (FALSE, FALSE, sizeof (UlpMark));

  for (guint i = 0; i < count; i++)
    if (is_finite (dtype, marks[i].bits))
      {
        include (&line, marks[i].bits);
        g_array_append_val (finite, marks[i]);
      }
  if (truth != NULL)
    include (&line, truth->bits);
  if (line.lowest > line.highest)
    {
      ulp_canvas_label (canvas, ULP_STYLE_NOTE, area.x + area.width / 2, line.y, 0.5, 0.5,
                        _ ("No value here is finite."));
      return;
    }
  draw_rule (&line, canvas);
  draw_marks (&line, canvas, finite);
  if (truth != NULL && is_finite (dtype, truth->bits))
    draw_truth (&line, canvas, truth);
}
