small:
  n: 16384
edits:
  restrict:
    kind: neutral
    source:
      - old: T *
        new: 'T *__restrict__ '
  double-literal:
    kind: neutral
    source:
      - old: 1.0f
        new: '1.0'
  needless-roots:
    kind: neutral
    source:
      - old: weight * a[i]
        new: weight * sqrtf(a[i] * a[i])
  blocks-of-32:
    kind: planted
    cause: work-group-size
    suite:
      - old: 'local: 256'
        new: 'local: 32'
  blocks-of-96:
    kind: tuning
    suite:
      - old: 'local: 256'
        new: 'local: 96'
  grid-stride:
    kind: tuning
    source:
      - old: |-
          int i = blockIdx.x * blockDim.x + threadIdx.x;
              if (i < n)
        new: for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    suite:
      - old: 'cover: n'
        new: 'groups: 2048'
  one-block-each:
    kind: planted
    cause: parallelism
    base: grid-stride
    suite:
      - old: 'groups: 2048'
        new: 'groups: 128'
  eight-neighbours:
    kind: planted
    cause: coalescing
    at:
      - out[i] =
    source:
      - old: |-
          int i = blockIdx.x * blockDim.x + threadIdx.x;
              if (i < n)
        new: |-
          int first = 8 * (blockIdx.x * blockDim.x + threadIdx.x);
              for (int i = first; i < min(first + 8, n); i++)
    suite:
      - old: 'cover: n'
        new: 'cover: n // 8'
