__kernel void count_above(__global const float *values, __global int *count, float limit, int n) {
    for (int i = get_global_id(0); i < n; i += get_global_size(0))
        if (values[i] > limit)
            atomic_inc(count);
}
