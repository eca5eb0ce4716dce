extern "C" __global__ void compact(const int *values, int *kept, int *count, int limit) {
    int value = values[blockIdx.x * blockDim.x + threadIdx.x], lane = threadIdx.x % 32;
    unsigned votes = __ballot_sync(0xffffffff, value < limit);
    int start = 0;
    if (lane == 0)
        start = atomicAdd(count, __popc(votes));
    start = __shfl_sync(0xffffffff, start, 0);
    if (value < limit)
        kept[start + __popc(votes & ((1u << lane) - 1))] = value;
}
