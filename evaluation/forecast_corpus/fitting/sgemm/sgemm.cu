extern "C" __global__ void sgemm(const float *a, const float *b, float *c, int n) {
    __shared__ float left[32][32];
    __shared__ float right[32][32];
    int tx = threadIdx.x, ty = threadIdx.y;
    int col = blockIdx.x * 32 + tx, row0 = blockIdx.y * 32;
    float sums[EACH] = {};
    for (int k0 = 0; k0 < n; k0 += 32) {
        for (int e = 0; e < EACH; e++) {
            int r = ty * EACH + e;
            left[r][tx] = a[(row0 + r) * n + k0 + tx];
            right[r][tx] = b[(k0 + r) * n + col];
        }
        __syncthreads();
        for (int k = 0; k < 32; k++)
            for (int e = 0; e < EACH; e++)
                sums[e] += left[ty * EACH + e][k] * right[k][tx];
        __syncthreads();
    }
    for (int e = 0; e < EACH; e++)
        c[(row0 + ty * EACH + e) * n + col] = sums[e];
}
