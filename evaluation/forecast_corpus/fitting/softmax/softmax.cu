extern "C" __global__ void softmax(const float *in, float *out, int cols) {
    int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
    const float *x = in + row * cols;
    float top = -1e30f, sum = 0.0f;
    for (int c = lane; c < cols; c += 32)
        top = fmaxf(top, x[c]);
    for (int gap = 16; gap > 0; gap /= 2)
        top = fmaxf(top, __shfl_xor_sync(0xffffffff, top, gap));
    for (int c = lane; c < cols; c += 32)
        sum += expf(x[c] - top);
    for (int gap = 16; gap > 0; gap /= 2)
        sum += __shfl_xor_sync(0xffffffff, sum, gap);
    for (int c = lane; c < cols; c += 32)
        out[row * cols + c] = expf(x[c] - top) / sum;
}
