small:
  n: 64
edits:
  restrict:
    kind: neutral
    source:
      - old: uchar *grey
        new: uchar *restrict grey
  mad24:
    kind: neutral
    source:
      - old: grey + y * pitch + x
        new: grey + mad24(y, pitch, x)
  wide-groups:
    kind: tuning
    suite:
      - old: 'local: [32, 8]'
        new: 'local: [64, 2]'
  square-groups:
    kind: tuning
    suite:
      - old: 'local: [32, 8]'
        new: 'local: [16, 16]'
  columns-first:
    kind: planted
    cause: coalescing
    at:
      - p[
      - edges[
    source:
      - old: x = get_global_id(0), y = get_global_id(1)
        new: x = get_global_id(1), y = get_global_id(0)
  double-root:
    kind: planted
    cause: fp64
    at:
      - sqrt(
    source:
      - old: (float)(across
        new: (double)(across
  groups-of-16:
    kind: planted
    cause: work-group-size
    suite:
      - old: 'local: [32, 8]'
        new: 'local: [16, 1]'
