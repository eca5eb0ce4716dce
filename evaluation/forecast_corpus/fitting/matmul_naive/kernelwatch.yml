version: 1
benchmarks:
  matmul_naive:
    source: matmul_naive.cl
    kernel: matmul
    params: {n: 768}
    global: [n, n]
    local: [16, 16]
    args:
      a: {type: float, shape: [n, n], init: uniform}
      b: {type: float, shape: [n, n], init: uniform}
      c: {like: a}
    expect:
      c: {want: a @ b, rtol: 1e-4}
