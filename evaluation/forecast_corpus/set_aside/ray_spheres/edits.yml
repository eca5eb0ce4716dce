small:
  n: 128
edits:
  native-root:
    kind: neutral
    source:
      - old: sqrt(inside)
        new: native_sqrt(inside)
  square-groups:
    kind: neutral
    suite:
      - old: 'local: [16, 8]'
        new: 'local: [16, 16]'
  constant:
    kind: tuning
    source:
      - old: __global const float4
        new: __constant float4
  unroll-8:
    kind: tuning
    source:
      - old: for (int s
        new: |-
          #pragma unroll 8
              for (int s
  pow:
    kind: planted
    cause: special-functions
    at:
      - pow(
    source:
      - old: along * along
        new: pow(along, 2.0f)
  double-inside:
    kind: planted
    cause: fp64
    at:
      - inside
    source:
      - old: float inside = along *
        new: double inside = (double)along *
      - old: sqrt(inside)
        new: (float)sqrt(inside)
  own-start:
    kind: planted
    cause: division
    at:
      - '% count'
    source:
      - old: spheres[s]
        new: spheres[(s + y) % count]
