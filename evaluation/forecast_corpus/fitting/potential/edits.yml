small:
  n: 64
edits:
  blocks-32x4:
    kind: neutral
    suite:
      - old: '[16, 8]'
        new: '[32, 4]'
  guard:
    kind: neutral
    source:
      - old: float y =
        new: |-
          if (py >= n)
                  return;
              float y =
  four-each:
    kind: tuning
    suite:
      - old: 'each: 1'
        new: 'each: 4'
  divide-by-root:
    kind: planted
    cause: division
    at:
      - sums[e] +=
    source:
      - old: '* rsqrtf('
        new: / sqrtf(
  double-softening:
    kind: planted
    cause: fp64
    at:
      - float across
    source:
      - old: 0.01f
        new: '0.01'
  staggered-charges:
    kind: planted
    cause: coalescing
    at:
      - float4 charge =
    source:
      - old: charges[c]
        new: charges[(c + 8 * threadIdx.x) & (count - 1)]
  fast-math:
    kind: tuning
    suite:
      - old: 'local: [16, 8]'
        new: |-
          local: [16, 8]
              options: --use_fast_math
  blocks-4x2:
    kind: planted
    cause: work-group-size
    suite:
      - old: '[16, 8]'
        new: '[4, 2]'
