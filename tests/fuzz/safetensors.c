/* A .safetensors file, with each of its tensors. */
#include "fuzz.h"

gboolean
fuzz_one (const uint8_t *data, size_t size, GError **error)
{
  g_autoptr (UlpSource) source = fuzz_source_new (data, size);
  g_autoptr (UlpContainer) container = ulp_safetensors_open (source, error);

  return fuzz_read_members (container, error);
}
