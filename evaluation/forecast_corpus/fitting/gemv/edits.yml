small:
  rows: 128
  cols: 512
edits:
  row-pointer:
    kind: neutral
    source:
      - old: float sum = 0.0f;
        new: |-
          __global const float *line = matrix + (size_t)row * cols;
              float sum = 0.0f;
      - old: matrix[row * cols + col]
        new: line[col]
  compensated-sum:
    kind: neutral
    source:
      - old: float sum = 0.0f;
        new: float sum = 0.0f, lost = 0.0f;
      - old: |-
          col += GROUP)
                  sum += matrix[row * cols + col] * x[col];
        new: |-
          col += GROUP) {
                  float term = matrix[row * cols + col] * x[col] - lost;
                  float next = sum + term;
                  lost = (next - sum) - term;
                  sum = next;
              }
  item-per-row:
    kind: planted
    cause: coalescing
    at:
      - sum +=
    file: item_per_row.cl
    suite:
      - old: 'groups: rows'
        new: 'global: rows'
  chunks:
    kind: planted
    cause: coalescing
    at:
      - sum += matrix
    source:
      - old: for (int col = lid; col < cols; col += GROUP)
        new: |-
          int chunk = cols / GROUP;
              for (int col = lid * chunk; col < (lid + 1) * chunk; col++)
  x-in-constant-memory:
    kind: tuning
    source:
      - old: __global const float *x
        new: __constant float *x
  groups-of-32:
    kind: tuning
    suite:
      - old: 'group: 128'
        new: 'group: 32'
  groups-of-512:
    kind: tuning
    suite:
      - old: 'group: 128'
        new: 'group: 512'
  oversized-scratch:
    kind: planted
    cause: occupancy
    at:
      - __local float sums
    source:
      - old: sums[GROUP];
        new: sums[11000];
