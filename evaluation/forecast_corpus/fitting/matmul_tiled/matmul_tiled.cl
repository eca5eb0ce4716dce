__kernel void matmul(__global const float *a, __global const float *b, __global float *c, int n) {
    __local float left[TILE][TILE];
    __local float right[TILE][TILE];
    int lx = get_local_id(0), ly = get_local_id(1);
    int col = get_global_id(0), row = get_global_id(1);
    float sum = 0.0f;
    for (int k0 = 0; k0 < n; k0 += TILE) {
        left[ly][lx] = a[row * n + k0 + lx];
        right[ly][lx] = b[(k0 + ly) * n + col];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < TILE; k++)
            sum += left[ly][k] * right[k][lx];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[row * n + col] = sum;
}
