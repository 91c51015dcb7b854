/* CUDA's vector types, for compilers that lack them. As in CUDA, they have no operators. */
#define ULP_VECTORS(name, T)                                                                       \
  struct name##1                                                                                   \
  {                                                                                                \
    T x;                                                                                           \
  };                                                                                               \
  struct alignas (2 * sizeof (T)) name##2                                                          \
  {                                                                                                \
    T x, y;                                                                                        \
  };                                                                                               \
  struct name##3                                                                                   \
  {                                                                                                \
    T x, y, z;                                                                                     \
  };                                                                                               \
  struct alignas (sizeof (T) < 8 ? 4 * sizeof (T) : 16) name##4                                    \
  {                                                                                                \
    T x, y, z, w;                                                                                  \
  };                                                                                               \
  ULP_FUNCTION name##2 make_##name##2(T x, T y)                                                    \
  {                                                                                                \
    return { x, y };                                                                               \
  }                                                                                                \
  ULP_FUNCTION name##3 make_##name##3(T x, T y, T z)                                               \
  {                                                                                                \
    return { x, y, z };                                                                            \
  }                                                                                                \
  ULP_FUNCTION name##4 make_##name##4(T x, T y, T z, T w)                                          \
  {                                                                                                \
    return { x, y, z, w };                                                                         \
  }
ULP_VECTORS (char, signed char)
ULP_VECTORS (uchar, unsigned char)
ULP_VECTORS (short, short)
ULP_VECTORS (ushort, unsigned short)
ULP_VECTORS (int, int)
ULP_VECTORS (uint, unsigned)
ULP_VECTORS (long, long)
ULP_VECTORS (ulong, unsigned long)
ULP_VECTORS (longlong, long long)
ULP_VECTORS (ulonglong, unsigned long long)
ULP_VECTORS (float, float)
ULP_VECTORS (double, double)

typedef uint3 dim3;
