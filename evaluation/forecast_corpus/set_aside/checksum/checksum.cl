// A table-driven checksum of each record. The records' words are interleaved.
__kernel void checksum(__global const uint *words, __global const uint *table, __global uint *sums, int n, int length) {
    __local uint near[256];
    for (int i = get_local_id(0); i < 256; i += get_local_size(0))
        near[i] = table[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    int record = get_global_id(0);
    uint sum = ~0u;
    for (int w = 0; w < length; w++) {
        sum ^= words[w * n + record];
        for (int b = 0; b < 4; b++)
            sum = near[sum & 255] ^ sum >> 8;
    }
    sums[record] = sum;
}
