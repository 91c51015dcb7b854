/* How the other preludes mark their functions for NVRTC, where all is device code. */
#define ULP_INLINE __forceinline__
#define ULP_FUNCTION static ULP_INLINE

template <class To, class From>
ULP_FUNCTION To
ulp_same_bits (From x)
{
  To y;

  static_assert (sizeof x == sizeof y, "the two types must have one size");
  return memcpy (&y, &x, sizeof y), y;
}
