version: 1
hooks: reference.py
benchmarks:
  sobel:
    source: sobel.cl
    kernel: sobel
    params: {n: 4096}
    global: [n, n]
    local: [32, 8]
    args:
      grey: {type: uchar, shape: [n + 2, n + 2], init: uniform}
      edges: {type: float, shape: [n, n]}
    expect:
      edges: {call: gradient, rtol: 1e-4, atol: 1e-3}
