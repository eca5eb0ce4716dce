__kernel void collatz(__global const uint *seeds, __global int *lengths) {
    int i = get_global_id(0);
    ulong value = seeds[i];
    int count = 0;
    while (value != 1) {
        value = value & 1 ? 3 * value + 1 : value >> 1;
        count++;
    }
    lengths[i] = count;
}
