// Each work-group adds up its own stretch of the values. The host adds up the groups' sums.
#define PASTE(a, b) a##b
#define VECTOR(type) PASTE(type, 16)

__kernel void sum(__global const REAL *values, __global REAL *partial, __local REAL *scratch, uint n) {
    uint item = get_local_id(0);
    uint each = n / 16 / get_global_size(0);
    __global const REAL *mine = values + get_global_id(0) * each * 16;

    // Sixteen sums at once: a single one would have to wait for each addition before the next.
    VECTOR(REAL) sums = 0;
    for (uint i = 0; i < each; i++)
        sums += vload16(i, mine);
    sums.lo += sums.hi;
    sums.s0123 += sums.s4567;
    scratch[item] = (sums.s0 + sums.s1) + (sums.s2 + sums.s3);

    for (uint width = get_local_size(0) / 2; width > 0; width /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item < width)
            scratch[item] += scratch[item + width];
    }
    if (item == 0)
        partial[get_group_id(0)] = scratch[0];
}
