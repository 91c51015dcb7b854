#define LOCAL __local
typedef struct { float gain; int rounds; } Options;
__constant const float taps[3] = { 0.25f, 0.5f, 0.25f };

float total(LOCAL float *part, int new)
{
    for (int step = get_local_size(0) / 2; step > 0; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (new < step)
            part[new] += part[new + step];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    return part[0];
}

kernel __attribute__((reqd_work_group_size(16, 1, 1)))
void blocks(global float *out, global const float *x, local float *scratch, constant float *bias,
            Options options, volatile global int *counts)
{
    LOCAL float tile[16];
    int me = get_local_id(0), i = get_global_id(0);
    tile[me] = scratch[me] = x[i];
    float sum = total(scratch, me);
    out[i] = (tile[15 - me] * taps[me % 3] + sum) * options.gain + bias[options.rounds];
    atomic_inc(&counts[x[i] > 0]);
    atomic_max(&counts[2], i);
}
