version: 1
benchmarks:
  value_counts:
    source: value_counts.cu
    kernel: value_counts
    params: {n: 2**24, bins: 1024, copies: 1}
    defines: {BINS: bins, COPIES: copies}
    groups: 1024
    local: 256
    args:
      values: {type: int, shape: n, init: "integers(0, bins)"}
      counts: {type: int, shape: bins, init: zeros}
    expect: {counts: "bincount(values, minlength=bins)"}
