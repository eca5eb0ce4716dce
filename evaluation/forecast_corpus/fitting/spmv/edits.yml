small:
  rows: 1024
edits:
  hoisted-end:
    kind: neutral
    source:
      - old: for (int k = starts[row]; k < starts[row + 1]; k++)
        new: |-
          int end = starts[row + 1];
              for (int k = starts[row]; k < end; k++)
  double-sum:
    kind: neutral
    source:
      - old: float sum = 0.0f
        new: double sum = 0.0
  eight-lanes:
    kind: tuning
    source:
      - old: int row = get_global_id(0);
        new: |-
          __local float sums[128];
              int lid = get_local_id(0), lane = lid % LANES, row = get_global_id(0) / LANES;
      - old: k = starts[row]; k < starts[row + 1]; k++)
        new: k = starts[row] + lane; k < starts[row + 1]; k += LANES)
      - old: y[row] = sum;
        new: |-
          sums[lid] = sum;
              for (int gap = LANES / 2; gap > 0; gap /= 2) {
                  barrier(CLK_LOCAL_MEM_FENCE);
                  if (lane < gap)
                      sums[lid] += sums[lid + gap];
              }
              if (lane == 0)
                  y[row] = sums[lid];
    suite:
      - old: 'lanes: 1'
        new: 'lanes: 8'
  thirty-two-lanes:
    kind: tuning
    base: eight-lanes
    suite:
      - old: 'lanes: 8'
        new: 'lanes: 32'
  group-per-row:
    kind: tuning
    base: eight-lanes
    suite:
      - old: 'lanes: 8'
        new: 'lanes: 128'
  two-lanes:
    kind: planted
    cause: coalescing
    base: eight-lanes
    at:
      - sum += entries
    suite:
      - old: 'lanes: 8'
        new: 'lanes: 2'
  accumulate-in-memory:
    kind: planted
    cause: memory-traffic
    at:
      - y[row] +=
    source:
      - old: float sum = 0.0f;
        new: y[row] = 0.0f;
      - old: |-
          sum += entries[k] * x[columns[k]];
              y[row] = sum;
        new: y[row] += entries[k] * x[columns[k]];
  groups-of-512:
    kind: tuning
    suite:
      - old: 'local: 128'
        new: 'local: 512'
