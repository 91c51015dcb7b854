/* The application behind the window. */
#pragma once

#include <adwaita.h>

/* Its start-up installs the styles, the keys and the "app" actions. */
AdwApplication *ulp_application_new (void);

/* Opens a window on the files in @argv, or on `--run CASE`, and returns when it is closed. */
gboolean ulp_application_run (char **argv, GError **error);
