extern "C" __global__ void adam(float *weights, float *mean, float *square, const float *slope, float step, int n) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        float g = slope[i];
        float m = mean[i] = 0.9f * mean[i] + 0.1f * g;
        float v = square[i] = 0.99f * square[i] + 0.01f * g * g;
        weights[i] -= step * m / (sqrtf(v) + 1e-6f);
    }
}
