version: 1
benchmarks:
  gemv:
    source: gemv.cl
    kernel: gemv
    params: {rows: 8192, cols: 4096, group: 128}
    defines: {GROUP: group}
    groups: rows
    local: group
    args:
      matrix: {type: float, shape: [rows, cols], init: uniform}
      x: {type: float, shape: cols, init: uniform}
      y: {type: float, shape: rows}
    expect:
      y: {want: matrix @ x, rtol: 1e-4}
