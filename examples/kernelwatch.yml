version: 1

benchmarks:
  saxpy:
    source: kernels/saxpy.cl
    kernel: saxpy
    matrix: {n: [2**18, 2**22]}
    global: n
    local: 64
    args:
      a: 2.0
      x: {type: float, shape: n, init: uniform}
      y: {type: float, shape: n, init: uniform}
    expect: {y: a * x + y}
    work: {bytes: 12 * n, flops: 2 * n}
    baseline: a * x + y

  sum:
    source: kernels/sum.cl
    kernel: sum
    defines: {REAL: "{T}"}
    params:
      n: 2**20
      items: 1 if device.type == 'cpu' else 128
    matrix: {T: [float, double]}
    groups: 64
    local: items
    args:
      # No zeros, so that a lost element shows.
      values: {type: "{T}", shape: n, init: arange(n) % 3 + 1}
      partial: {type: "{T}", shape: 64}
      scratch: {local: "{T}", shape: items}
      n: n
    expect:
      total: {got: sum(partial), want: sum(values), rtol: 0, atol: 0}
    work: {bytes: values.nbytes, flops: n}
    baseline: values.sum()
