// A filter of 5 by 5 for each channel, from a tile in shared memory.
extern "C" __global__ void depthwise(const float *planes, const float *filters, float *out, int n) {
    __shared__ float tile[ROWS + 4][36];
    int tx = threadIdx.x, ty = threadIdx.y, channel = blockIdx.z;
    int x0 = blockIdx.x * 32, y0 = blockIdx.y * ROWS;
    for (int e = ty * 32 + tx; e < (ROWS + 4) * 36; e += 32 * ROWS)
        tile[e / 36][e % 36] = planes[(channel * (n + 4) + y0 + e / 36) * (n + 4) + x0 + e % 36];
    __syncthreads();
    float sum = 0.0f;
    for (int dy = 0; dy < 5; dy++)
        for (int dx = 0; dx < 5; dx++)
            sum += filters[channel * 25 + dy * 5 + dx] * tile[ty + dy][tx + dx];
    out[(channel * n + y0 + ty) * n + x0 + tx] = sum;
}
