// For each query of 128 bits, the distance to the nearest code.
__kernel void hamming(__global const uint4 *queries, __global const uint4 *codes, __global int *nearest, int count) {
    __local uint4 tile[GROUP];
    int lid = get_local_id(0), best = 128;
    uint4 mine = queries[get_global_id(0)];
    for (int first = 0; first < count; first += GROUP) {
        tile[lid] = codes[first + lid];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int j = 0; j < GROUP; j++) {
            uint4 bits = popcount(mine ^ tile[j]);
            best = min(best, (int)(bits.x + bits.y + bits.z + bits.w));
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    nearest[get_global_id(0)] = best;
}
