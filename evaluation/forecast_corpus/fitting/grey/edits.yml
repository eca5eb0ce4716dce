small:
  n: 4096
edits:
  saturate:
    kind: neutral
    source:
      - old: (uchar)(0.299f
        new: convert_uchar_sat(0.299f
  integer-weights:
    kind: neutral
    source:
      - old: float red
        new: int red
      - old: (uchar)(0.299f * red + 0.587f * green + 0.114f * blue)
        new: (19595 * red + 38470 * green + 7471 * blue) >> 16
  double-weights:
    kind: planted
    cause: fp64
    at:
      - out[i] =
    source:
      - old: 0.299f * red + 0.587f * green + 0.114f
        new: 0.299 * red + 0.587 * green + 0.114
  four-pixels:
    kind: tuning
    file: four_pixels.cl
    suite:
      - old: 'global: n'
        new: 'global: n // 4'
  through-gamma:
    kind: planted
    cause: special-functions
    at:
      - out[i] =
    source:
      - old: (uchar)(0.299f * red + 0.587f * green + 0.114f * blue)
        new: (uchar)pow(pow(0.299f * red + 0.587f * green + 0.114f * blue, 2.2f), 1.0f / 2.2f)
  groups-of-64:
    kind: planted
    cause: work-group-size
    suite:
      - old: 'local: 256'
        new: 'local: 64'
  groups-of-512:
    kind: tuning
    suite:
      - old: 'local: 256'
        new: 'local: 512'
