/* Stands in for device/process.c, by the linker's --wrap: no process is started. */
#pragma once

#include <glib.h>

/* What each worker says from now on, whatever it is asked. The bytes are borrowed. */
void playback_set (const guint8 *bytes, gsize size);
