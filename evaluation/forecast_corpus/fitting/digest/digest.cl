uint turn(uint value, uint bits) {
    return (value << bits) | (value >> (32 - bits));
}

__kernel void digest(__global const uint *keys, __global uint *out, uint words, int rounds) {
    int i = get_global_id(0);
    uint state[8];
    for (int w = 0; w < 8; w++)
        state[w] = keys[i] + w;
    uint hash = 0;
    for (int pass = 0; pass < rounds; pass++) {
        #pragma unroll
        for (uint w = 0; w < 8; w++) {
            hash = turn(hash ^ state[w], 13) * 0x9e3779b1u;
            state[(w + 3) % 8] += hash;
        }
    }
    out[i] = hash;
}
