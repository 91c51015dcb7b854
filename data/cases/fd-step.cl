/* One upwind step of a level set u that moves at the given speed.
 * Neighbours are clamped at the edges. */

__kernel void fd_step(__global float *out, __global const float *u, __global const float *speed,
                      int nx, int ny, int nz, float h, float dt)
{
    const int x = get_global_id(0);
    const int y = get_global_id(1);
    const int z = get_global_id(2);
    const long row = nx;
    const long slice = row * ny;
    const long i = z * slice + y * row + x;
    const float c = u[i];

    const float xm = (c - u[x > 0 ? i - 1 : i]) / h;
    const float xp = (u[x < nx - 1 ? i + 1 : i] - c) / h;
    const float ym = (c - u[y > 0 ? i - row : i]) / h;
    const float yp = (u[y < ny - 1 ? i + row : i] - c) / h;
    const float zm = (c - u[z > 0 ? i - slice : i]) / h;
    const float zp = (u[z < nz - 1 ? i + slice : i] - c) / h;

    const float ux = fmax(fmax(-xm, xp), 0.0f);
    const float uy = fmax(fmax(-ym, yp), 0.0f);
    const float uz = fmax(fmax(-zm, zp), 0.0f);
    const float dx = fmin(fmin(-xm, xp), 0.0f);
    const float dy = fmin(fmin(-ym, yp), 0.0f);
    const float dz = fmin(fmin(-zm, zp), 0.0f);

    const float up = sqrt(ux * ux + uy * uy + uz * uz);
    const float down = sqrt(dx * dx + dy * dy + dz * dz);
    out[i] = c + dt * speed[i] * (up - down);
}
