/* The types of cuComplex.h, and its sums and products. */
typedef float2 cuFloatComplex, cuComplex;
typedef double2 cuDoubleComplex;

/* clang-format off */
#define ULP_COMPLEX(T, Name, f) \
  ULP_FUNCTION Name make_##Name (T x, T y) { return make_##T##2 (x, y); } \
  ULP_FUNCTION T cuCreal##f (Name a) { return a.x; } \
  ULP_FUNCTION T cuCimag##f (Name a) { return a.y; } \
  ULP_FUNCTION Name cuConj##f (Name a) { return make_##Name (a.x, -a.y); } \
  ULP_FUNCTION Name cuCadd##f (Name a, Name b) { return make_##Name (a.x + b.x, a.y + b.y); } \
  ULP_FUNCTION Name cuCsub##f (Name a, Name b) { return make_##Name (a.x - b.x, a.y - b.y); } \
  ULP_FUNCTION Name cuCmul##f (Name a, Name b) \
  { \
    return make_##Name (a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); \
  }
ULP_COMPLEX (float, cuFloatComplex, f)
ULP_COMPLEX (double, cuDoubleComplex, )
/* clang-format on */
#define make_cuComplex make_cuFloatComplex
