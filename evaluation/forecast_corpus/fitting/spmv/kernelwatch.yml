version: 1
benchmarks:
  spmv:
    source: spmv.cl
    kernel: spmv
    params: {rows: 2**18, lanes: 1}
    defines: {LANES: lanes}
    global: rows * lanes
    local: 128
    args:
      starts: {type: int, shape: rows + 1, init: "append(0, cumsum(rng.integers(8, 57, rows)))"}
      columns: {type: int, shape: "starts[-1]", init: "(repeat(arange(rows), diff(starts)) + integers(0, 2000)) % rows"}
      entries: {type: float, shape: "starts[-1]", init: uniform}
      x: {type: float, shape: rows, init: uniform}
      y: {like: x}
    expect:
      y: {want: "add.reduceat(entries * x[columns], starts[:-1])", rtol: 1e-4}
