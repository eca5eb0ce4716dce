__kernel void gemv(__global const float *matrix, __global const float *x, __global float *y, int cols) {
    __local float sums[GROUP];
    int row = get_group_id(0), lid = get_local_id(0);
    float sum = 0.0f;
    for (int col = lid; col < cols; col += GROUP)
        sum += matrix[row * cols + col] * x[col];
    sums[lid] = sum;
    for (int gap = GROUP / 2; gap > 0; gap /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lid < gap)
            sums[lid] += sums[lid + gap];
    }
    if (lid == 0)
        y[row] = sums[0];
}
