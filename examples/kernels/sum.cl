// Each work-group adds up its own stretch of the values. The host adds up the groups' sums.
#define PASTE(a, b) a##b
#define VECTOR(type) PASTE(type, 16)

__kernel void sum(__global const VECTOR(REAL) *values, __global REAL *partial, __local REAL *scratch,
                  uint n) {
    uint item = get_local_id(0), items = get_local_size(0);
    uint stretch = n / 16 / get_num_groups(0), middle = stretch / 2;
    values += get_group_id(0) * stretch;

    // Neighbours read neighbours, as a GPU wants. A CPU wants many sums at once, and two streams.
    VECTOR(REAL) sums = 0;
    for (uint i = item; i < middle; i += items)
        sums += values[i] + values[middle + i];
    sums.lo += sums.hi;
    sums.s0123 += sums.s4567;
    scratch[item] = (sums.s0 + sums.s1) + (sums.s2 + sums.s3);

    for (uint width = items / 2; width > 0; width /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item < width)
            scratch[item] += scratch[item + width];
    }
    if (item == 0)
        partial[get_group_id(0)] = scratch[0];
}
