__kernel void relax(__global const float *old, __global float *next, int n) {
    int x = get_global_id(0), y = get_global_id(1);
    int i = y * n + x;
    if (x == 0 || y == 0 || x == n - 1 || y == n - 1) {
        next[i] = old[i];
        return;
    }
    next[i] = 0.25f * (old[i - 1] + old[i + 1] + old[i - n] + old[i + n]);
}

__kernel void copy(__global const float *next, __global float *old, int n) {
    int i = get_global_id(1) * n + get_global_id(0);
    old[i] = next[i];
}
