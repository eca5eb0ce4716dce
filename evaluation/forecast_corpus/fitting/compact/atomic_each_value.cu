extern "C" __global__ void compact(const int *values, int *kept, int *count, int limit) {
    int value = values[blockIdx.x * blockDim.x + threadIdx.x];
    if (value < limit)
        kept[atomicAdd(count, 1)] = value;
}
