version: 1
hooks: reference.py
benchmarks:
  laplace3d:
    source: laplace3d.cl
    kernel: laplace
    params: {n: 256, slab: 1}
    defines: {SLAB: slab}
    global: [n, n, n // slab]
    local: [64, 4, 1]
    args:
      u: {type: float, shape: [n, n, n], init: uniform}
      out: {like: u}
    expect:
      out: {call: laplacian, atol: 1e-5}
