// Each kernel has just the faults that its comments name. All run as 64 blocks of 64, on 4096 floats.
#define KERNEL(name) __global__ void name(const float *x, float *y, int *zeros)
#define L threadIdx.x
#define G (blockIdx.x * blockDim.x + L)

KERNEL(a_warp_is_not_in_step) {
    __shared__ float tile[64];
    tile[L] = x[G];
    y[G] = tile[L ^ 1];  // race
}
KERNEL(a_warp_barrier_is_not_enough) {
    __shared__ float tile[64];
    tile[L] = x[G];
    __syncwarp();
    y[G] = tile[L ^ 32];  // race
}
KERNEL(no_fence_before_the_counter) {
    __shared__ bool is_last;
    y[G] = x[G];
    __syncthreads();
    if (L == 0) is_last = atomicAdd(zeros, 1) == gridDim.x - 1;
    __syncthreads();
    if (is_last) zeros[1 + L] = y[L * 64];  // race
}
KERNEL(dynamic_shared_memory_too_short) {
    extern __shared__ float dynamic[];
    dynamic[L + 1] = 1;  // out-of-bounds
}
__constant__ float table[63];
KERNEL(constant_table_too_short) {
    float unused = table[L];  // out-of-bounds
}
KERNEL(local_array_beside_another) {
    float first[3], second[4];
    for (int i = 0; i < 3; i++) second[i] = first[i] = x[G];
    first[L % 4] = 1;  // out-of-bounds
}
KERNEL(unset_value_arrives_by_a_shuffle) {
    __shared__ float sums[32];
    if (L < 2) sums[L] = 1;
    __syncthreads();
    float mine = sums[L % 32];  // uninitialised
    mine += __shfl_down_sync(~0u, mine, 2);
    if (L == 0) y[G] = mine;
}
__device__ float twice(float value) {
    return 2 * value;  // uninitialised
}
KERNEL(unset_argument) {
    float value;
    y[G] = twice(value);
}
KERNEL(atomic_sum_never_cleared) {
    atomicAdd(y, x[G]);  // uninitialised
}
KERNEL(barrier_for_some) {
    if (L < 32) __syncthreads();  // divergent-barrier
    y[G] = 1;
}
KERNEL(last_pass_of_a_long_loop) {
    float sum = 0;
    for (int i = 0; i <= 4096 * 4096; i += blockDim.x * blockDim.y)
        sum += x[i / 4096];  // out-of-bounds
    y[G] = sum;
}
