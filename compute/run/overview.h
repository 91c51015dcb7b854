/* One output of a study at a glance: its answers, and how far each is from every other. */
#pragma once

#include "study/study.h"
#include "ulp/stats.h"

enum
{
  ULP_OVERVIEW_WORST = 100
};

/* An answer, the exact values, or a plain array. */
typedef struct
{
  char *title;        /* "Answer 2" */
  UlpSide *side;      /* named after its first member */
  GPtrArray *members; /* borrowed UlpResult; empty unless it is an answer */
} UlpEntry;

/* Shared by reference. Only the statistics change, each once, from NULL to their value. */
typedef struct
{
  UlpStudy *study; /* NULL for plain arrays */
  guint output;
  guint count;   /* of entries */
  guint answers; /* the first entries; one more, if there is one, is `exact` */
  UlpEntry *entries;
  UlpStats **stats; /* private */
} UlpOverview;

/* These read no elements. */
UlpOverview *ulp_overview_new (UlpStudy *study, guint output);
UlpOverview *ulp_overview_new_for_sides (UlpSide *const *sides, guint count);
UlpOverview *ulp_overview_ref (UlpOverview *self);
void ulp_overview_unref (UlpOverview *self); /* accepts NULL */

static inline gboolean
ulp_overview_has_exact (const UlpOverview *self)
{
  return self->count > self->answers;
}

/* Entry @a against entry @b, computed on first use and then lent. Safe from any thread. */
UlpStats *ulp_overview_measure (UlpOverview *self, guint a, guint b, const UlpProgress *progress,
                                GError **error);

/* Measures each entry against each later one. */
gboolean ulp_overview_measure_all (UlpOverview *self, const UlpProgress *progress, GError **error);

/* NULL until it has been measured. */
UlpStats *ulp_overview_peek (const UlpOverview *self, guint a, guint b);

/* The entry that holds the result called @name. A wrong name lists the right ones. */
gboolean ulp_overview_find (const UlpOverview *self, const char *name, guint *entry,
                            GError **error);

/* Of the pairs measured so far, the answers that differ most. With one answer: it and `exact`,
 * or it twice. */
void ulp_overview_get_widest_pair (const UlpOverview *self, guint *a, guint *b);

/* The answer with the least mean error. FALSE if that cannot be told, or there is only one. */
gboolean ulp_overview_get_closest (const UlpOverview *self, guint *answer);

/* Which answer is closest to `exact`, and what else to know about it; may be empty. */
char *ulp_overview_dup_verdict (const UlpOverview *self);

/* "3 answers from 9 results" */
char *ulp_overview_dup_heading (const UlpOverview *self);

/* The members' labels, with @separator between them; or else the side's. */
char *ulp_entry_dup_members (const UlpEntry *self, const char *separator);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (UlpOverview, ulp_overview_unref)
