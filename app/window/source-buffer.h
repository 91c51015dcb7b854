/* What the editor and the marked source share. */
#pragma once

#include <gtksourceview/gtksource.h>

/* Keeps its style scheme light or dark, as the window is. */
void ulp_source_buffer_follow_theme (GtkSourceBuffer *buffer);

/* Highlights it as the dialect of the file called @name. */
void ulp_source_buffer_set_dialect (GtkSourceBuffer *buffer, const char *name);
