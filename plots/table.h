/* A table on a page. */
#pragma once

#include "core/table.h"
#include "plots/canvas.h"

/* Returns its height. If it would be wider than @width, its widest columns wrap. */
double ulp_table_draw (UlpCanvas *canvas, double x, double y, double width, const UlpTable *table);
