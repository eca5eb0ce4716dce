__kernel void grey(__global const uchar *rgba, __global uchar *out) {
    int i = get_global_id(0);
    float red = rgba[4 * i], green = rgba[4 * i + 1], blue = rgba[4 * i + 2];
    out[i] = (uchar)(0.299f * red + 0.587f * green + 0.114f * blue);
}
