// The cosine transform of each block of 8 by 8, as two products with the basis.
__kernel void dct(__global const float *blocks, __global const float *basis, __global float *out) {
    __local float block[BLOCKS][8][9], half_way[BLOCKS][8][9], waves[8][9];
    int lid = get_local_id(0), b = lid / 64, row = lid / 8 % 8, column = lid % 8;
    if (lid < 64)
        waves[row][column] = basis[lid];
    block[b][row][column] = blocks[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    float sum = 0.0f;
    for (int k = 0; k < 8; k++)
        sum += waves[row][k] * block[b][k][column];
    half_way[b][row][column] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    sum = 0.0f;
    for (int k = 0; k < 8; k++)
        sum += half_way[b][row][k] * waves[column][k];
    out[get_global_id(0)] = sum;
}
