#define R 4
__device__ float weight(int d) {
    return d == 1 ? 1.6f : d == 2 ? -0.2f : d == 3 ? 0.0254f : -0.0018f;
}

extern "C" __global__ void wave(const float *now, const float *before, float *after, int n) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    int pitch = n + 2 * R, i = (y + R) * pitch + x + R;
    float curve = -5.7f * now[i];
    for (int d = 1; d <= R; d++)
        curve += weight(d) * (now[i - d] + now[i + d] + now[i - d * pitch] + now[i + d * pitch]);
    after[y * n + x] = 2.0f * now[i] - before[y * n + x] + 0.1f * curve;
}
