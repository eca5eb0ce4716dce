extern "C" __global__ void potential(const float4 *charges, float *field, int count, int n) {
    int px = blockIdx.x * blockDim.x * EACH + threadIdx.x, py = blockIdx.y * blockDim.y + threadIdx.y;
    float y = (float)py / n, sums[EACH] = {};
    for (int c = 0; c < count; c++) {
        float4 charge = charges[c];
        float across = (y - charge.y) * (y - charge.y) + charge.z * charge.z + 0.01f;
        for (int e = 0; e < EACH; e++) {
            float dx = (float)(px + e * blockDim.x) / n - charge.x;
            sums[e] += charge.w * rsqrtf(dx * dx + across);
        }
    }
    for (int e = 0; e < EACH; e++)
        field[py * n + px + e * blockDim.x] = sums[e];
}
