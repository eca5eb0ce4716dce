__kernel void spmv(__global const int *starts, __global const int *columns, __global const float *entries,
                   __global const float *x, __global float *y) {
    int row = get_global_id(0);
    float sum = 0.0f;
    for (int k = starts[row]; k < starts[row + 1]; k++)
        sum += entries[k] * x[columns[k]];
    y[row] = sum;
}
