version: 1
benchmarks:
  transpose:
    source: transpose.cl
    kernel: transpose
    params: {n: 4096, tile: 32, rows: 8}
    defines: {TILE: tile, ROWS: rows}
    groups: [n // tile, n // tile]
    local: [tile, rows]
    args:
      in: {type: float, shape: [n, n], init: uniform}
      out: {like: in}
    expect: {out: in_.T}
