version: 1
benchmarks:
  matmul_blocked:
    source: matmul_blocked.cl
    kernel: matmul
    params: {n: 1536, block: 4, depth: 16}
    defines: {BLOCK: block, DEPTH: depth}
    global: [n // block, n // block]
    local: [16, 16]
    args:
      a: {type: float, shape: [n, n], init: uniform}
      b: {type: float, shape: [n, n], init: uniform}
      c: {like: a}
    expect:
      c: {want: a @ b, rtol: 1e-4}
