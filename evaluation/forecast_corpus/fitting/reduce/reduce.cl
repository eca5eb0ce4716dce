__kernel void reduce(__global const float *values, __global float *partial, __local float *sums) {
    int lid = get_local_id(0), size = get_local_size(0);
    int first = get_group_id(0) * size * EACH;
    float sum = 0.0f;
    for (int k = 0; k < EACH; k++)
        sum += values[first + k * size + lid];
    sums[lid] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int gap = size / 2; gap > 0; gap /= 2) {
        if (lid < gap)
            sums[lid] += sums[lid + gap];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (lid == 0)
        partial[get_group_id(0)] = sums[0];
}
