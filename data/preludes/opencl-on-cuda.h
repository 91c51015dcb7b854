/* What OpenCL C takes from NVRTC. */
#pragma nv_diag_suppress 161, 177, 1097, 2361, 2362, 2464
#define ULP_SHARED __shared__
#define ULP_AXIS(triple) (axis == 0 ? triple.x : axis == 1 ? triple.y : triple.z)

namespace ulp_opencl
{
/* clang-format off */
ULP_FUNCTION size_t get_local_id (unsigned axis) { return ULP_AXIS (threadIdx); }
ULP_FUNCTION size_t get_group_id (unsigned axis) { return ULP_AXIS (blockIdx); }
ULP_FUNCTION size_t get_local_size (unsigned axis) { return ULP_AXIS (blockDim); }
ULP_FUNCTION size_t get_num_groups (unsigned axis) { return ULP_AXIS (gridDim); }
/* clang-format on */

ULP_FUNCTION size_t
get_global_id (unsigned axis)
{
  return get_group_id (axis) * get_local_size (axis) + get_local_id (axis);
}

ULP_FUNCTION float
native_sqrt (float x)
{
  asm("sqrt.approx.f32 %0, %0;" : "+f"(x));
  return x;
}
}
