/* OpenCL C's half, after half.h and any opencl-vectors.h. */
namespace ulp_opencl
{
ULP_HALF_TYPE (half, half);
using ::operator+, ::operator-, ::operator*, ::operator/;
using ::operator+=, ::operator-=, ::operator*=, ::operator/=;

/* clang-format off */
ULP_FUNCTION float vload_half (size_t at, const half *place) { return place[at]; }
ULP_FUNCTION void vstore_half (double x, size_t at, half *place) { place[at] = x; }
ULP_FUNCTION void vstore_half_rte (double x, size_t at, half *place) { place[at] = x; }

#ifdef ULP_LIFT
#define ULP_HALF_ACCESS(N) \
  ULP_FUNCTION float##N vload_half##N (size_t at, const half *place) \
  { \
    ULP_RETURN_EACH (float##N, place[N * at + i]); \
  } \
  template <class V> ULP_FUNCTION void vstore_half##N (V a, size_t at, half *place) \
  { \
    ULP_EACH (i, N) place[N * at + i] = a[i]; \
  } \
  template <class V> ULP_FUNCTION void vstore_half##N##_rte (V a, size_t at, half *place) \
  { \
    vstore_half##N (a, at, place); \
  }
ULP_HALF_ACCESS (2) ULP_HALF_ACCESS (3) ULP_HALF_ACCESS (4) ULP_HALF_ACCESS (8) ULP_HALF_ACCESS (16)
#endif
/* clang-format on */
}
