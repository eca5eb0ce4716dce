__kernel void saxpy(__global const float *x, __global float *y, float a, int n) {
    int i = get_global_id(0);
    y[i] = a * x[i] + y[i];
}
