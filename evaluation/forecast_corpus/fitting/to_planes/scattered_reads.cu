extern "C" __global__ void to_planes(const float *in, float *out, int pixels) {
    int first = blockIdx.x * 32;
    for (int e = threadIdx.x; e < 32 * CHANNELS; e += blockDim.x)
        out[e / 32 * pixels + first + e % 32] = in[(first + e % 32) * CHANNELS + e / 32];
}
