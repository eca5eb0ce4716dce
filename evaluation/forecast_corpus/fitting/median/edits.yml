small:
  n: 64
edits:
  full-sort:
    kind: neutral
    source:
      - old: a < 5
        new: a < 8
  columns-first:
    kind: neutral
    source:
      - old: (y + k / 3) * (n + 2) + x + k % 3
        new: (y + k % 3) * (n + 2) + x + k / 3
  insertion-sort:
    kind: planted
    cause: spills
    at:
      - window[b
      - float window
    source:
      - old: |-
          #pragma unroll
              for (int a = 0; a < 5; a++) {
                  #pragma unroll
                  for (int b = a + 1; b < 9; b++) {
                      float least = fmin(window[a], window[b]);
                      window[b] = fmax(window[a], window[b]);
                      window[a] = least;
                  }
        new: |-
          for (int a = 1; a < 9; a++) {
                  float value = window[a];
                  int b = a;
                  for (; b > 0 && window[b - 1] > value; b--)
                      window[b] = window[b - 1];
                  window[b] = value;
  by-rank:
    kind: planted
    cause: instructions
    at:
      - rank +=
    source:
      - old: |-
          #pragma unroll
              for (int a = 0; a < 5; a++) {
                  #pragma unroll
                  for (int b = a + 1; b < 9; b++) {
                      float least = fmin(window[a], window[b]);
                      window[b] = fmax(window[a], window[b]);
                      window[a] = least;
                  }
        new: |-
          float middle = 0.0f;
              #pragma unroll
              for (int a = 0; a < 9; a++) {
                  int rank = 0;
                  #pragma unroll
                  for (int b = 0; b < 9; b++)
                      rank += b < a ? window[b] <= window[a] : window[b] < window[a];
                  middle = rank == 4 ? window[a] : middle;
      - old: = window[4];
        new: = middle;
  swapped-ids:
    kind: planted
    cause: coalescing
    at:
      - window[k] =
    source:
      - old: int x = get_global_id(0), y = get_global_id(1);
        new: int y = get_global_id(0), x = get_global_id(1);
  groups-8x8:
    kind: tuning
    suite:
      - old: '[32, 8]'
        new: '[8, 8]'
  groups-32x32:
    kind: tuning
    suite:
      - old: '[32, 8]'
        new: '[32, 32]'
