extern "C" __global__ void scatter_add(const float *messages, const int *targets, float *sums, int edges) {
    int id = blockIdx.x * blockDim.x + threadIdx.x;
    int edge = id / WIDTH, column = id % WIDTH;
    atomicAdd(&sums[targets[edge] * WIDTH + column], messages[edge * WIDTH + column]);
}
