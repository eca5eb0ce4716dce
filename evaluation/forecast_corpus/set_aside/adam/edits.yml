small:
  n: 16384
edits:
  fast-root:
    kind: neutral
    source:
      - old: / (sqrtf(v) + 1e-6f)
        new: '* rsqrtf(v + 1e-12f)'
  blocks-of-512:
    kind: neutral
    suite:
      - old: 'group: 256'
        new: 'group: 512'
  one-each:
    kind: tuning
    suite:
      - old: 'items: n // 4'
        new: 'items: n'
  restrict:
    kind: tuning
    source:
      - old: float *
        new: 'float *__restrict__ '
  chunks:
    kind: planted
    cause: coalescing
    at:
      - '[i]'
    source:
      - old: for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        new: |-
          int each = n / (gridDim.x * blockDim.x), first = (blockIdx.x * blockDim.x + threadIdx.x) * each;
              for (int i = first; i < first + each; i++)
    suite:
      - old: 'items: n // 4'
        new: 'items: n // 16'
  few-blocks:
    kind: planted
    cause: parallelism
    suite:
      - old: 'items: n // 4'
        new: 'items: 16384'
  double-pow:
    kind: planted
    cause: fp64
    at:
      - pow(
    source:
      - old: sqrtf(v)
        new: pow((double)v, 0.5)
