/* float16 and bfloat16 to and from their bits, in integer arithmetic that no flag changes. */
ULP_FUNCTION float
ulp_load_bfloat (const unsigned short *place)
{
  return ulp_same_bits<float> ((unsigned) *place << 16);
}

ULP_FUNCTION float
ulp_load_half (const unsigned short *place)
{
  unsigned sign = (*place & 0x8000u) << 16, size = *place & 0x7fffu;

  return ulp_same_bits<float> (sign
                               | (size < 0x400     ? ulp_same_bits<unsigned> (size * 0x1p-24f)
                                  : size >= 0x7c00 ? 0x7f800000 | size << 13
                                                   : (size << 13) + 0x38000000));
}

/* To the nearest, ties to even, with @FRACTION bits after the point. */
template <int FRACTION>
ULP_FUNCTION unsigned short
ulp_narrow (double x)
{
  const unsigned long long bits = ulp_same_bits<unsigned long long> (x), one = 1ull << 52;
  const int bias = (1 << (14 - FRACTION)) - 1, infinity = 0x8000 - (1 << FRACTION);
  const int sign = bits >> 48 & 0x8000, exponent = (int) (bits >> 52 & 0x7ff) - 1023 + bias;
  const int dropped = 52 - FRACTION + (exponent < 1 ? 1 - exponent : 0);

  if (exponent > 2 * bias)
    return sign | infinity | (bits << 1 > 0x7ffull << 53 ? 1 << (FRACTION - 1) : 0);
  if (dropped > 54)
    return sign;

  const unsigned long long digits = one | (bits & (one - 1));
  const int kept = (digits + (1ull << (dropped - 1)) - 1 + (digits >> dropped & 1)) >> dropped;
  return sign | (((exponent < 1 ? 0 : exponent - 1) << FRACTION) + kept);
}

ULP_FUNCTION void
ulp_store_half (double x, unsigned short *place)
{
  *place = ulp_narrow<10> (x);
}

ULP_FUNCTION void
ulp_store_bfloat (double x, unsigned short *place)
{
  *place = ulp_narrow<7> (x);
}
