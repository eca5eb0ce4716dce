small:
  n: 128
edits:
  guard:
    kind: neutral
    source:
      - old: int pitch
        new: |-
          if (x >= n || y >= n)
                  return;
              int pitch
  groups-64x4:
    kind: neutral
    suite:
      - old: '[32, 8]'
        new: '[64, 4]'
  global-weights:
    kind: tuning
    source:
      - old: __constant float
        new: __global const float
  local-tile:
    kind: tuning
    source:
      - old: float sum = 0.0f;
        new: |-
          __local float tile[8 + 2 * RADIUS][32 + 2 * RADIUS];
              int lx = get_local_id(0), ly = get_local_id(1);
              for (int row = ly; row < 8 + 2 * RADIUS; row += 8)
                  for (int col = lx; col < 32 + 2 * RADIUS; col += 32)
                      tile[row][col] = in[(y - ly + row) * pitch + x - lx + col];
              barrier(CLK_LOCAL_MEM_FENCE);
              float sum = 0.0f;
      - old: in[(y + dy) * pitch + x + dx]
        new: tile[ly + dy][lx + dx]
  tall-groups:
    kind: planted
    cause: coalescing
    at:
      - sum +=
    suite:
      - old: '[32, 8]'
        new: '[2, 128]'
  wrapped-index:
    kind: planted
    cause: division
    at:
      - sum +=
    source:
      - old: in[(y + dy) * pitch + x + dx]
        new: in[((y + dy) * pitch + x + dx) % (pitch * pitch)]
  double-sum:
    kind: planted
    cause: fp64
    at:
      - sum +=
    source:
      - old: float sum = 0.0f;
        new: double sum = 0.0;
      - old: sum += weights
        new: sum += (double)weights
  rolled-loops:
    kind: planted
    cause: instructions
    at:
      - sum +=
      - for (int dx
    source:
      - old: for (int dy
        new: |-
          #pragma unroll 1
              for (int dy
      - old: for (int dx
        new: |-
          #pragma unroll 1
                  for (int dx
