version: 1
benchmarks:
  count_above:
    source: count_above.cl
    params: {n: 2**24, items: n // 32}
    data:
      limit: 0.5
      values: {type: float, shape: n, init: uniform}
      count: {type: int, shape: 1, init: zeros}
    steps:
      - {kernel: count_above, global: items, local: 256}
    expect:
      count: count_nonzero(values > limit)
