version: 1
benchmarks:
  matmul_tiled:
    source: matmul_tiled.cl
    kernel: matmul
    params: {n: 1024, tile: 16}
    defines: {TILE: tile}
    global: [n, n]
    local: [tile, tile]
    args:
      a: {type: float, shape: [n, n], init: uniform}
      b: {type: float, shape: [n, n], init: uniform}
      c: {like: a}
    expect:
      c: {want: a @ b, rtol: 1e-4}
