// How many pairs of a point and a probe lie at each squared distance, in steps of 2048.
extern "C" __global__ void pair_counts(const int2 *points, const int2 *probes, int *counts, int count) {
    __shared__ int mine[COPIES][256];
    for (int e = threadIdx.x; e < COPIES * 256; e += blockDim.x)
        mine[e / 256][e % 256] = 0;
    __syncthreads();
    int2 p = points[blockIdx.x * blockDim.x + threadIdx.x];
    for (int j = 0; j < count; j++) {
        int dx = p.x - probes[j].x, dy = p.y - probes[j].y;
        atomicAdd(&mine[threadIdx.x / 32 % COPIES][(dx * dx + dy * dy) >> 11], 1);
    }
    __syncthreads();
    for (int e = threadIdx.x; e < COPIES * 256; e += blockDim.x)
        atomicAdd(&counts[e % 256], mine[e / 256][e % 256]);
}
