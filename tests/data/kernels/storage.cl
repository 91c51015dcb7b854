#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef struct { float mass; int id; } Body;

__kernel void storage(__global half *out, __global const half *x, __global const uchar *level,
                      __global double *y, __global long *ids, __global const Body *bodies, double scale)
{
    size_t i = get_global_id(0);
    vstore_half4(vload_half4(i, x) * (float)level[i] + vload_half(0, x), i, out);
    y[i] = y[i] * scale + bodies[i].mass;
    ids[i] = (long)bodies[i].id << 33;
}
