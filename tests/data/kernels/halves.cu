#include <cuda_bf16.h>
#include <cuda_fp16.h>

__global__ void halves(half *out, const __half *x, const float *y, __half2 *pairs, float *brain, half gain)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = __float2half(__half2float(x[i]) * y[i]);
    pairs[i] = __halves2half2(x[i] * gain, __float2half(y[i]));
    brain[i] = __bfloat162float(__float2bfloat16(y[i]));
}
