__kernel void generation(__global const uchar *now, __global uchar *next, int n) {
    int x = get_global_id(0), y = get_global_id(1), alive = 0;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++)
            alive += now[((y + dy) & (n - 1)) * n + ((x + dx) & (n - 1))];
    next[y * n + x] = alive == 3 || (alive == 4 && now[y * n + x]);
}
