__kernel void grey(__global const uchar16 *rgba, __global uchar4 *out) {
    int i = get_global_id(0);
    float16 four = convert_float16(rgba[i]);
    out[i] = convert_uchar4(0.299f * four.s048c + 0.587f * four.s159d + 0.114f * four.s26ae);
}
