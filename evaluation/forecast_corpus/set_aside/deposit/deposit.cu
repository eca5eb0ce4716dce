// Cloud in cell: each particle shares its mass among the four nearest points of a grid.
extern "C" __global__ void deposit(const float2 *places, float *grid, int side, int n) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        float2 p = places[i];
        int x = p.x, y = p.y;
        float right = p.x - x, up = p.y - y;
        float *corner = grid + y * side + x;
        atomicAdd(corner, (1 - right) * (1 - up));
        atomicAdd(corner + 1, right * (1 - up));
        atomicAdd(corner + side, (1 - right) * up);
        atomicAdd(corner + side + 1, right * up);
    }
}
