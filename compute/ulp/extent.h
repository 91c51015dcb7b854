/* Which indices of one axis hold a differing element. */
#pragma once

#include <glib.h>
#include <stdint.h>

typedef struct
{
  uint64_t first, last; /* inclusive */
} UlpRun;

/* A bit for each index. Those of a very long axis lie in a temporary file, but for one page. */
typedef struct
{
  uint64_t length;
  struct UlpMarks *marks;
} UlpExtent;

void ulp_extent_init (UlpExtent *self, uint64_t length);
UlpExtent ulp_extent_share (const UlpExtent *self); /* the same marks, to be cleared too */
void ulp_extent_clear (UlpExtent *self);

/* Marks the index @first + i for each bit i of @count @words. Safe from several threads at once. */
gboolean ulp_extent_mark (UlpExtent *self, uint64_t first, const uint64_t *words, size_t count,
                          GError **error);

/* Call between the last mark and the first question. */
gboolean ulp_extent_finish (UlpExtent *self, GError **error);

/* The first run of marked indices from @from on. FALSE if there is none. */
gboolean ulp_extent_next_run (const UlpExtent *self, uint64_t from, UlpRun *run);
