/* Asks for a remote's name and command, and adds it to the settings. */
#pragma once

#include <gtk/gtk.h>

void ulp_ask_for_remote (GtkWindow *parent);
