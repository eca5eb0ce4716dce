small:
  n: 65536
edits:
  fma:
    kind: neutral
    source:
      - old: terms[k] + 2.0f * x * b1 - b2
        new: fma(x + x, b1, terms[k] - b2)
  groups-of-128:
    kind: neutral
    suite:
      - old: 'group: 256'
        new: 'group: 128'
  global-terms:
    kind: tuning
    source:
      - old: __constant float
        new: __global const float
  rolled:
    kind: tuning
    source:
      - old: for (int k
        new: |-
          #pragma unroll 1
                  for (int k
  double-two:
    kind: planted
    cause: fp64
    at:
      - 2.0 *
    source:
      - old: 2.0f *
        new: 2.0 *
  few-items:
    kind: planted
    cause: parallelism
    suite:
      - old: 'each: 1'
        new: 'each: 256'
  groups-of-16:
    kind: planted
    cause: work-group-size
    suite:
      - old: 'group: 256'
        new: 'group: 16'
