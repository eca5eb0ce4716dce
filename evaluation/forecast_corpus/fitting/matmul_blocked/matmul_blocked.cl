#define SIDE (16 * BLOCK)

__kernel void matmul(__global const float *a, __global const float *b, __global float *c, int n) {
    __local float left[DEPTH][SIDE + 1];
    __local float right[DEPTH][SIDE];
    int lx = get_local_id(0), ly = get_local_id(1), lid = ly * 16 + lx;
    int col0 = get_group_id(0) * SIDE, row0 = get_group_id(1) * SIDE;
    float sums[BLOCK][BLOCK] = {{0.0f}};
    for (int k0 = 0; k0 < n; k0 += DEPTH) {
        for (int e = lid; e < DEPTH * SIDE; e += 256) {
            left[e % DEPTH][e / DEPTH] = a[(row0 + e / DEPTH) * n + k0 + e % DEPTH];
            right[e / SIDE][e % SIDE] = b[(k0 + e / SIDE) * n + col0 + e % SIDE];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < DEPTH; k++) {
            #pragma unroll
            for (int i = 0; i < BLOCK; i++) {
                #pragma unroll
                for (int j = 0; j < BLOCK; j++)
                    sums[i][j] += left[k][ly + 16 * i] * right[k][lx + 16 * j];
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    #pragma unroll
    for (int i = 0; i < BLOCK; i++) {
        #pragma unroll
        for (int j = 0; j < BLOCK; j++)
            c[(row0 + ly + 16 * i) * n + col0 + lx + 16 * j] = sums[i][j];
    }
}
