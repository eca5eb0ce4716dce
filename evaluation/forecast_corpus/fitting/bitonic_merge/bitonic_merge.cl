__kernel void merge_step(__global uint *keys, int gap) {
    int id = get_global_id(0);
    int low = 2 * id - (id & (gap - 1));
    uint a = keys[low], b = keys[low + gap];
    keys[low] = min(a, b);
    keys[low + gap] = max(a, b);
}

__kernel void merge_tail(__global uint *keys) {
    __local uint tile[512];
    int lid = get_local_id(0), first = get_group_id(0) * 512;
    tile[lid] = keys[first + lid];
    tile[lid + 256] = keys[first + lid + 256];
    for (int gap = 256; gap > 0; gap /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        int at = 2 * lid - (lid & (gap - 1));
        uint left = tile[at], right = tile[at + gap];
        tile[at] = min(left, right);
        tile[at + gap] = max(left, right);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    keys[first + lid] = tile[lid];
    keys[first + lid + 256] = tile[lid + 256];
}
