/* Printing: results to standard output, progress and errors to standard error. Always UTF-8. */
#pragma once

#include "core/progress.h"
#include "core/table.h"

/* Control characters, which a file could use to command the terminal, print as spaces. */
void ulp_print (const char *format, ...) G_GNUC_PRINTF (1, 2);
void ulp_print_table (const UlpTable *table);

/* One line, after the program's name. */
void ulp_print_error (const char *message);

/* Lines of a compiler's log, on standard error. */
void ulp_print_log (const char *log);

/* Progress that shows on a terminal only, and that Ctrl-C cancels. */
UlpProgress ulp_terminal_start_progress (void);

/* Fails if what was printed could not be written. */
gboolean ulp_terminal_flush (GError **error);
