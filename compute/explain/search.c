/* A greedy descent on a sample, from sweeping changes to single ones. A full replay then confirms
 * it, or gives the sample the elements that refute it. */
#include "explain/search.h"

#include "explain/sample.h"

enum
{
  MOST_ROUNDS = 4,
  MOST_QUESTIONS = 8, /* each answer may give the next call new operands */
  SECONDS = 20,       /* after which the best so far is taken */

  /* Unless all elements fit: */
  LEAST_GAIN = 3,      /* elements of the sample, for a change to be kept */
  LEAST_CONFIRMED = 8, /* elements of all */
  CONFIRMED_PER_REFUTED = 9
};

typedef struct
{
  const UlpSites *sites;
  UlpSample *sample;
  UlpHypothesis *best;
  UlpScore score;
  gint64 deadline;
  gboolean has_asked;
  gboolean takes_only_perfect;
  int round;
} Search;

static gboolean
is_over (const Search *self)
{
  return self->score.wrong == 0 || g_get_monotonic_time () > self->deadline;
}

static void
adopt (Search *self, UlpHypothesis **candidate, UlpScore score)
{
  g_free (self->best);
  self->best = g_steal_pointer (candidate);
  self->score = score;
}

/* Takes @candidate. */
static gboolean
try (Search *self, UlpHypothesis *candidate)
{
  g_autofree UlpHypothesis *owned = candidate;

  if (is_over (self) || ulp_hypothesis_equal (candidate, self->best))
    return FALSE;

  UlpScore score = ulp_sample_score (self->sample, candidate);
  if (score.cost >= self->score.cost || (self->takes_only_perfect && score.wrong > 0))
    return FALSE;
  adopt (self, &owned, score);
  return TRUE;
}

/* With the device's answers to all that it asks. */
static UlpScore
score_answered (const Search *self, const UlpHypothesis *hypothesis)
{
  UlpScore score;
  int asked = 0;

  ulp_oracle_forget (hypothesis->oracle);
  do
    score = ulp_sample_score (self->sample, hypothesis);
  while (asked++ < MOST_QUESTIONS && ulp_oracle_ask (hypothesis->oracle));
  return score;
}

static gboolean
try_fusion_rules (Search *self)
{
  gboolean improved = FALSE;

  for (guint rule = 0; rule < ULP_N_FUSION_RULES; rule++)
    {
      UlpHypothesis *candidate = ulp_hypothesis_copy (self->best);

      ulp_hypothesis_fuse (candidate, self->sites, rule);
      improved |= try (self, candidate);
    }
  return improved;
}

/* At all the sites of @function that offer it; ULP_N_FUNCTIONS stands for any. */
static UlpHypothesis *
change_all (const Search *self, UlpFunction function, UlpAspect aspect, guint way)
{
  UlpHypothesis *candidate = ulp_hypothesis_copy (self->best);

  EACH_SITE (site, self->sites)
  if ((function == ULP_N_FUNCTIONS || ulp_site_is (site, function))
      && ulp_site_offers (site, aspect, way))
    candidate->changes[site->number].ways[aspect] = (guint8) way;
  return candidate;
}

static gboolean
try_sweeping_changes (Search *self)
{
  gboolean improved = try_fusion_rules (self);

  improved |= try (self, change_all (self, ULP_N_FUNCTIONS, ULP_ASPECT_FLUSH, 1));
  for (guint function = 0; function <= ULP_N_FUNCTIONS && !is_over (self); function++)
    for (guint method = 1; method < ULP_N_METHODS; method++)
      if (method != ULP_METHOD_ASKED)
        improved |= try (self, change_all (self, function, ULP_ASPECT_METHOD, method));
  return improved;
}

static gboolean
try_asking (Search *self, gboolean about_library)
{
  g_autofree UlpHypothesis *candidate = ulp_hypothesis_copy (self->best);

  /* A call that was folded is not the library's. */
  EACH_SITE (site, self->sites)
  if (ulp_site_offers (site, ULP_ASPECT_METHOD, ULP_METHOD_ASKED)
      && ulp_site_is_library_call (site) == about_library
      && !(site->is_literal && candidate->changes[site->number].ways[ULP_ASPECT_METHOD] != 0))
    candidate->changes[site->number].ways[ULP_ASPECT_METHOD] = ULP_METHOD_ASKED;
  if (is_over (self) || ulp_hypothesis_equal (candidate, self->best)
      || !ulp_oracle_is_present (candidate->oracle))
    return FALSE;

  UlpScore score = score_answered (self, candidate);
  if (score.cost >= self->score.cost)
    return FALSE;
  adopt (self, &candidate, score);
  return TRUE;
}

static gboolean
is_first_copy (const Search *self, const UlpSite *site)
{
  for (const UlpSite *earlier = self->sites->sites; earlier < site; earlier++)
    if (ulp_site_is_copy (site, earlier))
      return FALSE;
  return TRUE;
}

/* Sets the aspects from @first to @last: in all copies of the site if it is the first, and then in
 * it alone. */
static gboolean
try_at (Search *self, const UlpSite *site, UlpChange change, UlpAspect first, UlpAspect last)
{
  gboolean improved = FALSE;

  for (int in_all = is_first_copy (self, site); in_all >= 0; in_all--)
    {
      UlpHypothesis *candidate = ulp_hypothesis_copy (self->best);
      guint copies = 0;

      EACH_SITE (other, self->sites)
      if (other == site
          || (in_all && ulp_site_is_copy (site, other)
              && ulp_site_offers (other, first, change.ways[first])))
        {
          memcpy (&candidate->changes[other->number].ways[first], &change.ways[first],
                  last - first + 1);
          copies++;
        }
      improved |= try (self, candidate);
      if (copies == 1)
        break;
    }
  return improved;
}

/* Fuses a product into all its sums, or into none. */
static gboolean
try_product (Search *self, const UlpSite *product, gboolean fuses)
{
  UlpHypothesis *candidate = ulp_hypothesis_copy (self->best);

  EACH_SITE (sum, self->sites)
  for (guint8 way = 1; way <= 2; way++)
    if (ulp_site_offers (sum, ULP_ASPECT_FUSION, way)
        && sum->sources[way - 1]->first_equal == product)
      {
        guint8 *fusion = &candidate->changes[sum->number].ways[ULP_ASPECT_FUSION];

        *fusion = fuses ? way : *fusion == way ? 0 : *fusion;
      }
  return try (self, candidate);
}

/* A subnormal is flushed where it is made and where it is used, so one site alone may do nothing.
 */
static gboolean
try_flushing_lines (Search *self)
{
  gboolean improved = FALSE;

  EACH_SITE (site, self->sites)
  for (guint8 way = 0;
       way < 2 && !is_over (self)
       && (site->number == 0
           || site[-1].instruction.position.line != site->instruction.position.line);
       way++)
    {
      UlpHypothesis *candidate = ulp_hypothesis_copy (self->best);

      EACH_SITE (other, self->sites)
      if (other->instruction.position.line == site->instruction.position.line)
        candidate->changes[other->number].ways[ULP_ASPECT_FLUSH] = way;
      improved |= try (self, candidate);
    }
  return improved;
}

static gboolean
try_single_changes (Search *self)
{
  static const UlpAspect aspects[] = { ULP_ASPECT_FUSION, ULP_ASPECT_METHOD, ULP_ASPECT_FLUSH };
  gboolean improved = FALSE;

  for (gsize i = 0; i < G_N_ELEMENTS (aspects); i++)
    EACH_SITE (site, self->sites)
  for (guint8 way = 0; way < ULP_N_METHODS && !is_over (self); way++)
    {
      UlpChange change = { 0 };

      change.ways[aspects[i]] = way;
      if (ulp_site_offers (site, aspects[i], way) && way != ULP_METHOD_ASKED)
        improved |= try_at (self, site, change, aspects[i], aspects[i]);
      if (i == 0 && way < 2 && site->merged_uses > 1 && ulp_site_is (site, ULP_FN_MULTIPLY))
        improved |= try_product (self, site, way);
    }
  return improved;
}

static gboolean
try_groupings (Search *self)
{
  gboolean improved = FALSE;

  EACH_SITE (site, self->sites)
  for (guint grouping = 1; grouping < ULP_N_GROUPINGS; grouping++)
    {
      guint fusions = ulp_site_is_sum (site) && grouping != ULP_GROUPING_CANCELLED
                              && !self->takes_only_perfect
                          ? 3 * 3
                          : 1;

      for (guint i = 0;
           i < fusions && !is_over (self) && ulp_site_offers (site, ULP_ASPECT_GROUPING, grouping);
           i++)
        improved |= try_at (
            self, site, (UlpChange){ { 0, (guint8) grouping, (guint8) (i % 3), (guint8) (i / 3) } },
            ULP_ASPECT_GROUPING, ULP_ASPECT_INNER_FUSION);
    }
  return improved;
}

static gboolean
try_asking_about_library (Search *self)
{
  gboolean has_asked = self->has_asked;

  self->has_asked = TRUE;
  return !has_asked && try_asking (self, TRUE);
}

/* One change that fits alone is the smallest answer, and a descent may pass it by. Flushing
 * everywhere may even fit, with other changes that undo it in places. */
static void
try_lone_changes (Search *whole)
{
  Search self = *whole;
  gboolean flushes = FALSE;

  for (guint i = 0; i < whole->best->count; i++)
    flushes |= whole->best->changes[i].ways[ULP_ASPECT_FLUSH];
  if (is_over (whole) && !flushes)
    return;
  self.takes_only_perfect = TRUE;
  self.best = ulp_hypothesis_new (self.sites, whole->best->oracle);
  self.score = ulp_sample_score (self.sample, self.best);
  if (try_flushing_lines (&self)
      || (!is_over (whole) && (try_single_changes (&self) || try_groupings (&self))))
    adopt (whole, &self.best, self.score);
  g_free (self.best);
}

/* Whenever a step helps, the cheaper ones are tried again. */
static void
descend (Search *self)
{
  static gboolean (*const steps[]) (Search *)
      = { try_sweeping_changes, try_asking_about_library, try_flushing_lines, try_single_changes,
          try_groupings };

  self->has_asked = FALSE;
  self->score = score_answered (self, self->best);
  while (try_sweeping_changes (self))
    continue;
  try_lone_changes (self);
  for (gsize step = 0; step < G_N_ELEMENTS (steps) && !is_over (self);)
    step = steps[step](self) ? 0 : step + 1;
  self->score = score_answered (self, self->best);
}

/* Undoes the changes that the sample does not need. Where it all fits, an idle fusion does no
 * harm, and may be needed by an element outside it; in the last round that goes for any change. */
static void
prune (Search *self)
{
  uint64_t slack = self->score.wrong > 0 ? LEAST_GAIN - 1 : 0;

  for (guint i = 0; i < self->best->count; i++)
    for (guint aspect = 0; aspect < ULP_N_ASPECTS; aspect++)
      {
        gboolean stays = slack == 0
                         && (aspect == ULP_ASPECT_FUSION || aspect == ULP_ASPECT_INNER_FUSION
                             || self->round == MOST_ROUNDS - 1);

        if (self->best->changes[i].ways[aspect] == 0 || stays)
          continue;

        g_autofree UlpHypothesis *candidate = ulp_hypothesis_copy (self->best);
        candidate->changes[i].ways[aspect] = 0;

        UlpScore score = ulp_sample_score (self->sample, candidate);
        if (score.wrong <= self->score.wrong + slack)
          adopt (self, &candidate, score);
      }
}

/* Correctly rounded calls of literals were not folded, if the device's library gives the same. The
 * first turn is for all functions, so that the device is asked once. */
static void
doubt_folding (Search *self)
{
  for (int function = ULP_N_FUNCTIONS; function >= 0; function--)
    {
      g_autofree UlpHypothesis *candidate = ulp_hypothesis_copy (self->best);

      EACH_SITE (site, self->sites)
      {
        guint8 *method = &candidate->changes[site->number].ways[ULP_ASPECT_METHOD];

        if (site->is_literal && (function == ULP_N_FUNCTIONS || ulp_site_is (site, function))
            && *method == ULP_METHOD_CORRECTLY_ROUNDED
            && ulp_site_offers (site, ULP_ASPECT_METHOD, ULP_METHOD_ASKED))
          *method = ULP_METHOD_ASKED;
      }
      if (ulp_hypothesis_equal (candidate, self->best)
          || !ulp_oracle_is_present (candidate->oracle))
        continue;

      UlpScore score = score_answered (self, candidate);
      if (score.wrong <= self->score.wrong)
        adopt (self, &candidate, score);
    }
}

static GBytes *
replay_answered (const UlpReplayer *replayer, const UlpHypothesis *hypothesis)
{
  GBytes *values = NULL;
  int asked = 0;

  ulp_oracle_forget (hypothesis->oracle);
  do
    {
      g_clear_pointer (&values, g_bytes_unref);
      values = ulp_replay (replayer, hypothesis, NULL);
    }
  while (asked++ < MOST_QUESTIONS && ulp_oracle_ask (hypothesis->oracle));
  return values;
}

static GBytes *
replay_model (const UlpReplayer *replayer, const UlpModel *model)
{
  g_autoptr (GBytes) first = replay_answered (replayer, model->parts[0]);

  if (first == NULL || model->parts[1] == NULL)
    return g_steal_pointer (&first);

  g_autoptr (GBytes) second = replay_answered (replayer, model->parts[1]);
  if (second == NULL)
    return NULL;

  gsize length, size = ulp_dtypes[replayer->dtype].size;
  guint8 *merged = g_bytes_unref_to_data (g_steal_pointer (&first), &length);
  for (uint64_t i = 0; i < replayer->count; i++)
    if (ulp_split_get_part (model->split, replayer, i) == 1)
      memcpy (merged + i * size, (const guint8 *) g_bytes_get_data (second, NULL) + i * size, size);
  return g_bytes_new_take (merged, length);
}

/* Takes what @model holds. */
static UlpFit
confirm (const UlpReplayer *replayer, UlpModel model, GBytes *target)
{
  UlpFit fit = { model, replay_model (replayer, &model), G_MAXUINT64 };
  uint64_t changed = 0, confirmed = 0, refuted = 0;

  if (fit.values == NULL)
    return fit;

  UlpElements wanted = ulp_elements (replayer->dtype, target),
              found = ulp_elements (replayer->dtype, fit.values),
              plain = ulp_elements (replayer->dtype, replayer->plain);
  fit.wrong = 0;
  if (!g_bytes_equal (target, fit.values))
    for (uint64_t i = 0; i < replayer->count; i++)
      {
        gboolean is_wrong = ulp_elements_differ (found, wanted, i),
                 is_changed = ulp_elements_differ (found, plain, i);

        fit.wrong += is_wrong;
        changed += is_changed;
        confirmed += is_changed && !is_wrong;
        refuted += is_changed && !ulp_elements_differ (plain, wanted, i);
      }
  fit.is_credible = fit.wrong == 0 || changed == 0
                    || (confirmed >= MAX (LEAST_CONFIRMED, CONFIRMED_PER_REFUTED * refuted)
                        && 2 * confirmed >= changed);
  return fit;
}

static void
swap_fits (UlpFit *a, UlpFit *b)
{
  UlpFit first = *a;

  *a = *b;
  *b = first;
}

/* A hypothesis that gives all the sample's elements in one part, or NULL. */
static UlpHypothesis *
fit_part (const Search *whole, UlpSplit split, guint part)
{
  Search self = *whole;

  ulp_sample_restrict (self.sample, split, part);
  self.best = ulp_hypothesis_new (self.sites, whole->best->oracle);
  self.score = ulp_sample_score (self.sample, self.best);
  while (try_sweeping_changes (&self))
    continue;
  if (self.score.wrong == 0)
    prune (&self);
  else
    g_clear_pointer (&self.best, g_free);
  ulp_sample_restrict (self.sample, (UlpSplit){ 0 }, 0);
  return self.best;
}

/* Two hypotheses have twice the freedom, so they must give every element. */
static void
try_splits (const Search *self, const UlpReplayer *replayer, GBytes *target, UlpFit *best)
{
  g_autoptr (GArray) splits = ulp_list_splits (self->sites->program->launch);

  for (guint i = 0; i < splits->len && best->wrong >= LEAST_CONFIRMED; i++)
    {
      UlpModel model = { .split = g_array_index (splits, UlpSplit, i) };

      if ((model.parts[0] = fit_part (self, model.split, 0)) == NULL)
        continue;
      model.parts[1] = fit_part (self, model.split, 1);

      g_auto (UlpFit) fit = model.parts[1] != NULL ? confirm (replayer, model, target)
                                                   : (UlpFit){ model, .wrong = 1 };
      if (fit.wrong == 0)
        swap_fits (best, &fit);
    }
}

/* FALSE if there is no point in another round. */
static gboolean
confirm_best (Search *self, const UlpReplayer *replayer, GBytes *target, UlpFit *best)
{
  prune (self);
  doubt_folding (self);
  if (ulp_hypothesis_equal (self->best, best->model.parts[0]))
    return FALSE;

  g_auto (UlpFit) fit
      = confirm (replayer, (UlpModel){ { ulp_hypothesis_copy (self->best) } }, target);
  if (fit.values == NULL)
    return FALSE;
  swap_fits (best, &fit);

  /* More elements would not help with those that the sample has. */
  return self->score.wrong == 0;
}

UlpFit
ulp_search (const UlpReplayer *replayer, UlpOracle *oracle, GBytes *target)
{
  Search self = { replayer->sites, .best = ulp_hypothesis_new (replayer->sites, oracle),
                  .deadline = g_get_monotonic_time () + (gint64) SECONDS * G_USEC_PER_SEC };
  UlpFit best = confirm (replayer, (UlpModel){ { ulp_hypothesis_copy (self.best) } }, target);
  g_autoptr (UlpSample) sample = self.sample = ulp_sample_new (replayer, target);

  for (; self.round < MOST_ROUNDS && best.wrong > 0; self.round++)
    {
      ulp_sample_extend (sample, best.values);
      descend (&self);
      if (!confirm_best (&self, replayer, target, &best))
        break;
    }
  try_splits (&self, replayer, target, &best);
  if (best.wrong > 0 && ulp_oracle_may_approximate (oracle) && try_asking (&self, FALSE))
    {
      descend (&self);
      confirm_best (&self, replayer, target, &best);
    }
  g_free (self.best);
  return best;
}

void
ulp_fit_clear (UlpFit *self)
{
  ulp_model_clear (&self->model);
  g_clear_pointer (&self->values, g_bytes_unref);
}
