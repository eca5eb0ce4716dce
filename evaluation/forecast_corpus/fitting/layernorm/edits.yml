small:
  rows: 64
edits:
  root-and-divide:
    kind: neutral
    source:
      - old: rsqrtf(block
        new: 1.0f / sqrtf(block
  folded-mean:
    kind: neutral
    source:
      - old: (x[c] - mean) * scale * gain[c]
        new: (x[c] * scale - mean * scale) * gain[c]
  blocks-of-768:
    kind: tuning
    suite:
      - old: 'threads: 128'
        new: 'threads: 768'
  blocks-of-32:
    kind: tuning
    suite:
      - old: 'threads: 128'
        new: 'threads: 32'
  shared-atomics:
    kind: planted
    cause: atomics
    at:
      - atomicAdd
    source:
      - old: |-
          __shared__ float sums[32];
              for (int gap = 16; gap > 0; gap /= 2)
                  value += __shfl_xor_sync(0xffffffff, value, gap);
        new: __shared__ float total;
      - old: |-
          if (threadIdx.x % 32 == 0)
                  sums[threadIdx.x / 32] = value;
        new: |-
          if (threadIdx.x == 0)
                  total = 0.0f;
      - old: |-
          float total = 0.0f;
              for (int warp = 0; warp < BLOCK / 32; warp++)
                  total += sums[warp];
        new: |-
          atomicAdd(&total, value);
              __syncthreads();
  every-thread-sums:
    kind: planted
    cause: shared-traffic
    at:
      - total +=
    source:
      - old: |-
          __shared__ float sums[32];
              for (int gap = 16; gap > 0; gap /= 2)
                  value += __shfl_xor_sync(0xffffffff, value, gap);
        new: __shared__ float sums[BLOCK];
      - old: |-
          if (threadIdx.x % 32 == 0)
                  sums[threadIdx.x / 32] = value;
        new: sums[threadIdx.x] = value;
      - old: |-
          for (int warp = 0; warp < BLOCK / 32; warp++)
                  total += sums[warp];
        new: |-
          for (int thread = 0; thread < BLOCK; thread++)
                  total += sums[thread];
  large-scratch:
    kind: planted
    cause: occupancy
    at:
      - __shared__
    source:
      - old: sums[32];
        new: sums[12000];
