small:
  n: 128
edits:
  restrict:
    kind: neutral
    source:
      - old: float *
        new: 'float *__restrict__ '
  blocks-swapped:
    kind: neutral
    source:
      - old: blockIdx.x * 32 + tx, row0 = blockIdx.y
        new: blockIdx.y * 32 + tx, row0 = blockIdx.x
  one-each:
    kind: tuning
    suite:
      - old: 'each: 4'
        new: 'each: 1'
  eight-each:
    kind: tuning
    suite:
      - old: 'each: 4'
        new: 'each: 8'
  right-transposed:
    kind: planted
    cause: bank-conflicts
    at:
      - right[tx]
    source:
      - old: right[r][tx]
        new: right[tx][r]
      - old: right[k][tx]
        new: right[tx][k]
  volatile-tiles:
    kind: planted
    cause: shared-traffic
    at:
      - sums[e] +=
    source:
      - old: __shared__ float
        new: volatile __shared__ float
  double-sums:
    kind: planted
    cause: fp64
    at:
      - sums[e] +=
    source:
      - old: float sums
        new: double sums
  register-cap:
    kind: tuning
    base: eight-each
    source:
      - old: void sgemm
        new: void __launch_bounds__(128, 16) sgemm
