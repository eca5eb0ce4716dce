__kernel void transpose(__global const float *in, __global float *out, int n) {
    int x = get_group_id(0) * TILE + get_local_id(0);
    int y0 = get_group_id(1) * TILE;
    for (int row = get_local_id(1); row < TILE; row += ROWS)
        out[x * n + y0 + row] = in[(y0 + row) * n + x];
}
