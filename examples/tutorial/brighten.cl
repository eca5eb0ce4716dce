__kernel void brighten(__global const float *image, __global float *result, uint pixels) {
    uint item = get_global_id(0), items = get_global_size(0);
    for (uint step = 0; step < pixels / items; step++) {
        uint i = step * items + item;
        result[i] = 1.5f * image[i];
    }
}
