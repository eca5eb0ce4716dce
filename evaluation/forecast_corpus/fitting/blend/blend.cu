template <typename T>
__global__ void blend(const T *a, const T *b, T *out, float weight, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = weight * a[i] + (1.0f - weight) * b[i];
}
