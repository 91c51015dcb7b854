/* The input's size chooses the type that the text is given, and the count that is expected. */
#include "array/digits.h"
#include "fuzz.h"

gboolean
fuzz_one (const uint8_t *data, size_t size, GError **error)
{
  g_autoptr (UlpSource) source = fuzz_source_new (data, size);
  g_autoptr (UlpPrintout) printout = ulp_printout_read (source, size % 5, error);
  UlpDigits digits = { 0 };

  if (printout == NULL)
    return FALSE;

  UlpDtype dtype = size % 2 == 0 ? ulp_digits_infer_dtype (printout) : size / 2 % ULP_N_DTYPES;
  g_autoptr (UlpArray) values = ulp_printout_convert (printout, dtype, error);
  g_autoptr (UlpArray) other
      = size % 3 == 0 ? ulp_array_new_filled (dtype, &printout->shape, 1) : NULL;
  return fuzz_read_array (values, error)
         && ulp_digits_judge (&digits, printout, values, other, error);
}
