small:
  n: 64
edits:
  one-test:
    kind: neutral
    source:
      - old: alive == 3 || (alive == 4 && now[y * n + x])
        new: ((alive - now[y * n + x]) | now[y * n + x]) == 3
  restrict:
    kind: neutral
    source:
      - old: uchar *now
        new: uchar *restrict now
  square-groups:
    kind: tuning
    suite:
      - old: 'local: [64, 4]'
        new: 'local: [16, 16]'
  rolled:
    kind: tuning
    source:
      - old: for (int dy
        new: |-
          #pragma unroll 1
              for (int dy
  modulo:
    kind: planted
    cause: division
    at:
      - '% n'
    source:
      - old: (y + dy) & (n - 1)
        new: (y + dy + n) % n
      - old: (x + dx) & (n - 1)
        new: (x + dx + n) % n
  columns-first:
    kind: planted
    cause: coalescing
    at:
      - now[
      - next[
    source:
      - old: x = get_global_id(0), y = get_global_id(1)
        new: x = get_global_id(1), y = get_global_id(0)
  groups-of-32:
    kind: planted
    cause: work-group-size
    suite:
      - old: 'local: [64, 4]'
        new: 'local: [32, 1]'
