#define WIDTH (2 * RADIUS + 1)

__kernel void convolve(__global const float *in, __constant float *weights, __global float *out, int n) {
    int x = get_global_id(0), y = get_global_id(1);
    int pitch = n + 2 * RADIUS;
    float sum = 0.0f;
    for (int dy = 0; dy < WIDTH; dy++)
        for (int dx = 0; dx < WIDTH; dx++)
            sum += weights[dy * WIDTH + dx] * in[(y + dy) * pitch + x + dx];
    out[y * n + x] = sum;
}
