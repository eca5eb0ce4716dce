// The last position and the area of each label in a segmented picture, whose labels come in runs.
__kernel void extents(__global const int *labels, __global int *last, __global int *area, int n) {
    int first = get_global_id(0) * EACH, label = labels[first], run = 0;
    for (int i = first; i < first + EACH; i++) {
        int here = labels[i];
        if (here != label) {
            atomic_max(last + label, i - 1);
            atomic_add(area + label, run);
            label = here;
            run = 0;
        }
        run++;
    }
    atomic_max(last + label, first + EACH - 1);
    atomic_add(area + label, run);
}
