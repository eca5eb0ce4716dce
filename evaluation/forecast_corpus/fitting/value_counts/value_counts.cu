extern "C" __global__ void value_counts(const int *values, int *counts, int n) {
    __shared__ int mine[COPIES][BINS];
    for (int e = threadIdx.x; e < COPIES * BINS; e += blockDim.x)
        mine[e / BINS][e % BINS] = 0;
    __syncthreads();
    int copy = threadIdx.x / 32 % COPIES;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        atomicAdd(&mine[copy][values[i]], 1);
    __syncthreads();
    for (int e = threadIdx.x; e < COPIES * BINS; e += blockDim.x)
        atomicAdd(&counts[e % BINS], mine[e / BINS][e % BINS]);
}
