/* One output of a study at a glance: its answers, and how far each is from every other. */
#pragma once

#include "run/catalog.h"
#include "study/study.h"
#include "ulp/scale.h"

enum
{
  ULP_OVERVIEW_WORST = 100
};

/* An answer, the exact values, or a plain array. */
typedef struct
{
  char *title;        /* "Answer 2" */
  UlpSide *side;      /* named after its first member that really ran, or else its first */
  GPtrArray *members; /* borrowed UlpResult; empty unless it is an answer */
} UlpEntry;

/* Shared by reference. Only the statistics change, each once, from NULL to their value. */
typedef struct
{
  UlpStudy *study; /* NULL for plain arrays */
  guint output;
  UlpCatalog *catalog; /* of the files that plain arrays came from; may be NULL */
  guint item;          /* of the catalog, if that has any */
  char *warning;       /* that comes before all remarks; its maker may set it */
  guint count;         /* of entries */
  guint answers;       /* the first entries; one more, if there is one, is `exact` */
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

/* Whether it has nothing to compare its one entry with, so that only values are worth showing. */
static inline gboolean
ulp_overview_is_lone (const UlpOverview *self)
{
  return self->count == 1 && self->entries[0].members->len < 2;
}

/* Entry @a against entry @b, computed on first use and then lent. Safe from any thread. */
UlpStats *ulp_overview_measure (UlpOverview *self, guint a, guint b, const UlpProgress *progress,
                                GError **error);

/* Measures each entry against each later one. */
gboolean ulp_overview_measure_all (UlpOverview *self, const UlpProgress *progress, GError **error);

/* The answer that the result called @name belongs to; or else the entry after the answers. */
guint ulp_overview_find (const UlpOverview *self, const char *name);

/* What the study holds about the results @a and @b, or else about two with the same bits; or NULL.
 */
UlpExplanation *ulp_overview_find_explanation (const UlpOverview *self, const char *a,
                                               const char *b);

/* The next pair that ulp_overview_measure_all () would measure; FALSE if none is left. */
gboolean ulp_overview_find_unmeasured (const UlpOverview *self, guint *a, guint *b);

/* NULL until it has been measured. */
UlpStats *ulp_overview_peek (const UlpOverview *self, guint a, guint b);

/* Of the pairs measured so far, the answers that differ most. With one answer: it and `exact`,
 * or it twice. */
void ulp_overview_get_widest_pair (const UlpOverview *self, guint *a, guint *b);

/* The answer with the least mean error. FALSE if that cannot be told, or there is only one. */
gboolean ulp_overview_get_closest (const UlpOverview *self, guint *answer);

/* The sentence about @stats, or that they are to come; or why there is nothing to compare. */
char *ulp_overview_dup_headline (const UlpOverview *self, const UlpStats *stats);

/* Which answer is closest to `exact`, and what else to know about it; may be empty. */
char *ulp_overview_dup_verdict (const UlpOverview *self);

/* All that goes under the headline, the verdict last. Each argument may be NULL. */
char *ulp_overview_dup_remarks (const UlpOverview *self, const UlpStats *stats,
                                const UlpScale *scale);

/* "3 answers from 9 results" */
char *ulp_overview_dup_heading (const UlpOverview *self);

/* "Answer 4 (emulated)" */
char *ulp_entry_dup_label (const UlpEntry *self);

/* The members' labels, with @separator between them; or else the side's. */
char *ulp_entry_dup_members (const UlpEntry *self, const char *separator);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (UlpOverview, ulp_overview_unref)
