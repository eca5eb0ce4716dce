small:
  n: 128
edits:
  wider-padding:
    kind: neutral
    source:
      - old: TILE + 1]
        new: TILE + 3]
  both-fences:
    kind: neutral
    source:
      - old: CLK_LOCAL_MEM_FENCE
        new: CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE
  no-padding:
    kind: planted
    cause: bank-conflicts
    at:
      - tile[lx][row]
    source:
      - old: TILE + 1]
        new: TILE]
  direct:
    kind: planted
    cause: coalescing
    at:
      - out[x * n
    file: direct.cl
  tile-16:
    kind: tuning
    suite:
      - old: 'tile: 32'
        new: 'tile: 16'
  tile-8:
    kind: tuning
    suite:
      - old: 'tile: 32'
        new: 'tile: 8'
  rows-32:
    kind: tuning
    suite:
      - old: 'rows: 8'
        new: 'rows: 32'
  fixed-trip-count:
    kind: tuning
    source:
      - old: for (int row = ly; row < TILE; row += ROWS)
        new: |-
          #pragma unroll
              for (int k = 0, row = ly; k < TILE / ROWS; k++, row += ROWS)
