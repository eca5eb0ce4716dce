small:
  n: 262144
edits:
  fma:
    kind: neutral
    source:
      - old: gain * in[i] + bias
        new: fma(gain, in[i], bias)
  groups-of-128:
    kind: neutral
    suite:
      - old: 'local: 256'
        new: 'local: 128'
  chunks:
    kind: planted
    cause: coalescing
    at:
      - out[i] =
    source:
      - old: for (int i = get_global_id(0); i < n; i += items) {
        new: |-
          int chunk = n / items, first = get_global_id(0) * chunk;
              for (int i = first; i < first + chunk; i++) {
  few-groups:
    kind: planted
    cause: parallelism
    suite:
      - old: 'global: 2**17'
        new: 'global: 2**13'
  half-the-groups:
    kind: tuning
    suite:
      - old: 'global: 2**17'
        new: 'global: 2**16'
  more-groups:
    kind: tuning
    suite:
      - old: 'global: 2**17'
        new: 'global: 2**18'
  restrict-unroll:
    kind: tuning
    base: few-groups
    source:
      - old: float *
        new: 'float *restrict '
      - old: for (int i
        new: |-
          #pragma unroll 8
              for (int i
  float4:
    kind: tuning
    source:
      - old: float *
        new: float4 *
      - old: i < n;
        new: i < n / 4;
