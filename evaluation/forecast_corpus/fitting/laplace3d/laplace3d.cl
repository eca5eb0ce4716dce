__kernel void laplace(__global const float *u, __global float *out, int n) {
    int x = get_global_id(0), y = get_global_id(1);
    int z0 = get_global_id(2) * SLAB;
    for (int z = z0; z < z0 + SLAB; z++) {
        int west = max(x - 1, 0), east = min(x + 1, n - 1);
        int south = max(y - 1, 0), north = min(y + 1, n - 1);
        int below = max(z - 1, 0), above = min(z + 1, n - 1);
        float sum = u[(z * n + y) * n + west] + u[(z * n + y) * n + east];
        sum += u[(z * n + south) * n + x] + u[(z * n + north) * n + x];
        sum += u[(below * n + y) * n + x] + u[(above * n + y) * n + x];
        out[(z * n + y) * n + x] = sum - 6.0f * u[(z * n + y) * n + x];
    }
}
