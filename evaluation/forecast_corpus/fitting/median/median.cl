__kernel void median(__global const float *in, __global float *out, int n) {
    int x = get_global_id(0), y = get_global_id(1);
    float window[9];
    #pragma unroll
    for (int k = 0; k < 9; k++)
        window[k] = in[(y + k / 3) * (n + 2) + x + k % 3];
    #pragma unroll
    for (int a = 0; a < 5; a++) {
        #pragma unroll
        for (int b = a + 1; b < 9; b++) {
            float least = fmin(window[a], window[b]);
            window[b] = fmax(window[a], window[b]);
            window[a] = least;
        }
    }
    out[y * n + x] = window[4];
}
