__kernel void gather(__global const float *table, __global const int *picks, __global float *out, int records) {
    int i = get_global_id(0);
    int record = picks[i];
    float sum = 0.0f;
    for (int field = 0; field < 4; field++)
        sum += table[record * 4 + field];
    out[i] = sum;
}
