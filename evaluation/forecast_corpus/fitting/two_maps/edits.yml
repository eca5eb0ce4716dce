small:
  n: 4096
edits:
  count-down:
    kind: neutral
    source:
      - old: int k = 0; k < rounds; k++
        new: int k = rounds; k > 0; k--
  alternate-warps:
    kind: neutral
    source:
      - old: 'id < n / 2 ? 2 * id : 2 * (id - n / 2) + 1'
        new: (id & ~63) + (id & 31) * 2 + (id >> 5 & 1)
  in-order:
    kind: planted
    cause: divergence
    at:
      - if (i & 1)
      - x = 2.5f
      - x = (0.2f
    source:
      - old: 'id < n / 2 ? 2 * id : 2 * (id - n / 2) + 1'
        new: id
  double-literals:
    kind: planted
    cause: fp64
    at:
      - x = 2.5
    source:
      - old: 2.5f * x * (1.0f - x)
        new: 2.5 * x * (1.0 - x)
  divide:
    kind: planted
    cause: division
    at:
      - x / 5.0f
    source:
      - old: (0.2f * x + 0.3f)
        new: (x / 5.0f + 0.3f)
  no-unrolling:
    kind: planted
    cause: instructions
    at:
      - for (int k
    source:
      - old: for (int k
        new: |-
          #pragma unroll 1
                  for (int k
  selected-coefficients:
    kind: tuning
    base: in-order
    source:
      - old: |-
          if (i & 1) {
                  for (int k = 0; k < rounds; k++)
                      x = 2.5f * x * (1.0f - x);
              } else {
                  for (int k = 0; k < rounds; k++)
                      x = (0.2f * x + 0.3f) * x + 0.1f;
              }
        new: |-
          float3 c = i & 1 ? (float3)(-2.5f, 2.5f, 0.0f) : (float3)(0.2f, 0.3f, 0.1f);
              for (int k = 0; k < rounds; k++)
                  x = (c.x * x + c.y) * x + c.z;
  groups-of-64:
    kind: tuning
    suite:
      - old: 'local: 256'
        new: 'local: 64'
