// Many tridiagonal systems with -1 beside the diagonal, one for each work-item.
__kernel void thomas(__global const float *diagonal, __global const float *right, __global float *x, int n) {
    int system = get_global_id(0);
    float upper[SIZE], partial[SIZE], c = 0.0f, d = 0.0f;
    #pragma unroll
    for (int i = 0; i < SIZE; i++) {
        float pivot = 1.0f / (diagonal[i * n + system] + c);
        upper[i] = c = -pivot;
        partial[i] = d = (right[i * n + system] + d) * pivot;
    }
    float next = 0.0f;
    #pragma unroll
    for (int i = SIZE - 1; i >= 0; i--)
        x[i * n + system] = next = partial[i] - upper[i] * next;
}
