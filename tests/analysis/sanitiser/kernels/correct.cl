// These look like faults, and are none. All run as 64 groups of 64, on 4096 floats.
#define KERNEL(name) kernel void name(global const float *x, global float *y, global int *zeros)
#define L get_local_id(0)
#define G get_global_id(0)
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)

KERNEL(all_raise_one_flag) {
    if (x[G] > 0.5f) zeros[0] = 1;
}
KERNEL(all_write_and_read_one_value) {
    local float first;
    first = x[0];
    y[G] = first;
}
KERNEL(copies_that_are_waited_for) {
    local float tile[64];
    event_t arrived = async_work_group_copy(tile, x + G - L, 64, 0);
    wait_group_events(1, &arrived);
    tile[L] *= 2;
    SYNC;
    event_t left = async_work_group_copy(y + G - L, tile, 64, 0);
    wait_group_events(1, &left);
}
KERNEL(bytes_of_one_word) {
    ((global uchar *)y)[G] = G;
}
KERNEL(compare_and_swap_loop) {
    local int sum;
    if (L == 0) sum = 0;
    SYNC;
    int old;
    do old = sum; while (atomic_cmpxchg(&sum, old, old + L) != old);
    SYNC;
    y[G] = sum;
}
KERNEL(look_before_an_atomic) {
    int mine = x[G] * 1000;
    if (mine > zeros[0]) atomic_max(zeros, mine);
}
KERNEL(last_group_adds_up) {
    local int is_last;
    y[G] = x[G];
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (L == 0) is_last = atomic_inc(zeros) == get_num_groups(0) - 1;
    SYNC;
    if (is_last) zeros[1 + L] = y[L * 64];
}
KERNEL(unset_values_that_are_not_used) {
    local float tile[64];
    if (L < 32) tile[L] = x[G];
    SYNC;
    float twice = 2 * tile[L], later;
    if (L < 32) later = 1;
    y[G] = L < 32 && later > 0 ? twice : 0;
}
typedef struct { float4 position; char kind; } Particle;
KERNEL(padding_is_copied) {
    Particle particle;
    particle.position = x[G];
    particle.kind = 1;
    if (G < 512) ((global Particle *)y)[G] = particle;
}
KERNEL(components_are_set_one_by_one) {
    uchar4 bytes;
    bytes.x = G; bytes.y = 1; bytes.z = 2; bytes.w = 3;
    ((global uchar4 *)zeros)[G] = bytes;
    global float3 *out = (global float3 *)y;
    if (G < 1024) {
        out[G].x = 1;
        out[G].y = 2;
    }
}
KERNEL(pointer_into_a_private_array) {
    float values[8], whole, *upper = &values[4];
    for (int i = 0; i < 8; i++) values[i] = fract(x[G], &whole);
    y[G] = upper[(int)L % 8 - 4] + values[L % 8] + whole;
}
KERNEL(whole_groups_leave) {
    if (get_group_id(0) % 2) return;
    for (int i = 0; i < get_group_id(0); i++) {
        for (int j = 0; j < L; j++) if (x[j] > 0.9f) break;
        SYNC;
    }
}
KERNEL(set_in_a_pass_that_is_skipped) {
    float found, table[8];
    for (int i = 0; i < 4096 * 64; i++)
        if (i == 100000) found = table[L % 8] = 1;
    y[G] = found + table[L % 8];
}
KERNEL(index_carried_through_a_long_loop) {
    int back = 0;
    float sum = 0;
    for (int i = 0; i < 3000; i++) {
        sum += x[2 * i - back];
        back += 1 + (x[0] > 2);
    }
    y[G] = sum;
}
