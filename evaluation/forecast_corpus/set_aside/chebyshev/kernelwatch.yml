version: 1
benchmarks:
  chebyshev:
    source: chebyshev.cl
    kernel: chebyshev
    params: {n: 2**22, count: 128, each: 1, group: 256}
    defines: {EACH: each}
    global: n // each
    local: group
    args:
      points: {type: float, shape: n, init: "uniform(-0.9, 0.9)"}
      terms: {type: float, shape: count, init: "0.9 ** arange(count)"}
      values: {like: points}
    expect:
      values: {want: "(1 - 0.9 * points) / (1.81 - 1.8 * points)", atol: 1e-3}
