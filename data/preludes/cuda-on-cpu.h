/* CUDA C++'s words, after cpu.h. */
#define __global__ ULP_INLINE
#define __device__
#define __host__
#define __constant__
#define __forceinline__ ULP_INLINE
#define __launch_bounds__(...)

struct uint3
{
  unsigned x, y, z;
};
typedef uint3 dim3;

static ULP_INLINE uint3
ulp_triple (const ulp_int32 *axes)
{
  return uint3{ (unsigned) axes[0], (unsigned) axes[1], (unsigned) axes[2] };
}

#define threadIdx ulp_triple (ulp_item.local_id)
#define blockIdx ulp_triple (ulp_item.group_id)
#define blockDim ulp_triple (ulp_item.local_size)
#define gridDim ulp_triple (ulp_item.groups)

static ULP_INLINE float
rsqrtf (float x)
{
  return rsqrt (x);
}
