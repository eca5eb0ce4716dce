// Weights of four bits to floats. Each 64 of them share a scale.
extern "C" __global__ void unpack(const unsigned char *packed, const float *scales, float2 *weights, int share) {
    for (int e = 0; e < EACH; e++) {
        int i = (blockIdx.x * EACH + e) * blockDim.x + threadIdx.x;
        int both = packed[i];
        float scale = scales[i / 32];
        weights[i] = make_float2(scale * ((both & 15) - 8), scale * ((both >> 4) - 8));
    }
}
