// One level of the Haar wavelet transform: the details go to their final place, and the means to the next level.
__kernel void level(__global const float *signal, __global float *means, __global float *details, int pairs) {
    int i = get_global_id(0);
    float even = signal[2 * i], odd = signal[2 * i + 1];
    means[i] = 0.5f * (even + odd);
    details[pairs + i] = 0.5f * (even - odd);
}
