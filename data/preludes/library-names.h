/* The functions of C's library, of one number and of two, that the engine knows. */
/* clang-format off */
#define ULP_LIBRARY_NAMES(F, G) \
  F (fabs) F (sqrt) F (cbrt) F (floor) F (ceil) F (trunc) F (rint) F (nearbyint) F (round) F (exp) \
  F (exp2) F (exp10) F (expm1) F (log) F (log2) F (log10) F (log1p) F (logb) F (sin) F (cos) F (tan) \
  F (asin) F (acos) F (atan) F (sinh) F (cosh) F (tanh) F (asinh) F (acosh) F (atanh) F (erf) \
  F (erfc) F (tgamma) F (lgamma) G (fmin) G (fmax) G (copysign) G (pow) G (atan2) G (hypot) G (fmod) \
  G (remainder) G (fdim)
/* clang-format on */
