// A series of Chebyshev polynomials, by Clenshaw's recurrence.
__kernel void chebyshev(__global const float *points, __constant float *terms, __global float *values, int count) {
    for (int e = 0; e < EACH; e++) {
        int i = get_global_id(0) + e * get_global_size(0);
        float x = points[i], b1 = 0.0f, b2 = 0.0f;
        for (int k = count - 1; k > 0; k--) {
            float b0 = terms[k] + 2.0f * x * b1 - b2;
            b2 = b1;
            b1 = b0;
        }
        values[i] = terms[0] + x * b1 - b2;
    }
}
