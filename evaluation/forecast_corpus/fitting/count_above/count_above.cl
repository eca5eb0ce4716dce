__kernel void count_above(__global const float *values, __global int *count, float limit, int n) {
    __local int in_group;
    if (get_local_id(0) == 0)
        in_group = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    int mine = 0;
    for (int i = get_global_id(0); i < n; i += get_global_size(0))
        mine += values[i] > limit;
    atomic_add(&in_group, mine);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0)
        atomic_add(count, in_group);
}
