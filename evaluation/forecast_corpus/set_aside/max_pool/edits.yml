small:
  count: 4
edits:
  lowest-float:
    kind: neutral
    source:
      - old: -INFINITY
        new: -MAXFLOAT
  rows-backwards:
    kind: neutral
    source:
      - old: row = 0; row < 2; row++
        new: row = 1; row >= 0; row--
  pairs:
    kind: tuning
    source:
      - old: fmax(window[row * 2 * side], window[row * 2 * side + 1])
        new: larger(((__global const float2 *)window)[row * side])
      - old: __kernel void
        new: |-
          float larger(float2 pair) { return fmax(pair.x, pair.y); }

          __kernel void
  groups-of-512:
    kind: tuning
    suite:
      - old: 'local: [32, 4, 1]'
        new: 'local: [128, 4, 1]'
  columns-first:
    kind: planted
    cause: coalescing
    at:
      - window[
      - pooled[
    source:
      - old: x = get_global_id(0), y = get_global_id(1)
        new: x = get_global_id(1), y = get_global_id(0)
  groups-of-32:
    kind: planted
    cause: work-group-size
    suite:
      - old: 'local: [32, 4, 1]'
        new: 'local: [32, 1, 1]'
  best-in-memory:
    kind: planted
    cause: memory-traffic
    at:
      - '*most'
    source:
      - old: float most = -INFINITY;
        new: |-
          volatile __global float *most = pooled + (plane * side + y) * side + x;
              *most = -INFINITY;
      - old: most = fmax(most,
        new: '*most = fmax(*most,'
      - old: |2-

              pooled[(plane * side + y) * side + x] = most;
        new: ''
