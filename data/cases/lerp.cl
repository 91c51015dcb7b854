/* In real arithmetic this gives a itself, whatever the weight. */

__kernel void mix_with_itself(__global float *out, int first, float tenth)
{
    const int i = get_global_id(0);
    const float a = (float)(first + i);
    const float k = tenth * (1.0f / sqrt(2.0f));

    out[i] = a * k + a * (1.0f - k);
}
