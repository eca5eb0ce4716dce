small:
  n: 1024
edits:
  shift:
    kind: neutral
    source:
      - old: i / 32
        new: i >> 5
  blocks-of-128:
    kind: neutral
    suite:
      - old: 'group: 256'
        new: 'group: 128'
  one-each:
    kind: tuning
    suite:
      - old: 'each: 4'
        new: 'each: 1'
  restrict:
    kind: tuning
    source:
      - old: char *
        new: 'char *__restrict__ '
      - old: float *
        new: 'float *__restrict__ '
  neighbours-each:
    kind: planted
    cause: coalescing
    at:
      - packed[
      - weights[
    source:
      - old: (blockIdx.x * EACH + e) * blockDim.x + threadIdx.x
        new: (blockIdx.x * blockDim.x + threadIdx.x) * EACH + e
  share-at-run-time:
    kind: planted
    cause: division
    at:
      - / share
    source:
      - old: i / 32
        new: (long long)i / share
  blocks-of-16:
    kind: planted
    cause: work-group-size
    suite:
      - old: 'group: 256'
        new: 'group: 16'
