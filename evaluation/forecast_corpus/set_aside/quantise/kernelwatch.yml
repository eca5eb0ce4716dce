version: 1
benchmarks:
  quantise:
    source: quantise.cl
    kernel: quantise
    params: {count: 8192, width: 2048, group: 256}
    defines: {GROUP: group}
    groups: count
    local: group
    args:
      rows: {type: float, shape: [count, width], init: normal}
      bytes: {type: char, shape: [count, width]}
      scales: {type: float, shape: count}
    expect:
      scales: {want: "127 / abs(rows).max(axis=1)", rtol: 1e-5}
      bytes: {got: "1.0 * bytes", want: "127 * rows / abs(rows).max(axis=1, keepdims=True)", atol: 0.51}
