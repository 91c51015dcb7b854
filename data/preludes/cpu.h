/* What a kernel of either dialect needs to be C++ for a CPU. */

/* libstdc++'s Bessel functions and their like would double the time to compile. */
#define _GLIBCXX_BITS_SPECFUN_H 1

#include <assert.h>
#include <fenv.h>
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#pragma GCC diagnostic ignored "-Wattributes"
#pragma GCC diagnostic ignored "-Wpsabi"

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
#define ULP_FUNCTION static ULP_INLINE

/* A library with this model of storage has little room for it, so shared memory rules it out. */
#ifdef ULP_HAS_SHARED
#define ULP_STORAGE
#else
#define ULP_STORAGE __attribute__ ((tls_model ("initial-exec")))
#endif

/* The compiler keeps this in registers within the loop, which it can then vectorise. */
struct ulp_work_item
{
  ulp_int32 ulp_local_id[3], ulp_group_id[3], ulp_local_size[3], ulp_groups[3];
};
static __thread ulp_work_item ulp_item ULP_STORAGE;

/* The size of a floating type, the negative size of an integer type, and 0 for any other. */
template <class T> constexpr int ulp_kind = 0;
template <class T> constexpr int ulp_kind<const T> = ulp_kind<T>;
template <> constexpr int ulp_kind<float> = 4;
template <> constexpr int ulp_kind<double> = 8;
#define ULP_INTEGER_KIND(T)                                                                        \
  template <> constexpr int ulp_kind<signed T> = -(int) sizeof (T);                                \
  template <> constexpr int ulp_kind<unsigned T> = -(int) sizeof (T);
ULP_INTEGER_KIND (char)
ULP_INTEGER_KIND (short)
ULP_INTEGER_KIND (int)
ULP_INTEGER_KIND (long)
ULP_INTEGER_KIND (long long)

/* GPUs take an argument's bits as they come. Here a wrong type is caught instead. */
template <class Given, class Taken>
ULP_FUNCTION Taken *
ulp_check_type (Taken *address)
{
  static_assert (ulp_kind<Taken> == 0 || ulp_kind<Taken> == ulp_kind<Given>,
                 "an argument has another type in the case than in the kernel");
  return address;
}

#define ULP_VALUE(i, T)                                                                            \
  *ulp_check_type<T> (static_cast<ulp_parameter<i, ulp_kernel> *> (ulp_arguments[i]))
#define ULP_BUFFER(i, T)                                                                           \
  ulp_check_type<T> (static_cast<ulp_parameter<i, ulp_kernel>> (ulp_arguments[i]))

ULP_FUNCTION bool
ulp_enter_block (const ulp_uint64 *grid, const ulp_uint64 *block, ulp_uint64 number)
{
  for (int axis = 0; axis < 3; axis++)
    {
      ulp_item.ulp_local_size[axis] = block[axis];
      ulp_item.ulp_groups[axis] = grid[axis] / block[axis];
      ulp_item.ulp_group_id[axis] = number % ulp_item.ulp_groups[axis];
      number /= ulp_item.ulp_groups[axis];
    }
  return true;
}

/* UlpTeam of worker/team.h, for work-items that wait for each other. */
struct ulp_team
{
  void (*run) (void (*item) (void *, unsigned), void *data, unsigned count);
  unsigned (*meet_block) (bool vote);
  unsigned (*meet_warp) (unsigned mask, ulp_uint64 *value, unsigned source);
};
static const ulp_team *ulp_block_team;

ULP_FUNCTION void
ulp_become (unsigned number)
{
  for (int axis = 0; axis < 3; number /= ulp_item.ulp_local_size[axis++])
    ulp_item.ulp_local_id[axis] = number % ulp_item.ulp_local_size[axis];
}

template <class Body>
ULP_FUNCTION void
ulp_run_together (const ulp_team *team, Body body)
{
  const ulp_int32 *size = ulp_item.ulp_local_size;

  __atomic_store_n (&ulp_block_team, team, __ATOMIC_RELAXED);
  team->run ([] (void *data, unsigned number) { ulp_become (number), (*(Body *) data) (); }, &body,
             size[0] * size[1] * size[2]);
}

/* Other work-items run meanwhile, so this one must remember who it is. */
struct ulp_waiting
{
  ulp_work_item own = ulp_item;
  ULP_INLINE ~ulp_waiting ()
  {
    ulp_item = own;
  }
};

/* How many of the block's work-items voted. */
ULP_FUNCTION int
__syncthreads_count (int vote)
{
  return ulp_waiting (), ulp_block_team->meet_block (vote != 0);
}
ULP_FUNCTION void
__syncthreads ()
{
  __syncthreads_count (0);
}

#define ULP_ENTRY                                                                                  \
  extern "C" __attribute__ ((visibility ("default"))) void ulpscope_entry (                        \
      void *const *ulp_arguments, const ulp_uint64 *ulp_grid, const ulp_uint64 *ulp_block,         \
      ulp_uint64 ulp_next, ulp_uint64 ulp_end, const ulp_team *ulp_own_team)

#define ULP_ALONG(axis)                                                                            \
  for (ulp_int32 ulp_i##axis = 0, ulp_n##axis = ulp_item.ulp_local_size[axis];                     \
       ulp_i##axis < ulp_n##axis; ulp_i##axis++)                                                   \
    if (ulp_item.ulp_local_id[axis] = ulp_i##axis, true)

#define ULP_EACH_BLOCK                                                                             \
  for (; ulp_next < ulp_end && ulp_enter_block (ulp_grid, ulp_block, ulp_next); ulp_next++)
#define ULP_IN_TURN(...) ULP_EACH_BLOCK ULP_ALONG (2) ULP_ALONG (1) ULP_ALONG (0) __VA_ARGS__
#define ULP_TOGETHER(...) ULP_EACH_BLOCK ulp_run_together (ulp_own_team, [&] { __VA_ARGS__; })
