/* OpenCL C's words, for NVRTC. */
#define __kernel extern "C" __global__
#define kernel __kernel
#define __global
#define __private
#define __local __shared__
#define __constant const
#define restrict __restrict__

#define INFINITY __int_as_float (0x7f800000)
#define NAN __int_as_float (0x7fffffff)
#define CLK_LOCAL_MEM_FENCE 1
#define CLK_GLOBAL_MEM_FENCE 2

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;

#define ULP_AXIS(triple) (axis == 0 ? triple.x : axis == 1 ? triple.y : triple.z)
inline size_t
get_local_id (uint axis)
{
  return ULP_AXIS (threadIdx);
}
inline size_t
get_group_id (uint axis)
{
  return ULP_AXIS (blockIdx);
}
inline size_t
get_local_size (uint axis)
{
  return ULP_AXIS (blockDim);
}
inline size_t
get_num_groups (uint axis)
{
  return ULP_AXIS (gridDim);
}
inline size_t
get_global_size (uint axis)
{
  return get_num_groups (axis) * get_local_size (axis);
}

inline size_t
get_global_id (uint axis)
{
  return get_group_id (axis) * get_local_size (axis) + get_local_id (axis);
}

inline void
barrier (int fences)
{
  __syncthreads ();
}

template <class T>
inline T
clamp (T x, T low, T high)
{
  return min (max (x, low), high);
}
template <class T>
inline T
mad (T a, T b, T c)
{
  return a * b + c;
}
