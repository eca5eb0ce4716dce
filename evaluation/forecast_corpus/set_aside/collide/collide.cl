__constant float weight[9] = {4.0f / 9, 1.0f / 9, 1.0f / 9, 1.0f / 9, 1.0f / 9, 1.0f / 36, 1.0f / 36, 1.0f / 36, 1.0f / 36};
__constant float east[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, north[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};

// The collision of a lattice Boltzmann method with nine directions.
__kernel void collide(__global const float *before, __global float *after, int n) {
    int cell = get_global_id(0);
    float f[9], density = 0.0f, u = 0.0f, v = 0.0f;
    #pragma unroll
    for (int q = 0; q < 9; q++) {
        f[q] = before[q * n + cell];
        density += f[q];
        u += east[q] * f[q];
        v += north[q] * f[q];
    }
    u /= density;
    v /= density;
    #pragma unroll
    for (int q = 0; q < 9; q++) {
        float along = 3.0f * (east[q] * u + north[q] * v);
        float calm = weight[q] * density * (1.0f + along + 0.5f * along * along - 1.5f * (u * u + v * v));
        after[q * n + cell] = f[q] + 0.6f * (calm - f[q]);
    }
}
