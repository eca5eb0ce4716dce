version: 1
benchmarks:
  adam:
    source: adam.cu
    kernel: adam
    params: {n: 2**23, items: n // 4, group: 256}
    global: items
    local: group
    args:
      weights: {type: float, shape: n, init: "uniform(1, 2)"}
      mean: {like: weights, init: uniform}
      square: {like: weights, init: "uniform(0.5, 1)"}
      slope: {like: weights, init: uniform}
      step: 0.01
    expect:
      weights: {want: "weights - 0.01 * (0.9 * mean + 0.1 * slope) / sqrt(0.99 * square + 0.01 * slope**2)", rtol: 1e-5}
