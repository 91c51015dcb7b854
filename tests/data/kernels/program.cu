#include <cstdio>
#include <iostream>
#include <vector>
#include <operators.cuh>
#include "include/operators.cuh"
using namespace std;

#define CHECK(call) do { if ((call) != cudaSuccess) exit(1); } while (0)

struct Timer { cudaEvent_t start; Timer() { cudaEventCreate(&start); } };
struct Rows {
    int width;
    const float4 *elements;
    __device__ float4 at(int i) const { return elements[i]; }
    void show(std::ostream &to) const { to << width; }
};
struct Step { float dt; bool twice; double offset; };
__constant__ float gains[2];
vector<float> out;

float i(float x) { return x; }

extern "C" __global__ void __launch_bounds__(256) advance(float4 *out, const Rows rows, Step step)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    int i = y * rows.width + x;
    float4 change = rows.at(i) * (step.twice ? 2 * step.dt : step.dt);
    out[i] = out[i] * gains[PICK] + change;
    out[i].w = std::max(out[i].w, (float)step.offset);
}

int main(int argc, char **argv)
{
    Timer timer;
    float4 *device;
    CHECK(cudaMalloc(&device, 1024));
    advance<<<1, 64>>>(device, Rows{}, Step{});
    cout << i(1) << endl;
}
