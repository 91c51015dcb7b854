#include "explain/account.h"

void
ulp_account_clear (UlpAccount *self)
{
  g_free (self->name);
  g_free (self->label);
  g_clear_pointer (&self->values, g_bytes_unref);
  ulp_oracle_free (self->oracle);
  ulp_replayer_unref (self->replayer);
  ulp_launch_unref (self->launch);
  ulp_model_clear (&self->model);
  g_free (self->standings);
  g_clear_pointer (&self->causes, g_ptr_array_unref);
}

void
ulp_account_take_fit (UlpAccount *self, const UlpFit *fit, GBytes *target)
{
  GBytes *replayed = fit->is_credible ? fit->values : self->replayer->plain;
  UlpElements found = ulp_elements (self->dtype, replayed),
              wanted = ulp_elements (self->dtype, target);

  ulp_model_clear (&self->model);
  self->model = fit->is_credible
                    ? ulp_model_copy (&fit->model)
                    : (UlpModel){ { ulp_hypothesis_new (self->replayer->sites, self->oracle) } };
  self->is_bit_for_bit = g_bytes_equal (replayed, target);
  self->replayed = self->count;
  memset (self->standings, ULP_STANDING_REPLAYED, self->count);
  EACH_ELEMENT (i, self->is_bit_for_bit ? 0 : self->count)
    if (ulp_elements_differ (found, wanted, i))
      {
        self->standings[i] = ULP_STANDING_OPEN;
        self->replayed--;
      }
}

static gboolean
has_open (const UlpAccount *self, const guint8 *wanted)
{
  EACH_ELEMENT (i, self->replayed < self->count ? self->count : 0)
    if (wanted[i] != 0 && self->standings[i] == ULP_STANDING_OPEN)
      return TRUE;
  return FALSE;
}

void
ulp_account_settle (UlpAccount *self, UlpBench *bench, const guint8 *wanted)
{
  self->oracle = ulp_oracle_new (bench, self->result, self->replayer->sites);

  g_auto (UlpFit) fit = ulp_search (self->replayer, self->oracle, self->values);
  ulp_account_take_fit (self, &fit, self->values);
  if (!has_open (self, wanted))
    return;
  if (ulp_bench_find_device (bench, self->result) != NULL)
    ulp_account_rebuild (self, bench);
  else
    ulp_account_bound (self, fit.model.parts[0]);
}
