version: 1
hooks: reference.py
benchmarks:
  convolve:
    source: convolve.cl
    kernel: convolve
    params: {n: 2048, radius: 3, width: 2 * radius + 1}
    defines: {RADIUS: radius}
    global: [n, n]
    local: [32, 8]
    args:
      in: {type: float, shape: [n + 2 * radius, n + 2 * radius], init: uniform}
      weights: {type: float, shape: [width, width], init: uniform}
      out: {type: float, shape: [n, n]}
    expect:
      out: {call: convolved, rtol: 1e-4}
