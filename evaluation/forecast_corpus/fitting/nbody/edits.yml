small:
  n: 1024
edits:
  guarded-store:
    kind: neutral
    source:
      - old: pull[i] =
        new: |-
          if (i < n)
                  pull[i] =
  groups-of-64:
    kind: neutral
    suite:
      - old: 'group: 128'
        new: 'group: 64'
  divide-by-root:
    kind: planted
    cause: division
    at:
      - float inverse
    source:
      - old: native_rsqrt(squared)
        new: 1.0f / sqrt(squared)
  pow:
    kind: planted
    cause: special-functions
    at:
      - float inverse
    source:
      - old: native_rsqrt(squared)
        new: pow(squared, -0.5f)
  double-root:
    kind: planted
    cause: fp64
    at:
      - float inverse
    source:
      - old: native_rsqrt(squared)
        new: rsqrt((double)squared)
  groups-of-1024:
    kind: planted
    cause: parallelism
    suite:
      - old: 'group: 128'
        new: 'group: 1024'
  no-tile:
    kind: tuning
    source:
      - old: |-
          tile[lid] = bodies[first + lid];
                  barrier(CLK_LOCAL_MEM_FENCE);
                  for (int j
        new: for (int j
      - old: tile[j]
        new: bodies[first + j]
      - old: |-
          }
                  barrier(CLK_LOCAL_MEM_FENCE);
        new: '}'
  unroll-16:
    kind: tuning
    source:
      - old: for (int j
        new: |-
          #pragma unroll 16
                  for (int j
