__device__ float gelu(float x) {
    return 0.5f * x * (1.0f + tanhf(0.7978846f * (x + 0.044715f * x * x * x)));
}

extern "C" __global__ void bias_gelu(const float *in, const float *bias, float *out, int cols) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = gelu(in[i] + bias[i % cols]);
}

extern "C" __global__ void add_bias(const float *in, const float *bias, float *out, int cols) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = in[i] + bias[i % cols];
}

extern "C" __global__ void activate(float *out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = gelu(out[i]);
}
