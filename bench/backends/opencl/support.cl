// The kernels that the OpenCL back end needs for itself.

__kernel void trivial(__global int *out) { out[0] = 42; }

// The buffer is only read, so the flush leaves no dirty lines for the timed kernel to write back.
__kernel void flush(__global uint4 *lines) {
    if (lines[get_global_id(0)].x == 1) lines[0].y = 1;
}

__kernel void fill(__global uchar *out, __global const uchar *pattern, uint size) {
    out[get_global_id(0)] = pattern[get_global_id(0) % size];
}

__kernel void compare(__global const uchar *ours, __global const uchar *theirs, ulong count,
                      __global int *differs) {
    for (ulong i = get_global_id(0); i < count; i += get_global_size(0))
        if (ours[i] != theirs[i]) *differs = 1;
}
