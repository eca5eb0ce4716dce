extern "C" __global__ void sort_tiles(const int *in, int *out) {
    __shared__ int keys[TILE];
    int t = threadIdx.x, first = blockIdx.x * TILE;
    for (int e = t; e < TILE; e += blockDim.x)
        keys[e] = in[first + e];
    for (int run = 2; run <= TILE; run *= 2) {
        for (int gap = run / 2; gap > 0; gap /= 2) {
            __syncthreads();
            for (int pair = t; pair < TILE / 2; pair += blockDim.x) {
                int low = 2 * pair - (pair & (gap - 1));
                int a = keys[low], b = keys[low + gap];
                if ((a > b) == ((low & run) == 0)) {
                    keys[low] = b;
                    keys[low + gap] = a;
                }
            }
        }
    }
    __syncthreads();
    for (int e = t; e < TILE; e += blockDim.x)
        out[first + e] = keys[e];
}
