/* What the window remembers from one start to the next. */
#pragma once

#include <gtk/gtk.h>

/* Restores the size of @window, and keeps it from then on. */
void ulp_settings_bind_window (GtkWindow *window);

/* The recent studies that still exist, the latest first. */
GStrv ulp_settings_dup_recent (void);
void ulp_settings_add_recent (const char *path);
