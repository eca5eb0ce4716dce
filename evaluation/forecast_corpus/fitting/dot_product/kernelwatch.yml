version: 1
benchmarks:
  dot_product:
    source: dot_product.cu
    kernel: dot_product
    params: {n: 2**24}
    global: n // 32
    local: 256
    args:
      a: {type: float, shape: n, init: uniform}
      b: {type: float, shape: n, init: uniform}
      total: {type: float, shape: 1, init: zeros}
    expect:
      total: {want: (a * b).sum(dtype=float), rtol: 5e-3}
