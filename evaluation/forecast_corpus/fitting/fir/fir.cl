__kernel void fir(__global const float *signal, __constant float *taps, __global float *out) {
    __local float window[GROUP * EACH + TAPS];
    int lid = get_local_id(0), first = get_group_id(0) * GROUP * EACH;
    for (int k = lid; k < GROUP * EACH + TAPS; k += GROUP)
        window[k] = signal[first + k];
    barrier(CLK_LOCAL_MEM_FENCE);
    #pragma unroll 1
    for (int e = 0; e < EACH; e++) {
        int at = e * GROUP + lid;
        float sum = 0.0f;
        for (int t = 0; t < TAPS; t++)
            sum += taps[t] * window[at + t];
        out[first + at] = sum;
    }
}
