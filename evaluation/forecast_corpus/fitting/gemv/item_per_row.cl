__kernel void gemv(__global const float *matrix, __global const float *x, __global float *y, int cols) {
    int row = get_global_id(0);
    float sum = 0.0f;
    for (int col = 0; col < cols; col++)
        sum += matrix[row * cols + col] * x[col];
    y[row] = sum;
}
