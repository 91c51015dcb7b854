/* clang declares OpenCL's functions itself, and leaves them as calls. */
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define __OPENCL_VERSION__ 120

/* Unoptimised, a function that is only inline would have no code. */
#define inline
