/* OpenCL C's words, after cpu.h. */
#define __kernel ULP_INLINE
#define kernel __kernel
#define __global
#define global
#define __private
#define __constant const
#define constant const
#define restrict __restrict__

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;

static ULP_INLINE size_t
get_local_id (uint axis)
{
  return ulp_item.local_id[axis];
}
static ULP_INLINE size_t
get_group_id (uint axis)
{
  return ulp_item.group_id[axis];
}
static ULP_INLINE size_t
get_local_size (uint axis)
{
  return ulp_item.local_size[axis];
}
static ULP_INLINE size_t
get_num_groups (uint axis)
{
  return ulp_item.groups[axis];
}

static ULP_INLINE size_t
get_global_size (uint axis)
{
  return get_num_groups (axis) * get_local_size (axis);
}

static ULP_INLINE size_t
get_global_id (uint axis)
{
  return ulp_item.group_id[axis] * ulp_item.local_size[axis] + ulp_item.local_id[axis];
}

template <class T>
static ULP_INLINE T
clamp (T x, T low, T high)
{
  return min (max (x, low), high);
}
template <class T>
static ULP_INLINE T
mad (T a, T b, T c)
{
  return a * b + c;
}
