extern "C" __global__ void scatter_add(const float *messages, const int *targets, float *sums, int edges) {
    int id = blockIdx.x * blockDim.x + threadIdx.x;
    int first = id / WIDTH * 8, column = id % WIDTH;
    int target = targets[first];
    float sum = 0.0f;
    for (int edge = first; edge < first + 8; edge++) {
        if (targets[edge] != target) {
            atomicAdd(&sums[target * WIDTH + column], sum);
            target = targets[edge];
            sum = 0.0f;
        }
        sum += messages[edge * WIDTH + column];
    }
    atomicAdd(&sums[target * WIDTH + column], sum);
}
