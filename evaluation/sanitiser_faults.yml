# Faults to plant in the kernels of forecast_corpus/fitting, by kernel and by name.
# `line` is edited, `old` becoming `new`. The finding must be of `kind`, on one of the lines `at`: for a race,
# either access. The lines were model-labelled before the sanitiser ran on any of them.
bitonic_merge:
  barrier_in_loop: {line: 15, old: "barrier(CLK_LOCAL_MEM_FENCE);", kind: race, at: [12, 13, 17, 18, 19]}
  last_barrier: {line: 21, old: "barrier(CLK_LOCAL_MEM_FENCE);", kind: race, at: [18, 19, 22, 23]}
  short_tile: {line: 10, old: "512", new: "511", kind: out-of-bounds, at: [13]}
  partner_too_far: {line: 4, old: "low + gap", new: "low + gap + 1", kind: out-of-bounds, at: [4]}
  overlapping_tiles: {line: 11, old: "* 512", new: "* 511", kind: race, at: [12, 13, 22, 23]}
convolve:
  one_row_more: {line: 7, old: "dy < WIDTH", new: "dy <= WIDTH", kind: out-of-bounds, at: [9]}
  sum_not_set: {line: 6, old: "sum = 0.0f", new: "sum", kind: uninitialised, at: [9]}
  short_pitch: {line: 10, old: "y * n", new: "y * (n - 1)", kind: race, at: [10]}
count_above:
  first_barrier: {line: 5, old: "barrier(CLK_LOCAL_MEM_FENCE);", kind: race, at: [4, 9]}
  second_barrier: {line: 10, old: "barrier(CLK_LOCAL_MEM_FENCE);", kind: race, at: [9, 12]}
  plain_local_add: {line: 9, old: "atomic_add(&in_group, mine)", new: "in_group += mine", kind: race, at: [9]}
  plain_global_add: {line: 12, old: "atomic_add(count, in_group)", new: "*count += in_group", kind: race, at: [12]}
  not_cleared: {line: 4, old: "in_group = 0", kind: uninitialised, at: [9, 12]}
  up_to_n: {line: 7, old: "i < n", new: "i <= n", kind: out-of-bounds, at: [8]}
dot_product:
  barrier: {line: 15, old: "__syncthreads();", kind: race, at: [14, 17]}
  short_sums: {line: 8, old: "32", new: "7", kind: out-of-bounds, at: [14]}
  one_warp_more: {line: 17, old: "x < blockDim", new: "x <= blockDim", kind: uninitialised, at: [17]}
  plain_add: {line: 19, old: "atomicAdd(total, sum)", new: "*total += sum", kind: race, at: [19]}
  up_to_n: {line: 10, old: "i < n", new: "i <= n", kind: out-of-bounds, at: [11]}
  barrier_in_branch: {line: 15, old: "__sync", new: "if (threadIdx.x % 32 == 0) __sync", kind: divergent-barrier, at: [15]}
embedding_bag:
  one_id_more: {line: 5, old: "k < SIZE", new: "k <= SIZE", kind: out-of-bounds, at: [6]}
  sum_not_set: {line: 4, old: "sum = 0.0f", new: "sum", kind: uninitialised, at: [6]}
fir:
  barrier: {line: 6, old: "barrier(CLK_LOCAL_MEM_FENCE);", kind: race, at: [5, 12]}
  no_halo_stored: {line: 4, old: "EACH + TAPS", new: "EACH", kind: uninitialised, at: [12]}
  short_window: {line: 2, old: "+ TAPS", new: "+ TAPS - 1", kind: out-of-bounds, at: [5]}
  one_tap_more: {line: 11, old: "t < TAPS", new: "t <= TAPS", kind: out-of-bounds, at: [12]}
  barrier_in_loop: {line: 5, old: "window[k] = signal[first + k];", new: "{ window[k] = signal[first + k]; barrier(CLK_LOCAL_MEM_FENCE); }", kind: divergent-barrier, at: [5]}
grey:
  next_pixel: {line: 3, old: "i + 2", new: "i + 4", kind: out-of-bounds, at: [3]}
  far_write: {line: 4, old: "out[i]", new: "out[i + 8192]", kind: out-of-bounds, at: [4]}
  halved_index: {line: 4, old: "out[i]", new: "out[i / 2]", kind: race, at: [4]}
histogram:
  first_barrier: {line: 6, old: "barrier(CLK_LOCAL_MEM_FENCE);", kind: race, at: [5, 8]}
  second_barrier: {line: 9, old: "barrier(CLK_LOCAL_MEM_FENCE);", kind: race, at: [8, 11]}
  short_counts: {line: 2, old: "256", new: "255", kind: out-of-bounds, at: [5]}
  last_bin_not_cleared: {line: 4, old: "256", new: "255", kind: uninitialised, at: [8, 11]}
  plain_increment: {line: 8, old: "atomic_inc(&counts[pixels[i]])", new: "counts[pixels[i]]++", kind: race, at: [8]}
jacobi:
  last_row_inside: {line: 4, old: "y == n - 1", new: "y == n", kind: out-of-bounds, at: [8]}
  first_row_inside: {line: 4, old: "y == 0 || ", kind: out-of-bounds, at: [8]}
  adds_to_output: {line: 8, old: "next[i] =", new: "next[i] +=", kind: uninitialised, at: [8]}
kmeans:
  short_point: {line: 4, old: "DIMS", new: "DIMS - 1", kind: out-of-bounds, at: [6]}
  first_not_loaded: {line: 5, old: "d = 0", new: "d = 1", kind: uninitialised, at: [11]}
  one_cluster_more: {line: 8, old: "c < clusters", new: "c <= clusters", kind: out-of-bounds, at: [11]}
laplace3d:
  above_the_top: {line: 7, old: "n - 1", new: "n", kind: out-of-bounds, at: [10]}
  west_unclamped: {line: 5, old: "max(x - 1, 0)", new: "x - 1", kind: out-of-bounds, at: [8]}
matmul_blocked:
  first_barrier: {line: 14, old: "barrier(CLK_LOCAL_MEM_FENCE);", kind: race, at: [11, 12, 20]}
  second_barrier: {line: 23, old: "barrier(CLK_LOCAL_MEM_FENCE);", kind: race, at: [11, 12, 20]}
  short_rows: {line: 5, old: "[SIDE]", new: "[SIDE - 1]", kind: out-of-bounds, at: [12]}
  one_tile_more: {line: 9, old: "k0 < n", new: "k0 <= n", kind: out-of-bounds, at: [11, 12]}
  sums_not_set: {line: 8, old: " = {{0.0f}}", kind: uninitialised, at: [20]}
matmul_naive:
  up_to_n: {line: 4, old: "k < n", new: "k <= n", kind: out-of-bounds, at: [5]}
median:
  short_window: {line: 3, old: "9", new: "8", kind: out-of-bounds, at: [6]}
  last_not_loaded: {line: 5, old: "k < 9", new: "k < 8", kind: uninitialised, at: [11, 12]}
nbody:
  first_barrier: {line: 7, old: "barrier(CLK_LOCAL_MEM_FENCE);", kind: race, at: [6, 9]}
  second_barrier: {line: 15, old: "barrier(CLK_LOCAL_MEM_FENCE);", kind: race, at: [6, 9]}
  one_body_more: {line: 8, old: "j < GROUP", new: "j <= GROUP", kind: out-of-bounds, at: [9]}
  early_return: {line: 4, old: "float3 me", new: "if (i == n - 1) return; float3 me", kind: divergent-barrier, at: [7, 15]}
potential:
  one_charge_more: {line: 4, old: "c < count", new: "c <= count", kind: out-of-bounds, at: [5]}
  sums_not_set: {line: 3, old: " = {}", kind: uninitialised, at: [9]}
saxpy:
  previous_x: {line: 3, old: "x[i]", new: "x[i - 1]", kind: out-of-bounds, at: [3]}
  neighbouring_y: {line: 3, old: "+ y[i]", new: "+ y[i ^ 1]", kind: race, at: [3]}
sgemm:
  first_barrier: {line: 13, old: "__syncthreads();", kind: race, at: [10, 11, 16]}
  second_barrier: {line: 17, old: "__syncthreads();", kind: race, at: [10, 11, 16]}
  short_tile: {line: 2, old: "[32][32]", new: "[31][32]", kind: out-of-bounds, at: [10]}
  short_sums: {line: 6, old: "[EACH]", new: "[EACH - 1]", kind: out-of-bounds, at: [16]}
softmax:
  one_column_more: {line: 13, old: "c < cols", new: "c <= cols", kind: out-of-bounds, at: [14]}
sort_tiles:
  barrier_in_loop: {line: 8, old: "__syncthreads();", kind: race, at: [5, 11, 13, 14]}
  last_barrier: {line: 19, old: "__syncthreads();", kind: race, at: [13, 14, 21]}
  barrier_in_swap: {line: 13, old: "keys[low] = b;", new: "keys[low] = b; __syncthreads();", kind: divergent-barrier, at: [13]}
spmv:
  one_entry_more: {line: 5, old: "k < starts", new: "k <= starts", kind: out-of-bounds, at: [6]}
to_planes:
  barrier: {line: 7, old: "__syncthreads();", kind: race, at: [6, 9]}
  padding_read: {line: 9, old: "[e / 32];", new: "[e / 32 + 1];", kind: uninitialised, at: [9]}
value_counts:
  first_barrier: {line: 5, old: "__syncthreads();", kind: race, at: [4, 8]}
  second_barrier: {line: 9, old: "__syncthreads();", kind: race, at: [8, 11]}
  bin_plus_one: {line: 8, old: "values[i]", new: "values[i] + 1", kind: out-of-bounds, at: [8]}
wave:
  wider_stencil: {line: 10, old: "d <= R", new: "d <= R + 1", kind: out-of-bounds, at: [11]}
