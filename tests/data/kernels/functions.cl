__kernel void functions(__global float *out, __global const float *x, __global float *rough)
{
    int i = get_global_id(0);
    float v = x[i], p = fabs(v) + 0.5f, cosine, sine = sincos(v, &cosine);
    float all[] = { exp(v), log(p), sine, cosine, tanh(v), pow(p, v), atan2(v, p), rsqrt(p), cbrt(v),
                    mad(v, p, 1.0f), fma(v, v, p), mix(v, p, 0.25f), clamp(v, -1.0f, 1.0f), sign(v),
                    smoothstep(-1.0f, 1.0f, v), length((float2)(v, p)), pown(p, 3), sinpi(v),
                    isless(v, p), rotate(i, 28) };
    for (int k = 0; k < 20; k++)
        out[20 * i + k] = all[k];
    vstore4((float4)(native_sqrt(p), native_divide(v, p), half_exp(v), native_sin(v)), i, rough);
}
