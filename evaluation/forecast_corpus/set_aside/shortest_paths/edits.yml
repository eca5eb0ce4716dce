small:
  n: 256
edits:
  row-pointer:
    kind: neutral
    source:
      - old: int through
        new: |-
          __global int *row = lengths + y * n;
              int through
      - old: 'lengths[y * n + '
        new: row[
  row-groups:
    kind: neutral
    suite:
      - old: 'local: [32, 8]'
        new: 'local: [256, 1]'
  square-groups:
    kind: tuning
    suite:
      - old: 'local: [32, 8]'
        new: 'local: [8, 8]'
  large-groups:
    kind: tuning
    suite:
      - old: 'local: [32, 8]'
        new: 'local: [32, 32]'
  columns-first:
    kind: planted
    cause: coalescing
    at:
      - lengths[
    source:
      - old: x = get_global_id(0), y = get_global_id(1)
        new: x = get_global_id(1), y = get_global_id(0)
  atomic:
    kind: planted
    cause: atomics
    at:
      - atomic_min
    source:
      - old: |-
          if (through < lengths[y * n + x])
                  lengths[y * n + x] = through;
        new: atomic_min(lengths + y * n + x, through);
  groups-of-16:
    kind: planted
    cause: work-group-size
    suite:
      - old: 'local: [32, 8]'
        new: 'local: [16, 1]'
