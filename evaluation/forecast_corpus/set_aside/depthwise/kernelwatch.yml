version: 1
hooks: reference.py
benchmarks:
  depthwise:
    source: depthwise.cu
    kernel: depthwise
    params: {n: 256, channels: 96, rows: 8}
    defines: {ROWS: rows}
    global: [n, n, channels]
    local: [32, rows, 1]
    args:
      planes: {type: float, shape: [channels, n + 4, n + 4], init: uniform}
      filters: {type: float, shape: [channels, 5, 5], init: uniform}
      out: {type: float, shape: [channels, n, n]}
    expect:
      out: {call: filtered, rtol: 1e-4}
