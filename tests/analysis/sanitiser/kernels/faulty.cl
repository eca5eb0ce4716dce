// Each kernel has just the faults that its comments name. All run as 64 groups of 64, on 4096 floats.
#define KERNEL(name) kernel void name(global const float *x, global float *y, global int *zeros)
#define L get_local_id(0)
#define G get_global_id(0)
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)

KERNEL(missing_barrier) {
    local float tile[64];
    tile[L] = x[G];
    y[G] = tile[L > 0 ? L - 1 : 0];  // race
}
KERNEL(overwritten_too_soon) {
    local float tile[64];
    tile[L] = x[G];
    SYNC;
    y[G] = tile[0];
    tile[L] = 1;  // race
}
KERNEL(one_byte_of_a_word) {
    local uchar tile[64];
    tile[L] = x[G] * 255;
    y[G] = tile[L & ~3];  // race
}
KERNEL(groups_share_an_element) {
    if (L == 0) y[0] = x[G];  // race
}
KERNEL(barrier_does_not_order_groups) {
    zeros[G] = G;
    barrier(CLK_GLOBAL_MEM_FENCE);
    y[G] = zeros[(G + 64) % 4096];  // race
}
KERNEL(counter_read_while_it_counts) {
    atomic_inc(zeros);
    y[G] = zeros[0];  // race
}
KERNEL(one_of_the_elements_read_is_a_counter) {
    y[G] = zeros[G];
    atomic_inc(zeros);  // race
}
KERNEL(maximum_read_too_soon) {
    local int most;
    if (L == 0) most = 0;
    SYNC;
    atomic_max(&most, x[G] * 100);
    y[G] = most;  // race
}
KERNEL(copy_not_waited_for) {
    local float tile[64];
    async_work_group_copy(tile, x + G - L, 64, 0);
    y[G] = tile[L];  // race
}
KERNEL(unused_read_past_the_end) {
    float next = x[G + 1];  // out-of-bounds
    y[G] = x[G];
}
KERNEL(write_beyond_any_guard) {
    y[G == 4095 ? G + 2048 : G] = 1;  // out-of-bounds
}
KERNEL(one_item_in_the_middle) {
    y[G] = x[G == 1234 ? -1 : G];  // out-of-bounds
}
KERNEL(unsigned_index_wraps) {
    local float tile[64];
    uint item = L;
    tile[item - 1] = 1;  // out-of-bounds
}
KERNEL(private_array_beside_another) {
    float first[4], second[4];
    for (int i = 0; i < 4; i++) second[i] = first[i] = x[G];
    y[G] = first[L % 5];  // out-of-bounds
    y[G] += second[L % 5];  // out-of-bounds
}
float neighbour(global const float *x) {
    return vload4(0, x + G).w;  // out-of-bounds
}
KERNEL(in_a_function) { y[G] = neighbour(x); }
KERNEL(last_pass_of_a_long_loop) {
    float sum = 0;
    for (int i = 0; i <= 4096 * 64; i++)
        sum += x[i / 64];  // out-of-bounds
    y[G] = sum;
}
KERNEL(long_sum_that_starts_unset) {
    float sum;
    for (int i = 0; i < 4096 * 64; i++)
        sum += x[i / 64];  // uninitialised
    y[G] = sum;
}
KERNEL(half_a_tile) {
    local float tile[64];
    if (L < 32) tile[L] = x[G];
    SYNC;
    y[G] = tile[L];  // uninitialised
}
KERNEL(set_on_one_path) {
    float scale;
    if (x[G] > 0.1f) scale = 2;
    y[G] = scale * x[G];  // uninitialised
}
KERNEL(unset_index) {
    int at[2];
    at[0] = 1;
    int i = at[L & 1];  // uninitialised
    y[G] = x[i];
}
KERNEL(adds_to_its_output) {
    y[G] += x[G];  // uninitialised
}
KERNEL(barrier_for_some) {
    if (L < 32) SYNC;  // divergent-barrier
    y[G] = 1;
}
KERNEL(a_barrier_on_each_side) {
    if (L < 32) {
        y[G] = 1;
        SYNC;  // divergent-barrier
    } else {
        y[G] = 2;
        SYNC;  // divergent-barrier
    }
}
KERNEL(one_group_returns_early) {
    if (G >= 4090) return;
    SYNC;  // divergent-barrier
}
