/* The parts of the C++ library that device code uses, for compilers that have none. */
namespace std
{
/* clang-format off */
using ::size_t, ::ptrdiff_t, ::int8_t, ::int16_t, ::int32_t, ::int64_t, ::uint8_t, ::uint16_t,
    ::uint32_t, ::uint64_t, ::printf, ::abs, ::fabs, ::sqrt, ::cbrt, ::floor, ::ceil, ::trunc, ::rint,
    ::nearbyint, ::round, ::exp, ::exp2, ::expm1, ::log, ::log2, ::log10, ::log1p, ::sin, ::cos, ::tan,
    ::asin, ::acos, ::atan, ::atan2, ::sinh, ::cosh, ::tanh, ::asinh, ::acosh, ::atanh, ::erf, ::erfc,
    ::tgamma, ::lgamma, ::fmin, ::fmax, ::copysign, ::pow, ::hypot, ::fmod, ::remainder, ::fma,
    ::ldexp, ::frexp, ::modf, ::isnan, ::isinf, ::isfinite, ::signbit;

template <class T> constexpr ULP_INLINE const T &min (const T &a, const T &b) { return b < a ? b : a; }
template <class T> constexpr ULP_INLINE const T &max (const T &a, const T &b) { return a < b ? b : a; }

template <class T> struct numeric_limits;
#define ULP_LIMITS(T, least, most, bottom, step, endless) \
  template <> struct numeric_limits<T> \
  { \
    static constexpr ULP_INLINE T min () { return least; } \
    static constexpr ULP_INLINE T max () { return most; } \
    static constexpr ULP_INLINE T lowest () { return bottom; } \
    static constexpr ULP_INLINE T epsilon () { return step; } \
    static constexpr ULP_INLINE T infinity () { return endless; } \
    static ULP_INLINE T quiet_NaN () { return (T) NAN; } \
  };
ULP_LIMITS (float, FLT_MIN, FLT_MAX, -FLT_MAX, FLT_EPSILON, INFINITY)
ULP_LIMITS (double, DBL_MIN, DBL_MAX, -DBL_MAX, DBL_EPSILON, INFINITY)
ULP_LIMITS (int, INT_MIN, INT_MAX, INT_MIN, 0, 0)
ULP_LIMITS (unsigned, 0, UINT_MAX, 0, 0, 0)
/* clang-format on */
}
