version: 1
hooks: reference.py
benchmarks:
  rotate:
    source: rotate.cl
    kernel: turn
    params: {n: 2560}
    global: [n, n]
    local: [16, 16]
    args:
      picture: {type: float, shape: [2 * n, 2 * n], init: uniform}
      turned: {type: float, shape: [n, n]}
      cosine: 0.96
      sine: 0.28
    expect:
      turned: {call: sampled, atol: 5e-3}
