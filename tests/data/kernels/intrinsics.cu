#include <math_constants.h>

__global__ void intrinsics(float *out, const float *x, float *directed, int *whole)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float v = __ldg(&x[i]), p = fabsf(v) + 0.5f, sine, cosine;
    __sincosf(v, &sine, &cosine);
    float all[] = { __fdividef(v, p), __expf(v), __logf(p), __powf(p, v), sine, cosine, rsqrtf(p),
                    __saturatef(v), erff(v), fmaf(v, v, p), __frcp_rn(p), fminf(v, CUDART_INF_F) };
    for (int k = 0; k < 12; k++)
        out[12 * i + k] = all[k];
    directed[2 * i] = __fmul_rd(v, 0.1f);
    directed[2 * i + 1] = __fmul_ru(v, 0.1f);
    whole[2 * i] = __float_as_int(v);
    whole[2 * i + 1] = __float2int_rd(8 * v) + __clz(i);
}
