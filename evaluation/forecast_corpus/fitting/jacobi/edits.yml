small:
  n: 128
edits:
  divide-by-four:
    kind: neutral
    source:
      - old: 0.25f * (old[i - 1] + old[i + 1] + old[i - n] + old[i + n])
        new: (old[i - 1] + old[i + 1] + old[i - n] + old[i + n]) / 4.0f
  double-literal:
    kind: neutral
    source:
      - old: 0.25f
        new: '0.25'
  copy-back:
    kind: planted
    cause: launches
    suite:
      - old: '- swap: [old, next]'
        new: '- {kernel: copy, global: [n, n], local: [32, 8]}'
  swapped-ids:
    kind: planted
    cause: coalescing
    at:
      - next[i] = 0.25f
    source:
      - old: int x = get_global_id(0), y = get_global_id(1);
        new: int y = get_global_id(0), x = get_global_id(1);
  groups-8x8:
    kind: planted
    cause: work-group-size
    suite:
      - old: '[32, 8]'
        new: '[8, 8]'
  groups-128x4:
    kind: tuning
    suite:
      - old: '[32, 8]'
        new: '[128, 4]'
  groups-16x16:
    kind: tuning
    suite:
      - old: '[32, 8]'
        new: '[16, 16]'
