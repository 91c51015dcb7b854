/* Runs one work-item's unit, and notes what that work-item computes at each site. */
#pragma once

#include "explain/replay.h"

enum
{
  ULP_MOST_RECORDS = 1 << 17
};

typedef struct
{
  const UlpSite *site;
  double operands[2], value;
  double rest; /* what a true value has beyond that double; NaN if it is undecided */
} UlpRecord;

/* The UlpRecord for the writer of the element at @position, up to that write; in real arithmetic if
 * @hypothesis is NULL. *@bits is what the element then is. Those before *@start come before the
 * write of another element. */
GArray *ulp_record (const UlpReplayer *replayer, const UlpHypothesis *hypothesis, uint64_t position,
                    uint64_t *bits, guint *start, GError **error);
