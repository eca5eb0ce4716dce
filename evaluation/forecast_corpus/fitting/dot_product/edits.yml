small:
  n: 524288
edits:
  butterfly:
    kind: neutral
    source:
      - old: __shfl_down_sync
        new: __shfl_xor_sync
  double-sum:
    kind: neutral
    source:
      - old: float sum = 0.0f;
        new: double sum = 0.0;
      - old: atomicAdd(total, sum)
        new: atomicAdd(total, (float)sum)
  atomic-each-thread:
    kind: planted
    cause: atomics
    at:
      - atomicAdd
    file: atomic_each_thread.cu
  one-product-each:
    kind: tuning
    suite:
      - old: 'global: n // 32'
        new: 'global: n'
  few-blocks:
    kind: planted
    cause: parallelism
    suite:
      - old: 'global: n // 32'
        new: 'global: n // 2048'
  chunks:
    kind: planted
    cause: coalescing
    at:
      - sum += a[i]
    source:
      - old: for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        new: |-
          int chunk = n / (gridDim.x * blockDim.x), first = (blockIdx.x * blockDim.x + threadIdx.x) * chunk;
              for (int i = first; i < first + chunk; i++)
  float4:
    kind: tuning
    source:
      - old: const float *a, const float *b
        new: const float4 *a, const float4 *b
      - old: i < n;
        new: i < n / 4;
      - old: a[i] * b[i]
        new: a[i].x * b[i].x + a[i].y * b[i].y + a[i].z * b[i].z + a[i].w * b[i].w
