version: 1
benchmarks:
  argmax:
    source: argmax.cu
    kernel: argmax
    params: {rows: 2**15, width: 1024, lanes: 32, group: 128}
    defines: {LANES: lanes}
    global: rows * lanes
    local: group
    args:
      scores: {type: float, shape: [rows, width], init: uniform}
      places: {type: int, shape: rows}
    expect:
      places: scores.argmax(axis=1)
