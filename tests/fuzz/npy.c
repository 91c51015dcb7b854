/* An .npy file. The input's size chooses whether a type is given for it. */
#include "array/npy.h"
#include "fuzz.h"

gboolean
fuzz_one (const uint8_t *data, size_t size, GError **error)
{
  g_autoptr (UlpSource) source = fuzz_source_new (data, size);
  g_autoptr (UlpArray) array
      = ulp_npy_read (source, size % 2 == 0 ? &(UlpEncoding){ ULP_BFLOAT16 } : NULL, error);

  return fuzz_read_array (array, error);
}
