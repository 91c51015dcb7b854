#include "core/table.h"

#include <string.h>

UlpTable *
ulp_table_new (void)
{
  UlpTable *self = g_new (UlpTable, 1);

  *self = (UlpTable){ g_string_new (NULL), g_ptr_array_new_with_free_func (g_free) };
  return self;
}

void
ulp_table_free (UlpTable *self)
{
  g_string_free (self->alignments, TRUE);
  g_ptr_array_unref (self->cells);
  g_free (self);
}

void
ulp_table_add_column (UlpTable *self, const char *heading, char alignment)
{
  g_string_append_c (self->alignments, alignment);
  ulp_table_add (self, heading);
}

void
ulp_table_add (UlpTable *self, const char *text)
{
  g_ptr_array_add (self->cells, g_utf8_make_valid (text, -1));
}

static int
measure_line (const char *line)
{
  int width = 0;

  for (; *line != '\0' && *line != '\n'; line = g_utf8_next_char (line))
    width += g_unichar_iszerowidth (g_utf8_get_char (line))
                 ? 0
                 : 1 + g_unichar_iswide (g_utf8_get_char (line));
  return width;
}

static const char *
next_line (const char *line)
{
  line += strcspn (line, "\n");
  return *line == '\n' ? line + 1 : line;
}

/* Appends one line of each cell in @rest, and moves them on. TRUE while any has more. */
static gboolean
append_line (GString *text, const UlpTable *self, const int *widths, const char **rest)
{
  gboolean more = FALSE;

  for (guint column = 0; column < ulp_table_count_columns (self); column++)
    {
      int padding = widths[column] - measure_line (rest[column]);
      int before = self->alignments->str[column] == 'r' ? padding : 0;

      g_string_append_printf (text, "%*s%.*s%*s", before, "", (int) strcspn (rest[column], "\n"),
                              rest[column], padding - before + 2, "");
      rest[column] = next_line (rest[column]);
      more |= *rest[column] != '\0';
    }
  while (text->len > 0 && text->str[text->len - 1] == ' ')
    g_string_truncate (text, text->len - 1);
  g_string_append_c (text, '\n');
  return more;
}

char *
ulp_table_to_text (const UlpTable *self)
{
  guint columns = ulp_table_count_columns (self);
  g_autofree int *widths = g_new0 (int, columns);
  g_autofree const char **rest = g_new (const char *, columns);
  GString *text = g_string_new (NULL);

  for (guint column = 0; column < columns; column++)
    for (guint row = 0; row < ulp_table_count_rows (self); row++)
      for (const char *line = ulp_table_get (self, row, column); *line != '\0';
           line = next_line (line))
        widths[column] = MAX (widths[column], measure_line (line));
  for (guint row = 0; row < ulp_table_count_rows (self); row++)
    {
      for (guint column = 0; column < columns; column++)
        rest[column] = ulp_table_get (self, row, column);
      while (append_line (text, self, widths, rest))
        continue;
    }
  return g_string_free (text, FALSE);
}
