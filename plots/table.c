#include "plots/table.h"

enum
{
  COLUMN_GAP = 24,
  ROW_PADDING = 5
};

static UlpStyle
style_of (guint row)
{
  return row == 0 ? ULP_STYLE_NOTE : ULP_STYLE_BODY;
}

static void
fit_columns (UlpCanvas *canvas, const UlpTable *table, double width, double *widths)
{
  guint columns = ulp_table_count_columns (table);
  double spare = width - (columns - 1) * COLUMN_GAP;

  for (guint column = 0; column < columns; column++)
    {
      for (guint row = 0; row < ulp_table_count_rows (table); row++)
        {
          double needed
              = ulp_canvas_measure (canvas, style_of (row), ulp_table_get (table, row, column)) + 2;

          widths[column] = MAX (widths[column], MIN (needed, width));
        }
      spare -= widths[column];
    }
  while (spare < 0)
    {
      guint widest = 0;

      for (guint column = 1; column < columns; column++)
        widest = widths[column] > widths[widest] ? column : widest;
      widths[widest]--;
      spare++;
    }
  for (guint column = 0; column < columns; column++)
    widths[column] += spare / columns;
}

double
ulp_table_draw (UlpCanvas *canvas, double x, double y, double width, const UlpTable *table)
{
  g_autofree double *widths = g_new0 (double, ulp_table_count_columns (table));
  double top = y;

  fit_columns (canvas, table, width, widths);
  for (guint row = 0; row < ulp_table_count_rows (table); row++)
    {
      double left = x, height = 0;

      for (guint column = 0; column < ulp_table_count_columns (table); column++)
        {
          pango_layout_set_alignment (canvas->layout, table->alignments->str[column] == 'r'
                                                          ? PANGO_ALIGN_RIGHT
                                                          : PANGO_ALIGN_LEFT);

          double used = ulp_canvas_paragraph (canvas, style_of (row), left, y, widths[column],
                                              ulp_table_get (table, row, column));
          height = MAX (height, used);
          left += widths[column] + COLUMN_GAP;
        }
      y += height + ROW_PADDING;
      ulp_canvas_fill (canvas, (UlpRect){ x, y, width, 1 },
                       row == 0 ? canvas->theme->rule : canvas->theme->same);
      y += ROW_PADDING;
    }
  pango_layout_set_alignment (canvas->layout, PANGO_ALIGN_LEFT);
  return y - top;
}
