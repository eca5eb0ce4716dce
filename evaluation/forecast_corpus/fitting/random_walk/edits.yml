small:
  n: 1024
edits:
  hypot:
    kind: neutral
    source:
      - old: sqrtf(x * x + y * y)
        new: hypotf(x, y)
  blocks-of-128:
    kind: neutral
    suite:
      - old: 'local: 256'
        new: 'local: 128'
  exact-functions:
    kind: planted
    cause: special-functions
    at:
      - cosf
      - sinf
    source:
      - old: __cosf
        new: cosf
      - old: __sinf
        new: sinf
  double-angle:
    kind: planted
    cause: fp64
    at:
      - float angle
    source:
      - old: 6.2831853f * random.next() - 3.1415927f
        new: 6.283185307 * random.next() - 3.141592654
  state-in-memory:
    kind: planted
    cause: memory-traffic
    at:
      - distances[i] +=
    source:
      - old: const unsigned *seeds, float *distances
        new: const unsigned *seeds, volatile float *distances
      - old: float x = 0.0f, y = 0.0f;
        new: |-
          float y = 0.0f;
              distances[i] = 0.0f;
      - old: x += __cosf
        new: distances[i] += __cosf
      - old: distances[i] = sqrtf
        new: |-
          float x = distances[i];
              distances[i] = sqrtf
  needless-barrier:
    kind: planted
    cause: barriers
    at:
      - __syncthreads
    source:
      - old: y += __sinf(angle);
        new: |-
          y += __sinf(angle);
                  __syncthreads();
  blocks-of-16:
    kind: planted
    cause: work-group-size
    suite:
      - old: 'local: 256'
        new: 'local: 16'
