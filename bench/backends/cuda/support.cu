// The kernels that the CUDA back end needs for itself.

__device__ size_t first() { return blockIdx.x * (size_t)blockDim.x + threadIdx.x; }
__device__ size_t stride() { return gridDim.x * (size_t)blockDim.x; }

__device__ unsigned long long nanoseconds() {
    unsigned long long now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
}

// Holds the stream until the host has queued a command and its events. Under a profiler or
// CUDA_LAUNCH_BLOCKING the host waits for this kernel in turn, so it gives up after 10 ms.
extern "C" __global__ void hold(const volatile unsigned long long *released, unsigned long long ticket) {
    const unsigned long long start = nanoseconds();
    while (*released < ticket && nanoseconds() - start < 10000000) {}
}

extern "C" __global__ void trivial(int *out) { *out = 42; }

// The buffer is only read, so the flush leaves no dirty lines for the timed kernel to write back.
extern "C" __global__ void flush(uint4 *lines, size_t count) {
    for (size_t i = first(); i < count; i += stride())
        if (lines[i].x == 1) lines[0].y = 1;
}

extern "C" __global__ void fill(char *out, size_t count, const char *pattern, size_t size) {
    for (size_t i = first(); i < count; i += stride()) out[i] = pattern[i % size];
}

extern "C" __global__ void compare(const char *ours, const char *theirs, size_t count, int *differs) {
    for (size_t i = first(); i < count; i += stride())
        if (ours[i] != theirs[i]) *differs = 1;
}
