/* One pass over a pair on all cores, in the order that suits how its arrays are stored. All the
 * passes of a process share one allowance of memory, however many cores there are. */
#pragma once

#include "core/progress.h"
#include "ulp/pair.h"

enum
{
  ULP_PASS_THREADS = 64
};

/* At most ULP_SLAB_ELEMENTS elements of both sides. */
typedef struct
{
  UlpBlock block; /* borrowed */
  UlpBox box;
  uint64_t first_position; /* in the whole array */
  uint64_t tile;           /* one thread gets all the slabs of a tile, in order */
  guint thread;            /* below ULP_PASS_THREADS; no two running calls share it */
} UlpSlab;

typedef gboolean (*UlpVisitFunc) (const UlpSlab *slab, gpointer data, GError **error);

/* Calls @visit with slabs that together make up @box. They do not depend on the number of threads.
 * Progress is reported under the name @step, unless that is NULL. */
gboolean ulp_pair_pass (const UlpPair *pair, const UlpBox *box, UlpVisitFunc visit, gpointer data,
                        const char *step, const UlpProgress *progress, GError **error);

/* The position in the whole array of the slab's element @i. It grows with @i. */
uint64_t ulp_slab_get_position (const UlpSlab *self, uint64_t i);
