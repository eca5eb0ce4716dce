small:
  n: 16384
edits:
  bounds-check:
    kind: neutral
    source:
      - old: y[i] = a * x[i] + y[i];
        new: |-
          if (i < n)
                  y[i] = a * x[i] + y[i];
  double-arithmetic:
    kind: neutral
    source:
      - old: a * x[i] + y[i]
        new: (float)((double)a * x[i] + y[i])
  groups-of-16:
    kind: planted
    cause: work-group-size
    suite:
      - old: 'local: 256'
        new: 'local: 16'
  groups-of-64:
    kind: planted
    cause: work-group-size
    suite:
      - old: 'local: 256'
        new: 'local: 64'
  groups-of-1024:
    kind: tuning
    suite:
      - old: 'local: 256'
        new: 'local: 1024'
  float4:
    kind: tuning
    source:
      - old: float *
        new: float4 *
    suite:
      - old: 'global: n'
        new: 'global: n // 4'
  column-order:
    kind: planted
    cause: coalescing
    at:
      - y[i] =
    source:
      - old: int i = get_global_id(0);
        new: |-
          int id = get_global_id(0);
              int i = (id % 1024) * (n / 1024) + id / 1024;
  even-then-odd:
    kind: planted
    cause: coalescing
    at:
      - y[i] =
    source:
      - old: int i = get_global_id(0);
        new: |-
          int id = get_global_id(0);
              int i = id < n / 2 ? 2 * id : 2 * (id - n / 2) + 1;
