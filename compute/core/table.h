/* Rows of texts, for the terminal and for reports alike. */
#pragma once

#include <glib.h>

typedef struct
{
  GString *alignments; /* 'l' or 'r' for each column */
  GPtrArray *cells;    /* row after row, the heading first */
} UlpTable;

UlpTable *ulp_table_new (void);
void ulp_table_free (UlpTable *self);

/* All columns come before the first cell. */
void ulp_table_add_column (UlpTable *self, const char *heading, char alignment);

/* Fills the rows from the left. A cell may have several lines. */
void ulp_table_add (UlpTable *self, const char *text);

static inline guint
ulp_table_count_columns (const UlpTable *self)
{
  return (guint) self->alignments->len;
}

static inline guint
ulp_table_count_rows (const UlpTable *self)
{
  return self->cells->len / MAX (ulp_table_count_columns (self), 1);
}

static inline const char *
ulp_table_get (const UlpTable *self, guint row, guint column)
{
  return self->cells->pdata[row * ulp_table_count_columns (self) + column];
}

/* In aligned columns, for a fixed-width font. */
char *ulp_table_to_text (const UlpTable *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (UlpTable, ulp_table_free)
