/* Built-in functions that convert, choose, compare, and work on bits. */
#include "ptx/builtins.h"

static UlpRef
read_top_bit (UlpBuiltinCall *call, guint i)
{
  UlpDtype dtype = ulp_dtype_of_size (ulp_dtypes[call->signature.types[i].dtype].size);

  return ulp_emit_with (call->builder, ULP_OP_SHIFT_RIGHT, dtype, ulp_call_read (call, i),
                        8 * ulp_dtypes[dtype].size - 1);
}

/* A scalar chooses by being other than 0, and a vector by its top bits. */
static void
lower_select (UlpBuiltinCall *call, int unused)
{
  UlpRef takes_second
      = call->components > 1
            ? read_top_bit (call, 2)
            : ulp_emit_compare (call->builder, ULP_UINT64, ulp_call_read (call, 2), ULP_IF_GREATER,
                                ulp_emit_constant (call->builder, 0));
  UlpRef first = ulp_call_read (call, 0), second = ulp_call_read (call, 1);

  ulp_call_give (call, call->dtype,
                 ulp_emit_select (call->builder, call->dtype, takes_second, second, first));
}

static void
lower_quantifier (UlpBuiltinCall *call, int wants_all)
{
  UlpBuiltinCall each = *call;
  UlpRef truth = ulp_emit_constant (call->builder, (uint64_t) wants_all);

  if (call->component > 0)
    return;
  for (; each.component < call->components; each.component++)
    truth = ulp_emit_integer (call->builder, wants_all ? ULP_OP_AND : ULP_OP_OR, ULP_UINT32, truth,
                              read_top_bit (&each, 0));
  ulp_call_give (call, ULP_INT32, truth);
}

/* The names are listed so that each one's place is its set of outcomes. */
static void
lower_relation (UlpBuiltinCall *call, int outcomes)
{
  UlpRef a = ulp_call_read (call, 0), b = ulp_call_read (call, 1);

  ulp_call_give_truth (call, ulp_emit_compare (call->builder, call->dtype, a, (guint) outcomes, b));
}

static void
lower_high_product (UlpBuiltinCall *call, int unused)
{
  UlpRef a = ulp_call_read (call, 0), b = ulp_call_read (call, 1);

  ulp_call_give (call, call->dtype,
                 ulp_emit_integer (call->builder, ULP_OP_MULTIPLY_HIGH, call->dtype, a, b));
}

static void
lower_rotate (UlpBuiltinCall *call, int unused)
{
  UlpBuilder *builder = call->builder;
  UlpDtype dtype = ulp_dtype_of_size (ulp_dtypes[call->dtype].size);
  uint64_t width = 8 * ulp_dtypes[dtype].size;
  UlpRef x = ulp_call_read (call, 0),
         left = ulp_emit_with (builder, ULP_OP_AND, dtype, ulp_call_read (call, 1), width - 1);
  UlpRef right = ulp_emit_integer (builder, ULP_OP_SUBTRACT, dtype,
                                   ulp_emit_constant (builder, width), left);
  UlpRef high = ulp_emit_integer (builder, ULP_OP_SHIFT_LEFT, dtype, x, left);

  ulp_call_give (
      call, call->dtype,
      ulp_emit_integer (builder, ULP_OP_OR, dtype, high,
                        ulp_emit_integer (builder, ULP_OP_SHIFT_RIGHT, dtype, x, right)));
}

/* The name is convert_TYPE[COUNT][_sat][_rtX]. A float saturates in any case. */
void
ulp_lower_conversion (UlpBuiltinCall *call, int to)
{
  static const UlpFunction to_whole[] = { ULP_FN_RINT, ULP_FN_CEIL, ULP_FN_FLOOR };
  static const char *const endings[] = { "_rte", "_rtp", "_rtn" };
  UlpRef value = ulp_call_read (call, 0);

  for (gsize i = 0; i < G_N_ELEMENTS (endings); i++)
    if (g_str_has_suffix (call->name, endings[i]) && ulp_dtype_is_float (call->dtype)
        && !ulp_dtype_is_float (to))
      value = ulp_emit_real (call->builder, to_whole[i], call->dtype, value, 0);
  if (strstr (call->name, "_sat") != NULL && !ulp_dtype_is_float (call->dtype))
    value = ulp_emit_saturate (call->builder, to, call->dtype, value);
  ulp_call_give (call, to, ulp_emit_cast (call->builder, to, call->dtype, value));
}

/* The preludes keep a 16-bit float as an integer: (place) loads it, and (value, place) stores it.
 */
static void
lower_short_float (UlpBuiltinCall *call, int is_bfloat)
{
  UlpDtype stored = is_bfloat ? ULP_BFLOAT16 : ULP_FLOAT16;
  UlpRef place = ulp_call_read (call, call->signature.count - 1);

  if (call->signature.count == 2)
    ulp_emit_store (call->builder, stored, place, 0, ulp_call_read_as (call, 0, stored));
  else
    ulp_call_give (call, ULP_FLOAT32,
                   ulp_emit_cast (call->builder, ULP_FLOAT32, stored,
                                  ulp_emit_load (call->builder, stored, place, 0)));
}

const UlpBuiltin ulp_bit_builtins[] = {
  { "select", "nni", lower_select },
  { "any all", "i", lower_quantifier },
  { "- isless isequal islessequal isgreater islessgreater isgreaterequal isordered isunordered - - "
    "- - isnotequal",
    "ff", lower_relation },
  { "mul_hi", "ii", lower_high_product },
  { "rotate", "ii", lower_rotate },
  { "ulp_load_half ulp_load_bfloat", "p", lower_short_float },
  { "ulp_store_half ulp_store_bfloat", "fp", lower_short_float },
  { NULL },
};
