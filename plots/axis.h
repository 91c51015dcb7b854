/* Axes: where an index or a number lies on a plot, and the ticks that say so. */
#pragma once

#include "plots/canvas.h"

/* The visible part of an array's axis. Element i covers from i to i + 1. */
typedef struct
{
  double first, span;
} UlpRange;

/* A range laid along one side of a plot. */
typedef struct
{
  UlpRange range;
  double start, length; /* in pixels */
} UlpAxis;

static inline UlpAxis
ulp_axis_across (UlpRect plot, UlpRange range)
{
  return (UlpAxis){ range, plot.x, plot.width };
}

static inline UlpAxis
ulp_axis_down (UlpRect plot, UlpRange range)
{
  return (UlpAxis){ range, plot.y, plot.height };
}

static inline double
ulp_axis_to_pixel (const UlpAxis *self, double index)
{
  return self->start + (index - self->range.first) / self->range.span * self->length;
}

static inline double
ulp_axis_to_index (const UlpAxis *self, double pixel)
{
  return self->range.first + (pixel - self->start) / self->length * self->range.span;
}

/* The room that the ticks and the name of an axis take below a plot. */
enum
{
  ULP_AXIS_HEIGHT = 20
};

/* The room that index ticks take left of a plot. */
double ulp_axis_get_width (uint64_t length);

/* Index ticks below the plot and left of it, each with the axis's name at its end. */
void ulp_axis_draw_across (UlpCanvas *canvas, UlpRect plot, UlpRange range, const char *name);
void ulp_axis_draw_down (UlpCanvas *canvas, UlpRect plot, UlpRange range, const char *name);

/* Ticks left of the plot for numbers that rise from @low to @high; @whole ones for counts. */
void ulp_axis_draw_numbers (UlpCanvas *canvas, UlpRect plot, double low, double high,
                            gboolean whole);

/* "12.3k", for where there is little room, and "12k" for where there is less. */
UlpText ulp_axis_format_count (double count);
UlpText ulp_axis_round_count (double count);
