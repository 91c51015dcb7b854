/* Which indices of one axis hold a differing element. */
#pragma once

#include <glib.h>
#include <stdint.h>

typedef struct
{
  uint64_t first, last; /* inclusive */
} UlpRun;

typedef struct
{
  uint64_t length;
  _Atomic uint64_t *marks; /* a bit for each index */
} UlpExtent;

gboolean ulp_extent_init (UlpExtent *self, uint64_t length, GError **error);
void ulp_extent_clear (UlpExtent *self);

/* Safe from several threads at once. */
void ulp_extent_mark (UlpExtent *self, uint64_t index);

/* The first run of marked indices from @from on. FALSE if there is none. */
gboolean ulp_extent_next_run (const UlpExtent *self, uint64_t from, UlpRun *run);
