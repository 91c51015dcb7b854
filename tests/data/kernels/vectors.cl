typedef float2 cfloat;
#define PAIR(T, a, b) (T)(a, b)
__constant float4 weights = (float4)(0.5f, 0.25f, 2.0f, 3.0f);

inline cfloat times(cfloat a, cfloat b)
{
    return PAIR(cfloat, a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

__kernel void vectors(__global float4 *out, __global const float4 *a, __global float *flat, float4 shift,
                      __global float3 *normal, __global int4 *whole, __global float8 *eight)
{
    size_t i = get_global_id(0);
    float4 v = a[i], w = vload4(i, flat);
    float4 r = (v.wzyx * weights + shift) / (float4)(3.0f);
    r.xy += times(v.lo, w.hi);
    r.s3 = -r.s3;
    out[i] = select(r, fmax(w, 0.5f), v > w);
    normal[i] = cross(v.xyz, (float3)(w.xy, 1));
    whole[i] = convert_int4_sat_rte(v * 64.0f) + (v < 0.0f) + (as_int4(w) >> 30) + any(w > 1.5f);
    float8 both = (float8)(v, w);
    both.even = both.odd * 2;
    eight[i] = both + both.s7;
}
