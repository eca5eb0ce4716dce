__kernel void transpose(__global const float *in, __global float *out, int n) {
    __local float tile[TILE][TILE + 1];
    int lx = get_local_id(0), ly = get_local_id(1);
    int x0 = get_group_id(0) * TILE, y0 = get_group_id(1) * TILE;
    for (int row = ly; row < TILE; row += ROWS)
        tile[row][lx] = in[(y0 + row) * n + x0 + lx];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int row = ly; row < TILE; row += ROWS)
        out[(x0 + row) * n + y0 + lx] = tile[lx][row];
}
