__global__ void warps(int *out, const int *x, int *counts, float *total)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x, v = x[i], *row = out + 6 * i;
    row[0] = __shfl_sync(~0u, v, 3, 8);
    row[1] = __shfl_up_sync(~0u, v, 2);
    row[2] = __shfl_down_sync(~0u, v, 5, 16);
    row[3] = __popc(__ballot_sync(~0u, v > 50));
    row[4] = threadIdx.x % 32 < 4 ? __shfl_xor_sync(0xf, v, 1) : -1;
    row[5] = __syncthreads_count(v > 50);
    atomicAdd(&counts[v % 4], 1);
    atomicMax(&counts[4], v);
    atomicAdd(total, v * 0.25f);
}
