__kernel void tiny(__global float *out, __global const float *x, float gain)
{
    const int i = get_global_id(0);
    out[i] = x[i] > 0 ? x[i] * gain + 1 : exp(x[i]) / gain;
}
