/* CUDA's words for clang, with no toolkit. Functions are only declared: the engine knows each by
 * its mangled name, which also gives the types. */
#define __global__ __attribute__ ((global))
#define __device__ __attribute__ ((device))
#define __host__ __attribute__ ((host))
#define __shared__ __attribute__ ((shared))
#define __constant__ __attribute__ ((constant))
#define __forceinline__ inline
#define __align__(bytes) __attribute__ ((aligned (bytes)))
#define __launch_bounds__(...)

#define INFINITY __builtin_inff ()
#define NAN __builtin_nanf ("")

typedef __SIZE_TYPE__ size_t;

struct uint3
{
  unsigned x, y, z;
};
typedef uint3 dim3;

#define ULP_TRIPLE(name)                                                                           \
  (uint3{ (unsigned) __nvvm_read_ptx_sreg_##name##_x (),                                           \
          (unsigned) __nvvm_read_ptx_sreg_##name##_y (),                                           \
          (unsigned) __nvvm_read_ptx_sreg_##name##_z () })
#define threadIdx ULP_TRIPLE (tid)
#define blockIdx ULP_TRIPLE (ctaid)
#define blockDim ULP_TRIPLE (ntid)
#define gridDim ULP_TRIPLE (nctaid)
constexpr int warpSize = 32;

#define ULP_UNARY(name)                                                                            \
  __device__ float name##f (float);                                                                \
  __device__ float name (float);                                                                   \
  __device__ double name (double);                                                                 \
  template <class T> __device__ double name (T x)                                                  \
  {                                                                                                \
    return name ((double) x);                                                                      \
  }
#define ULP_BINARY(name)                                                                           \
  __device__ float name##f (float, float);                                                         \
  __device__ float name (float, float);                                                            \
  __device__ double name (double, double);                                                         \
  template <class A, class B> __device__ double name (A a, B b)                                    \
  {                                                                                                \
    return name ((double) a, (double) b);                                                          \
  }

/* clang-format off */
ULP_UNARY (fabs) ULP_UNARY (sqrt) ULP_UNARY (rsqrt) ULP_UNARY (cbrt) ULP_UNARY (floor)
ULP_UNARY (ceil) ULP_UNARY (trunc) ULP_UNARY (rint) ULP_UNARY (nearbyint) ULP_UNARY (round)
ULP_UNARY (exp) ULP_UNARY (exp2) ULP_UNARY (exp10) ULP_UNARY (expm1) ULP_UNARY (log)
ULP_UNARY (log2) ULP_UNARY (log10) ULP_UNARY (log1p) ULP_UNARY (logb) ULP_UNARY (sin)
ULP_UNARY (cos) ULP_UNARY (tan) ULP_UNARY (sinpi) ULP_UNARY (cospi) ULP_UNARY (asin)
ULP_UNARY (acos) ULP_UNARY (atan) ULP_UNARY (sinh) ULP_UNARY (cosh) ULP_UNARY (tanh)
ULP_UNARY (asinh) ULP_UNARY (acosh) ULP_UNARY (atanh) ULP_UNARY (erf) ULP_UNARY (erfc)
ULP_UNARY (tgamma) ULP_UNARY (lgamma)
ULP_BINARY (fmin) ULP_BINARY (fmax) ULP_BINARY (copysign) ULP_BINARY (pow) ULP_BINARY (atan2)
ULP_BINARY (hypot) ULP_BINARY (fmod) ULP_BINARY (remainder) ULP_BINARY (fdim)
/* clang-format on */

#define ULP_FOR_REAL(T, f)                                                                         \
  __device__ T fma##f (T, T, T), ldexp##f (T, int), scalbn##f (T, int), frexp##f (T, int *),       \
      modf##f (T, T *);                                                                            \
  __device__ void sincos##f (T, T *, T *);                                                         \
  __device__ bool isnan (T), isinf (T), isfinite (T), signbit (T);

#define ULP_FOR_NUMBER(T)                                                                          \
  __device__ T min (T, T), max (T, T), abs (T), atomicAdd (T *, T), atomicExch (T *, T);           \
  __device__ T __shfl_sync (unsigned, T, int, int = 32),                                           \
      __shfl_xor_sync (unsigned, T, int, int = 32);                                                \
  __device__ T __shfl_up_sync (unsigned, T, unsigned, int = 32),                                   \
      __shfl_down_sync (unsigned, T, unsigned, int = 32);

#define ULP_FOR_INTEGER(T)                                                                         \
  ULP_FOR_NUMBER (T)                                                                               \
  __device__ T atomicSub (T *, T), atomicMin (T *, T), atomicMax (T *, T), atomicCAS (T *, T, T);  \
  __device__ T atomicAnd (T *, T), atomicOr (T *, T), atomicXor (T *, T);

    /* clang-format off */
ULP_FOR_REAL (float, f) ULP_FOR_REAL (float, ) ULP_FOR_REAL (double, )
ULP_FOR_NUMBER (float) ULP_FOR_NUMBER (double)
ULP_FOR_INTEGER (int) ULP_FOR_INTEGER (long) ULP_FOR_INTEGER (long long)
ULP_FOR_INTEGER (unsigned) ULP_FOR_INTEGER (unsigned long) ULP_FOR_INTEGER (unsigned long long)
    /* clang-format on */

    template <class A, class B>
    __device__ auto min (A a, B b)
{
  return min ((decltype (a + b)) a, (decltype (a + b)) b);
}

template <class A, class B>
__device__ auto
max (A a, B b)
{
  return max ((decltype (a + b)) a, (decltype (a + b)) b);
}

__device__ float __expf (float), __exp10f (float), __logf (float), __log2f (float),
    __log10f (float);
__device__ float __sinf (float), __cosf (float), __tanf (float), __saturatef (float);
__device__ float __powf (float, float), __fdividef (float, float);
__device__ float __fadd_rn (float, float), __fsub_rn (float, float), __fmul_rn (float, float),
    __fdiv_rn (float, float);
__device__ double __dadd_rn (double, double), __dsub_rn (double, double),
    __dmul_rn (double, double), __ddiv_rn (double, double);
__device__ void __sincosf (float, float *, float *);

__device__ int __float_as_int (float);
__device__ unsigned __float_as_uint (float);
__device__ long long __double_as_longlong (double);
__device__ float __int_as_float (int), __uint_as_float (unsigned);
__device__ double __longlong_as_double (long long);

__device__ unsigned atomicInc (unsigned *, unsigned), atomicDec (unsigned *, unsigned);
__device__ unsigned __ballot_sync (unsigned, int);
__device__ int __any_sync (unsigned, int), __all_sync (unsigned, int);
__device__ void __syncwarp (unsigned = ~0u), __threadfence (), __threadfence_block ();

extern "C" __device__ int printf (const char *, ...);
