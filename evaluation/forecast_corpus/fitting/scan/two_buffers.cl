__kernel void scan_groups(__global const int *in, __global int *out, __global int *totals) {
    __local int run[2][GROUP];
    int lid = get_local_id(0), i = get_global_id(0);
    int sum = in[i], side = 0;
    for (int gap = 1; gap < GROUP; gap *= 2, side ^= 1) {
        run[side][lid] = sum;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lid >= gap)
            sum += run[side][lid - gap];
    }
    out[i] = sum;
    if (lid == GROUP - 1)
        totals[get_group_id(0)] = sum;
}
