small:
  n: 1024
edits:
  restrict:
    kind: neutral
    source:
      - old: float *
        new: 'float *restrict '
  groups-of-64:
    kind: neutral
    suite:
      - old: 'group: 128'
        new: 'group: 64'
  native:
    kind: tuning
    source:
      - old: 1.0f / (diag
        new: native_recip(diag
  groups-of-256:
    kind: tuning
    suite:
      - old: 'group: 128'
        new: 'group: 256'
  not-unrolled:
    kind: planted
    cause: spills
    at:
      - upper[
      - partial[
    source:
      - old: '#pragma unroll'
        new: '#pragma unroll 1'
  double-pivot:
    kind: planted
    cause: fp64
    at:
      - pivot
    source:
      - old: float pivot = 1.0f
        new: double pivot = 1.0
  four-each:
    kind: planted
    cause: parallelism
    source:
      - old: |2
              int system = get_global_id(0);
        new: |2
            for (int system = get_global_id(0); system < n; system += get_global_size(0)) {
      - old: |
          * next;
        new: |
          * next;
            }
    suite:
      - old: 'global: n'
        new: 'global: 4096'
