#include <cfloat>
#include <cooperative_groups.h>

namespace detail {
template <typename T> struct Larger { __device__ T operator()(T a, T b) const { return max(a, b); } };
template <typename T> struct Sum { __device__ T operator()(T a, T b) const { return a + b; } };

template <typename T, int THREADS, typename Op = Sum<T>>
__device__ __forceinline__ T reduce(T v, Op op = Op())
{
    __shared__ T parts[THREADS / 32];
    for (int offset = warpSize / 2; offset > 0; offset /= 2)
        v = op(v, __shfl_xor_sync(0xffffffff, v, offset));
    __syncthreads();
    if (threadIdx.x % 32 == 0)
        parts[threadIdx.x / 32] = v;
    __syncthreads();
    v = parts[0];
    for (int k = 1; k < THREADS / 32; k++)
        v = op(v, parts[k]);
    return v;
}
}

template <typename T, int THREADS>
__global__ void softmax(T *__restrict__ out, const T *__restrict__ x)
{
    extern __shared__ __align__(8) unsigned char bytes[];
    T *row = reinterpret_cast<T *>(bytes);
    int i = blockIdx.x * THREADS + threadIdx.x;
    T top = detail::reduce<T, THREADS>(max(x[i], (T)-FLT_MAX), detail::Larger<T>());
    row[THREADS - 1 - threadIdx.x] = exp(x[i] - top);
    __syncthreads();
    T own = row[THREADS - 1 - threadIdx.x];
    out[i] = own / detail::reduce<T, THREADS>(own);
}

__global__ void unrelated(float *x) { cooperative_groups::this_grid().sync(); }
