/* A 16-bit float as a type. Arithmetic is done in float and rounded at each step, and never fused.
 */
#define ULP_HALF_TYPE(Name, format)                                                                \
  struct Name                                                                                      \
  {                                                                                                \
    typedef Name ulp_half_type;                                                                    \
    unsigned short ulp_bits;                                                                       \
    Name () = default;                                                                             \
    ULP_INLINE Name (double x)                                                                     \
    {                                                                                              \
      ulp_store_##format (x, &ulp_bits);                                                           \
    }                                                                                              \
    ULP_INLINE operator float () const                                                             \
    {                                                                                              \
      return ulp_load_##format (&ulp_bits);                                                        \
    }                                                                                              \
  }

/* clang-format off */
#define ULP_HALF_OPERATOR(op) \
  template <class H> ULP_FUNCTION typename H::ulp_half_type operator op (H a, H b) \
  { \
    return (float) a op (float) b; \
  } \
  template <class H> ULP_FUNCTION H &operator op##= (H &a, typename H::ulp_half_type b) \
  { \
    return a = a op b; \
  }
ULP_HALF_OPERATOR (+) ULP_HALF_OPERATOR (-) ULP_HALF_OPERATOR (*) ULP_HALF_OPERATOR (/)
template <class H> ULP_FUNCTION typename H::ulp_half_type operator- (H a) { return -(float) a; }
/* clang-format on */
