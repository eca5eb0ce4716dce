small:
  n: 1024
edits:
  conditional:
    kind: neutral
    source:
      - old: best = fmin(best, squared);
        new: |-
          if (squared < best)
                      best = squared;
  groups-of-128:
    kind: neutral
    suite:
      - old: 'local: 256'
        new: 'local: 128'
  root-each-cluster:
    kind: tuning
    source:
      - old: fmin(best, squared)
        new: fmin(best, sqrt(squared))
      - old: sqrt(best)
        new: best
  staggered-centres:
    kind: tuning
    source:
      - old: centres[c * DIMS + d]
        new: centres[((c + i) & (clusters - 1)) * DIMS + d]
  global-centres:
    kind: tuning
    source:
      - old: __constant float
        new: __global const float
  point-major:
    kind: tuning
    source:
      - old: points[d * n + i]
        new: points[i * DIMS + d]
    suite:
      - old: points.reshape(dims, n).T
        new: points.reshape(n, dims)
  rolled-dimensions:
    kind: planted
    cause: spills
    at:
      - float gap
      - float point[
    source:
      - old: for (int d = 0; d < DIMS; d++) {
        new: |-
          #pragma unroll 1
                  for (int d = 0; d < DIMS; d++) {
  double-distance:
    kind: planted
    cause: fp64
    at:
      - double gap
      - squared +=
    source:
      - old: float squared = 0.0f
        new: double squared = 0.0
      - old: float gap
        new: double gap
      - old: fmin(best, squared)
        new: fmin(best, (float)squared)
