version: 1
benchmarks:
  bitonic_merge:
    source: bitonic_merge.cl
    params: {bits: 21, n: 2**bits}
    data:
      keys: {type: uint, shape: n, init: "append(sort(rng.integers(0, 2**30, n // 2)), sort(rng.integers(0, 2**30, n // 2))[::-1])"}
    steps:
      - repeat: bits - 9
        index: t
        steps:
          - {kernel: merge_step, global: n // 2, local: 256, args: {gap: n >> (t + 1)}}
      - {kernel: merge_tail, global: n // 2, local: 256}
    expect: {keys: sort(keys)}
