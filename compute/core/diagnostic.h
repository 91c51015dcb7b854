/* Reading what compilers say. */
#pragma once

#include <glib.h>

/* The first line of @log that reports an error, or NULL. */
char *ulp_find_first_error (const char *log);
