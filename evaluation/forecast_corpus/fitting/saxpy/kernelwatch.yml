version: 1
benchmarks:
  saxpy:
    source: saxpy.cl
    kernel: saxpy
    params: {n: 2**24}
    global: n
    local: 256
    args:
      a: 2.0
      x: {type: float, shape: n, init: uniform}
      y: {type: float, shape: n, init: uniform}
    expect: {y: a * x + y}
