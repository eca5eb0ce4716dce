extern "C" __global__ void embedding_bag(const float *table, const int *ids, float *out, int width, int bags) {
    int id = blockIdx.x * blockDim.x + threadIdx.x;
    int bag = id / width, column = id % width;
    float sum = 0.0f;
    for (int k = 0; k < SIZE; k++)
        sum += table[ids[bag * SIZE + k] * width + column];
    out[bag * width + column] = sum;
}
