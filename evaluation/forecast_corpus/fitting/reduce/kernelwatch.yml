version: 1
benchmarks:
  reduce:
    source: reduce.cl
    kernel: reduce
    params: {n: 2**25, group: 256, each: 2}
    defines: {EACH: each}
    global: n // each
    local: group
    args:
      values: {type: float, shape: n, init: uniform}
      partial: {type: float, shape: n // each // group}
      sums: {local: float, shape: group}
    expect:
      total: {got: partial.astype(float).sum(), want: values.sum(dtype=float), rtol: 1e-4}
