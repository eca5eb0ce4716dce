__kernel void rescale(__global const float *in, __global float *out, float gain, float bias, int n) {
    int items = get_global_size(0);
    for (int i = get_global_id(0); i < n; i += items) {
        out[i] = gain * in[i] + bias;
    }
}
