#include "run/overview.h"

#include "core/error.h"
#include "ulp/sentence.h"

/* If no answer comes this near, the text may not mean what it says in real arithmetic. */
#define FAR_FROM_EXACT_ULP 1024.0

static UlpOverview *
allocate (guint answers, guint count)
{
  UlpOverview *self = g_atomic_rc_box_new0 (UlpOverview);

  self->answers = answers;
  self->count = count;
  self->entries = g_new0 (UlpEntry, count + 1);
  self->stats = g_new0 (UlpStats *, (gsize) count * count + 1);
  return self;
}

/* An answer that any device really gave needs no caveat, so it goes by that member's name. */
static const UlpResult *
choose_namesake (const GPtrArray *members)
{
  for (guint i = 0; i < members->len; i++)
    if (((const UlpResult *) members->pdata[i])->origin == ULP_ORIGIN_RUN)
      return members->pdata[i];
  return members->pdata[0];
}

UlpOverview *
ulp_overview_new (UlpStudy *study, guint output)
{
  g_autoptr (GPtrArray) answers = ulp_study_group_answers (study);
  UlpOverview *self = allocate (answers->len, answers->len + (ulp_study_has_exact (study) ? 1 : 0));

  self->study = ulp_study_ref (study);
  self->output = output;
  for (guint i = 0; i < answers->len; i++)
    {
      GPtrArray *members = answers->pdata[i];
      const UlpResult *first = choose_namesake (members);

      self->entries[i] = (UlpEntry){ g_strdup_printf (_ ("Answer %u"), i + 1),
                                     ulp_side_new (first->name, ulp_result_get_caveat (first),
                                                   first->outputs->pdata[output], NULL),
                                     g_ptr_array_ref (members) };
    }
  if (ulp_overview_has_exact (self))
    self->entries[self->answers]
        = (UlpEntry){ g_strdup (_ ("Exact")),
                      ulp_study_dup_side (study, ULP_EXACT_NAME, output, NULL),
                      g_ptr_array_new () };
  return self;
}

UlpOverview *
ulp_overview_new_for_sides (UlpSide *const *sides, guint count)
{
  UlpOverview *self = allocate (count, count);

  for (guint i = 0; i < count; i++)
    self->entries[i] = (UlpEntry){ g_strdup_printf (_ ("Array %u"), i + 1), ulp_side_ref (sides[i]),
                                   g_ptr_array_new () };
  return self;
}

UlpOverview *
ulp_overview_ref (UlpOverview *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear_overview (gpointer data)
{
  UlpOverview *self = data;

  for (guint i = 0; i < self->count * self->count; i++)
    ulp_stats_unref (self->stats[i]);
  for (guint i = 0; i < self->count; i++)
    {
      g_free (self->entries[i].title);
      ulp_side_unref (self->entries[i].side);
      g_ptr_array_unref (self->entries[i].members);
    }
  g_free (self->stats);
  g_free (self->entries);
  ulp_study_unref (self->study);
  ulp_catalog_unref (self->catalog);
  g_free (self->warning);
}

void
ulp_overview_unref (UlpOverview *self)
{
  if (self != NULL)
    g_atomic_rc_box_release_full (self, clear_overview);
}

UlpStats *
ulp_overview_peek (const UlpOverview *self, guint a, guint b)
{
  return g_atomic_pointer_get (&self->stats[a * self->count + b]);
}

UlpStats *
ulp_overview_measure (UlpOverview *self, guint a, guint b, const UlpProgress *progress,
                      GError **error)
{
  if (ulp_overview_peek (self, a, b) == NULL)
    {
      g_autoptr (UlpPair) pair = ulp_pair_new (self->entries[a].side, self->entries[b].side, error);
      UlpStats *stats = pair != NULL
                            ? ulp_stats_compute (pair, NULL, ULP_OVERVIEW_WORST, progress, error)
                            : NULL;

      if (stats == NULL)
        return NULL;
      if (!g_atomic_pointer_compare_and_exchange (&self->stats[a * self->count + b], NULL, stats))
        ulp_stats_unref (stats);
    }
  return ulp_overview_peek (self, a, b);
}

gboolean
ulp_overview_measure_all (UlpOverview *self, const UlpProgress *progress, GError **error)
{
  for (guint a = 0; a < self->count; a++)
    for (guint b = a + 1; b < self->count; b++)
      if (ulp_overview_measure (self, a, b, progress, error) == NULL)
        return FALSE;
  return TRUE;
}

guint
ulp_overview_find (const UlpOverview *self, const char *name)
{
  for (guint entry = 0; entry < self->answers; entry++)
    for (guint i = 0; i < self->entries[entry].members->len; i++)
      if (g_str_equal (((const UlpResult *) self->entries[entry].members->pdata[i])->name, name))
        return entry;
  return self->answers;
}

gboolean
ulp_overview_find_unmeasured (const UlpOverview *self, guint *a, guint *b)
{
  for (*a = 0; *a < self->count; ++*a)
    for (*b = *a + 1; *b < self->count; ++*b)
      if (ulp_overview_peek (self, *a, *b) == NULL)
        return TRUE;
  return FALSE;
}

static gboolean
is_wider (const UlpStats *self, const UlpStats *other)
{
  if (ulp_stats_count_mismatches (self) != ulp_stats_count_mismatches (other))
    return ulp_stats_count_mismatches (self) > ulp_stats_count_mismatches (other);
  return self->max_ulp != other->max_ulp ? self->max_ulp > other->max_ulp
                                         : self->differing > other->differing;
}

void
ulp_overview_get_widest_pair (const UlpOverview *self, guint *a, guint *b)
{
  const UlpStats *widest = NULL;

  *a = 0;
  *b = self->count > 1 ? 1 : 0;
  for (guint first = 0; first < self->answers; first++)
    for (guint second = first + 1; second < self->answers; second++)
      {
        const UlpStats *stats = ulp_overview_peek (self, first, second);

        if (stats != NULL && (widest == NULL || is_wider (stats, widest)))
          {
            widest = stats;
            *a = first;
            *b = second;
          }
      }
}

/* A mean above every scaled error comes from a few elements near zero, and ranks nothing. */
static gboolean
means_mislead (const UlpOverview *self)
{
  for (guint i = 0; i < self->answers; i++)
    {
      const UlpStats *stats = ulp_overview_peek (self, i, self->answers);

      if (stats != NULL && stats->mean_ulp > 2 * stats->max_scaled)
        return TRUE;
    }
  return FALSE;
}

static int
compare_errors (const UlpStats *self, const UlpStats *other, gboolean by_scaled)
{
  uint64_t ours = ulp_stats_count_mismatches (self), theirs = ulp_stats_count_mismatches (other);

  if (ours != theirs)
    return ours < theirs ? -1 : 1;
  if (by_scaled && self->max_scaled != other->max_scaled)
    return self->max_scaled < other->max_scaled ? -1 : 1;
  return (self->mean_ulp > other->mean_ulp) - (self->mean_ulp < other->mean_ulp);
}

gboolean
ulp_overview_get_closest (const UlpOverview *self, guint *answer)
{
  const UlpStats *best = NULL;
  gboolean alone = FALSE;

  for (guint i = 0; ulp_overview_has_exact (self) && i < self->answers; i++)
    {
      const UlpStats *stats = ulp_overview_peek (self, i, self->answers);

      if (stats == NULL)
        return FALSE;

      int order = best != NULL ? compare_errors (stats, best, means_mislead (self)) : -1;
      alone = order < 0 || (alone && order > 0);
      if (order < 0)
        {
          best = stats;
          *answer = i;
        }
    }
  return alone && self->answers > 1;
}

/* The answer with the least largest error, if all have been measured against `exact`. */
static const UlpStats *
find_least_maximum (const UlpOverview *self, guint *answer)
{
  const UlpStats *least = NULL;

  for (guint i = 0; ulp_overview_has_exact (self) && i < self->answers; i++)
    {
      const UlpStats *stats = ulp_overview_peek (self, i, self->answers);

      if (stats == NULL)
        return NULL;
      if (least == NULL || stats->max_ulp < least->max_ulp)
        {
          least = stats;
          *answer = i;
        }
    }
  return least;
}

static gboolean
all_are_far (const UlpOverview *self)
{
  for (guint i = 0; i < self->answers; i++)
    if (ulp_overview_peek (self, i, self->answers)->max_scaled < FAR_FROM_EXACT_ULP)
      return FALSE;
  return TRUE;
}

char *
ulp_overview_dup_verdict (const UlpOverview *self)
{
  GString *text = g_string_new (NULL);
  guint closest = 0, safest = 0;
  const UlpStats *least = find_least_maximum (self, &safest);

  if (least == NULL || least->related[ULP_UNDECIDED] == least->elements)
    return g_string_free (text, FALSE);
  if (ulp_overview_get_closest (self, &closest))
    {
      const UlpStats *stats = ulp_overview_peek (self, closest, self->answers);
      g_autofree char *name = ulp_side_dup_label (self->entries[closest].side);

      if (means_mislead (self))
        ulp_say (text,
                 _ ("%s (%s) is closest to exact: at most %s ULP at the data’s size. The larger "
                    "errors in ULP are at values near zero."),
                 self->entries[closest].title, name, ulp_text_real (stats->max_scaled).text);
      else
        ulp_say (text, _ ("%s (%s) is closest to exact: %s ULP on average, %s at most."),
                 self->entries[closest].title, name, ulp_text_real (stats->mean_ulp).text,
                 ulp_stats_format_max (stats).text);
      if (!means_mislead (self) && least->max_ulp < stats->max_ulp
          && ulp_stats_count_mismatches (least) == 0)
        ulp_say (text, _ ("%s has the smallest worst error, %s ULP."), self->entries[safest].title,
                 ulp_stats_format_max (least).text);
    }
  else if (self->answers > 1)
    ulp_say (text, _ ("No one answer is closest to exact."));
  if (all_are_far (self))
    ulp_say (text, _ ("Every answer is far from exact. The kernel may be unstable, or may rely on "
                      "rounding, which exact values do not do."));
  return g_string_free (text, FALSE);
}

/* Empty unless several results make the one answer. */
static const char *
get_unanimity (const UlpOverview *self)
{
  return self->answers == 1 && self->entries[0].members->len > 1
             ? _ ("All results are identical, bit for bit.")
             : "";
}

char *
ulp_overview_dup_headline (const UlpOverview *self, const UlpStats *stats)
{
  if (self->count > 1)
    return stats != NULL ? ulp_stats_dup_headline (stats) : g_strdup (_ ("Comparing…"));
  if (self->count == 0)
    return g_strdup (_ ("No result was made."));
  if (self->answers == 0)
    return g_strdup (_ ("No result was made; these are the exact values."));
  if (self->study == NULL)
    return g_strdup (_ ("This is one array. Open a second to compare them."));
  return g_strdup (ulp_overview_is_lone (self)
                       ? _ ("There is one result, and nothing to compare it with.")
                       : get_unanimity (self));
}

char *
ulp_overview_dup_remarks (const UlpOverview *self, const UlpStats *stats, const UlpScale *scale)
{
  g_autofree char *about_pair = stats != NULL ? ulp_stats_dup_remarks (stats) : g_strdup ("");
  g_autofree char *verdict = self != NULL ? ulp_overview_dup_verdict (self) : g_strdup ("");
  const UlpSide *a = stats != NULL ? stats->pair->a : NULL;
  const UlpSide *b = stats != NULL && stats->pair->b != a ? stats->pair->b : NULL;
  const char *parts[] = { self != NULL ? self->warning : NULL,
                          scale != NULL ? ulp_scale_get_remark (scale) : "",
                          about_pair,
                          a != NULL ? a->remark : NULL,
                          b != NULL ? b->remark : NULL,
                          self != NULL && self->count > 1 ? get_unanimity (self) : "",
                          self != NULL && self->catalog != NULL ? self->catalog->summary : NULL,
                          verdict };
  GString *text = g_string_new (NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (parts); i++)
    if (parts[i] != NULL && *parts[i] != '\0')
      ulp_say (text, "%s", parts[i]);
  return g_string_free (text, FALSE);
}

char *
ulp_overview_dup_heading (const UlpOverview *self)
{
  guint results = 0;

  for (guint i = 0; i < self->answers; i++)
    results += self->entries[i].members->len;
  if (self->study == NULL)
    return g_strdup_printf (ngettext ("%u array", "%u arrays", self->count), self->count);
  if (self->answers == 0)
    return g_strdup (_ ("No answers"));

  g_autofree char *sources
      = g_strdup_printf (ngettext ("%u result", "%u results", results), results);
  /* Translators: %s is a count of results, such as "9 results". */
  return g_strdup_printf (ngettext ("%u answer from %s", "%u answers from %s", self->answers),
                          self->answers, sources);
}

char *
ulp_entry_dup_label (const UlpEntry *self)
{
  return self->side->caveat != NULL ? g_strdup_printf ("%s (%s)", self->title, self->side->caveat)
                                    : g_strdup (self->title);
}

char *
ulp_entry_dup_members (const UlpEntry *self, const char *separator)
{
  if (self->members->len == 0)
    return ulp_side_dup_label (self->side);

  GString *text = g_string_new (NULL);
  for (guint i = 0; i < self->members->len; i++)
    {
      const UlpResult *result = self->members->pdata[i];
      g_autoptr (UlpSide) side
          = ulp_side_new (result->name, ulp_result_get_caveat (result), self->side->values, NULL);
      g_autofree char *label = ulp_side_dup_label (side);

      g_string_append_printf (text, "%s%s", i > 0 ? separator : "", label);
    }
  return g_string_free (text, FALSE);
}

static gboolean
have_same_bits (const UlpOverview *self, const char *one, const char *other)
{
  guint entry = ulp_overview_find (self, one);

  return entry < self->answers ? entry == ulp_overview_find (self, other)
                               : g_str_equal (one, other);
}

UlpExplanation *
ulp_overview_find_explanation (const UlpOverview *self, const char *a, const char *b)
{
  if (self->study == NULL)
    return NULL;

  const char *output = ulp_launch_get_output (self->study->launch, self->output)->name;
  UlpExplanation *found = ulp_study_find_explanation (self->study, a, b, self->output);
  for (guint i = 0; found == NULL && i < self->study->explanations->len; i++)
    {
      UlpExplanation *other = self->study->explanations->pdata[i];

      if (g_str_equal (other->output, output)
          && ((have_same_bits (self, a, other->a) && have_same_bits (self, b, other->b))
              || (have_same_bits (self, a, other->b) && have_same_bits (self, b, other->a))))
        found = other;
    }
  return found;
}
