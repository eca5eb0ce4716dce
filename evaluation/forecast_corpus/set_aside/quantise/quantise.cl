// Each row as bytes, scaled by its largest magnitude.
__kernel void quantise(__global const float *rows, __global char *bytes, __global float *scales, int width) {
    __local float most[GROUP];
    int lid = get_local_id(0), first = get_group_id(0) * width;
    float mine = 0.0f;
    for (int c = lid; c < width; c += GROUP)
        mine = fmax(mine, fabs(rows[first + c]));
    most[lid] = mine;
    for (int gap = GROUP / 2; gap > 0; gap /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lid < gap)
            most[lid] = fmax(most[lid], most[lid + gap]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    float scale = 127.0f / most[0];
    for (int c = lid; c < width; c += GROUP)
        bytes[first + c] = convert_char_rte(rows[first + c] * scale);
    if (lid == 0)
        scales[get_group_id(0)] = scale;
}
