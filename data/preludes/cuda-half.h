/* What storage in 16 bits needs of cuda_fp16.h and cuda_bf16.h, after half.h. */
ULP_HALF_TYPE (__half, half);
ULP_HALF_TYPE (__nv_bfloat16, bfloat);

/* clang-format off */
#define ULP_HALF_FUNCTIONS(T, word) \
  struct alignas (4) T##2 { T x, y; }; \
  ULP_FUNCTION T __float2##word (float x) { return x; } \
  ULP_FUNCTION T __float2##word##_rn (float x) { return x; } \
  ULP_FUNCTION T __double2##word (double x) { return x; } \
  ULP_FUNCTION float __##word##2float (T x) { return x; } \
  ULP_FUNCTION T##2 __floats2##word##2_rn (float x, float y) { return { T (x), T (y) }; } \
  ULP_FUNCTION T##2 __float2##word##2_rn (float x) { return { T (x), T (x) }; } \
  ULP_FUNCTION T##2 __float22##word##2_rn (float2 v) { return { T (v.x), T (v.y) }; } \
  ULP_FUNCTION T##2 __halves2##word##2 (T x, T y) { return { x, y }; } \
  ULP_FUNCTION float2 __##word##22float2 (T##2 v) { return make_float2 (v.x, v.y); } \
  ULP_FUNCTION float __low2float (T##2 v) { return v.x; } \
  ULP_FUNCTION float __high2float (T##2 v) { return v.y; } \
  ULP_FUNCTION T __hadd (T a, T b) { return a + b; } \
  ULP_FUNCTION T __hsub (T a, T b) { return a - b; } \
  ULP_FUNCTION T __hmul (T a, T b) { return a * b; } \
  ULP_FUNCTION T __hneg (T a) { return -a; } \
  ULP_FUNCTION T##2 __hadd2 (T##2 a, T##2 b) { return { a.x + b.x, a.y + b.y }; } \
  ULP_FUNCTION T##2 __hsub2 (T##2 a, T##2 b) { return { a.x - b.x, a.y - b.y }; } \
  ULP_FUNCTION T##2 __hmul2 (T##2 a, T##2 b) { return { a.x * b.x, a.y * b.y }; }
ULP_HALF_FUNCTIONS (__half, half)
ULP_HALF_FUNCTIONS (__nv_bfloat16, bfloat16)
/* clang-format on */

typedef __half half;
typedef __half2 half2;
typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;
