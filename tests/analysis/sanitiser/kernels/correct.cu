// These look like faults, and are none. All run as 64 blocks of 64, on 4096 floats.
#define KERNEL(name) __global__ void name(const float *x, float *y, int *zeros)
#define L threadIdx.x
#define G (blockIdx.x * blockDim.x + L)

KERNEL(ended_threads_are_not_waited_for) {
    if (G >= 4090) return;
    __syncthreads();
    y[G] = 1;
}
KERNEL(a_warp_barrier_within_a_warp) {
    __shared__ float tile[64];
    tile[L] = x[G];
    __syncwarp();
    y[G] = tile[L ^ 1];
}
KERNEL(volatile_within_a_warp) {
    __shared__ volatile float tile[64];
    tile[L] = x[G];
    __syncthreads();
    for (int gap = 32; gap && L < 32; gap /= 2) tile[L] += tile[L + gap];
    if (L == 0) y[G] = tile[0];
}
KERNEL(last_block_adds_up) {
    __shared__ bool is_last;
    y[G] = x[G];
    __threadfence();
    __syncthreads();
    if (L == 0) is_last = atomicAdd(zeros, 1) == gridDim.x - 1;
    __syncthreads();
    if (is_last) zeros[1 + L] = y[L * 64];
}
KERNEL(one_thread_at_a_time_holds_a_lock) {
    for (bool done = L > 1 || blockIdx.x > 3; !done;) {
        if (atomicCAS(zeros, 0, 1) == 0) {
            zeros[1]++;
            __threadfence();
            atomicExch(zeros, 0);
            done = true;
        }
    }
}
struct Particle { float4 position; float mass; };
__device__ Particle make(float mass) {
    Particle particle;
    particle.position = make_float4(1, 2, 3, 4);
    particle.mass = mass;
    return particle;
}
KERNEL(padding_is_copied) {
    if (G < 512) reinterpret_cast<Particle *>(y)[G] = make(x[G]);
}
KERNEL(pointer_into_a_local_array) {
    float values[8], *upper = &values[4];
    for (int i = 0; i < 8; i++) values[i] = x[G];
    y[G] = upper[int(L % 8) - 4] + values[L % 8];
}
