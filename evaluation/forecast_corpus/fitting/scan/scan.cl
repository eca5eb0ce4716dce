__kernel void scan_groups(__global const int *in, __global int *out, __global int *totals) {
    __local int run[GROUP];
    int lid = get_local_id(0), i = get_global_id(0);
    run[lid] = in[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int gap = 1; gap < GROUP; gap *= 2) {
        int before = lid >= gap ? run[lid - gap] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        run[lid] += before;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[i] = run[lid];
    if (lid == GROUP - 1)
        totals[get_group_id(0)] = run[lid];
}
