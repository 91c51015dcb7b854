/* Spreads numbered pieces of work over the cores. */
#pragma once

#include "core/progress.h"

#include <stdint.h>

/* @thread is below the number of threads asked for, and no two running calls share it. */
typedef gboolean (*UlpPieceFunc) (uint64_t piece, guint thread, gpointer data, GError **error);

/* The cores that this process may use, or ULPSCOPE_THREADS. */
guint ulp_thread_count (void);

/* Calls @func for each piece, starting them in order, until one fails. Of several failures the
 * earliest piece's is returned, so the error does not depend on timing. Progress is reported
 * under the name @step, unless that is NULL. */
gboolean ulp_parallel_for (uint64_t pieces, guint threads, UlpPieceFunc func, gpointer data,
                           const char *step, const UlpProgress *progress, GError **error);
