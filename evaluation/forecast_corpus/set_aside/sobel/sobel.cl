__kernel void sobel(__global const uchar *grey, __global float *edges, int n) {
    int x = get_global_id(0), y = get_global_id(1), pitch = n + 2;
    __global const uchar *p = grey + y * pitch + x;
    int across = p[2] - p[0] + 2 * (p[pitch + 2] - p[pitch]) + p[2 * pitch + 2] - p[2 * pitch];
    int down = p[2 * pitch] - p[0] + 2 * (p[2 * pitch + 1] - p[1]) + p[2 * pitch + 2] - p[2];
    edges[y * n + x] = sqrt((float)(across * across + down * down));
}
