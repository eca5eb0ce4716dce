__kernel void assign(__global const float *points, __constant float *centres, __global float *nearest, int n,
                     int clusters) {
    int i = get_global_id(0);
    float point[DIMS];
    for (int d = 0; d < DIMS; d++)
        point[d] = points[d * n + i];
    float best = INFINITY;
    for (int c = 0; c < clusters; c++) {
        float squared = 0.0f;
        for (int d = 0; d < DIMS; d++) {
            float gap = point[d] - centres[c * DIMS + d];
            squared += gap * gap;
        }
        best = fmin(best, squared);
    }
    nearest[i] = sqrt(best);
}
