extern "C" __global__ void dot_product(const float *a, const float *b, float *total, int n) {
    float sum = 0.0f;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        sum += a[i] * b[i];
    atomicAdd(total, sum);
}
