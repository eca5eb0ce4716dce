small:
  n: 128
edits:
  truncate:
    kind: neutral
    source:
      - old: floor(u), top = floor(v)
        new: trunc(u), top = trunc(v)
  restrict:
    kind: neutral
    source:
      - old: float *picture
        new: float *restrict picture
  row-groups:
    kind: tuning
    suite:
      - old: 'local: [16, 16]'
        new: 'local: [128, 1]'
  small-squares:
    kind: tuning
    suite:
      - old: 'local: [16, 16]'
        new: 'local: [8, 8]'
  double-places:
    kind: planted
    cause: fp64
    at:
      - double
    source:
      - old: float dx
        new: double dx
      - old: float u =
        new: double u =
      - old: float left
        new: double left
      - old: u - left
        new: (float)(u - left)
      - old: v - top
        new: (float)(v - top)
  angle-each-time:
    kind: planted
    cause: special-functions
    at:
      - atan2
      - cos(
    source:
      - old: float dx
        new: |-
          float angle = atan2(sine, cosine);
              cosine = cos(angle), sine = sin(angle);
              float dx
  columns-first:
    kind: planted
    cause: coalescing
    at:
      - turned[
    source:
      - old: x = get_global_id(0), y = get_global_id(1)
        new: x = get_global_id(1), y = get_global_id(0)
