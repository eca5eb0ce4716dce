small:
  n: 128
edits:
  operands-swapped:
    kind: neutral
    source:
      - old: left[k][ly + 16 * i] * right[k][lx + 16 * j]
        new: right[k][lx + 16 * j] * left[k][ly + 16 * i]
  clamped-result:
    kind: neutral
    source:
      - old: = sums[i][j];
        new: = fmax(sums[i][j], 0.0f);
  block-2:
    kind: tuning
    suite:
      - old: 'block: 4'
        new: 'block: 2'
  block-8:
    kind: tuning
    suite:
      - old: 'block: 4'
        new: 'block: 8'
  depth-4:
    kind: tuning
    suite:
      - old: 'depth: 16'
        new: 'depth: 4'
  depth-32:
    kind: tuning
    suite:
      - old: 'depth: 16'
        new: 'depth: 32'
  no-padding:
    kind: planted
    cause: bank-conflicts
    at:
      - left[e % DEPTH]
    source:
      - old: SIDE + 1]
        new: SIDE]
  rolled-rows:
    kind: planted
    cause: spills
    at:
      - sums[i][j] +=
      - float sums
    source:
      - old: |2-
                      #pragma unroll
                      for (int i = 0; i < BLOCK; i++) {
                          #pragma
        new: |2-
                      #pragma unroll 1
                      for (int i = 0; i < BLOCK; i++) {
                          #pragma
