// Some rounds of Floyd and Warshall's algorithm: the paths may now pass through `via`.
__kernel void relax(__global int *lengths, int via, int n) {
    int x = get_global_id(0), y = get_global_id(1);
    int through = lengths[y * n + via] + lengths[via * n + x];
    if (through < lengths[y * n + x])
        lengths[y * n + x] = through;
}
