small:
  n: 64
edits:
  shifts:
    kind: neutral
    source:
      - old: lid / 64, row = lid / 8 % 8, column = lid % 8
        new: lid >> 6, row = lid >> 3 & 7, column = lid & 7
  two-blocks:
    kind: neutral
    suite:
      - old: 'each: 4'
        new: 'each: 2'
  sixteen-blocks:
    kind: tuning
    suite:
      - old: 'each: 4'
        new: 'each: 16'
  no-padding:
    kind: tuning
    source:
      - old: '[9]'
        new: '[8]'
  rows-of-32:
    kind: planted
    cause: bank-conflicts
    at:
      - waves[
      - block[
      - half_way[
    source:
      - old: '[9]'
        new: '[32]'
  cosines-each-time:
    kind: planted
    cause: special-functions
    at:
      - cos(
    source:
      - old: waves[row][k] *
        new: cos(M_PI_F * row * (k + 0.5f) / 8) *
      - old: '* waves[column][k]'
        new: '* cos(M_PI_F * column * (k + 0.5f) / 8)'
  barrier-each-term:
    kind: planted
    cause: barriers
    at:
      - barrier(
    source:
      - old: |
          for (int k = 0; k < 8; k++)
        new: |
          for (int k = 0; k < 8; k++) {
                  barrier(CLK_LOCAL_MEM_FENCE);
      - old: '[k][column];'
        new: |-
          [k][column];
              }
      - old: '[column][k];'
        new: |-
          [column][k];
              }
