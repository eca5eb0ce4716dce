small:
  n: 32
  channels: 2
edits:
  padded:
    kind: neutral
    source:
      - old: '[36];'
        new: '[37];'
  restrict:
    kind: neutral
    source:
      - old: float *
        new: 'float *__restrict__ '
  sixteen-rows:
    kind: tuning
    suite:
      - old: 'rows: 8'
        new: 'rows: 16'
  two-rows:
    kind: tuning
    suite:
      - old: 'rows: 8'
        new: 'rows: 2'
  transposed-tile:
    kind: planted
    cause: bank-conflicts
    at:
      - tile[
    source:
      - old: tile[ROWS + 4][36]
        new: tile[36][16]
      - old: tile[e / 36][e % 36]
        new: tile[e % 36][e / 36]
      - old: tile[ty + dy][tx + dx]
        new: tile[tx + dx][ty + dy]
  double-sum:
    kind: planted
    cause: fp64
    at:
      - sum
    source:
      - old: float sum
        new: double sum
  sums-in-memory:
    kind: planted
    cause: memory-traffic
    at:
      - '*sum'
    source:
      - old: float sum = 0.0f;
        new: |-
          float *sum = &out[(channel * n + y0 + ty) * n + x0 + tx];
              *sum = 0.0f;
      - old: sum +=
        new: '*sum +='
      - old: |2-

              out[(channel * n + y0 + ty) * n + x0 + tx] = sum;
        new: ''
