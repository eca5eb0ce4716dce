__device__ float block_sum(float value) {
    __shared__ float sums[32];
    for (int gap = 16; gap > 0; gap /= 2)
        value += __shfl_xor_sync(0xffffffff, value, gap);
    __syncthreads();
    if (threadIdx.x % 32 == 0)
        sums[threadIdx.x / 32] = value;
    __syncthreads();
    float total = 0.0f;
    for (int warp = 0; warp < BLOCK / 32; warp++)
        total += sums[warp];
    return total;
}

extern "C" __global__ void layernorm(const float *in, const float *gain, float *out, int cols) {
    const float *x = in + blockIdx.x * cols;
    float sum = 0.0f, squares = 0.0f;
    for (int c = threadIdx.x; c < cols; c += BLOCK) {
        sum += x[c];
        squares += x[c] * x[c];
    }
    float mean = block_sum(sum) / cols;
    float scale = rsqrtf(block_sum(squares) / cols - mean * mean + 1e-5f);
    for (int c = threadIdx.x; c < cols; c += BLOCK)
        out[blockIdx.x * cols + c] = (x[c] - mean) * scale * gain[c];
}
