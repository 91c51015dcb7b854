/* How much memory and disk are left, so that work that cannot fit is refused before it starts. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* Bytes, on top of those in use now. */
typedef struct
{
  uint64_t own, workers;
} UlpMemoryNeed;

/* Goes by the machine, its control groups (Slurm's, a container's) and ulimit -v. The error gives
 * both amounts, and names no subject. */
gboolean ulp_check_memory (UlpMemoryNeed need, GError **error);

/* The same for a draft of @size bytes beside @path. A disk that does not tell has room. */
gboolean ulp_check_disk (const char *path, uint64_t size, GError **error);

/* For fresh memory that is about to be written all over, which is quicker in huge pages. */
void ulp_memory_expect_filling (void *memory, size_t size);
