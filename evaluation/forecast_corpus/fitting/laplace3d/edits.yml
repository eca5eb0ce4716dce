small:
  n: 64
edits:
  conditionals:
    kind: neutral
    source:
      - old: max(x - 1, 0), east = min(x + 1, n - 1)
        new: 'x > 0 ? x - 1 : x, east = x < n - 1 ? x + 1 : x'
  groups-32x8:
    kind: neutral
    suite:
      - old: '[64, 4, 1]'
        new: '[32, 8, 1]'
  slabs-of-8:
    kind: tuning
    suite:
      - old: 'slab: 1'
        new: 'slab: 8'
  whole-columns:
    kind: planted
    cause: parallelism
    suite:
      - old: 'slab: 1'
        new: 'slab: n'
  swapped-ids:
    kind: planted
    cause: coalescing
    at:
      - sum
    source:
      - old: int x = get_global_id(0), y = get_global_id(1);
        new: int y = get_global_id(0), x = get_global_id(1);
  cubes:
    kind: tuning
    suite:
      - old: '[64, 4, 1]'
        new: '[8, 8, 8]'
  small-cubes:
    kind: tuning
    suite:
      - old: '[64, 4, 1]'
        new: '[4, 4, 4]'
  flat-index:
    kind: planted
    cause: division
    at:
      - id % n
    source:
      - old: |-
          int x = get_global_id(0), y = get_global_id(1);
              int z0 = get_global_id(2) * SLAB;
        new: |-
          size_t id = get_global_id(0);
              int x = id % n, y = id / n % n, z0 = id / n / n;
    suite:
      - old: 'global: [n, n, n // slab]'
        new: 'global: n**3'
      - old: '[64, 4, 1]'
        new: '256'
