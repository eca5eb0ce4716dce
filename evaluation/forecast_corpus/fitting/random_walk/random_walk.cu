struct Generator {
    unsigned state;
    __device__ float next() {
        state = state * 1664525u + 1013904223u;
        return (state >> 8) * (1.0f / 16777216.0f);
    }
};

extern "C" __global__ void walk(const unsigned *seeds, float *distances, int moves) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    Generator random{seeds[i]};
    float x = 0.0f, y = 0.0f;
    for (int move = 0; move < moves; move++) {
        float angle = 6.2831853f * random.next() - 3.1415927f;
        x += __cosf(angle);
        y += __sinf(angle);
    }
    distances[i] = sqrtf(x * x + y * y);
}
