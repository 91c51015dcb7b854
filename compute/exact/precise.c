/* The domain of Arb's balls, at a precision that rises until each rounding is decided. */
#include "exact/domains.h"
#include "exact/number.h"

#include <math.h>

/* A tie at zero in float64 must be narrower than 2^-1274. Nothing is assumed with fewer bits,
 * since more might decide it. */
enum
{
  FIRST_BITS = 128,
  TIE_BITS = 1536,
  LAST_BITS = 8192
};

static UlpNumberContext
make_context (const UlpDomain *self, UlpDtype dtype)
{
  ulp_number_prepare_thread ();
  return (UlpNumberContext){ self->precision, dtype, self->precision >= TIE_BITS };
}

/* Gives FALSE where the result is only a guess. */
static gboolean
decide (UlpNumberContext *context, const UlpInstruction *instruction,
        const UlpNumber *const *operands, uint64_t *result)
{
  float residual;

  if (instruction->op == ULP_OP_TO_INTEGER)
    return ulp_number_to_integer (operands[0], instruction, result);
  if (instruction->op == ULP_OP_TO_BITS)
    {
      *result = ulp_number_round (context, operands[0], &residual);
      return !isnan (residual);
    }

  guint possible = ulp_number_compare (context, operands[0], operands[1]),
        true_for = possible & instruction->outcomes;
  if (true_for == 0 || true_for == possible)
    {
      *result = true_for != 0;
      return TRUE;
    }

  int order = arf_cmp (arb_midref (operands[0]->ball), arb_midref (operands[1]->ball));
  *result = (instruction->outcomes
             & (order < 0   ? ULP_IF_LESS
                : order > 0 ? ULP_IF_GREATER
                            : ULP_IF_EQUAL))
            != 0;
  return FALSE;
}

static void
convert (const UlpInstruction *instruction, UlpNumber *result, uint64_t bits)
{
  if (instruction->op == ULP_OP_FROM_INTEGER)
    ulp_number_set_integer (result, instruction->from, bits);
  else
    ulp_number_set_double (
        result,
        ulp_dtype_to_double (instruction->dtype, bits & ulp_dtype_mask (instruction->dtype)));
}

static void
compute (const UlpDomain *self, const UlpInstruction *instruction, UlpLanes *lanes, UlpPlane result,
         const UlpPlane *operands)
{
  const UlpNumberContext fresh = make_context (self, instruction->dtype);

  for (guint lane = 0; lane < lanes->count; lane++)
    {
      UlpNumberContext context = fresh;
      const UlpNumber *numbers[3];

      if (!lanes->active[lane])
        continue;
      if (instruction->op == ULP_OP_FROM_BITS || instruction->op == ULP_OP_FROM_INTEGER)
        {
          convert (instruction, ulp_domain_get_number (self, result, lane),
                   *ulp_plane_get_word (operands[0], lane));
          continue;
        }
      for (int i = 0; i < 3; i++)
        numbers[i] = ulp_domain_get_number (self, operands[i], lane);
      if (instruction->op == ULP_OP_REAL)
        ulp_number_apply (&context, instruction->function,
                          ulp_domain_get_number (self, result, lane), numbers);
      else if (!decide (&context, instruction, numbers, ulp_plane_get_word (result, lane)))
        ulp_lanes_doubt (lanes, lane);
      lanes->tied[lane] |= context.has_assumed_tie;
    }
}

static void
round_numbers (const UlpDomain *self, UlpDtype dtype, UlpLanes *lanes, UlpPlane numbers,
               uint64_t *bits, float *residuals)
{
  for (guint lane = 0; lane < lanes->count; lane++)
    if (lanes->active[lane])
      {
        UlpNumberContext context = make_context (self, dtype);

        bits[lane] = ulp_number_round (&context, ulp_domain_get_number (self, numbers, lane),
                                       &residuals[lane]);
        lanes->tied[lane] |= context.has_assumed_tie;
      }
}

static void
copy (void *to, const void *from)
{
  ulp_number_set (to, from);
}

static void
clear (void *number)
{
  ulp_number_clear (number);
}

const UlpDomain ulp_precise_domains[ULP_N_PRECISE_DOMAINS] = {
  { sizeof (UlpNumber), FIRST_BITS, compute, round_numbers, copy, clear },
  { sizeof (UlpNumber), TIE_BITS, compute, round_numbers, copy, clear },
  { sizeof (UlpNumber), LAST_BITS, compute, round_numbers, copy, clear },
};
