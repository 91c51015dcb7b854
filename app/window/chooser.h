/* Asks for files, without blocking. */
#pragma once

#include <gtk/gtk.h>

/* Not called if the user cancels, or if @widget has gone. */
typedef void (*UlpChosenFunc) (gpointer widget, GStrv paths);

void ulp_choose_files (gpointer widget, const char *title, gboolean several, UlpChosenFunc chosen);
void ulp_choose_name (gpointer widget, const char *title, const char *suggestion,
                      UlpChosenFunc chosen);
