/* The representable values around one element, with each answer and the true value among them. */
#pragma once

#include "plots/canvas.h"

typedef struct
{
  const char *label;
  uint64_t bits;
  gboolean emphasised;
} UlpMark;

/* A true value is its correct rounding, and the share of a step by which it lies above that. */
typedef struct
{
  uint64_t bits;
  double residual;
} UlpTruth;

/* Marks that are not finite are left out. @truth may be NULL. */
void ulp_number_line_draw (UlpCanvas *canvas, UlpRect area, UlpDtype dtype, const UlpMark *marks,
                           guint count, const UlpTruth *truth);
