/* What a kernel of either dialect needs to be C++ for a CPU. */
#include <math.h>
#include <stdio.h>

typedef unsigned short ulp_float16, ulp_bfloat16, ulp_uint16;
typedef float ulp_float32;
typedef double ulp_float64;
typedef signed char ulp_int8;
typedef short ulp_int16;
typedef int ulp_int32;
typedef long ulp_int64;
typedef unsigned char ulp_uint8;
typedef unsigned ulp_uint32;
typedef unsigned long ulp_uint64;

#define ULP_INLINE inline __attribute__ ((always_inline))

/* The compiler keeps this in registers within the loop, which it can then vectorise. */
struct ulp_work_item
{
  ulp_int32 local_id[3], group_id[3], local_size[3], groups[3];
};
static __thread ulp_work_item ulp_item __attribute__ ((tls_model ("initial-exec")));

/* 1 for a floating type, 2 for an integer type, 0 for a struct. */
template <class T> struct ulp_kind
{
  enum
  {
    value = __is_class(T) ? 0 : 2
  };
};
template <> struct ulp_kind<float>
{
  enum
  {
    value = 1
  };
};
template <> struct ulp_kind<double>
{
  enum
  {
    value = 1
  };
};
template <class T> struct ulp_kind<const T> : ulp_kind<T>
{
};

/* GPUs take an argument's bits as they come. Here a wrong type is caught instead. */
template <class Given, class Taken> struct ulp_fits
{
  static_assert (ulp_kind<Taken>::value == 0
                     || (sizeof (Given) == sizeof (Taken)
                         && +ulp_kind<Given>::value == +ulp_kind<Taken>::value),
                 "an argument has another type in the case than in the kernel");
};

template <class Given> struct ulp_value
{
  Given value;
  ULP_INLINE ulp_value (const void *bytes)
  {
    __builtin_memcpy (&value, bytes, sizeof value);
  }
  template <class Taken> ULP_INLINE operator Taken () const
  {
    return (void) ulp_fits<Given, Taken> (), (Taken) value;
  }
};

template <class Given> struct ulp_buffer
{
  const void *address;
  ULP_INLINE ulp_buffer (const void *elements) : address (elements)
  {
  }
  template <class Taken> ULP_INLINE operator Taken * () const
  {
    return (void) ulp_fits<Given, Taken> (), (Taken *) address;
  }
};

static ULP_INLINE bool
ulp_enter_block (const ulp_uint64 *grid, const ulp_uint64 *block, ulp_uint64 number)
{
  for (int axis = 0; axis < 3; axis++)
    {
      ulp_item.local_size[axis] = block[axis];
      ulp_item.groups[axis] = grid[axis] / block[axis];
      ulp_item.group_id[axis] = number % ulp_item.groups[axis];
      number /= ulp_item.groups[axis];
    }
  return true;
}

#define ULP_ENTRY                                                                                  \
  extern "C" __attribute__ ((visibility ("default"))) void ulpscope_entry (                        \
      const void *const *ulp_arguments, const ulp_uint64 *ulp_grid, const ulp_uint64 *ulp_block,   \
      ulp_uint64 ulp_next, ulp_uint64 ulp_end)

#define ULP_ALONG(axis)                                                                            \
  for (ulp_int32 ulp_i##axis = 0, ulp_n##axis = ulp_item.local_size[axis];                         \
       ulp_i##axis < ulp_n##axis; ulp_i##axis++)                                                   \
    if (ulp_item.local_id[axis] = ulp_i##axis, true)

#define ULP_EACH_WORK_ITEM                                                                         \
  for (; ulp_next < ulp_end && ulp_enter_block (ulp_grid, ulp_block, ulp_next); ulp_next++)        \
  ULP_ALONG (2) ULP_ALONG (1) ULP_ALONG (0)

#define ULP_MIN_MAX(T)                                                                             \
  static ULP_INLINE T min (T a, T b)                                                               \
  {                                                                                                \
    return b < a ? b : a;                                                                          \
  }                                                                                                \
  static ULP_INLINE T max (T a, T b)                                                               \
  {                                                                                                \
    return a < b ? b : a;                                                                          \
  }
ULP_MIN_MAX (int)
ULP_MIN_MAX (unsigned)
ULP_MIN_MAX (long)
ULP_MIN_MAX (unsigned long)

#define ULP_FLOAT_EXTRAS(T)                                                                        \
  static ULP_INLINE T min (T a, T b)                                                               \
  {                                                                                                \
    return fmin (a, b);                                                                            \
  }                                                                                                \
  static ULP_INLINE T max (T a, T b)                                                               \
  {                                                                                                \
    return fmax (a, b);                                                                            \
  }                                                                                                \
  static ULP_INLINE T rsqrt (T x)                                                                  \
  {                                                                                                \
    return 1 / sqrt (x);                                                                           \
  }
ULP_FLOAT_EXTRAS (float)
ULP_FLOAT_EXTRAS (double)
