/* Reading what compilers say. */
#pragma once

#include <glib.h>

typedef struct
{
  char *file; /* with no folder */
  guint line, column;
  char *message;
  gboolean is_error; /* otherwise a warning */
} UlpDiagnostic;

/* The UlpDiagnostic for each error and warning in a log of gcc, clang, PoCL or NVRTC. One that lies
 * in a prelude is moved to the line of the user's that led there. An unknown column is 0. */
GPtrArray *ulp_parse_diagnostics (const char *log);

/* The first error as "FILE:LINE: MESSAGE", or as the log has it if it has no line; or NULL. */
char *ulp_describe_first_error (const char *log);
