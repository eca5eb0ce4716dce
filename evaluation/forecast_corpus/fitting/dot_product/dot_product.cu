__device__ float warp_sum(float value) {
    for (int gap = 16; gap > 0; gap /= 2)
        value += __shfl_down_sync(0xffffffff, value, gap);
    return value;
}

extern "C" __global__ void dot_product(const float *a, const float *b, float *total, int n) {
    __shared__ float sums[32];
    float sum = 0.0f;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        sum += a[i] * b[i];
    sum = warp_sum(sum);
    if (threadIdx.x % 32 == 0)
        sums[threadIdx.x / 32] = sum;
    __syncthreads();
    if (threadIdx.x < 32) {
        sum = warp_sum(threadIdx.x < blockDim.x / 32 ? sums[threadIdx.x] : 0.0f);
        if (threadIdx.x == 0)
            atomicAdd(total, sum);
    }
}
