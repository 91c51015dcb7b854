/* The default inputs of fd-step. */

static inline long here(int nx, int ny)
{
    return (get_global_id(2) * ny + get_global_id(1)) * nx + get_global_id(0);
}

__kernel void make_jump(__global float *u, int nx, int ny, float high, float low)
{
    const int x = get_global_id(0);
    u[here(nx, ny)] = x < nx / 2 ? high : low;
}

__kernel void make_speed(__global float *speed, int nx, int ny)
{
    const long line = get_global_id(2) * ny + get_global_id(1);
    speed[here(nx, ny)] = (float)(line + 2500) * 0x1p-12f;
}
