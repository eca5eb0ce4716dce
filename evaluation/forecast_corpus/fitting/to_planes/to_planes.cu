// From channels-last to channels-first, 32 pixels a block.
extern "C" __global__ void to_planes(const float *in, float *out, int pixels) {
    __shared__ float tile[32][CHANNELS + 1];
    int first = blockIdx.x * 32;
    for (int e = threadIdx.x; e < 32 * CHANNELS; e += blockDim.x)
        tile[e / CHANNELS][e % CHANNELS] = in[first * CHANNELS + e];
    __syncthreads();
    for (int e = threadIdx.x; e < 32 * CHANNELS; e += blockDim.x)
        out[e / 32 * pixels + first + e % 32] = tile[e % 32][e / 32];
}
