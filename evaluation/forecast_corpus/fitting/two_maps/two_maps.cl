__kernel void iterate(__global const float *in, __global float *out, int n, int rounds) {
    int id = get_global_id(0);
    int i = id < n / 2 ? 2 * id : 2 * (id - n / 2) + 1;
    float x = in[i];
    if (i & 1) {
        for (int k = 0; k < rounds; k++)
            x = 2.5f * x * (1.0f - x);
    } else {
        for (int k = 0; k < rounds; k++)
            x = (0.2f * x + 0.3f) * x + 0.1f;
    }
    out[i] = x;
}
