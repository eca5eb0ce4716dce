__kernel void max_pool(__global const float *planes, __global float *pooled, int side) {
    int x = get_global_id(0), y = get_global_id(1), plane = get_global_id(2);
    __global const float *window = planes + (plane * 2 * side + 2 * y) * 2 * side + 2 * x;
    float most = -INFINITY;
    for (int row = 0; row < 2; row++)
        most = fmax(most, fmax(window[row * 2 * side], window[row * 2 * side + 1]));
    pooled[(plane * side + y) * side + x] = most;
}
