extern "C" __global__ void to_planes(const float *in, float *out, int pixels) {
    int first = blockIdx.x * 32;
    for (int e = threadIdx.x; e < 32 * CHANNELS; e += blockDim.x)
        out[e % CHANNELS * pixels + first + e / CHANNELS] = in[first * CHANNELS + e];
}
