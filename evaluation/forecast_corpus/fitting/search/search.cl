__kernel void search(__global const int *sorted, __global const int *queries, __global int *places, int size) {
    int i = get_global_id(0);
    int query = queries[i];
    int low = 0, high = size;
    while (low < high) {
        int middle = (low + high) / 2;
        if (sorted[middle] < query)
            low = middle + 1;
        else
            high = middle;
    }
    places[i] = low;
}
