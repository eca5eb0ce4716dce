small:
  n: 1024
edits:
  restrict:
    kind: neutral
    source:
      - old: int2 *
        new: 'int2 *__restrict__ '
  blocks-of-512:
    kind: neutral
    suite:
      - old: 'group: 256'
        new: 'group: 512'
  eight-copies:
    kind: tuning
    suite:
      - old: 'copies: 1'
        new: 'copies: 8'
  blocks-of-64:
    kind: tuning
    suite:
      - old: 'group: 256'
        new: 'group: 64'
  straight-to-global:
    kind: planted
    cause: atomics
    at:
      - atomicAdd(&counts[(
    source:
      - old: '&mine[threadIdx.x / 32 % COPIES]['
        new: '&counts['
  width-at-run-time:
    kind: planted
    cause: division
    at:
      - / (8 * count)
    source:
      - old: (dx * dx + dy * dy) >> 11
        new: (dx * dx + dy * dy) / (8 * count)
  barrier-each-probe:
    kind: planted
    cause: barriers
    at:
      - __syncthreads
    source:
      - old: |
          , 1);
        new: |
          , 1);
                  __syncthreads();
