__kernel void fir(__global const float *signal, __constant float *taps, __global float *out) {
    int first = get_group_id(0) * GROUP * EACH + get_local_id(0);
    for (int at = first; at < first + GROUP * EACH; at += GROUP) {
        float sum = 0.0f;
        for (int t = 0; t < TAPS; t++)
            sum += taps[t] * signal[at + t];
        out[at] = sum;
    }
}
