__kernel void mandelbrot(__global int *counts, int n, int most) {
    int px = get_global_id(0), py = get_global_id(1);
    float cx = -2.0f + 2.5f * px / n, cy = -1.25f + 2.5f * py / n;
    float x = 0.0f, y = 0.0f;
    int count = 0;
    while (count < most && x * x + y * y <= 4.0f) {
        float next = x * x - y * y + cx;
        y = 2.0f * x * y + cy;
        x = next;
        count++;
    }
    counts[py * n + px] = count;
}
