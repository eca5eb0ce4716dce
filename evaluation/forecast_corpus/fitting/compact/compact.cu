extern "C" __global__ void compact(const int *values, int *kept, int *count, int limit) {
    __shared__ int in_block, block_start;
    int value = values[blockIdx.x * blockDim.x + threadIdx.x], lane = threadIdx.x % 32;
    if (threadIdx.x == 0)
        in_block = 0;
    __syncthreads();
    unsigned votes = __ballot_sync(0xffffffff, value < limit);
    int start = 0;
    if (lane == 0)
        start = atomicAdd(&in_block, __popc(votes));
    start = __shfl_sync(0xffffffff, start, 0);
    __syncthreads();
    if (threadIdx.x == 0)
        block_start = atomicAdd(count, in_block);
    __syncthreads();
    if (value < limit)
        kept[block_start + start + __popc(votes & ((1u << lane) - 1))] = value;
}
