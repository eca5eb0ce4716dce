// The middle of a picture, turned by an angle and sampled bilinearly.
__kernel void turn(__global const float *picture, __global float *turned, float cosine, float sine, int n) {
    int x = get_global_id(0), y = get_global_id(1), pitch = 2 * n;
    float dx = x - 0.5f * n, dy = y - 0.5f * n;
    float u = n + cosine * dx - sine * dy, v = n + sine * dx + cosine * dy;
    float left = floor(u), top = floor(v);
    __global const float *p = picture + (int)top * pitch + (int)left;
    turned[y * n + x] = mix(mix(p[0], p[1], u - left), mix(p[pitch], p[pitch + 1], u - left), v - top);
}
